//! Reading one version of a file, wherever it is.

use std::io::ErrorKind;
use std::sync::Arc;

use super::Unstored;
use super::driver::{Driver, Drivers};
use crate::objects::{Blob, Entry};
use crate::worktree::{Index, Reader};
use crate::{Error, Repo, RepoPath, Result};

/// A larger file is never loaded to be compared.
pub const LARGEST_COMPARED_FILE: u64 = 64 << 20;

/// Where the content of one side of a comparison is. The old side is always stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// In the object database: a tree's or the index's.
    Stored,
    /// The same, in a comparison of two commits, where the index has no say in attributes.
    Committed,
    Worktree,
}

/// One side of a changed file.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub path: &'a RepoPath,
    pub entry: Entry,
    pub place: Place,
}

/// Reads versions of files during one call, from any number of threads.
pub(crate) struct Contents<'a> {
    pub repo: &'a Repo,
    pub(super) drivers: Drivers<'a>,
    worktree: Option<(Reader<'a>, Arc<Index>)>,
    unstored: Unstored,
}

impl<'a> Contents<'a> {
    pub fn new(repo: &'a Repo, new_side: Place) -> Result<Self> {
        let worktree = match new_side {
            Place::Stored | Place::Committed => None,
            Place::Worktree => Some((repo.worktree_reader()?, repo.index()?)),
        };
        let drivers = match &worktree {
            Some((reader, _)) => Drivers::with(repo, Arc::clone(&reader.attributes)),
            None if new_side == Place::Committed => Drivers::for_commits(repo)?,
            None => Drivers::new(repo)?,
        };
        Ok(Self {
            repo,
            drivers,
            worktree,
            unstored: Unstored::default(),
        })
    }

    /// Lets either side be content that git has not stored.
    pub fn also_read(&mut self, unstored: &Unstored) -> Result<()> {
        if self.worktree.is_none() && !unstored.on_disk.is_empty() {
            self.worktree = Some((self.repo.worktree_reader()?, self.repo.index()?));
        }
        self.unstored = unstored.clone();
        Ok(())
    }

    pub fn driver(&self, version: &Version<'_>) -> Result<Driver> {
        self.drivers.for_file(version.path, version.entry.mode)
    }

    /// Whether it has to come from the disk. A file that the index vouches for does not, and in a
    /// sparse checkout may not even be there.
    pub fn is_on_disk(&self, version: &Version<'_>) -> bool {
        self.reader_for(version).is_some()
    }

    fn reader_for(&self, version: &Version<'_>) -> Option<&Reader<'a>> {
        let (reader, index) = self.worktree.as_ref()?;
        let is_staged = || (index.stages(version.path).iter()).any(|at| at.id == version.entry.id);
        let is_noted =
            || (self.unstored.on_disk).contains(&(version.path.clone(), version.entry.id));
        ((version.place == Place::Worktree || is_noted()) && !is_staged()).then_some(reader)
    }

    /// How many bytes [`read`](Self::read) would have to hold.
    pub fn size(&self, version: &Version<'_>) -> Result<u64> {
        if let Some(content) = self.unstored.in_memory.get(&version.entry.id) {
            return Ok(content.0.len() as u64);
        }
        let Some(reader) = self.reader_for(version) else {
            let (objects, id) = (&self.repo.objects, version.entry.id);
            return match objects.known_fact::<Blob>(id) {
                Some(blob) => Ok(blob.0.len() as u64),
                None => Ok(objects.header(id)?.size),
            };
        };
        if let Some(content) = self.repo.kept_content(version.entry.id) {
            return Ok(content.0.len() as u64);
        }
        // Only the pointer of such a file is kept in memory.
        if reader.attributes.of(version.path)?.value("filter") == Some(b"lfs") {
            return Ok(0);
        }
        let file = version.path.on_disk(self.repo.root()?);
        let metadata = file.symlink_metadata();
        Ok(metadata.map_err(|error| Error::io(&file, error))?.len())
    }

    /// The content as git stores it, or would.
    pub fn read(&self, version: &Version<'_>) -> Result<Arc<Blob>> {
        if let Some(content) = self.unstored.in_memory.get(&version.entry.id) {
            return Ok(content.clone());
        }
        let Some(reader) = self.reader_for(version) else {
            return self.repo.objects.blob(version.entry.id);
        };
        if let Some(content) = self.repo.kept_content(version.entry.id) {
            return Ok(content);
        }
        match reader.converted(version.path)? {
            Some(file) => Ok(Arc::new(Blob(file.content))),
            None => {
                let file = version.path.on_disk(self.repo.root()?);
                Err(Error::io(&file, ErrorKind::NotFound.into()))
            }
        }
    }
}

/// git's test for content that is not text.
pub(crate) fn is_binary(content: &[u8]) -> bool {
    memchr::memchr(0, &content[..content.len().min(8000)]).is_some()
}
