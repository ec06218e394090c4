//! Bringing the versions of a renamed file together in one row.

use std::collections::BTreeMap;

use super::changes::Changes;
use super::content::Merger;
use super::folders::{FolderRenames, Vacated};
use super::settle::Merge;
use super::table::{BASE, OURS, THEIRS, Table, opposite};
use crate::diff::{Place, Renames, is_regular};
use crate::objects::Delta;
use crate::{Repo, RepoPath, Result};

/// New paths, by the old ones.
pub(super) type Moves = BTreeMap<RepoPath, RepoPath>;

impl Merge<'_> {
    /// `changes` holds ours and then theirs.
    pub(super) fn follow_renames(
        &self,
        table: &mut Table,
        changes: [&Changes; 2],
        merger: &mut Merger<'_>,
    ) -> Result<()> {
        let mut renamed = [Moves::new(), Moves::new()];
        let mut folders = renamed.clone();
        for at in 0..2 {
            let (own, other) = (changes[at], changes[1 - at]);
            let vacated = Vacated::by(own, other);
            let matters = |path: &RepoPath| other.files.contains_key(path) || vacated.holds(path);
            renamed[at] = self.find_renames(OURS + at, own, matters)?;
            if self.folder_renames() != FolderRenames::Ignored {
                folders[at] = vacated.destinations(&renamed[at], &mut table.unplaced);
            }
        }
        let moved_on = self.follow_folders(table, changes, folders)?;
        for (renamed, moved_on) in renamed.iter_mut().zip(moved_on) {
            for to in renamed.values_mut() {
                if let Some(further) = moved_on.get(to) {
                    to.clone_from(further);
                }
            }
        }
        let [ours, mut theirs] = renamed;
        for (from, to) in &ours {
            match theirs.remove(from) {
                Some(their_to) => table.rename_on_both_sides(from, [to, &their_to], merger)?,
                None => table.rename_on_one_side(OURS, from, to, merger)?,
            }
        }
        (theirs.iter())
            .try_for_each(|(from, to)| table.rename_on_one_side(THEIRS, from, to, merger))
    }

    fn find_renames(
        &self,
        side: usize,
        changes: &Changes,
        matters: impl Fn(&RepoPath) -> bool,
    ) -> Result<Moves> {
        if !(changes.files.iter()).any(|(path, [_, new])| new.is_none() && matters(path)) {
            return Ok(Moves::new());
        }
        // All empty files are alike, so a merge takes none of them for renamed.
        let deltas = (changes.files.iter())
            .filter(|(_, versions)| {
                !versions
                    .iter()
                    .flatten()
                    .any(|entry| entry.id.is_empty_blob())
            })
            .map(|(path, &[old, new])| Delta {
                path: path.clone(),
                old,
                new,
            })
            .collect();
        let renames = Renames::for_merge(&self.repos[OURS].config);
        let contents = || self.contents(side);
        let pairs = Repo::pair_some_renames(deltas, renames, Place::Stored, contents, matters)?;
        Ok((pairs
            .into_iter()
            .filter_map(|pair| Some((pair.renamed?.from, pair.path))))
        .collect())
    }
}

impl Table {
    fn rename_on_both_sides(
        &mut self,
        from: &RepoPath,
        [our_path, their_path]: [&RepoPath; 2],
        merger: &mut Merger<'_>,
    ) -> Result<()> {
        let base = self.row(from).versions[BASE].take();
        if our_path == their_path {
            self.row(our_path).versions[BASE] = base;
            return Ok(());
        }
        for path in [from, our_path, their_path] {
            self.row(path).disputed = true;
        }
        let ours = self.row(our_path).versions[OURS].clone();
        if let Some((ours, theirs)) = ours.zip(self.row(their_path).versions[THEIRS].clone()) {
            let merged = merger.merge(from, base.as_ref(), &ours, &theirs)?.file;
            self.row(our_path).versions[OURS] = Some(merged.clone());
            self.row(their_path).versions[THEIRS] = Some(merged);
        }
        Ok(())
    }

    fn rename_on_one_side(
        &mut self,
        side: usize,
        from: &RepoPath,
        to: &RepoPath,
        merger: &mut Merger<'_>,
    ) -> Result<()> {
        let other = opposite(side);
        let Some(renamed) = self.row(to).versions[side].clone() else {
            return Ok(());
        };
        let source = self.row(from);
        let base = source.versions[BASE].take();
        let is_replaced = (source.entry(other))
            .is_some_and(|left| is_regular(left.mode) != is_regular(renamed.entry.mode));
        if is_replaced {
            // What the other side has there is a new thing, which stays behind.
            self.row(to).versions[BASE] = base;
            return Ok(());
        }
        let left_behind = source.versions[other].take();
        let target = self.row(to);
        target.disputed |= left_behind.is_none();
        match (left_behind, target.versions[other].is_some()) {
            (left_behind, false) => {
                (target.versions[BASE], target.versions[other]) = (base, left_behind)
            }
            (None, true) => {}
            // The file is merged first, and then meets the other side's new file of that name.
            (Some(left_behind), true) => {
                let mut sides = [&renamed, &left_behind];
                sides.rotate_left(side - OURS);
                let merged = merger.merge(from, base.as_ref(), sides[0], sides[1])?;
                target.versions[side] = Some(merged.file);
            }
        }
        Ok(())
    }
}
