//! Reading one version of a file, wherever it is.

use std::sync::Arc;

use crate::objects::{Blob, Entry};
use crate::{Repo, RepoPath, Result};

/// A larger file is never loaded to be compared.
pub const LARGEST_COMPARED_FILE: u64 = 64 << 20;

/// Where the content of a comparison's new side is. The old side is always stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// In the object database: a tree's or the index's.
    Stored,
}

/// One side of a changed file.
#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub path: &'a RepoPath,
    pub entry: Entry,
    pub place: Place,
}

impl Version<'_> {
    pub fn size(&self, repo: &Repo) -> Result<u64> {
        Ok(repo.objects.header(self.entry.id)?.size)
    }

    pub fn read(&self, repo: &Repo) -> Result<Arc<Blob>> {
        repo.objects.blob(self.entry.id)
    }
}

/// git's test for content that is not text.
pub(crate) fn is_binary(content: &[u8]) -> bool {
    memchr::memchr(0, &content[..content.len().min(8000)]).is_some()
}
