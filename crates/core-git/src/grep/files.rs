//! Which files a search covers, and reading only those that may match.

use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use gix::ObjectId;
use gix::index::entry::Flags;
use gix::objs::Kind;

use super::scan::{Found, Scanner};
use super::sketch::{Probe, Sketch};
use crate::diff::is_regular;
use crate::worktree::disk::{self, Folder, Opened, Stat};
use crate::worktree::{Index, Settings};
use crate::{Error, Repo, RepoPath, Result};

/// A blob can only be decoded whole.
const LARGEST_BLOB: u64 = 256 << 20;

/// A regular file. Like git, a search passes over symlinks and submodules.
pub(super) struct Tracked {
    pub path: RepoPath,
    /// The blob to search instead of the file on disk.
    stored: Option<ObjectId>,
}

impl Repo {
    pub(super) fn files_at(&self, revision: &str, scope: &RepoPath) -> Result<Vec<Tracked>> {
        let tree = self.resolve_as(revision, Kind::Tree)?;
        let all = (self.objects).diff_trees(self.objects.empty_tree(), tree, scope)?;
        let files = all.into_iter().filter_map(|file| {
            Some(Tracked {
                stored: Some(file.new.filter(|entry| is_regular(entry.mode))?.id),
                path: file.path,
            })
        });
        Ok(files.collect())
    }

    pub(super) fn files_in_worktree(&self, scope: &RepoPath) -> Result<Vec<Tracked>> {
        self.root()?;
        let (index, settings) = (self.index()?, Settings::of(&self.config));
        let mut files = Vec::new();
        for entry in index.within(scope) {
            let is_trusted = settings.is_taken_on_trust(entry);
            let is_left_out = is_trusted && entry.flags.contains(Flags::SKIP_WORKTREE);
            if is_regular(Index::tree_entry(entry).mode) && !is_left_out {
                files.push(Tracked {
                    path: RepoPath::from_git(index.path(entry)),
                    stored: is_trusted.then_some(entry.id),
                });
            }
        }
        // A conflicted file has an entry for each side.
        files.dedup_by(|a, b| a.path == b.path);
        Ok(files)
    }
}

/// One thread's way through the files.
pub(super) struct Searcher<'a> {
    repo: &'a Repo,
    probe: &'a Probe,
    scanner: Scanner<'a>,
    /// The folder of the previous file, which the next one is likely to share.
    folder: Option<(&'a [u8], Option<Folder>)>,
}

impl<'a> Searcher<'a> {
    pub fn new(repo: &'a Repo, probe: &'a Probe, scanner: Scanner<'a>) -> Self {
        Self {
            repo,
            probe,
            scanner,
            folder: None,
        }
    }

    /// A blob is always sketched, since that is cheap beside decoding it. A file on disk is only
    /// if `may_sketch`.
    pub fn search(&mut self, file: &'a Tracked, may_sketch: bool) -> Result<Found> {
        self.repo.check_cancelled()?;
        let found = match file.stored {
            Some(id) => self.search_blob(&file.path, id),
            None => self.search_disk(&file.path, may_sketch),
        };
        match found {
            Err(Error::Io { source, .. }) if disk::is_denied(&source) => Ok(Found::NotSearched),
            found => found,
        }
    }

    fn search_blob(&mut self, path: &RepoPath, id: ObjectId) -> Result<Found> {
        let objects = &self.repo.objects;
        let sketch = match objects.known_fact::<Sketch>(id) {
            Some(sketch) if sketch.rules_out(self.probe) => return Ok(Found::Nothing),
            Some(_) => None,
            None => match objects.header(id)?.size {
                size if size > LARGEST_BLOB => return Ok(Found::NotSearched),
                size => Some((id, Sketch::for_size(size))),
            },
        };
        let content = objects.read(id, Kind::Blob)?;
        self.scanner.scan(path, &content.0[..], sketch)
    }

    fn search_disk(&mut self, path: &'a RepoPath, may_sketch: bool) -> Result<Found> {
        let (repo, probe) = (self.repo, self.probe);
        let root = repo.root()?;
        let failed = |error| Error::io(&path.on_disk(root), error);
        let (folder, name) = disk::split_name(path.as_ref());
        let now = SystemTime::now();
        let Some(folder) = self.enter(root, folder).map_err(failed)? else {
            return Ok(Found::Nothing);
        };
        let Some(stat) = folder.stat(name).map_err(failed)? else {
            return Ok(Found::Nothing);
        };
        let version = version_id(repo, path, &stat);
        let known = repo.objects.known_fact::<Sketch>(version);
        if known.as_ref().is_some_and(|sketch| sketch.rules_out(probe)) {
            return Ok(Found::Nothing);
        }
        let Some(Opened::File(file, size)) = folder.open_as(name, stat.kind).map_err(failed)?
        else {
            return Ok(Found::Nothing);
        };
        // Elsewhere there is no change time, and a write can hide behind its modification time.
        let is_dependable = cfg!(unix) && stat.has_settled(now);
        let is_wanted = may_sketch && known.is_none() && is_dependable;
        let sketch = is_wanted.then(|| (version, Sketch::for_size(size)));
        // Stopping at the size spares the read that would find the end.
        self.scanner.scan(path, file.take(size), sketch)
    }

    fn enter(&mut self, root: &Path, path: &'a [u8]) -> io::Result<Option<&Folder>> {
        if self.folder.as_ref().is_none_or(|(open, _)| *open != path) {
            self.folder = Some((path, Folder::at(root, path)?));
        }
        Ok(self.folder.as_ref().and_then(|(_, folder)| folder.as_ref()))
    }
}

/// Names the bytes of a file on disk, as an object id names a blob's: a write leads to another id.
///
/// The index's blob id will not do, because filters and line-ending conversion stand between the
/// two.
fn version_id(repo: &Repo, path: &RepoPath, stat: &Stat) -> ObjectId {
    let [changed, modified] = [stat.changed, stat.modified]
        .map(|time| u64::from(time.secs) << 32 | u64::from(time.nsecs));
    let numbers = [stat.inode, stat.size, changed, modified].map(u64::to_le_bytes);
    (repo.objects).key_of(&[path.as_ref(), numbers.as_flattened()])
}
