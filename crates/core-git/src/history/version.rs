//! Following one file back through history, across renames.

use std::sync::Arc;

use gix::ObjectId;

use super::graph::{Followed, Number};
use crate::diff::LARGEST_COMPARED_FILE;
use crate::objects::{Blob, Entry, Mode};
use crate::{Error, Repo, RepoPath, Result};

/// A file as some commit holds it.
#[derive(Clone)]
pub(super) struct Version {
    pub name: Arc<Followed>,
    pub entry: Entry,
}

impl Version {
    pub fn new(path: RepoPath, entry: Entry) -> Option<Self> {
        let name = Followed::new(path);
        is_file(&entry).then_some(Self { name, entry })
    }

    /// The version with the same name and another entry, if that is a file.
    pub fn with_entry(&self, entry: Option<Entry>) -> Option<Self> {
        let name = Arc::clone(&self.name);
        entry.filter(is_file).map(|entry| Self { name, entry })
    }
}

fn is_file(entry: &Entry) -> bool {
    !matches!(entry.mode, Mode::Tree | Mode::Commit)
}

pub(super) fn check_size(bytes: u64) -> Result<()> {
    if bytes > LARGEST_COMPARED_FILE {
        return Err(Error::FileTooLarge(bytes));
    }
    Ok(())
}

impl Repo {
    /// The file at `path` in `commit`, if there is one.
    pub(super) fn version_in(&self, commit: ObjectId, path: &RepoPath) -> Result<Option<Version>> {
        let tree = self.objects.node(self.objects.graph.number(commit))?.tree;
        let entry = self.objects.entry_at(tree, path)?;
        Ok(entry.and_then(|entry| Version::new(path.clone(), entry)))
    }

    /// The file that a question is about.
    pub(super) fn required_version(&self, commit: ObjectId, path: &RepoPath) -> Result<Version> {
        let version = (self.version_in(commit, path)?).ok_or_else(|| Error::PathNotFound {
            path: path.clone(),
            place: format!("commit {commit}"),
        })?;
        check_size(self.objects.header(version.entry.id)?.size)?;
        Ok(version)
    }

    /// An earlier version's content. Asking for the size of each first would slow every walk.
    pub(super) fn comparable_blob(&self, id: ObjectId) -> Result<Arc<Blob>> {
        let blob = self.objects.blob(id)?;
        check_size(blob.0.len() as u64).map(|()| blob)
    }

    /// The file of the same name in `parent`.
    pub(super) fn namesake(
        &self,
        commit: Number,
        parent: Number,
        version: &Version,
    ) -> Result<Option<Version>> {
        Ok(
            match self.objects.change_at(commit, parent, &version.name)? {
                Some((before, _)) => version.with_entry(before),
                None => Some(version.clone()),
            },
        )
    }

    /// The file in `parent` that `commit` renamed to this one.
    pub(super) fn before_rename(
        &self,
        commit: Number,
        parent: Number,
        version: &Version,
    ) -> Result<Option<Version>> {
        let (old, new) = (self.objects.node(parent)?, self.objects.node(commit)?);
        let source = self.rename_source(old.tree, new.tree, &version.name.path)?;
        Ok(source.and_then(|(path, entry)| Version::new(path, entry)))
    }
}
