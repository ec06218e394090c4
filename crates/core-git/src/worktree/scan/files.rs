//! Looking at the tracked files in one folder.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use gix::index::Entry as IndexEntry;
use gix::index::entry::Flags;

use super::Scan;
use super::node::{Node, Seen, Suspect};
use super::place::Place;
use super::visit::{PARALLEL_FROM, Task};
use crate::Result;
use crate::worktree::disk::is_denied;
use crate::worktree::index::Child;
use crate::worktree::map_each;
use crate::worktree::watch::Report;

impl Scan<'_> {
    pub(super) fn check_attributes(
        &self,
        task: &Task<'_>,
        report: Report<'_>,
        node: &mut Node,
    ) -> Result<()> {
        if task.positions.is_empty() {
            return Ok(());
        }
        let old = task.old.and_then(|old| old.attributes_seen);
        let (seen, same) = self.observe(&task.place, b".gitattributes", old, report)?;
        if !same {
            self.attributes_changed.store(true, Ordering::Relaxed);
        }
        node.attributes_seen = Some(seen);
        node.volatile |= seen.is_hard_linked();
        Ok(())
    }

    pub(super) fn check_files(
        &self,
        task: &Task<'_>,
        report: Report<'_>,
        files: &[Child<'_>],
        node: &mut Node,
    ) -> Result<()> {
        node.files = files.len();
        let mut wanted =
            (self.in_doubt(task, report, files)).unwrap_or_else(|| files.iter().collect());
        wanted.retain(|file| {
            let entry = &self.index.entries()[file.positions.start];
            !self.settings.is_taken_on_trust(entry)
                && (self.scope.is_root() || self.scope.contains(self.index.path(entry)))
        });
        let in_parallel = !report.vouches && wanted.len() >= PARALLEL_FROM;
        let check = |file| self.check_file(task, report, file);
        for (is_hard_linked, suspect) in map_each(wanted, in_parallel, check)? {
            node.volatile |= is_hard_linked;
            node.suspects.extend(suspect.map(|suspect| *suspect));
        }
        Ok(())
    }

    /// The files that were suspects, or were touched or staged since. The others matched their
    /// entries, and still do. `None` if that is not known of any.
    fn in_doubt<'f>(
        &self,
        task: &Task<'_>,
        report: Report<'_>,
        files: &'f [Child<'f>],
    ) -> Option<Vec<&'f Child<'f>>> {
        let old = (task.old).filter(|old| report.vouches && self.same_settings && !old.volatile)?;
        let (old_index, prefix) = (self.previous_index, task.place.prefix.as_slice());
        let suspects = (old.suspects.iter())
            .map(|suspect| old_index.path(&old_index.entries()[suspect.position]));
        let paths = suspects.chain(self.restaged_below(prefix)?.iter().copied());
        let names = paths
            .map(|path| &**path)
            .map(|path: &[u8]| &path[prefix.len()..]);
        let mut places: Vec<_> = (names.chain(report.names()))
            .filter_map(|name| files.binary_search_by_key(&name, |file| file.name).ok())
            .collect();
        places.sort_unstable();
        places.dedup();
        Some(places.into_iter().map(|place| &files[place]).collect())
    }

    /// Whether the file has other names, and a suspect if it is one.
    fn check_file(
        &self,
        task: &Task<'_>,
        report: Report<'_>,
        file: &Child<'_>,
    ) -> Result<(bool, Option<Box<Suspect>>)> {
        let position = file.positions.start;
        let entry = &self.index.entries()[position];
        let path = self.index.path(entry);
        let old = (task.old).and_then(|old| old.suspect(self.previous_index, path));
        let (seen, same) = self.observe(&task.place, file.name, old.map(|old| old.seen), report)?;
        let suspect = self.is_suspect(entry, &seen).then(|| {
            // How a file is converted can depend on what is staged for it.
            let is_restaged =
                (self.restaged.as_ref()).is_some_and(|all| all.binary_search(&path).is_ok());
            let known = old.filter(|_| same && !is_restaged);
            Box::new(Suspect {
                position,
                seen,
                memo: known.map(|old| Arc::clone(&old.memo)).unwrap_or_default(),
            })
        });
        Ok((seen.is_hard_linked(), suspect))
    }

    fn is_suspect(&self, entry: &IndexEntry, seen: &Seen) -> bool {
        let Seen::Present { stat, .. } = seen else {
            return !entry.flags.contains(Flags::SKIP_WORKTREE);
        };
        entry
            .flags
            .intersects(Flags::STAGE_MASK | Flags::INTENT_TO_ADD)
            || self.index.is_racy(entry)
            || !self.settings.is_untouched(entry, stat)
    }

    /// What is at `name` now, and whether it is certainly what was there when `old` was seen.
    pub(super) fn observe(
        &self,
        place: &Place<'_>,
        name: &[u8],
        old: Option<Seen>,
        report: Report<'_>,
    ) -> Result<(Seen, bool)> {
        if let Some(old) = old.filter(|old| report.clears(name) && !old.is_hard_linked()) {
            return Ok((old, true));
        }
        let seen = self.look(place, name)?;
        let same = old.is_some_and(|old| old.vouches_for(&seen)) && !report.mentions(name);
        Ok((seen, same))
    }

    pub(super) fn look(&self, place: &Place<'_>, name: &[u8]) -> Result<Seen> {
        match place.with(|folder| folder.stat(name)) {
            Ok(Some(stat)) => {
                let settled = stat.has_settled(self.now);
                Ok(Seen::Present { stat, settled })
            }
            Ok(None) => Ok(Seen::Absent),
            Err(error) if is_denied(&error) => Ok(Seen::Denied),
            Err(error) => Err(self.failed(place, error)),
        }
    }
}
