//! What is not yet committed, as `git status` tells it.

mod porcelain;

use schemars::JsonSchema;
use serde::Serialize;

pub use porcelain::PorcelainEntry;

use crate::diff::{Pair, Place, Renames};
use crate::objects::Delta;
use crate::worktree::Pending;
use crate::{Change, ChangeStatus, Operation, Repo, RepoPath, Result, Tracking, Worktree};

/// Where a worktree stands, and what in it is not yet committed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Status {
    /// The branch that is checked out; null if detached.
    pub branch: Option<String>,
    /// The commit that is checked out; null before the first.
    pub head: Option<String>,
    /// How the branch stands against its upstream.
    #[serde(flatten)]
    pub tracking: Tracking,
    /// The merge, rebase or the like that is under way.
    pub operation: Option<Operation>,
    /// Changes in the index, which the next commit will hold.
    pub staged: Vec<Change>,
    /// Changes on disk that are not in the index.
    pub unstaged: Vec<Change>,
    /// Every file that is neither tracked nor ignored. A nested repository ends in `/`.
    pub untracked: Vec<RepoPath>,
    /// Files with unresolved conflicts.
    pub conflicted: Vec<RepoPath>,
    /// Changed and untracked files that `.ffignore` matches. They are in no other list.
    pub expected: Vec<Change>,
    /// All of the repository's worktrees.
    pub worktrees: Vec<Worktree>,
}

impl Repo {
    /// Tells what `git status --untracked-files=all` does, with `.ffignore` applied.
    pub fn status(&self) -> Result<Status> {
        self.read_steadily(|| self.status_now())
    }

    fn status_now(&self) -> Result<Status> {
        let head = self.refs().head()?;
        let mut pending = self.pending(head.id, true)?;
        let expected = self.take_expected(&mut pending)?;
        let tracking = (head.branch.as_ref()).map(|branch| self.tracking(branch, head.id));
        Ok(Status {
            branch: head.branch_name(),
            head: head.id.map(|id| id.to_string()),
            tracking: tracking.transpose()?.unwrap_or_default(),
            operation: self.operation()?,
            staged: self.staged_changes(pending.staged)?,
            unstaged: self.unstaged_changes(pending.unstaged, pending.maybe_modified)?,
            untracked: pending.untracked,
            conflicted: pending.conflicted,
            expected,
            worktrees: self.worktrees()?,
        })
    }

    /// Takes out what `.ffignore` matches, as one change for each path. This comes before renames
    /// are found, so that a file which moves into or out of an expected folder is not hidden.
    fn take_expected(&self, pending: &mut Pending) -> Result<Vec<Change>> {
        let ffignore = self.ffignore()?;
        let is_expected = |delta: &mut Delta| ffignore.matches_delta(delta);
        let is_expected_path = |path: &mut RepoPath| ffignore.matches(path);
        let staged = pending.staged.extract_if(.., is_expected).collect();
        let unstaged = pending.unstaged.extract_if(.., is_expected).collect();
        let unsure = (pending.maybe_modified.extract_if(.., is_expected_path)).collect();
        let untracked = pending.untracked.extract_if(.., is_expected_path);
        let mut changes = self.staged_changes(staged)?;
        changes.extend(self.unstaged_changes(unstaged, unsure)?);
        changes.extend(untracked.map(|path| plain_change(path, ChangeStatus::Added)));
        // The staged change tells most, unless the file has since been deleted.
        let rank = |change: &Change| change.status != ChangeStatus::Deleted;
        changes.sort_by(|a, b| (&a.path, rank(a)).cmp(&(&b.path, rank(b))));
        changes.dedup_by(|later, first| later.path == first.path);
        Ok(changes)
    }

    fn staged_changes(&self, deltas: Vec<Delta>) -> Result<Vec<Change>> {
        self.changes_with_renames(deltas, Place::Stored)
    }

    fn unstaged_changes(&self, deltas: Vec<Delta>, unsure: Vec<RepoPath>) -> Result<Vec<Change>> {
        let mut changes = self.changes_with_renames(deltas, Place::Worktree)?;
        let maybe_modified = |path| plain_change(path, ChangeStatus::MaybeModified);
        changes.extend(unsure.into_iter().map(maybe_modified));
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    fn changes_with_renames(&self, deltas: Vec<Delta>, new_side: Place) -> Result<Vec<Change>> {
        let pairs = self.pair_renames(deltas, Renames::for_status(&self.config), new_side)?;
        Ok(pairs.into_iter().map(Pair::into).collect())
    }
}

fn plain_change(path: RepoPath, status: ChangeStatus) -> Change {
    Change {
        path,
        status,
        old_path: None,
    }
}
