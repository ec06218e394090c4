//! Where removed worktrees wait for seven days.
//!
//! The trash is inside the git folder. Each [`Entry`] holds one worktree's files, its git folder,
//! and the objects that only it names. The git folder is the first to come and the last to go, so
//! an entry that has one can be restored, wherever a kill has left the files.

mod caches;
mod entry;
mod restore;

use gitward_core_git::printed_folder;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use entry::Entry;
pub use restore::Restored;

use crate::{Result, Workspace};

/// A removed worktree that can still be restored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trashed {
    /// What to restore it by.
    pub id: String,
    /// Its branch; null if it was detached.
    pub branch: Option<String>,
    /// Where it was.
    pub path: String,
    /// When it was removed, in ISO 8601.
    pub date: String,
}

impl Workspace {
    /// The removed worktrees, newest first.
    pub fn trash(&self) -> Result<Vec<Trashed>> {
        let entries = Entry::all(&self.repo()?)?;
        Ok(entries.iter().filter_map(Entry::describe).collect())
    }

    /// Deletes the removed worktrees for good, and returns them. One that is just being removed or
    /// restored is left alone.
    pub fn empty_trash(&self) -> Result<Vec<Trashed>> {
        self.delete_from_trash(|_| true)
    }

    /// Like [`empty_trash`](Self::empty_trash), for the ids that `is_chosen` accepts.
    pub fn delete_from_trash(&self, is_chosen: impl Fn(&str) -> bool) -> Result<Vec<Trashed>> {
        let mut deleted = Vec::new();
        for entry in Entry::all(&self.repo()?)? {
            if is_chosen(&entry.id())
                && let Some(_turn) = entry.try_lock()?
            {
                deleted.extend(entry.describe());
                entry.delete()?;
            }
        }
        Ok(deleted)
    }

    /// Deletes what has been in the trash for too long. A failure merely keeps it for longer.
    pub(crate) fn expire_trash(&self) {
        let entries = self.repo().and_then(|repo| Entry::all(&repo));
        for entry in entries.iter().flatten().filter(|entry| entry.is_due()) {
            if let Ok(Some(_turn)) = entry.try_lock() {
                let _ = entry.delete();
            }
        }
    }
}

impl Entry {
    fn describe(&self) -> Option<Trashed> {
        let registration = self.record().ok()?.registration;
        let date = self
            .removed_at
            .to_zoned_datetime(jiff::tz::TimeZone::system());
        Some(Trashed {
            id: self.id(),
            branch: registration.branch().map(str::to_owned),
            path: printed_folder(&registration.path()),
            date: date.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string(),
        })
    }
}
