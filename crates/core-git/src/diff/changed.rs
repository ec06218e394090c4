//! The files that differ between two sides, before any of them is compared line by line.

use std::collections::BTreeMap;

use super::sides::{Sides, tree_of};
use super::{Change, ChangeStatus, Pair, Place, Renames};
use crate::objects::Delta;
use crate::worktree::{Differences, Index};
use crate::{Repo, RepoPath, Result};

/// Some changed files, in git's order.
pub(super) struct Changed {
    pub files: Vec<ChangedFile>,
    pub new_side: Place,
}

pub(super) struct ChangedFile {
    /// Has neither side if there is nothing to compare.
    pub pair: Pair,
    pub status: ChangeStatus,
    pub conflicted: bool,
    /// Whether it is a submodule that holds uncommitted work.
    pub dirty: bool,
}

impl ChangedFile {
    pub fn new(pair: Pair) -> Self {
        Self {
            status: pair.status(),
            pair,
            conflicted: false,
            dirty: false,
        }
    }

    fn unread(path: RepoPath, status: ChangeStatus) -> Self {
        let (old, new) = (None, None);
        Self {
            status,
            ..Self::new(Delta { path, old, new }.into())
        }
    }

    pub fn change(&self) -> Change {
        Change {
            status: self.status,
            ..self.pair.clone().into()
        }
    }
}

impl Changed {
    /// Everything in `scope` that differs.
    pub fn find(repo: &Repo, sides: Sides, scope: &RepoPath) -> Result<Self> {
        Self::pair_up(repo, sides, scope, sides.differences(repo, scope)?)
    }

    /// The same in two parts: the changes to show, and those that `.ffignore` expects. No rename
    /// crosses between them, so an expected file cannot hide the loss of another.
    pub fn find_apart(repo: &Repo, sides: Sides, scope: &RepoPath) -> Result<(Self, Vec<Change>)> {
        let mut shown = sides.differences(repo, scope)?;
        let mut expected = Differences::default();
        if !matches!(sides, Sides::Trees(..)) {
            let (ffignore, conflicted) = (repo.ffignore()?, &shown.conflicted);
            let may_hide =
                |path: &RepoPath| path != scope && conflicted.binary_search(path).is_err();
            let is_expected =
                |delta: &mut Delta| may_hide(&delta.path) && ffignore.matches_delta(delta);
            expected
                .deltas
                .extend(shown.deltas.extract_if(.., is_expected));
            let is_expected = |path: &mut RepoPath| may_hide(path) && ffignore.matches(path);
            expected
                .maybe_modified
                .extend(shown.maybe_modified.extract_if(.., is_expected));
        }
        let expected = Self::pair_up(repo, sides, scope, expected)?.files;
        let expected = expected.iter().map(ChangedFile::change).collect();
        Ok((Self::pair_up(repo, sides, scope, shown)?, expected))
    }

    fn pair_up(repo: &Repo, sides: Sides, scope: &RepoPath, found: Differences) -> Result<Self> {
        let new_side = sides.new_side();
        let pairs = repo.pair_renames(found.deltas, Renames::for_diff(&repo.config), new_side)?;
        let mut files: Vec<_> = pairs.into_iter().map(ChangedFile::new).collect();
        let unread = |status| move |path: &RepoPath| ChangedFile::unread(path.clone(), status);
        match sides {
            _ if found.conflicted.is_empty() => {}
            Sides::IndexToWorktree => files.extend(against_ours(repo, scope, &found.conflicted)?),
            Sides::TreeToIndex(_) => {
                files.extend(found.conflicted.iter().map(unread(ChangeStatus::Modified)));
            }
            Sides::Trees(..) | Sides::TreeToWorktree(_) => {}
        }
        files.extend(
            found
                .maybe_modified
                .iter()
                .map(unread(ChangeStatus::MaybeModified)),
        );
        // A file that is known to differ need not also be listed as one that might.
        files.sort_by(|a, b| a.pair.path.cmp(&b.pair.path));
        files.dedup_by(|a, b| a.pair.path == b.pair.path);
        for file in &mut files {
            file.conflicted = found.conflicted.binary_search(&file.pair.path).is_ok();
            file.dirty = found
                .dirty_submodules
                .binary_search(&file.pair.path)
                .is_ok();
        }
        Ok(Self { files, new_side })
    }
}

/// Pairs our side of each conflict with what is on disk, as `git diff --ours` does.
fn against_ours(repo: &Repo, scope: &RepoPath, paths: &[RepoPath]) -> Result<Vec<ChangedFile>> {
    // Only a comparison with a tree looks at the conflicted files on disk.
    let head = tree_of(repo, "HEAD")?;
    let since_head = repo.diff_tree_to_worktree(head, scope)?;
    let deltas = since_head.deltas.iter();
    let on_disk: BTreeMap<_, _> = deltas.map(|delta| (&delta.path, delta.new)).collect();
    let index = repo.index()?;
    let pair = |path: &RepoPath| {
        let path = path.clone();
        if since_head.maybe_modified.binary_search(&path).is_ok() {
            return Ok(ChangedFile::unread(path, ChangeStatus::MaybeModified));
        }
        let old = index.find(&path).map(Index::tree_entry);
        let new = match on_disk.get(&path) {
            Some(new) => *new,
            None => repo.objects.file_at(head, &path)?,
        };
        Ok(ChangedFile::new(Delta { path, old, new }.into()))
    };
    paths.iter().map(pair).collect()
}
