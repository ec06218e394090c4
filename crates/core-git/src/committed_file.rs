//! One file as a commit holds it.

use gix::ObjectId;
use gix::objs::tree::EntryKind;

use crate::{Repo, RepoPath, Result};

/// What a commit holds at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommittedFile {
    /// Nothing.
    Absent,
    /// A symlink, a folder or a submodule.
    NotRegular,
    /// A file past the caller's limit, which was not read.
    TooLarge,
    /// A file's stored bytes, with no filter applied.
    Content(Vec<u8>),
}

impl Repo {
    /// Reads the file at `path` in `commit`, if it has at most `limit` bytes.
    pub fn file_at(&self, commit: ObjectId, path: &str, limit: u64) -> Result<CommittedFile> {
        let objects = &self.objects;
        let root = objects.commit(commit)?.tree;
        let Some(entry) = objects.entry_at(root, &RepoPath::parse(path, None)?)? else {
            return Ok(CommittedFile::Absent);
        };
        if !matches!(entry.mode, EntryKind::Blob | EntryKind::BlobExecutable) {
            return Ok(CommittedFile::NotRegular);
        }
        if objects.header(entry.id)?.size > limit {
            return Ok(CommittedFile::TooLarge);
        }
        Ok(CommittedFile::Content(objects.blob(entry.id)?.0.clone()))
    }
}
