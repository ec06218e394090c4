//! What happened to one file.

use schemars::JsonSchema;
use serde::Serialize;

use super::renames::Similarity;
use crate::RepoPath;
use crate::objects::{Delta, Entry, Mode};

/// A file that differs between two versions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Change {
    /// Its path; after a rename, the new one.
    pub path: RepoPath,
    /// What happened to it.
    pub status: ChangeStatus,
    /// Its path before a rename.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_path: Option<RepoPath>,
}

/// The kinds of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeStatus {
    /// It is new, or a copy.
    Added,
    /// Its content or its executable bit changed.
    Modified,
    /// It is gone.
    Deleted,
    /// It moved, and at least half of it is the same.
    Renamed,
    /// It became another of file, symlink and submodule.
    TypeChanged,
    /// It was touched, and only its filter program could tell whether it changed.
    MaybeModified,
}

/// The two versions of a file, once renames have been found. A side that lacks it is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pair {
    pub path: RepoPath,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    pub renamed: Option<Rename>,
}

/// Where a renamed file came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rename {
    pub from: RepoPath,
    pub similarity: Similarity,
}

impl Pair {
    /// The path on the old side, renamed or not.
    pub fn old_path(&self) -> &RepoPath {
        self.renamed
            .as_ref()
            .map_or(&self.path, |rename| &rename.from)
    }

    /// Whether at most its name or mode changed.
    pub fn has_same_id(&self) -> bool {
        self.old.map(|entry| entry.id) == self.new.map(|entry| entry.id)
    }

    pub fn status(&self) -> ChangeStatus {
        match (self.old, self.new) {
            (_, None) => ChangeStatus::Deleted,
            (None, _) => ChangeStatus::Added,
            _ if self.renamed.is_some() => ChangeStatus::Renamed,
            (Some(old), Some(new)) if is_same_type(old.mode, new.mode) => ChangeStatus::Modified,
            _ => ChangeStatus::TypeChanged,
        }
    }
}

pub(crate) fn is_regular(mode: Mode) -> bool {
    matches!(mode, Mode::Blob | Mode::BlobExecutable)
}

pub(crate) fn is_same_type(a: Mode, b: Mode) -> bool {
    a == b || (is_regular(a) && is_regular(b))
}

impl From<Delta> for Pair {
    fn from(Delta { path, old, new }: Delta) -> Self {
        Self {
            path,
            old,
            new,
            renamed: None,
        }
    }
}

impl From<Pair> for Change {
    fn from(pair: Pair) -> Self {
        Self {
            status: pair.status(),
            path: pair.path,
            old_path: pair.renamed.map(|rename| rename.from),
        }
    }
}
