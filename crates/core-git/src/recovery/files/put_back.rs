//! Making a worktree's files those of a copy.

use std::collections::BTreeSet;
use std::path::Path;

use gix::index::Entry as IndexEntry;
use gix::index::entry::{Flags, Mode};

use super::super::index::SavedIndex;
use super::super::manifest::Bytes;
use super::super::plumbing::Plumbing;
use super::super::vault::Vault;
use super::super::{ChangeError, Result};
use super::{Disk, File, FileList, Survey, remove, write};
use crate::RepoPath;
use crate::path::folders_above;
use crate::worktree::Index;
use crate::worktree::disk::{Kind, Stat};

/// Removes or overwrites only what `saved` can bring back, and only if it is still as it was seen.
pub(in crate::recovery) struct PutBack<'a> {
    pub root: &'a Path,
    pub wanted: &'a FileList,
    pub saved: &'a Survey,
    pub vault: &'a Vault,
    pub git: &'a Plumbing<'a>,
}

impl PutBack<'_> {
    /// Brings back the files and `index`. Returns a note for each path that stays different.
    pub fn run(&self, index: &SavedIndex) -> Result<Vec<String>> {
        let mut left = BTreeSet::new();
        for (path, file) in &self.wanted.files {
            if file.content().is_some() && !self.saved.list.has(path, file) {
                match self.make_room(path)? {
                    true => write(self.root, path, file, self.vault)?,
                    false => drop(left.insert(path.clone())),
                }
            }
        }
        index.restore(self.git.repo, self.vault, self.git.git)?;
        let index = self.git.repo.index()?;
        for path in self.surplus(&index) {
            left.extend((!self.discard(&path)?).then_some(path));
        }
        left.extend(self.check_out(&index)?);
        // Only now are the ignore rules those under which the copy was taken.
        let now = self.git.repo.reopen()?;
        for path in now.pending(now.refs().head()?.id, true)?.untracked {
            let path = Bytes::of(path);
            if !self.wanted.files.contains_key(&path) && !path.0.ends_with(b"/") {
                left.extend((!self.discard(&path)?).then_some(path));
            }
        }
        let note = |path: &Bytes| {
            let path = path.to_path();
            format!("{path} was left as it is, since what is there now could not be saved")
        };
        Ok(left.iter().map(note).chain(self.never_copied()).collect())
    }

    /// The paths at which the copy is known to have had no file.
    fn surplus(&self, index: &Index) -> BTreeSet<Bytes> {
        let (before, wanted) = (&self.saved.index, &self.wanted.files);
        let absent = wanted.iter().filter(|(_, file)| **file == File::Absent);
        // Elsewhere, a file that is no longer tracked may have been there, ignored.
        let was_surveyed = |path: &[u8]| {
            let mut above = folders_above(path).chain([&b""[..]]);
            above.any(|it| matches!(wanted.get(it), Some(File::Absent | File::Folder)))
        };
        let tracked = before.entries().iter().map(|entry| &**before.path(entry));
        let dropped = tracked.filter(|path| match index.stages(path).first() {
            _ if wanted.contains_key(*path) => false,
            Some(entry) => is_left_out(entry),
            None => was_surveyed(path),
        });
        (absent
            .map(|(path, _)| path.clone())
            .chain(dropped.map(Bytes::of)))
        .collect()
    }

    /// Has git write the tracked files that differ, with its line endings and filters. Returns the
    /// paths that are blocked.
    fn check_out(&self, index: &Index) -> Result<Vec<Bytes>> {
        let (mut paths, mut blocked) = (Vec::new(), Vec::new());
        for entry in index.entries() {
            let path: &[u8] = index.path(entry);
            let is_same = |old: &IndexEntry| {
                (old.id, old.mode, old.stage_raw()) == (entry.id, entry.mode, 0)
                    && !is_left_out(old)
            };
            let is_in_place = self.saved.index.find(path).is_some_and(is_same)
                && !self.saved.edited.contains(path);
            if is_in_place || is_left_out(entry) || self.wanted.files.contains_key(path) {
                continue;
            }
            let path = Bytes::of(path);
            if entry.mode == Mode::COMMIT
                && Disk::new(self.root).kind(&path.0)? == Some(Kind::Folder)
            {
                continue;
            }
            if self.make_room(&path)? && self.discard(&path)? {
                paths.extend(path.0.iter().chain(b"\0"));
            } else {
                blocked.push(path);
            }
        }
        let args: [&[u8]; _] = [b"checkout-index", b"--index", b"-z", b"--stdin"];
        self.git.feed(&args, &paths)?;
        Ok(blocked)
    }

    /// Clears the way for a file, leaving at most a saved one at `path`. False if it cannot.
    fn make_room(&self, path: &Bytes) -> Result<bool> {
        let mut disk = Disk::new(self.root);
        if let Some((obstacle, _)) = disk.obstacle_above(&path.0)? {
            return self.discard(&obstacle);
        }
        let contents = disk.walk(&path.0)?;
        let all_saved = (contents.files.iter()).all(|(path, stat)| self.is_saved(path, stat));
        if !all_saved || contents.has_repository || self.is_in_nested_repository(path) {
            return Ok(false);
        }
        if !contents.folders.is_empty() {
            let on_disk = |path: &Bytes| path.to_path().on_disk(self.root);
            for file in contents.files.iter().map(|(path, _)| on_disk(path)) {
                std::fs::remove_file(&file).map_err(ChangeError::writing(&file))?;
            }
            for folder in contents.folders.iter().rev().map(on_disk) {
                std::fs::remove_dir(&folder).map_err(ChangeError::writing(&folder))?;
            }
        }
        Ok(true)
    }

    /// Removes the file or symlink at `path`, if there is one. False if it has to stay.
    fn discard(&self, path: &Bytes) -> Result<bool> {
        match Disk::new(self.root).stat(&path.0)? {
            Some(stat) if stat.kind != Kind::Folder => {
                let may_go = self.is_saved(path, &stat) && !self.is_in_nested_repository(path);
                if may_go {
                    remove(self.root, path)?;
                }
                Ok(may_go)
            }
            _ => Ok(true),
        }
    }

    fn is_saved(&self, path: &Bytes, now: &Stat) -> bool {
        self.saved.recoverable.get(path).is_some_and(|seen| {
            // Removing one name of a file changes the metadata of its others.
            let (changed, hard_linked) = (seen.changed, true);
            seen == now
                || (seen.hard_linked
                    && *seen
                        == Stat {
                            changed,
                            hard_linked,
                            ..*now
                        })
        })
    }

    /// As for git, a folder with tracked files belongs to this worktree whatever else it holds.
    fn is_in_nested_repository(&self, path: &Bytes) -> bool {
        folders_above(&path.0).any(|folder| {
            let mut entries = self.saved.index.within(&RepoPath::from_git(folder));
            Disk::new(self.root).is_repository(folder) && entries.all(|it| it.mode == Mode::COMMIT)
        })
    }

    fn never_copied(&self) -> impl Iterator<Item = String> {
        let listed = (self.wanted.files.iter()).filter(|(_, file)| **file == File::NotCopied);
        let paths = listed.map(|(path, _)| path.to_path());
        let gone = paths.filter(|path| path.on_disk(self.root).symlink_metadata().is_err());
        gone.map(|path| format!("{path} is gone, and the copy only lists it"))
    }
}

/// Whether a sparse checkout keeps the entry off the disk.
fn is_left_out(entry: &IndexEntry) -> bool {
    entry.flags.contains(Flags::SKIP_WORKTREE)
}
