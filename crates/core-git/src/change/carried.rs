//! The files that a merge may overwrite by carrying a new file into a renamed folder.

use std::collections::{BTreeMap, BTreeSet};

use gix::bstr::ByteSlice;

use super::{Plan, Result};
use crate::objects::Delta;
use crate::worktree::disk::Kind;
use crate::{Repo, RepoPath};

impl Plan {
    /// Has the copy cover the untracked files, even ignored or large ones, on which a file could
    /// land while `deltas` are merged. Which folders count as renamed is known only as each step
    /// runs. But a carried file keeps the end of its path, and goes to a folder that git tracks.
    pub(super) fn may_carry_files(&mut self, repo: &Repo, deltas: &[Delta]) -> Result<()> {
        let index = repo.index()?;
        let tracked = || (index.entries().iter()).map(|it| RepoPath::from_git(index.path(it)));
        let added = deltas.iter().filter(|delta| delta.old.is_none());
        let mut movable: BTreeSet<_> = added.map(|delta| delta.path.clone()).collect();
        let deleted = deltas.iter().filter(|delta| delta.new.is_none());
        let left: BTreeSet<_> = deleted
            .flat_map(|delta| delta.path.inner_folders())
            .collect();
        if !left.is_empty() {
            movable.extend(tracked().filter(|path| path.folders().any(|it| left.contains(&it))));
        }
        let endings = endings_by_first_name(&movable);
        if endings.is_empty() {
            return Ok(());
        }
        let mut folders = BTreeSet::from([RepoPath::default()]);
        for path in tracked().chain(deltas.iter().map(|delta| delta.path.clone())) {
            folders.extend(path.folders());
        }
        for folder in folders {
            let entries = folder.on_disk(repo.root()?).read_dir().into_iter();
            for name in entries.flatten().flatten().map(|entry| entry.file_name()) {
                let endings = endings.get(name.as_encoded_bytes()).into_iter().flatten();
                for path in endings.map(|ending| folder.join(ending)) {
                    let is_file = |at: &RepoPath| {
                        matches!(repo.stat(at), Ok(Some(it)) if it.kind != Kind::Folder)
                            && index.stages(at).is_empty()
                    };
                    let is_taken = matches!(repo.stat(&path), Ok(Some(_)))
                        && index.within(&path).next().is_none();
                    if is_taken || path.folders().any(|above| is_file(&above)) {
                        self.footprint.overwrites.push(path);
                    }
                }
            }
        }
        Ok(())
    }
}

/// What follows each slash in `paths`.
fn endings_by_first_name(paths: &BTreeSet<RepoPath>) -> BTreeMap<&[u8], BTreeSet<&[u8]>> {
    let mut endings: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for path in paths {
        let mut rest: &[u8] = path.as_ref();
        while let Some((_, ending)) = rest.split_once_str("/") {
            let first = ending.split_once_str("/").map_or(ending, |parts| parts.0);
            endings.entry(first).or_default().insert(ending);
            rest = ending;
        }
    }
    endings
}
