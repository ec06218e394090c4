//! Status in the two letters of `git status --porcelain`.

use std::collections::BTreeMap;

use crate::conflicts::Unmerged;
use crate::worktree::Index;
use crate::{Change, ChangeStatus, ConflictKind, Repo, RepoPath, Result};

/// One line of `git status --porcelain --untracked-files=all`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PorcelainEntry {
    /// The file; after a rename, its new path. A nested repository ends in `/`.
    pub path: RepoPath,
    /// Its path before a rename.
    pub original_path: Option<RepoPath>,
    /// git's X: the index against `HEAD`. A space if they agree, and `?` if the file is untracked.
    pub index: char,
    /// git's Y: the worktree against the index, in the same letters.
    pub worktree: char,
    /// Whether it has an unresolved conflict. The letters then say what each side did.
    pub conflicted: bool,
    /// Set if `worktree` is `M` only because it would take a filter program to be sure.
    pub maybe_modified: bool,
}

impl PorcelainEntry {
    fn new(path: RepoPath, [index, worktree]: [char; 2]) -> Self {
        Self {
            path,
            original_path: None,
            index,
            worktree,
            conflicted: false,
            maybe_modified: false,
        }
    }
}

impl Repo {
    /// The changed files and then the untracked ones, each sorted. `.ffignore` has no effect.
    pub fn porcelain_status(&self) -> Result<Vec<PorcelainEntry>> {
        self.read_steadily(|| self.porcelain_status_now())
    }

    fn porcelain_status_now(&self) -> Result<Vec<PorcelainEntry>> {
        let pending = self.pending(self.refs().head()?.id, true)?;
        let mut tracked = BTreeMap::new();
        for change in self.staged_changes(pending.staged)? {
            entry_for(&mut tracked, &change).index = letter(change.status);
        }
        for change in self.unstaged_changes(pending.unstaged, pending.maybe_modified)? {
            let entry = entry_for(&mut tracked, &change);
            entry.worktree = letter(change.status);
            entry.maybe_modified = change.status == ChangeStatus::MaybeModified;
        }
        for path in pending.conflicted {
            let mut entry = PorcelainEntry::new(path.clone(), sides(&pending.index, &path));
            entry.conflicted = true;
            tracked.insert(path, entry);
        }
        let untracked =
            (pending.untracked.into_iter()).map(|path| PorcelainEntry::new(path, ['?'; 2]));
        Ok(tracked.into_values().chain(untracked).collect())
    }
}

fn entry_for<'a>(
    entries: &'a mut BTreeMap<RepoPath, PorcelainEntry>,
    change: &Change,
) -> &'a mut PorcelainEntry {
    let unchanged = || PorcelainEntry::new(change.path.clone(), [' '; 2]);
    let entry = entries.entry(change.path.clone()).or_insert_with(unchanged);
    if change.old_path.is_some() {
        entry.original_path.clone_from(&change.old_path);
    }
    entry
}

fn letter(status: ChangeStatus) -> char {
    match status {
        ChangeStatus::Added => 'A',
        ChangeStatus::Modified | ChangeStatus::MaybeModified => 'M',
        ChangeStatus::Deleted => 'D',
        ChangeStatus::Renamed => 'R',
        ChangeStatus::TypeChanged => 'T',
    }
}

/// What our side and theirs did to a conflicted file.
fn sides(index: &Index, path: &RepoPath) -> [char; 2] {
    match Unmerged::of(index, path.clone()).kind() {
        ConflictKind::BothDeleted => ['D', 'D'],
        ConflictKind::AddedByUs => ['A', 'U'],
        ConflictKind::AddedByThem => ['U', 'A'],
        ConflictKind::BothAdded => ['A', 'A'],
        ConflictKind::DeletedByThem => ['U', 'D'],
        ConflictKind::DeletedByUs => ['D', 'U'],
        ConflictKind::BothModified => ['U', 'U'],
    }
}
