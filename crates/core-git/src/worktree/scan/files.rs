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
        let (index, old_index) = (self.index, self.previous_index);
        let old_entries = task
            .old
            .map_or(&[][..], |_| old_index.with_prefix(&task.place.prefix));
        let old_path = |place: usize| old_entries.get(place).map(|entry| old_index.path(entry));
        let mut old_files = task.old.iter().flat_map(|old| &old.files).peekable();
        let mut wanted = Vec::with_capacity(files.len());
        for file in files {
            let entry = &index.entries()[file.positions.start];
            let path = index.path(entry);
            if self.settings.is_taken_on_trust(entry) || !self.scope.contains(path) {
                continue;
            }
            let mut old = old_files.next_if(|(at, _)| old_path(*at) == Some(path));
            while old.is_none()
                && old_files
                    .next_if(|(at, _)| old_path(*at) < Some(path))
                    .is_some()
            {
                old = old_files.next_if(|(at, _)| old_path(*at) == Some(path));
            }
            wanted.push((file, old));
        }
        let in_parallel = !report.vouches && wanted.len() >= PARALLEL_FROM;
        let observed = map_each(wanted, in_parallel, |(file, old)| {
            let (seen, same) =
                self.observe(&task.place, file.name, old.map(|old| old.1), report)?;
            Ok((file.positions.start, seen, same))
        })?;
        node.files.reserve_exact(observed.len());
        for (position, seen, same) in observed {
            let entry = &index.entries()[position];
            node.files.push((position - task.positions.start, seen));
            node.volatile |= seen.is_hard_linked();
            if self.is_suspect(entry, &seen) {
                let known = (task.old.filter(|_| same))
                    .and_then(|old| old.suspect(old_index, index.path(entry)));
                let memo = known.map(|old| Arc::clone(&old.memo)).unwrap_or_default();
                node.suspects.push(Suspect {
                    position,
                    seen,
                    memo,
                });
            }
        }
        Ok(())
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
        match old.filter(|_| !report.mentions(name)) {
            Some(old) if report.clears(name) && !old.is_hard_linked() => Ok((old, true)),
            old => {
                let seen = self.look(place, name)?;
                Ok((seen, old.is_some_and(|old| old.vouches_for(&seen))))
            }
        }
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
