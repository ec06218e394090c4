//! The workspace at a glance.

use gitward_core_git::{CommitSummary, LogRequest, ObjectId, Repo, Worktree, printed_folder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::parallel::map_in_parallel;
use crate::workspace::checkouts;
use crate::{FileStatus, Permissions, Result, Workspace};

/// How much to say about each worktree.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ListRequest {
    /// Add counts of changed files, and ahead/behind against the default branch.
    pub with_status: bool,
}

/// One worktree of the workspace.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedWorktree {
    /// Its root, which other calls take as `worktreePath`.
    pub path: String,
    /// The commit checked out; null before the first.
    pub head: Option<String>,
    /// The branch checked out; null if detached.
    pub branch: Option<String>,
    /// Whether it is on no branch.
    pub detached: bool,
    /// Whether it is neither the main checkout nor in the managed folder.
    pub is_external: bool,
    /// Whether it is the main checkout.
    pub is_main: bool,
    /// Whether `git worktree lock` protects it.
    pub locked: bool,
    /// The reason given for the lock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock_reason: Option<String>,
    /// Whether it has been moved or deleted without telling git.
    pub missing: bool,
    /// Its uncommitted work, if that was asked for and can be read.
    #[serde(flatten)]
    pub changes: Option<ChangeCounts>,
    /// Its commits, if they were asked for and there is a default branch.
    #[serde(flatten)]
    pub distance: Option<Distance>,
    /// Why some of its status could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status_error: Option<String>,
}

/// How many files of a worktree differ from its commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangeCounts {
    /// All of them, untracked ones included.
    pub changed_files: usize,
    /// Those with staged changes.
    pub staged: usize,
    /// Those with changes that are not staged. A file can have both.
    pub unstaged: usize,
    /// Those that git does not track.
    pub untracked: usize,
    /// Those with unresolved conflicts.
    pub conflicted: usize,
}

/// How far a worktree's commit is from the default branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Distance {
    /// Commits that only the worktree has.
    pub ahead: u32,
    /// Commits that only the default branch has.
    pub behind: u32,
}

/// Where the workspace is, and what agents may do in it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceInfo {
    /// The workspace's folder.
    pub workspace_path: String,
    /// The git folder that all worktrees share.
    pub git_repo_path: String,
    /// The folder of the managed worktrees. It need not exist yet.
    pub managed_worktrees_path: String,
    /// How many worktrees are listed.
    pub worktree_count: usize,
    /// The branch that ahead and behind are counted against, if there is one.
    pub default_branch: Option<String>,
    /// Whether each permission is granted.
    pub permissions: Permissions,
}

impl Workspace {
    /// The workspace's folders and permissions.
    pub fn info(&self) -> Result<WorkspaceInfo> {
        let repo = self.repo()?;
        Ok(WorkspaceInfo {
            workspace_path: printed_folder(self.path()),
            git_repo_path: printed_folder(&repo.location().common_dir),
            managed_worktrees_path: printed_folder(&self.managed_folder()),
            worktree_count: checkouts(&repo)?.len(),
            default_branch: repo.default_branch()?.map(|(name, _)| name),
            permissions: self.permissions(),
        })
    }

    /// The main checkout, if there is one, and then the other worktrees by path.
    pub fn list_worktrees(&self, request: &ListRequest) -> Result<Vec<ListedWorktree>> {
        let repo = self.repo()?;
        let worktrees = checkouts(&repo)?;
        let listed =
            |worktree: &Worktree| ListedWorktree::new(worktree, self.is_managed(&worktree.path));
        if !request.with_status {
            return Ok(worktrees.iter().map(listed).collect());
        }
        let default = repo.default_branch()?.map(|(_, id)| id);
        let with_status = |worktree| {
            let mut listed = listed(worktree);
            // One damaged worktree must not hide the others.
            let outcome = self.add_status(&mut listed, worktree, &repo, default);
            listed.status_error = outcome.err().map(|error| error.to_string());
            listed
        };
        Ok(map_in_parallel(&worktrees, with_status))
    }

    /// One worktree as [`list_worktrees`](Self::list_worktrees) gives it, without its status.
    pub fn listed_worktree(&self, worktree_path: &str) -> Result<ListedWorktree> {
        let worktree = self.find_worktree(worktree_path)?;
        Ok(ListedWorktree::new(
            &worktree,
            self.is_managed(&worktree.path),
        ))
    }

    /// The latest of a worktree's commits that the default branch lacks.
    pub fn own_commits(&self, worktree_path: &str, limit: u32) -> Result<Vec<CommitSummary>> {
        let (worktree, repo) = (self.find_worktree(worktree_path)?, self.repo()?);
        let Some((head, (_, default))) = worktree.head.zip(repo.default_branch()?) else {
            return Ok(Vec::new());
        };
        let log = repo.log(&LogRequest {
            revision: Some(format!("{default}..{head}")),
            limit: Some(limit),
            ..LogRequest::default()
        })?;
        Ok(log.commits)
    }

    fn add_status(
        &self,
        listed: &mut ListedWorktree,
        worktree: &Worktree,
        repo: &Repo,
        default: Option<ObjectId>,
    ) -> Result<()> {
        if let Some((head, default)) = worktree.head.as_ref().zip(default) {
            let (ahead, behind) = repo.ahead_behind(repo.resolve_commit(head)?, default)?;
            listed.distance = Some(Distance { ahead, behind });
        }
        listed.changes = Some(ChangeCounts::of(&self.changed_files(worktree)?));
        Ok(())
    }
}

impl ListedWorktree {
    fn new(worktree: &Worktree, is_managed: bool) -> Self {
        Self {
            path: printed_folder(&worktree.path),
            head: worktree.head.clone(),
            branch: worktree.branch.clone(),
            detached: worktree.branch.is_none(),
            is_external: !worktree.main && !is_managed,
            is_main: worktree.main,
            locked: worktree.locked,
            lock_reason: worktree.lock_reason.clone(),
            missing: worktree.missing,
            changes: None,
            distance: None,
            status_error: None,
        }
    }
}

impl ChangeCounts {
    fn of(files: &[FileStatus]) -> Self {
        let count = |test: fn(&&FileStatus) -> bool| files.iter().filter(test).count();
        Self {
            changed_files: files.len(),
            staged: count(|file| file.staged),
            unstaged: count(|file| !file.conflicted && !matches!(file.work_tree_status, ' ' | '?')),
            untracked: count(|file| file.is_untracked()),
            conflicted: count(|file| file.conflicted),
        }
    }
}
