//! Which branches a worktree is working on. During a rebase or a bisection, `HEAD` does not say.

use std::path::Path;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};

use crate::state_folder::StateFolder;
use crate::worktree::disk::Folder;
use crate::{Repo, Result, Worktree};

impl Worktree {
    /// The branch that is checked out here, or that a rebase or bisection here will return to.
    pub fn own_branch(&self) -> Option<String> {
        let state = StateFolder::new(&self.git_dir);
        (self.branch.clone())
            .or_else(|| rebased_branch(&state))
            .or_else(|| bisected_branch(&state))
    }
}

impl Repo {
    /// The worktree that has `branch` checked out, or will return to it or move it.
    pub(crate) fn worktree_using(&self, branch: &str) -> Result<Option<Worktree>> {
        let name = format!("refs/heads/{branch}").into();
        Ok(self.worktrees()?.into_iter().find(|it| {
            it.own_branch().as_deref() == Some(branch)
                || branches_being_rebased(&it.git_dir).contains(&name)
        }))
    }
}

/// The short name of the branch that an unfinished rebase has left.
pub(crate) fn rebased_branch(git_dir: &StateFolder) -> Option<String> {
    let mut folders = ["rebase-merge", "rebase-apply"].into_iter();
    let name = folders.find_map(|folder| git_dir.folder(folder)?.text("head-name"))?;
    name.strip_prefix("refs/heads/").map(str::to_owned)
}

/// The short name of the branch that a bisection started from.
pub(crate) fn bisected_branch(git_dir: &StateFolder) -> Option<String> {
    let start = git_dir.text("BISECT_START")?;
    start.parse::<ObjectId>().is_err().then_some(start)
}

/// The branches that a rebase in the worktree with this git folder moves when it ends.
pub(crate) fn branches_being_rebased(git_dir: &Path) -> Vec<BString> {
    let lists = [
        "rebase-apply/head-name",
        "rebase-merge/head-name",
        "rebase-merge/update-refs",
    ];
    let read = |list: &str| {
        Folder::open_below(git_dir, list.as_bytes())
            .ok()??
            .into_bytes()
            .ok()
    };
    let mut names = Vec::new();
    for content in lists.into_iter().filter_map(read) {
        let full_names = content.lines().filter(|line| line.starts_with(b"refs/"));
        names.extend(full_names.map(BString::from));
    }
    names
}
