//! The files and folders that a request names.

use std::collections::BTreeSet;

use super::Result;
use crate::objects::Delta;
use crate::worktree::Index;
use crate::{Error, Repo, RepoPath};

const MOST_PATHS: usize = 100_000;

/// One or more checked paths. Matching against it takes no longer for thousands than for a few.
pub(super) struct Selection(BTreeSet<RepoPath>);

impl Selection {
    pub fn parse(repo: &Repo, typed: &[String]) -> Result<Self> {
        if typed.is_empty() {
            let problem = "is empty; name a file, a folder, or `.` for everything";
            return Err(Error::invalid("paths", problem).into());
        }
        if typed.len() > MOST_PATHS {
            let problem = format!("has more than {MOST_PATHS} items; name their folders instead");
            return Err(Error::invalid("paths", problem).into());
        }
        let paths = typed.iter().map(|path| repo.path(path));
        Ok(Self(paths.collect::<crate::Result<_>>()?))
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.0.iter()
    }

    /// Whether exactly this path was named.
    pub fn names(&self, path: &RepoPath) -> bool {
        self.0.contains(path)
    }

    /// Whether the path, or a folder above it, was named.
    pub fn covers(&self, path: &RepoPath) -> bool {
        self.names(path) || path.folders().any(|folder| self.names(&folder))
    }

    /// The innermost path that contains all that were named.
    pub fn scope(&self) -> RepoPath {
        let first = self.0.first().cloned().unwrap_or_default();
        let mut candidates = std::iter::once(first.clone()).chain(first.folders());
        (candidates.find(|scope| self.paths().all(|path| scope.contains(path)))).unwrap_or_default()
    }
}

/// Sorts changes to the index, and adds the removal of each entry that has to make way for one,
/// since a name cannot be both a file and a folder.
pub(super) fn with_displaced(index: &Index, mut deltas: Vec<Delta>) -> Vec<Delta> {
    let mut displaced = Vec::new();
    for Delta { path, .. } in deltas.iter().filter(|delta| delta.new.is_some()) {
        let above = path.folders().flat_map(|folder| index.stages(folder));
        let below = index
            .within(path)
            .filter(|at| index.path(at) != path.as_bstr());
        displaced.extend(above.chain(below).map(|entry| Delta {
            path: RepoPath::from_git(index.path(entry)),
            old: Some(Index::tree_entry(entry)),
            new: None,
        }));
    }
    deltas.extend(displaced);
    deltas.sort_by(|a, b| a.path.cmp(&b.path));
    deltas.dedup_by(|later, first| later.path == first.path);
    deltas
}
