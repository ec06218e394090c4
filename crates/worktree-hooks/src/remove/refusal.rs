//! The reasons not to remove a worktree.

use std::path::Path;

use gitward_core_git::removal::UnsavedWork;
use gitward_core_git::{Repo, Worktree, printed_folder};
use gitward_host::resolve_path;

use super::RemoveRequest;
use crate::{Result, Workspace};

/// How many files a refusal names.
const NAMED: usize = 20;

/// Why a worktree was not removed or restored. Nothing was touched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RemovalError {
    /// It is the main checkout.
    #[error("the main checkout cannot be removed")]
    Main,
    /// It is not in the managed folder.
    #[error("{0} is an external worktree: it is not in the managed folder")]
    External(String),
    /// `git worktree lock` protects it, for this reason.
    #[error("the worktree is locked{}", .0.iter().map(|why| format!(": {why}")).collect::<String>())]
    Locked(Option<String>),
    /// This other worktree would go with it.
    #[error("another worktree is inside it: {0}")]
    Nested(String),
    /// `branchName` is not the worktree's branch.
    #[error("{named:?} is not this worktree's branch: it has {}", own.as_deref().unwrap_or("none"))]
    OtherBranch {
        /// What was asked for.
        named: String,
        /// What the worktree is on.
        own: Option<String>,
    },
    /// It has this work, which exists nowhere else.
    #[error("the worktree has {0}")]
    Uncommitted(String),
    /// It has this unfinished operation, and perhaps other work.
    #[error("the worktree has {0}")]
    Unfinished(String),
    /// These hooks are still at work in it.
    #[error("a hook is still running for the worktree: {0}")]
    HookRunning(String),
    /// The trash has nothing with this id.
    #[error("there is no removed worktree {0:?} in the trash")]
    UnknownBackup(String),
}

impl RemovalError {
    /// Whether `force` lifts this refusal.
    pub fn yields_to_force(&self) -> bool {
        matches!(
            self,
            Self::Uncommitted(_) | Self::Unfinished(_) | Self::HookRunning(_)
        )
    }

    /// A snake_case word for programs to match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Main => "main_worktree",
            Self::External(_) => "external_worktree",
            Self::Locked(_) => "worktree_locked",
            Self::Nested(_) => "nested_worktree",
            Self::OtherBranch { .. } => "invalid_argument",
            Self::Uncommitted(_) => "uncommitted_work",
            Self::Unfinished(_) => "operation_in_progress",
            Self::HookRunning(_) => "hook_running",
            Self::UnknownBackup(_) => "unknown_backup",
        }
    }

    /// What to do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Main => "Name one of the managed worktrees.",
            Self::External(_) => "Whoever made it can remove it with `git worktree remove`.",
            Self::Locked(_) => "Whoever locked it can run `git worktree unlock` on it.",
            Self::Nested(_) => "Remove or move that worktree first.",
            Self::OtherBranch { .. } => "Leave `branchName` out: only its own branch can go.",
            Self::Uncommitted(_) => {
                "Commit it to a branch, or use `force`, after which it can be restored for seven days."
            }
            Self::Unfinished(_) => {
                "Finish or abort it, or use `force`, after which it can be restored for seven days."
            }
            Self::HookRunning(_) => "Wait for the hook to finish, or use `force`.",
            Self::UnknownBackup(_) => "`workspace-mcp trash` lists the ids.",
        }
    }
}

impl Workspace {
    /// The refusals that `force` does not lift.
    pub(crate) fn refuse_protected(
        &self,
        worktree: &Worktree,
        request: &RemoveRequest,
    ) -> Result<()> {
        let resolved = |path: &Path| resolve_path(path).unwrap_or_else(|_| path.to_owned());
        let root = resolved(&worktree.path);
        let is_inside = |other: &Worktree| {
            other.git_dir != worktree.git_dir
                && !other.missing
                && resolved(&other.path).starts_with(&root)
        };
        let own = worktree.own_branch();
        let is_other = |named: &&String| {
            let short = named.strip_prefix("refs/heads/").unwrap_or(named);
            !named.is_empty()
                && own
                    .as_deref()
                    .is_none_or(|own| own != short && own != *named)
        };
        let refusal = if worktree.main {
            RemovalError::Main
        } else if !self.is_managed(&worktree.path) {
            RemovalError::External(printed_folder(&worktree.path))
        } else if worktree.locked {
            RemovalError::Locked(worktree.lock_reason.clone())
        } else if let Some(inner) = self.repo()?.worktrees()?.into_iter().find(is_inside)
            && !worktree.missing
        {
            RemovalError::Nested(printed_folder(&inner.path))
        } else if let Some(named) = request.branch_name.as_ref().filter(is_other) {
            let named = named.clone();
            RemovalError::OtherBranch { named, own }
        } else {
            return Ok(());
        };
        Err(refusal.into())
    }

    pub(super) fn refuse_running_hooks(&self, worktree: &Worktree) -> Result<()> {
        let running = self.running_hooks(&worktree.path)?.into_iter();
        let ids: Vec<_> = running.map(|run| run.report.hook_id).collect();
        if ids.is_empty() {
            return Ok(());
        }
        Err(RemovalError::HookRunning(ids.join(", ")).into())
    }

    pub(super) fn refuse_unsaved(&self, repo: &Repo) -> Result<()> {
        let work = repo.unsaved_work(&self.git)?;
        let causes = causes(&work).join("; ");
        match work.operation {
            Some(_) => Err(RemovalError::Unfinished(causes).into()),
            None if causes.is_empty() => Ok(()),
            None => Err(RemovalError::Uncommitted(causes).into()),
        }
    }
}

fn causes(work: &UnsavedWork) -> Vec<String> {
    let mut causes = Vec::new();
    if let Some(operation) = &work.operation {
        causes.push(format!("an unfinished {}", operation.kind.name()));
    } else if work.detached_commits > 0 {
        let count = work.detached_commits;
        let commits = if count == 1 { "commit" } else { "commits" };
        causes.push(format!(
            "{count} {commits} on a detached HEAD that no branch has"
        ));
    }
    if !work.files.is_empty() {
        let mut names: Vec<_> = work
            .files
            .iter()
            .take(NAMED)
            .map(ToString::to_string)
            .collect();
        let more = work.files.len() - names.len();
        names.extend((more > 0).then(|| format!("and {more} more")));
        causes.push(format!("uncommitted work in {}", names.join(", ")));
    }
    let submodules = work.unpublished_submodules.iter();
    causes.extend(
        submodules.map(|it| format!("commits in the submodule {it} that exist nowhere else")),
    );
    causes
}
