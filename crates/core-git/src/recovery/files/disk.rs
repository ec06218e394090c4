//! Looking at many paths below one folder, never through a symlink.

use std::io;
use std::path::Path;

use super::super::manifest::Bytes;
use crate::path::folders_above;
use crate::worktree::disk::{Folder, Kind, Stat, split_name};
use crate::{Error, RepoPath, Result};

/// Keeps the last folder open, so it suits sorted paths, and a disk that is not being changed.
pub(in crate::recovery) struct Disk<'a> {
    root: &'a Path,
    last: Option<(Vec<u8>, Option<Folder>)>,
}

/// All that is at or below a path, outside nested repositories.
#[derive(Default)]
pub(in crate::recovery) struct Contents {
    pub files: Vec<(Bytes, Stat)>,
    /// Each comes before those inside it.
    pub folders: Vec<Bytes>,
    pub has_repository: bool,
}

impl<'a> Disk<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, last: None }
    }

    pub fn stat(&mut self, path: &[u8]) -> Result<Option<Stat>> {
        let (prefix, name) = split_name(path);
        let stat = self.open(prefix).and_then(|folder| match folder {
            Some(folder) if path.is_empty() => folder.own_stat().map(Some),
            Some(folder) => folder.stat(name),
            None => Ok(None),
        });
        stat.map_err(|error| self.failed(path, error))
    }

    pub fn kind(&mut self, path: &[u8]) -> Result<Option<Kind>> {
        Ok(self.stat(path)?.map(|stat| stat.kind))
    }

    /// What stands where `path` needs a folder.
    pub fn obstacle_above(&mut self, path: &[u8]) -> Result<Option<(Bytes, Stat)>> {
        let prefix = split_name(path).0;
        if self.open(prefix).is_ok_and(|folder| folder.is_some()) {
            return Ok(None);
        }
        for above in folders_above(path) {
            match self.stat(above)? {
                Some(stat) if stat.kind == Kind::Folder => {}
                other => return Ok(other.map(|stat| (Bytes::of(above), stat))),
            }
        }
        Ok(None)
    }

    /// Whether the folder at `path` is the root of another repository.
    pub fn is_repository(&self, path: &[u8]) -> bool {
        let dot_git = RepoPath::from_git(path).on_disk(self.root).join(".git");
        !path.is_empty() && dot_git.symlink_metadata().is_ok()
    }

    pub fn walk(&mut self, path: &[u8]) -> Result<Contents> {
        let (mut found, mut pending) = (Contents::default(), vec![Bytes::of(path)]);
        while let Some(path) = pending.pop() {
            match self.stat(&path.0)? {
                None => {}
                Some(stat) if stat.kind != Kind::Folder => found.files.push((path, stat)),
                Some(_) if self.is_repository(&path.0) => found.has_repository = true,
                Some(_) => {
                    let slash: &[u8] = if path.0.is_empty() { b"" } else { b"/" };
                    let prefix = [&path.0, slash].concat();
                    let each = |name: &[u8], _| pending.push(Bytes::of([&prefix, name].concat()));
                    let listed = (self.open(&prefix))
                        .and_then(|folder| folder.map_or(Ok(()), |folder| folder.list(each)));
                    listed.map_err(|error| self.failed(&path.0, error))?;
                    found.folders.push(path);
                }
            }
        }
        Ok(found)
    }

    fn open(&mut self, prefix: &[u8]) -> io::Result<Option<&Folder>> {
        if self.last.as_ref().is_none_or(|(open, _)| open != prefix) {
            self.last = Some((prefix.to_vec(), Folder::at(self.root, prefix)?));
        }
        Ok(self.last.as_ref().and_then(|(_, folder)| folder.as_ref()))
    }

    fn failed(&self, path: &[u8], error: io::Error) -> Error {
        Error::io(&RepoPath::from_git(path).on_disk(self.root), error)
    }
}
