//! The tracked files, for those who go on to read them.

use std::sync::Arc;

use gix::index::Entry as IndexEntry;

use super::Index;
use super::scan::{Seen, Snapshot};
use crate::{Repo, RepoPath, Result};

/// The tracked files in some scope, as one scan saw them.
pub(crate) struct TrackedFiles {
    snapshot: Arc<Snapshot>,
    scope: RepoPath,
}

/// What metadata alone says about a tracked file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    /// As it was when its entry was made, or marked assume-unchanged or skip-worktree. The bytes on
    /// disk are the blob's unless attributes convert them; `entry.stat.size` is their number.
    Unchanged,
    /// Something is there, and has to be read.
    Unsure,
    Absent,
}

impl Repo {
    /// Lists the tracked files in `scope`, reading none of them.
    pub(crate) fn tracked_files(&self, scope: &RepoPath) -> Result<TrackedFiles> {
        Ok(TrackedFiles {
            snapshot: self.scan(scope, false)?,
            scope: scope.clone(),
        })
    }
}

impl TrackedFiles {
    pub fn index(&self) -> &Index {
        &self.snapshot.index
    }

    /// Each path once, in git's order, with its first entry.
    pub fn list(&self) -> Vec<(&IndexEntry, Presence)> {
        let index = self.index();
        let mut suspects = self.snapshot.suspects().into_iter().peekable();
        let mut files = Vec::new();
        let mut previous = None;
        for entry in index.within(&self.scope) {
            let path = index.path(entry);
            if previous.replace(path) == Some(path) {
                continue;
            }
            let path_of = |position: usize| index.path(&index.entries()[position]);
            while suspects
                .next_if(|other| path_of(other.position) < path)
                .is_some()
            {}
            let presence = match suspects.next_if(|other| path_of(other.position) == path) {
                None => Presence::Unchanged,
                Some(suspect) if suspect.seen == Seen::Absent => Presence::Absent,
                Some(_) => Presence::Unsure,
            };
            files.push((entry, presence));
        }
        files
    }
}
