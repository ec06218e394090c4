//! Reading files from the worktree, as they are and as git would store them.

use std::io::{self, Read};
use std::path::Path;

use gix::ObjectId;

use super::convert::{Conversion, Filter, each_chunk, lfs_pointer};
use super::disk::{Folder, Opened};
use super::{Attributes, Index, blob_id};
use crate::objects::Mode;
use crate::{Error, Repo, RepoPath, Result};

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
    pub attributes: Attributes<'repo>,
}

impl Repo {
    /// A reader for any number of files.
    pub(crate) fn worktree_reader(&self) -> Result<Reader<'_>> {
        Ok(Reader {
            repo: self,
            root: self.root()?,
            attributes: self.attributes()?,
        })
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
    pub(super) fn id(&self, path: &RepoPath, conversion: &Conversion) -> Result<Option<ObjectId>> {
        let hash = self.repo.config.hash;
        match self.open(path)? {
            None => Ok(None),
            Some(Opened::File(..)) if conversion.filter == Filter::Foreign => Ok(None),
            Some(Opened::File(file, size)) if conversion.changes_nothing() => {
                let mut hasher = gix::hash::hasher(hash);
                hasher.update(&gix::objs::encode::loose_header(
                    gix::objs::Kind::Blob,
                    size,
                ));
                let content = Cancellable(file.take(size), self.repo);
                let read = each_chunk(content, |chunk| hasher.update(chunk));
                let whole = read.map_err(|error| self.failed(path, error))? == size;
                Ok(hasher.try_finalize().ok().filter(|_| whole))
            }
            Some(opened) => blob_id(hash, &self.convert(path, opened, conversion)?).map(Some),
        }
    }

    /// Like [`id`](Self::id), but leaves out a step that takes a program.
    pub(super) fn unfiltered_id(&self, path: &RepoPath, index: &Index) -> Result<Option<ObjectId>> {
        let conversion = self.conversion(path, index)?;
        match conversion.filter {
            Filter::Foreign => self.id(path, &Conversion::NONE),
            _ => self.id(path, &conversion),
        }
    }

    fn convert(&self, path: &RepoPath, opened: Opened, conversion: &Conversion) -> Result<Vec<u8>> {
        let content = match opened {
            Opened::Link(target) => return Ok(target),
            Opened::File(file, _) if conversion.filter == Filter::Lfs => {
                lfs_pointer(Cancellable(file, self.repo))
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
