//! Folders that one side renamed while the other put new files in them.

use std::collections::{BTreeMap, BTreeSet};

use super::changes::Changes;
use super::renames::Moves;
use super::settle::Merge;
use super::table::{OURS, THEIRS, Table, opposite};
use crate::worktree::disk::split_name;
use crate::{RepoPath, Result};

/// The values of `merge.directoryRenames`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FolderRenames {
    Ignored,
    Followed,
    Disputed,
}

/// The folders that one side removed and the other added a file to. Only their fate matters.
#[derive(Default)]
pub(super) struct Vacated(BTreeSet<RepoPath>);

impl Vacated {
    pub fn by(side: &Changes, other: &Changes) -> Self {
        let parents = other.added().filter_map(|path| path.inner_folders().next());
        Self(
            parents
                .filter(|folder| side.removed_folders.contains(folder))
                .collect(),
        )
    }

    pub fn holds(&self, path: &RepoPath) -> bool {
        !self.0.is_empty() && path.inner_folders().any(|folder| self.0.contains(&folder))
    }

    /// Where most files of each folder went. A folder with a tie is added to `unplaced`.
    pub fn destinations(&self, renamed: &Moves, unplaced: &mut BTreeSet<RepoPath>) -> Moves {
        let mut votes: BTreeMap<RepoPath, BTreeMap<RepoPath, usize>> = BTreeMap::new();
        for (from, to) in renamed.iter().filter(|(from, _)| self.holds(from)) {
            for (level, (old, new)) in from.inner_folders().zip(to.folders()).enumerate() {
                // A file speaks for outer folders too, as far as the inner ones kept their names.
                let kept_name = split_name(old.as_ref()).1 == split_name(new.as_ref()).1;
                if level == 0 || self.0.contains(&old) {
                    *votes.entry(old).or_default().entry(new).or_default() += 1;
                }
                if !kept_name {
                    break;
                }
            }
        }
        let mut destinations = Moves::new();
        for (folder, mut candidates) in votes {
            let most = candidates.values().copied().max();
            candidates.retain(|_, count| Some(*count) == most);
            match candidates.pop_first() {
                Some((only, _)) if candidates.is_empty() => drop(destinations.insert(folder, only)),
                _ => drop(unplaced.insert(folder)),
            }
        }
        destinations
    }
}

/// A new file in a folder that the other side renamed.
struct Straggler<'a> {
    path: &'a RepoPath,
    new_folder: &'a RepoPath,
}

/// One side's stragglers, by the path that they would move to.
fn stragglers<'a>(
    changes: &'a Changes,
    folders: &'a Moves,
) -> BTreeMap<RepoPath, Vec<Straggler<'a>>> {
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in changes.added() {
        if let Some((old, new_folder)) = path
            .inner_folders()
            .find_map(|old| folders.get_key_value(&old))
        {
            let rest: &[u8] =
                &path.as_bstr()[old.as_bstr().len() + usize::from(new_folder.is_root())..];
            let target = RepoPath::from_git([new_folder.as_ref(), rest].concat());
            found
                .entry(target)
                .or_default()
                .push(Straggler { path, new_folder });
        }
    }
    found
}

impl Merge<'_> {
    /// Moves each side's new files after the folders that the other side renamed, and returns
    /// those moves. The arguments and the result hold ours and then theirs.
    pub(super) fn follow_folders(
        &self,
        table: &mut Table,
        changes: [&Changes; 2],
        folders: [Moves; 2],
    ) -> Result<[Moves; 2]> {
        let mut moves = [Moves::new(), Moves::new()];
        if folders.iter().all(Moves::is_empty) {
            return Ok(moves);
        }
        let found = [
            stragglers(changes[0], &folders[1]),
            stragglers(changes[1], &folders[0]),
        ];
        for side in [OURS, THEIRS] {
            let (repo, files) = (self.repos[side], self.files[side]);
            for (target, rivals) in &found[side - OURS] {
                let is_blocked = rivals.len() > 1
                    || files.file(repo, target)?.is_some()
                    || files.has_folder(repo, target)?;
                for Straggler { path, new_folder } in rivals {
                    let stays = found[opposite(side) - OURS].contains_key(path)
                        || folders[side - OURS].contains_key(new_folder);
                    if stays {
                        continue;
                    }
                    if is_blocked {
                        table.unplaced.insert((*path).clone());
                        continue;
                    }
                    let file = table.row(path).versions[side].take();
                    let row = table.row(target);
                    (row.versions[side], row.winner) = (file, None);
                    row.disputed |= self.folder_renames() == FolderRenames::Disputed;
                    moves[side - OURS].insert((*path).clone(), target.clone());
                }
            }
        }
        Ok(moves)
    }
}
