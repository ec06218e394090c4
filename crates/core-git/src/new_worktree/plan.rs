//! Deciding whether a worktree can be added, and where it starts.

use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};

use super::Result;
use crate::change::{ChangeError, branch_full_name};
use crate::refs::short_name;
use crate::{Repo, Worktree};

/// The branch that a new worktree has checked out.
#[derive(Clone, Copy, Debug)]
pub enum WorktreeBranch<'a> {
    /// A new branch, with no upstream.
    New {
        /// Its name.
        name: &'a str,
        /// The revision that it starts at.
        from: &'a str,
    },
    /// A local branch, or else a remote's, for which a local one is made that follows it.
    Existing(&'a str),
}

/// A worktree to be added.
#[derive(Clone, Copy, Debug)]
pub struct WorktreeRequest<'a> {
    /// The resolved folder in which it goes, under its branch's name.
    pub folder: &'a Path,
    /// Its branch.
    pub branch: WorktreeBranch<'a>,
    /// Whether a person has chosen the commit, which is then never a stranger's.
    pub chosen_by_person: bool,
}

/// A request that has been checked.
#[derive(Clone, Debug)]
pub struct WorktreePlan {
    /// The worktree's root.
    pub path: PathBuf,
    /// The branch's short name.
    pub branch: String,
    /// The revision that it starts from, as a person would name it.
    pub from: String,
    /// The commit that it starts from.
    pub commit: ObjectId,
    /// Whether no person chose the commit, and neither a branch of theirs nor a remote's default
    /// branch contains it.
    pub is_foreign: bool,
    pub(super) folder: PathBuf,
    pub(super) makes_branch: bool,
    pub(super) upstream: Option<BString>,
}

impl Repo {
    pub(super) fn check_worktree_request(
        &self,
        request: &WorktreeRequest<'_>,
    ) -> Result<WorktreePlan> {
        let (WorktreeBranch::New { name, .. } | WorktreeBranch::Existing(name)) = request.branch;
        let full_name = branch_full_name(name)?;
        let (mut makes_branch, mut upstream) = (true, None);
        let (from, commit) = match (request.branch, self.refs().find(&full_name)?) {
            (WorktreeBranch::New { from, .. }, _) => (from.to_owned(), self.start_commit(from)?),
            (WorktreeBranch::Existing(_), Some(tip)) => {
                makes_branch = false;
                (name.to_owned(), tip)
            }
            (WorktreeBranch::Existing(_), None) => {
                let (remote_branch, tip) = self.only_remote_branch(&full_name)?;
                (short_name(upstream.insert(remote_branch)).to_string(), tip)
            }
        };
        let plan = WorktreePlan {
            path: request.folder.join(name).components().collect(),
            branch: name.to_owned(),
            from,
            commit,
            is_foreign: !request.chosen_by_person && !self.is_vouched_for(commit)?,
            folder: request.folder.to_owned(),
            makes_branch,
            upstream,
        };
        self.refuse_taken(&plan)?;
        Ok(plan)
    }

    fn start_commit(&self, from: &str) -> Result<ObjectId> {
        if from == "HEAD" && self.refs().head()?.id.is_none() {
            return Err(ChangeError::refused(
                "no_commits",
                "HEAD has no commit yet for the worktree to start at",
                "Commit first, or start from another branch.",
            ));
        }
        Ok(self.resolve_commit(from)?)
    }

    /// The ref in which a remote's branch of this name is kept, and its commit.
    fn only_remote_branch(&self, full_name: &BString) -> Result<(BString, ObjectId)> {
        let (refs, name) = (self.refs(), short_name(full_name));
        let all = refs.all()?;
        let mut found: Vec<_> = (all.iter())
            .filter(|found| !found.symbolic && found.name.ends_with(name))
            .filter(|found| refs.remote_source(&found.name).as_ref() == Some(full_name))
            .collect();
        if let Some(remote) = self.config.string("checkout.defaultRemote") {
            let wanted = format!("refs/remotes/{remote}/{name}");
            if let Some(preferred) = found.iter().find(|found| found.name == wanted) {
                found = vec![preferred];
            }
        }
        match found[..] {
            [only] => Ok((only.name.clone(), only.id)),
            [] => Err(ChangeError::refused(
                "unknown_branch",
                format!("there is no branch {name}, here or on a remote"),
                "Give the name without its remote, fetch it first, or make a new branch.",
            )),
            [first, second, ..] => Err(ChangeError::refused(
                "ambiguous_branch",
                format!(
                    "{name} could be {} or {}",
                    short_name(&first.name),
                    short_name(&second.name)
                ),
                "Make a new branch that starts from the one you mean.",
            )),
        }
    }

    /// Refuses a plan whose branch or folder is not free.
    pub(super) fn refuse_taken(&self, plan: &WorktreePlan) -> Result<()> {
        let name = &plan.branch;
        if plan.makes_branch {
            self.new_branch_name(name)?;
            self.refuse_other_case(name)?;
        } else if self.refs().find(branch_full_name(name)?)? != Some(plan.commit) {
            return Err(ChangeError::refused(
                "branch_moved",
                format!("the branch {name} changed while its worktree was being made"),
                "Try again.",
            ));
        }
        if let Some(user) = self.worktree_using(name)? {
            return Err(ChangeError::refused(
                "branch_checked_out",
                format!("{name} is checked out in {}", user.path.display()),
                "Work there, or make a new branch that starts from it.",
            ));
        }
        refuse_taken_folder(plan, &self.worktrees()?)
    }

    /// Where the file system folds case, two spellings of a name or of its folder are one file.
    fn refuse_other_case(&self, name: &str) -> Result<()> {
        if self.config.boolean("core.ignoreCase") != Some(true) {
            return Ok(());
        }
        let all = self.refs().all()?;
        let branches = (all.iter()).filter_map(|found| found.name.strip_prefix(b"refs/heads/"));
        let clash = branches.map(ByteSlice::to_str_lossy).find(|other| {
            let mut parts = other.split('/').zip(name.split('/'));
            (parts.find(|(theirs, ours)| theirs != ours))
                .is_some_and(|(theirs, ours)| theirs.to_lowercase() == ours.to_lowercase())
        });
        clash.map_or(Ok(()), |other| {
            Err(ChangeError::refused(
                "branch_exists",
                format!("{name} clashes with the branch {other}, as this file system ignores case"),
                "Choose another name.",
            ))
        })
    }
}

/// An empty folder will do, as it does for git.
fn refuse_taken_folder(plan: &WorktreePlan, worktrees: &[Worktree]) -> Result<()> {
    let path = plan.path.as_path();
    let refuse = |code, problem: &str, other: &Path| {
        let message = format!(
            "the folder for {} {problem} {}",
            plan.branch,
            other.display()
        );
        let hint = "Choose another name, or remove what is in the way.";
        Err(ChangeError::refused(code, message, hint))
    };
    for other in worktrees {
        let holds_them_all = other.main && plan.folder.starts_with(&other.path);
        if other.path.starts_with(path) {
            return refuse("folder_exists", "is taken by the worktree", &other.path);
        } else if path.starts_with(&other.path) && !holds_them_all {
            return refuse("nested_worktree", "would be inside", &other.path);
        }
    }
    for place in path.ancestors().take_while(|place| *place != plan.folder) {
        let Ok(found) = place.symlink_metadata() else {
            continue;
        };
        let is_empty = || {
            place
                .read_dir()
                .is_ok_and(|mut in_it| in_it.next().is_none())
        };
        if !found.is_dir() || (place == path && !is_empty()) {
            return refuse("folder_exists", "is taken by", place);
        } else if place.join(".git").exists() {
            return refuse("nested_worktree", "would be inside", place);
        }
    }
    Ok(())
}
