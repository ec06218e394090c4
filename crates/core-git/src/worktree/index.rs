//! The index, parsed once for as long as its file stays the same.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::{Flags, Mode as IndexMode};
use gix::index::{Entry as IndexEntry, State};
use parking_lot::Mutex;

use super::index_file;
use super::staged::Remembered;
use crate::cache::Charge;
use crate::objects::{Entry, Mode};
use crate::{Repo, RepoPath, Result};

/// The index's entries, sorted by path and then by stage. Sparse folders are expanded.
pub(crate) struct Index {
    state: State,
    checksum: Option<ObjectId>,
    conflicted: Vec<RepoPath>,
    /// Positions, sorted by lower-case path.
    folded: OnceLock<Vec<u32>>,
    flag_runs: OnceLock<Vec<(Range<usize>, Flags)>>,
    pub(super) last_diff: Mutex<Option<Remembered>>,
    _charge: Charge,
}

/// A file or folder directly inside some folder of the index.
pub(super) struct Child<'index> {
    pub name: &'index [u8],
    pub is_folder: bool,
    /// A folder's entries, or a file's stages.
    pub positions: Range<usize>,
}

impl Repo {
    /// The index as it is now. A missing one is empty.
    pub(crate) fn index(&self) -> Result<Arc<Index>> {
        let path = self.location.git_dir.join("index");
        (self.resident.worktree.index).get_or_renew(|sources, outdated| {
            sources.add(&path);
            match outdated {
                Some(index) if index_file::holds(&path, &index.state, index.checksum) => {
                    Ok(Arc::clone(index))
                }
                _ => Index::load(self, &path).map(Arc::new),
            }
        })
    }
}

impl Index {
    /// The flags that commands set on an entry.
    pub const USER_FLAGS: Flags =
        (Flags::ASSUME_VALID.union(Flags::INTENT_TO_ADD)).union(Flags::SKIP_WORKTREE);

    fn load(repo: &Repo, path: &Path) -> Result<Self> {
        let hash = repo.config.hash;
        let (mut state, checksum) = index_file::read(path, hash)?;
        if state.is_sparse() {
            expand_sparse_folders(repo, &mut state)?;
        }
        let unmerged = state.entries().iter().filter(|e| e.stage_raw() != 0);
        let mut conflicted: Vec<_> =
            (unmerged.map(|e| RepoPath::from_git(e.path(&state)))).collect();
        conflicted.dedup();
        let bytes = size_of_val(state.entries()) + state.path_backing().len();
        Ok(Self {
            state,
            checksum,
            conflicted,
            folded: OnceLock::new(),
            flag_runs: OnceLock::new(),
            last_diff: Mutex::default(),
            // The extra quarter stands for the cache tree and the folded order.
            _charge: repo.engine.memory.charge(bytes + bytes / 4),
        })
    }

    pub fn entries(&self) -> &[IndexEntry] {
        self.state.entries()
    }

    pub fn path(&self, entry: &IndexEntry) -> &BStr {
        entry.path(&self.state)
    }

    /// The entries of exactly `path`: one, or one for each side of a conflict.
    pub fn stages(&self, path: impl AsRef<[u8]>) -> &[IndexEntry] {
        let path = path.as_ref();
        let rest = self.starting_at(path);
        &rest[..rest.iter().take_while(|e| self.path(e) == path).count()]
    }

    /// The entry of `path`; in a conflict, our side.
    pub fn find(&self, path: impl AsRef<[u8]>) -> Option<&IndexEntry> {
        (self.stages(path).iter()).find(|entry| matches!(entry.stage_raw(), 0 | 2))
    }

    /// What a commit would hold at `path`; in a conflict, our side.
    pub fn content_of(&self, path: &RepoPath) -> Option<Entry> {
        let entry = self.find(path)?;
        (!entry.flags.contains(Flags::INTENT_TO_ADD)).then(|| Self::tree_entry(entry))
    }

    pub fn is_conflicted(&self, path: &RepoPath) -> bool {
        self.conflicted.binary_search(path).is_ok()
    }

    /// The entries at or below `scope`.
    pub fn within(&self, scope: &RepoPath) -> impl Iterator<Item = &IndexEntry> + use<'_> {
        let below = if scope.is_root() {
            self.entries()
        } else {
            self.with_prefix(&[scope.as_ref(), b"/"].concat())
        };
        self.stages(scope).iter().chain(below)
    }

    /// The paths in `scope` that have unmerged entries.
    pub fn conflicted(&self, scope: &RepoPath) -> Vec<RepoPath> {
        let within = self.conflicted.iter().filter(|path| scope.contains(path));
        within.cloned().collect()
    }

    /// The positions of neighbouring entries that have the same [`USER_FLAGS`](Self::USER_FLAGS),
    /// where they have any.
    pub fn flag_runs(&self) -> &[(Range<usize>, Flags)] {
        self.flag_runs.get_or_init(|| {
            let flags = |entry: &IndexEntry| entry.flags & Self::USER_FLAGS;
            let mut end = 0;
            let runs = (self.entries().chunk_by(|a, b| flags(a) == flags(b))).map(|run| {
                end += run.len();
                (end - run.len()..end, flags(&run[0]))
            });
            runs.filter(|(_, flags)| !flags.is_empty()).collect()
        })
    }

    /// The paths that were added with `git add -N`.
    pub fn intended(&self) -> impl Iterator<Item = RepoPath> {
        (self.flag_runs().iter())
            .filter(|(_, flags)| flags.contains(Flags::INTENT_TO_ADD))
            .flat_map(|(run, _)| &self.entries()[run.clone()])
            .map(|entry| RepoPath::from_git(self.path(entry)))
    }

    /// An entry's mode and id, as a tree would hold them.
    pub fn tree_entry(entry: &IndexEntry) -> Entry {
        let mode = match entry.mode {
            IndexMode::SYMLINK => Mode::Link,
            IndexMode::COMMIT => Mode::Commit,
            mode if mode.bits() & 0o100 != 0 => Mode::BlobExecutable,
            _ => Mode::Blob,
        };
        Entry { mode, id: entry.id }
    }

    /// The ids that folders would have as trees, where git has noted them.
    pub(crate) fn cache_tree(&self) -> Option<&gix::index::extension::Tree> {
        self.state.tree()
    }

    /// Whether the file could have been edited again, within the second in which it was noted.
    pub fn is_racy(&self, entry: &IndexEntry) -> bool {
        i64::from(entry.stat.mtime.secs) >= self.state.timestamp().unix_seconds()
    }

    /// The paths, in order, of the files that may have matched `earlier` and not match this index.
    /// `None` if any may: with an earlier timestamp, more entries are racy.
    pub(super) fn changed_since<'a>(&'a self, earlier: &'a Self) -> Option<Vec<&'a BStr>> {
        if self.state.timestamp() < earlier.state.timestamp() {
            return None;
        }
        let (mut now, mut then) = (self.entries(), earlier.entries());
        let mut changed = Vec::new();
        while let (Some(new), Some(old)) = (now.first(), then.first()) {
            let (new_path, old_path) = (self.path(new), earlier.path(old));
            let order = new_path.cmp(old_path);
            let noted = |entry: &IndexEntry| (entry.stat, entry.id, entry.flags, entry.mode);
            if order.is_ne() || noted(new) != noted(old) {
                changed.push(new_path.min(old_path));
            }
            now = &now[usize::from(order.is_le())..];
            then = &then[usize::from(order.is_ge())..];
        }
        changed.extend(now.iter().map(|entry| self.path(entry)));
        changed.extend(then.iter().map(|entry| earlier.path(entry)));
        Some(changed)
    }

    /// Splits a folder's entries among its files and subfolders, in the order of a tree.
    pub(super) fn children(
        &self,
        mut positions: Range<usize>,
        prefix_len: usize,
    ) -> impl Iterator<Item = Child<'_>> {
        std::iter::from_fn(move || {
            let (first, others) = self.entries()[positions.clone()].split_first()?;
            let path: &[u8] = self.path(first);
            let rest = path.get(prefix_len..).unwrap_or_default();
            let slash = memchr::memchr(b'/', rest);
            let more = match slash {
                Some(slash) => {
                    let folder = &path[..=prefix_len + slash];
                    self.count_below(folder, others)
                }
                None if first.stage_raw() == 0 => 0,
                None => others.iter().take_while(|e| self.path(e) == path).count(),
            };
            let start = positions.start;
            positions.start += 1 + more;
            Some(Child {
                name: &rest[..slash.unwrap_or(rest.len())],
                is_folder: slash.is_some(),
                positions: start..positions.start,
            })
        })
    }

    /// An entry at `path`, or below it if it ends in a slash, in any mix of upper and lower case.
    pub(super) fn find_ignoring_case(&self, path: &[u8]) -> Option<&IndexEntry> {
        let path_at = |position: &u32| self.path(&self.entries()[*position as usize]);
        let folded = self.folded.get_or_init(|| {
            let mut positions: Vec<u32> = (0..self.entries().len() as u32).collect();
            positions.sort_by(|a, b| lower_case(path_at(a)).cmp(lower_case(path_at(b))));
            positions
        });
        let start = folded.partition_point(|at| lower_case(path_at(at)).lt(lower_case(path)));
        let entry = &self.entries()[*folded.get(start)? as usize];
        let found: &[u8] = self.path(entry);
        let compared = match path {
            [.., b'/'] => found.get(..path.len())?,
            _ => found,
        };
        compared.eq_ignore_ascii_case(path).then_some(entry)
    }

    fn starting_at(&self, path: &[u8]) -> &[IndexEntry] {
        let start = (self.entries()).partition_point(|entry| self.path(entry) < path);
        &self.entries()[start..]
    }

    /// The entries below a folder, whose path is empty or ends in a slash.
    pub(super) fn with_prefix(&self, prefix: &[u8]) -> &[IndexEntry] {
        let rest = self.starting_at(prefix);
        &rest[..self.count_below(prefix, rest)]
    }

    /// How many of the first `entries` are below a folder. Most folders are small, so the search
    /// widens from the start.
    fn count_below(&self, prefix: &[u8], entries: &[IndexEntry]) -> usize {
        let is_below = |entry: &IndexEntry| self.path(entry).starts_with(prefix);
        let mut reach = 32;
        while entries.get(reach).is_some_and(is_below) {
            reach *= 8;
        }
        entries[..reach.min(entries.len())].partition_point(is_below)
    }
}

fn lower_case(path: &[u8]) -> impl Iterator<Item = u8> {
    path.iter().map(u8::to_ascii_lowercase)
}

fn expand_sparse_folders(repo: &Repo, state: &mut State) -> Result<()> {
    let mut folders = Vec::new();
    state.remove_entries(|_, path, entry| {
        if entry.mode.is_sparse() {
            folders.push((path.to_owned(), entry.id));
        }
        entry.mode.is_sparse()
    });
    let objects = &repo.objects;
    for (folder, tree) in folders {
        for file in objects.diff_trees(objects.empty_tree(), tree, &RepoPath::default())? {
            let Some(Entry { mode, id }) = file.new else {
                continue;
            };
            let path = [folder.as_slice(), file.path.as_ref()].concat();
            let flags = Flags::EXTENDED | Flags::SKIP_WORKTREE;
            state.dangerously_push_entry(
                Default::default(),
                id,
                flags,
                mode.into(),
                path.as_bstr(),
            );
        }
    }
    state.sort_entries();
    Ok(())
}
