//! What `git add` would put in the index.

use gix::ObjectId;

use super::compare::{Examiner, Found, Purpose};
use super::disk::{Folder, Kind, Stat, split_name};
use super::{Index, Reader, Settings, map_each};
use crate::objects::{Delta, Entry, Mode};
use crate::{Error, Location, Repo, RepoPath, Result};

/// The paths at which the disk may hold something other than the index, in no order.
#[derive(Default)]
pub(crate) struct Addable {
    /// Changed, deleted and conflicted files, and submodules at another commit.
    pub tracked: Vec<RepoPath>,
    /// Files that are not ignored. A nested repository ends in a slash.
    pub untracked: Vec<RepoPath>,
}

impl Repo {
    /// Finds what could be added in `scope`.
    pub(crate) fn addable(&self, scope: &RepoPath) -> Result<Addable> {
        let snapshot = self.scan(scope, true)?;
        let index = &snapshot.index;
        let mut addable = Addable {
            tracked: index.conflicted(scope),
            untracked: snapshot.untracked(),
        };
        addable.untracked.retain(|path| scope.contains(path));
        let examiner = Examiner::new(self, &snapshot, Purpose::Status { untracked: false });
        for (entry, found) in examiner.findings(scope, false)? {
            let is_merely_dirty = match found {
                Found::Submodule(now, _) => now == Index::tree_entry(entry),
                Found::Unknown => entry.mode.is_submodule(),
                _ => false,
            };
            if !is_merely_dirty {
                addable.tracked.push(RepoPath::from_git(index.path(entry)));
            }
        }
        Ok(addable)
    }

    /// Pairs the index entry of each path with the one that `git add` would make. A file that needs
    /// a filter program gets the id of its unfiltered bytes.
    pub(crate) fn additions(&self, paths: Vec<RepoPath>) -> Result<Vec<Delta>> {
        let (reader, index) = (self.worktree_reader()?, self.index()?);
        let in_parallel = paths.len() >= super::compare::PARALLEL_FROM;
        map_each(paths, in_parallel, |path| {
            self.check_cancelled()?;
            let new = self.entry_on_disk(&reader, &index, &path)?;
            let old = index.content_of(&path);
            Ok(Delta { path, old, new })
        })
    }

    /// What is at `path`, if only folders lead to it.
    pub(crate) fn stat(&self, path: &RepoPath) -> Result<Option<Stat>> {
        let (root, (folder, name)) = (self.root()?, split_name(path.as_ref()));
        let found = Folder::at(root, folder).and_then(|at| at.map_or(Ok(None), |at| at.stat(name)));
        found.map_err(|error| Error::io(&path.on_disk(root), error))
    }

    fn entry_on_disk(
        &self,
        reader: &Reader<'_>,
        index: &Index,
        path: &RepoPath,
    ) -> Result<Option<Entry>> {
        let Some(stat) = self.stat(path)? else {
            return Ok(None);
        };
        let staged = (index.find(path).or(index.stages(path).first())).map(Index::tree_entry);
        let staged_mode = staged.map_or(Mode::Blob, |entry| entry.mode);
        let id = match stat.kind {
            Kind::Folder => self.nested_head(path)?,
            _ => reader.unfiltered_id(path, index)?,
        };
        let mode = Settings::of(&self.config).mode_on_disk(staged_mode, &stat);
        Ok(id.map(|id| Entry { mode, id }))
    }

    fn nested_head(&self, folder: &RepoPath) -> Result<Option<ObjectId>> {
        match Location::of_worktree(&folder.on_disk(self.root()?)) {
            Some(location) => Ok(self.open_related(location)?.refs().head()?.id),
            None => Ok(None),
        }
    }
}
