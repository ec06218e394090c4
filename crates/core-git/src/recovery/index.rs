//! The index, saved as its difference from `HEAD`.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use gix::ObjectId;
use gix::bstr::BString;
use gix::index::entry::{Flags, Mode};
use gix::index::{Entry, State};
use serde::{Deserialize, Serialize};

use super::manifest::{Bytes, Id};
use super::vault::Vault;
use crate::change::ChangeError;
use crate::git_program::{GitProgram, run};
use crate::worktree::Index;
use crate::{Error, Repo, RepoPath};

type Result<T, E = ChangeError> = std::result::Result<T, E>;

/// Has git note the files' timestamps and store the index in the configured form, without
/// second-guessing a flag.
const REFRESH: [&str; 8] = [
    "-c",
    "sparse.expectFilesOutsideOfPatterns=true",
    "update-index",
    "-q",
    "--unmerged",
    "--ignore-submodules",
    "--refresh",
    "--force-write-index",
];

/// Every entry of an index, with its stage and flags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SavedIndex {
    /// The tree whose files are the entries at all other paths.
    base: Id,
    /// The paths that differ from it, each with its entries: none, one or a conflict's.
    changed: Vec<(Bytes, Vec<Stage>)>,
    /// Runs of entries that have the same flags, by position.
    flags: Vec<(Range<usize>, u32)>,
    /// Staged blobs that a partial clone had not fetched.
    unfetched: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Stage {
    stage: u32,
    mode: u32,
    id: Id,
}

impl SavedIndex {
    /// Records the index, and keeps its staged blobs in `vault`.
    pub fn take(repo: &Repo, vault: &Vault) -> Result<Self> {
        let index = repo.index()?;
        let base = repo.objects.tree_or_empty(repo.refs().head()?.id)?;
        let stage = |entry: &Entry| Stage {
            stage: entry.stage_raw(),
            mode: entry.mode.bits(),
            id: Id(entry.id),
        };
        let changed = changed_paths(repo, &index, base)?.into_iter().map(|path| {
            let stages = index.stages(&path).iter().map(stage).collect();
            (Bytes(path), stages)
        });
        let runs = index.flag_runs().iter();
        let mut saved = Self {
            base: Id(base),
            changed: changed.collect(),
            flags: (runs.map(|(run, flags)| (run.clone(), flags.bits()))).collect(),
            unfetched: Vec::new(),
        };
        let unfetched = vault.keep_blobs(repo, saved.blobs())?;
        saved.unfetched = unfetched.into_iter().map(Id).collect();
        Ok(saved)
    }

    /// The objects that restoring needs: the staged blobs, and the tree of `HEAD`.
    pub fn objects(&self) -> Vec<ObjectId> {
        let unfetched: HashSet<_> = self.unfetched.iter().map(|id| id.0).collect();
        let blobs = self.blobs().filter(|id| !unfetched.contains(id));
        blobs.chain([self.base.0]).collect()
    }

    /// Makes the index what it was, in one step. Restore the files on disk first, so that their
    /// timestamps are noted.
    pub fn restore(&self, repo: &Repo, vault: &Vault, git: &GitProgram) -> Result<()> {
        if let Some(lost) = vault.revive(repo, self.objects())?.first() {
            return Err(Error::MissingObject(*lost).into());
        }
        let repo = &repo.reopen()?;
        let mut state = self.rebuild(repo)?;
        repo.wait_for_index()?;
        let path = repo.location.git_dir.join("index");
        let lock = lock_index(&path)?;
        let present = repo.index()?;
        if carry_over_timestamps(&present, &mut state) {
            drop(lock);
        } else {
            write_index(state, lock, &path).map_err(ChangeError::writing(&path))?;
        }
        // The index is right by now. If a filter fails or another git holds the lock, the next
        // `git status` refreshes it.
        let _ = run(git.without_hooks(repo.root()?)?.args(REFRESH));
        Ok(())
    }

    fn blobs(&self) -> impl Iterator<Item = ObjectId> {
        let stages = self.changed.iter().flat_map(|(_, stages)| stages);
        (stages.filter(|stage| stage.mode != Mode::COMMIT.bits())).map(|stage| stage.id.0)
    }

    fn rebuild(&self, repo: &Repo) -> Result<State> {
        let objects = &repo.objects;
        let mut state = State::new(objects.hash);
        let mut push = |path: &[u8], id, mode, stage: u32| {
            let flags = Flags::from_bits_retain(stage << 12) & Flags::STAGE_MASK;
            state.dangerously_push_entry(Default::default(), id, flags, mode, path.into());
        };
        let changed: HashSet<_> = self
            .changed
            .iter()
            .map(|(name, _)| name.0.as_slice())
            .collect();
        for file in objects.diff_trees(objects.empty_tree(), self.base.0, &RepoPath::default())? {
            let path: &[u8] = file.path.as_ref();
            if let Some(entry) = file.new.filter(|_| !changed.contains(path)) {
                push(path, entry.id, entry.mode.into(), 0);
            }
        }
        for (name, stages) in &self.changed {
            for Stage { stage, mode, id } in stages {
                push(
                    name.0.as_slice(),
                    id.0,
                    Mode::from_bits_retain(*mode),
                    *stage,
                );
            }
        }
        state.sort_entries();
        for (run, bits) in &self.flags {
            let mut flags = Flags::from_bits_retain(*bits) & Index::USER_FLAGS;
            flags.set(Flags::EXTENDED, flags != Flags::ASSUME_VALID);
            let entries = (state.entries_mut().get_mut(run.clone()))
                .ok_or_else(|| Error::corrupt("the saved index", "it has flags for no entry"))?;
            entries.iter_mut().for_each(|entry| entry.flags |= flags);
        }
        Ok(state)
    }
}

/// The paths that are staged, conflicted or to be added.
fn changed_paths(repo: &Repo, index: &Index, base: ObjectId) -> Result<BTreeSet<BString>> {
    let all = RepoPath::default();
    let staged = repo.staged_deltas(index, base, &all)?;
    let paths = (staged.into_iter().map(|delta| delta.path)).chain(index.conflicted(&all));
    let paths = paths.chain(index.intended());
    Ok(paths.map(|path| path.as_bstr().to_owned()).collect())
}

/// Gives `wanted` the timestamps of the entries that stay, and says whether nothing changes.
fn carry_over_timestamps(present: &Index, wanted: &mut State) -> bool {
    let identity = |entry: &Entry| {
        let flags = entry.flags & (Index::USER_FLAGS | Flags::STAGE_MASK);
        (entry.id, entry.mode, flags)
    };
    let mut is_same = present.entries().len() == wanted.entries().len();
    for (entry, path) in wanted.entries_mut_with_paths() {
        let mut stages = present.stages(path).iter();
        match stages.find(|old| identity(old) == identity(entry)) {
            // In a newer index file, its timestamp would hide an edit.
            Some(old) if present.is_racy(old) => {}
            Some(old) => entry.stat = old.stat,
            None => is_same = false,
        }
    }
    is_same
}

fn lock_index(path: &Path) -> Result<tempfile::NamedTempFile> {
    let lock = path.with_extension("lock");
    let file = std::fs::File::create_new(&lock).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => ChangeError::Busy(lock.clone()),
        _ => ChangeError::writing(&lock)(error),
    })?;
    let removed_on_drop = tempfile::TempPath::try_from_path(&lock);
    let removed_on_drop = removed_on_drop.map_err(ChangeError::writing(&lock))?;
    Ok(tempfile::NamedTempFile::from_parts(file, removed_on_drop))
}

fn write_index(state: State, lock: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
    let mut out = BufWriter::new(lock.as_file());
    let index = gix::index::File::from_state(state, path);
    (index.write_to(&mut out, Default::default())).map_err(io::Error::other)?;
    out.flush()?;
    drop(out);
    if let Ok(replaced) = path.metadata() {
        lock.as_file().set_permissions(replaced.permissions())?;
    }
    lock.persist(path)?;
    Ok(())
}
