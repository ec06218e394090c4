//! One merge, from three versions of the project to what each path ends up holding.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::changes::Changes;
use super::content::Merger;
use super::files::{Files, below};
use super::folders::FolderRenames;
use super::table::{BASE, OURS, Row, THEIRS, Table, before_set_aside, set_aside};
use crate::diff::{Contents, Place, is_same_type};
use crate::objects::Entry;
use crate::{Repo, RepoPath, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To find what git would.
    Prediction,
    /// To join merge bases. Conflicts stay in the result, in a form that favours neither side.
    VirtualBase,
    /// To prove that ours holds their work, so no setting may let a change be dropped.
    Proof,
}

/// The base, ours and theirs, each with the worktree that it can be read from.
pub(super) struct Merge<'a> {
    pub repos: [&'a Repo; 3],
    pub files: [&'a Files; 3],
    pub purpose: Purpose,
}

/// What each changed path ends up holding.
type Settled = BTreeMap<RepoPath, Option<Entry>>;

pub(super) struct Outcome {
    pub conflicts: BTreeSet<RepoPath>,
    pub files: Files,
}

impl<'a> Merge<'a> {
    /// The paths in conflict, in git's order.
    pub fn conflicts(&self) -> Result<Vec<RepoPath>> {
        let [ours, theirs] = self.changes()?;
        if ours.is_apart_from(&theirs) {
            return Ok(Vec::new());
        }
        let (conflicts, _) = self.settle([&ours, &theirs], &mut Merger::new(self))?;
        let named: BTreeSet<_> = conflicts.iter().map(before_set_aside).collect();
        Ok(Vec::from_iter(named))
    }

    /// The whole result.
    pub fn outcome(&self) -> Result<Outcome> {
        let ([ours, theirs], mut merger) = (self.changes()?, Merger::new(self));
        let (conflicts, settled) = self.settle([&ours, &theirs], &mut merger)?;
        let mut files = self.files[OURS].clone().with(self.repos[OURS], settled)?;
        for unstored in [
            &self.files[BASE].unstored,
            &self.files[THEIRS].unstored,
            &merger.made,
        ] {
            files.unstored.include(unstored);
        }
        Ok(Outcome { conflicts, files })
    }

    /// Reads the files of one side and of the base.
    pub fn contents(&self, side: usize) -> Result<Contents<'a>> {
        let mut unstored = self.files[side].unstored.clone();
        unstored.include(&self.files[BASE].unstored);
        let mut contents = Contents::new(self.repos[side], Place::Stored)?;
        contents.also_read(&unstored)?;
        Ok(contents)
    }

    pub fn folder_renames(&self) -> FolderRenames {
        match self.repos[OURS].config.boolean("merge.directoryRenames") {
            _ if self.purpose != Purpose::Prediction => FolderRenames::Ignored,
            Some(false) => FolderRenames::Ignored,
            Some(true) => FolderRenames::Followed,
            None => FolderRenames::Disputed,
        }
    }

    fn changes(&self) -> Result<[Arc<Changes>; 2]> {
        self.repos[OURS].check_cancelled()?;
        let of =
            |side: usize| Changes::between(self.repos[side], self.files[BASE], self.files[side]);
        Ok([of(OURS)?, of(THEIRS)?])
    }

    fn settle(
        &self,
        changes: [&Changes; 2],
        merger: &mut Merger<'_>,
    ) -> Result<(BTreeSet<RepoPath>, Settled)> {
        let mut table = Table::new(changes[0], changes[1]);
        self.follow_renames(&mut table, changes, merger)?;
        let (mut conflicts, mut settled) = (table.unplaced, BTreeMap::new());
        // Backwards, so that a folder's files are settled before a file that wants its name.
        for (path, row) in table.rows.into_iter().rev() {
            let (mut entry, is_clean) = self.settle_row(&path, &row, merger)?;
            let is_filled = |(_, entry): (_, &Option<Entry>)| entry.is_some();
            let is_folder = below(&settled, &path).any(is_filled);
            let displaced = entry.take_if(|_| is_folder);
            if displaced.is_some() {
                let branch = if row.versions[OURS].is_some() {
                    OURS
                } else {
                    THEIRS
                };
                settled.insert(set_aside(&path, branch), displaced);
            }
            if displaced.is_some() || !is_clean || (row.disputed && !is_folder) {
                conflicts.insert(path.clone());
            }
            settled.insert(path, entry);
        }
        Ok((conflicts, settled))
    }

    /// What the path ends up holding, and whether both sides can agree to that.
    fn settle_row(
        &self,
        path: &RepoPath,
        row: &Row,
        merger: &mut Merger<'_>,
    ) -> Result<(Option<Entry>, bool)> {
        if let Some(winner) = row.winner {
            return Ok((row.entry(winner), true));
        }
        let survivor = row.entry(OURS).or(row.entry(THEIRS));
        Ok(match &row.versions {
            [base, Some(ours), Some(theirs)]
                if is_same_type(ours.entry.mode, theirs.entry.mode) =>
            {
                let merged = merger.merge(path, base.as_ref(), ours, theirs)?;
                (Some(merged.file.entry), merged.is_clean)
            }
            [_, None, None] | [None, None, _] | [None, _, None] => (survivor, true),
            _ if self.purpose == Purpose::VirtualBase => (row.entry(BASE), false),
            _ => (survivor, false),
        })
    }
}
