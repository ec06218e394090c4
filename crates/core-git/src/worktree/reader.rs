//! Reading files from the worktree, as they are and as git would store them.

use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;

use super::convert::{Conversion, Filter};
use super::disk::{Folder, Opened};
use super::{Attributes, Index, blob_id};
use crate::cache::Fact;
use crate::objects::{Blob, Mode};
use crate::{Error, Repo, RepoPath, Result, lfs};

/// The content of a larger file is not kept once its id is known.
const LARGEST_KEPT_FILE: u64 = 1 << 20;

/// Content that was read from the worktree, under its id. Unlike a [`Blob`], it may not be stored.
struct Kept(Arc<Blob>);

impl Fact for Kept {
    fn weight(&self) -> usize {
        self.0.weight()
    }
}

/// What a reader does with a file's content after working out its id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Afterwards {
    Forget,
    /// Keep it for [`Repo::kept_content`], unless the index has it.
    KeepUnless(ObjectId),
}

/// A file or symlink as `git add` would store it.
pub(crate) struct WorktreeFile {
    pub content: Vec<u8>,
    /// Set if git would first pass it through a program. That step is missing from `content`.
    pub filtered: bool,
}

/// Reads files during one call, from any number of threads. Each method gives `None` unless the
/// path leads, through folders alone, to a regular file or a symlink. A symlink is its target text.
pub(crate) struct Reader<'repo> {
    repo: &'repo Repo,
    root: &'repo Path,
    pub attributes: Arc<Attributes<'repo>>,
}

impl Repo {
    /// A reader for any number of files.
    pub(crate) fn worktree_reader(&self) -> Result<Reader<'_>> {
        Ok(Reader {
            repo: self,
            root: self.root()?,
            attributes: Arc::new(self.attributes()?),
        })
    }

    /// The content with this id, if a diff has lately met it in the worktree.
    pub(crate) fn kept_content(&self, id: ObjectId) -> Option<Arc<Blob>> {
        let kept = self.objects.known_fact::<Kept>(id)?;
        Some(Arc::clone(&kept.0))
    }

    /// One file as `git add` would store it.
    pub(crate) fn read_worktree_file(&self, path: &RepoPath) -> Result<Option<WorktreeFile>> {
        self.worktree_reader()?.converted(path)
    }
}

impl Reader<'_> {
    /// What `git add` would store.
    pub fn converted(&self, path: &RepoPath) -> Result<Option<WorktreeFile>> {
        let Some(opened) = self.open(path)? else {
            return Ok(None);
        };
        let conversion = self.conversion(path, &*self.attributes.index()?)?;
        Ok(Some(WorktreeFile {
            filtered: conversion.filter == Filter::Foreign && matches!(opened, Opened::File(..)),
            content: self.convert(path, opened, &conversion)?,
        }))
    }

    /// What `git add` would store if the file held `content`, but for a filter program's part.
    pub fn would_store(&self, path: &RepoPath, content: Vec<u8>) -> Result<Vec<u8>> {
        let conversion = self.conversion(path, &*self.attributes.index()?)?;
        conversion.finish(self.repo, content)
    }

    pub(super) fn conversion(&self, path: &RepoPath, index: &Index) -> Result<Conversion> {
        let staged = index.find(path).map(Index::tree_entry);
        let blob = staged
            .filter(|entry| entry.mode != Mode::Commit)
            .map(|entry| entry.id);
        Ok(Conversion::new(self.repo, &self.attributes.of(path)?, blob))
    }

    /// The id that `git add` would give the file, unless that takes a program.
    pub(super) fn id(
        &self,
        path: &RepoPath,
        conversion: &Conversion,
        afterwards: Afterwards,
    ) -> Result<Option<ObjectId>> {
        let hash = self.repo.config.hash;
        let keeps = |size| afterwards != Afterwards::Forget && size <= LARGEST_KEPT_FILE;
        match self.open(path)? {
            None => Ok(None),
            Some(Opened::File(..)) if conversion.filter == Filter::Foreign => Ok(None),
            Some(Opened::File(file, size)) if conversion.changes_nothing() && !keeps(size) => {
                let mut hashed = gix::hash::io::Write::new(io::sink(), hash);
                let header = gix::objs::encode::loose_header(gix::objs::Kind::Blob, size);
                hashed.hash.update(&header);
                let content = Cancellable(file.take(size), self.repo);
                let read = io::copy(&mut BufReader::with_capacity(1 << 16, content), &mut hashed);
                let whole = read.map_err(|error| self.failed(path, error))? == size;
                Ok(hashed.hash.try_finalize().ok().filter(|_| whole))
            }
            Some(opened) => {
                let content = self.convert(path, opened, conversion)?;
                let id = blob_id(hash, &content)?;
                if keeps(content.len() as u64) && afterwards != Afterwards::KeepUnless(id) {
                    (self.repo.objects).fact(id, || Ok(Kept(Arc::new(Blob(content)))))?;
                }
                Ok(Some(id))
            }
        }
    }

    /// Like [`id`](Self::id), but leaves out a step that takes a program.
    pub(super) fn unfiltered_id(&self, path: &RepoPath, index: &Index) -> Result<Option<ObjectId>> {
        let conversion = self.conversion(path, index)?;
        match conversion.filter {
            Filter::Foreign => self.id(path, &Conversion::NONE, Afterwards::Forget),
            _ => self.id(path, &conversion, Afterwards::Forget),
        }
    }

    fn convert(&self, path: &RepoPath, opened: Opened, conversion: &Conversion) -> Result<Vec<u8>> {
        let content = match opened {
            Opened::Link(target) => return Ok(target),
            Opened::File(file, _) if conversion.filter == Filter::Lfs => {
                lfs::pointer_for(Cancellable(file, self.repo))
            }
            file => file.into_bytes(),
        };
        conversion.finish(
            self.repo,
            content.map_err(|error| self.failed(path, error))?,
        )
    }

    fn open(&self, path: &RepoPath) -> Result<Option<Opened>> {
        Folder::open_below(self.root, path.as_ref()).map_err(|error| self.failed(path, error))
    }

    fn failed(&self, path: &RepoPath, error: io::Error) -> Error {
        let cancelled = self.repo.check_cancelled().err();
        cancelled.unwrap_or_else(|| Error::io(&path.on_disk(self.root), error))
    }
}

/// Stops reading a large file once nobody waits for it.
struct Cancellable<'a, R>(R, &'a Repo);

impl<R: Read> Read for Cancellable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.check_cancelled().is_err() {
            return Err(io::ErrorKind::Other.into());
        }
        self.0.read(buffer)
    }
}
