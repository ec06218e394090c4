//! A version of the whole project that need not be stored.

use std::collections::BTreeMap;

use gix::ObjectId;

use crate::diff::Unstored;
use crate::objects::{Entry, Mode};
use crate::{Repo, RepoPath, Result};

/// A stored tree, with edits on top.
#[derive(Clone)]
pub(super) struct Files {
    tree: ObjectId,
    /// Each differs from the tree. `None` deletes a file.
    edits: BTreeMap<RepoPath, Option<Entry>>,
    /// The same for two versions only if they hold the same.
    key: ObjectId,
    pub unstored: Unstored,
}

impl Files {
    /// The files of a commit. Before the first commit there are none.
    pub fn of_commit(repo: &Repo, commit: Option<ObjectId>) -> Result<Self> {
        let tree = repo.objects.tree_or_empty(commit)?;
        Ok(Self {
            tree,
            edits: BTreeMap::new(),
            key: tree,
            unstored: Unstored::default(),
        })
    }

    /// Applies edits. Of several to one path, the last counts.
    pub fn with(
        mut self,
        repo: &Repo,
        edits: impl IntoIterator<Item = (RepoPath, Option<Entry>)>,
    ) -> Result<Self> {
        for (path, entry) in edits {
            match repo.objects.file_at(self.tree, &path)? == entry {
                true => self.edits.remove(&path),
                false => self.edits.insert(path, entry),
            };
        }
        let mut parts = vec![self.tree.as_bytes()];
        for (path, entry) in &self.edits {
            parts.push(path.as_ref());
            parts.extend(entry.as_ref().map_or([&[][..]; 2], |entry| {
                [entry.mode.as_octal_str().as_ref(), entry.id.as_bytes()]
            }));
        }
        self.key = match self.edits.is_empty() {
            true => self.tree,
            false => repo.objects.key_of(&parts),
        };
        Ok(self)
    }

    pub fn tree(&self) -> ObjectId {
        self.tree
    }

    pub fn key(&self) -> ObjectId {
        self.key
    }

    pub fn edited_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.edits.keys()
    }

    /// The file, symlink or submodule at `path`.
    pub fn file(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Entry>> {
        match self.edits.get(path) {
            Some(edited) => Ok(*edited),
            None => repo.objects.file_at(self.tree, path),
        }
    }

    /// Whether any file lies below `folder`.
    pub fn has_folder(&self, repo: &Repo, folder: &RepoPath) -> Result<bool> {
        if below(&self.edits, folder).any(|(_, entry)| entry.is_some()) {
            return Ok(true);
        }
        let stored = repo.objects.entry_at(self.tree, folder)?;
        if stored.is_none_or(|entry| entry.mode != Mode::Tree) {
            return Ok(false);
        }
        let deleted = below(&self.edits, folder).count();
        let all = || (repo.objects).diff_trees(repo.objects.empty_tree(), self.tree, folder);
        Ok(deleted == 0 || all()?.len() > deleted)
    }
}

/// The part of `paths` that lies below `folder`, which is not the root.
pub(super) fn below<'a, T>(
    paths: &'a BTreeMap<RepoPath, T>,
    folder: &RepoPath,
) -> impl Iterator<Item = (&'a RepoPath, &'a T)> + use<'a, T> {
    // `0` is the character after the slash.
    let [start, end] =
        [b"/", b"0"].map(|last| RepoPath::from_git([folder.as_ref(), &last[..]].concat()));
    paths.range(start..end)
}
