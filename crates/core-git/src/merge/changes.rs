//! What one side did since the merge base.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::files::{Files, below};
use crate::cache::Fact;
use crate::objects::Entry;
use crate::{Repo, RepoPath, Result};

pub(super) struct Changes {
    /// The old and the new version of each file that differs.
    pub files: BTreeMap<RepoPath, [Option<Entry>; 2]>,
    /// The base's folders that this side no longer has.
    pub removed_folders: BTreeSet<RepoPath>,
}

impl Fact for Changes {
    fn weight(&self) -> usize {
        let paths = self.files.keys().chain(&self.removed_folders);
        let row = size_of::<(RepoPath, [Option<Entry>; 2])>();
        paths.map(|path| row + path.as_bstr().len()).sum()
    }
}

impl Changes {
    /// Worked out once, however many merges share this base and side.
    pub fn between(repo: &Repo, base: &Files, side: &Files) -> Result<Arc<Self>> {
        let key = (repo.objects).key_of(&[base.key().as_bytes(), side.key().as_bytes()]);
        repo.objects.fact(key, || Self::find(repo, base, side))
    }

    fn find(repo: &Repo, base: &Files, side: &Files) -> Result<Self> {
        let stored = (repo.objects).diff_trees(base.tree(), side.tree(), &RepoPath::default())?;
        let mut files: BTreeMap<_, _> = (stored.into_iter())
            .map(|delta| (delta.path, [delta.old, delta.new]))
            .collect();
        for path in base.edited_paths().chain(side.edited_paths()) {
            files.insert(
                path.clone(),
                [base.file(repo, path)?, side.file(repo, path)?],
            );
        }
        files.retain(|_, [old, new]| old != new);

        let deleted = files.iter().filter(|(_, [_, new])| new.is_none());
        let shrunk: BTreeSet<_> = deleted.flat_map(|(path, _)| path.inner_folders()).collect();
        let mut removed_folders = BTreeSet::new();
        for folder in shrunk {
            if !side.has_folder(repo, &folder)? {
                removed_folders.insert(folder);
            }
        }
        Ok(Self {
            files,
            removed_folders,
        })
    }

    pub fn added(&self) -> impl Iterator<Item = &RepoPath> {
        let added = self.files.iter().filter(|(_, [old, _])| old.is_none());
        added.map(|(path, _)| path)
    }

    /// Whether the two are too far apart to conflict. Takes as long as the shorter one is.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        if self.files.len() > other.files.len() {
            return other.is_apart_from(self);
        }
        let changes_below = |folder| below(&other.files, folder).next().is_some();
        let is_taken =
            |folder| other.files.contains_key(&folder) || other.removed_folders.contains(&folder);
        let meets = |path| {
            other.files.contains_key(path)
                || changes_below(path)
                || path.inner_folders().any(is_taken)
        };
        !self.files.keys().any(meets) && !self.removed_folders.iter().any(changes_below)
    }
}
