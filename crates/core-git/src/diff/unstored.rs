//! Versions of files that a change has yet to store, or is about to throw away.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use gix::ObjectId;

use crate::objects::{Blob, Entry};
use crate::worktree::blob_id;
use crate::{Repo, RepoPath, Result};

/// Where to find content that the object database lacks.
#[derive(Clone, Default)]
pub(crate) struct Unstored {
    pub(super) in_memory: HashMap<ObjectId, Arc<Blob>>,
    pub(super) on_disk: HashSet<(RepoPath, ObjectId)>,
}

impl Unstored {
    /// Keeps `content`, and returns the id that it would be stored under.
    pub fn add(&mut self, repo: &Repo, content: Vec<u8>) -> Result<ObjectId> {
        let id = blob_id(repo.config.hash, &content)?;
        self.in_memory.insert(id, Arc::new(Blob(content)));
        Ok(id)
    }

    /// Keeps `content`, whose id is known already.
    pub fn keep(&mut self, id: ObjectId, content: Arc<Blob>) {
        self.in_memory.insert(id, content);
    }

    /// The content with this id, if it is kept in memory.
    pub fn kept(&self, id: ObjectId) -> Option<Arc<Blob>> {
        self.in_memory.get(&id).cloned()
    }

    /// Also finds all that `other` does.
    pub fn include(&mut self, other: &Self) {
        self.in_memory.extend(other.in_memory.clone());
        self.on_disk.extend(other.on_disk.iter().cloned());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.in_memory.is_empty() && self.on_disk.is_empty()
    }

    /// Notes that `entry` is what the file at `path` now holds.
    pub fn add_from_disk(&mut self, path: &RepoPath, entry: Option<Entry>) {
        (self.on_disk).extend(entry.map(|entry| (path.clone(), entry.id)));
    }
}
