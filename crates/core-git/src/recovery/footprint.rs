//! What a change may touch.

use gix::ObjectId;
use gix::bstr::BString;

use crate::RepoPath;

/// What a copy has to cover besides what it always does: `HEAD`, the index, the unfinished
/// operation, and the modified, conflicted and small untracked files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// The refs that may be created, moved or deleted.
    pub refs: Vec<RefChange>,
    /// What happens to the stash list.
    pub stash: Option<StashChange>,
    /// Files and folders that may be written or removed on disk. Whatever is at them or in their
    /// way is saved, even if it is large or ignored.
    pub overwrites: Vec<RepoPath>,
}

/// A ref that a change may move, by its full name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RefChange {
    /// It is created, or moves to a descendant. Its present commit stays on it.
    Extends(BString),
    /// It may move anywhere, so that the commits which only it reaches have to be saved.
    Rewrites(BString),
}

/// What a change does to the stash list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StashChange {
    /// It adds an entry.
    Adds,
    /// It takes this one.
    Takes(ObjectId),
}
