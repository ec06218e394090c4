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
        let index = self.index;
        let mut earlier = self.earlier_looks(task);
        let wanted = files.iter().filter_map(|file| {
            let entry = &index.entries()[file.positions.start];
            let is_wanted = !self.settings.is_taken_on_trust(entry)
                && (self.scope.is_root() || self.scope.contains(index.path(entry)));
            is_wanted.then(|| (file, earlier(file)))
        });
        let observe = |(file, old): (&Child<'_>, Option<Seen>)| {
            let (seen, same) = self.observe(&task.place, file.name, old, report)?;
            Ok((file.positions.start, seen, same))
        };
        node.files.reserve_exact(files.len());
        if !report.vouches && files.len() >= PARALLEL_FROM {
            for observed in map_each(wanted.collect(), true, observe)? {
                self.note_file(task, observed, node);
            }
        } else {
            for file in wanted {
                self.note_file(task, observe(file)?, node);
            }
        }
        Ok(())
    }

    /// Tells what the previous scan saw of each file. They must be asked about in order.
    fn earlier_looks(&self, task: &Task<'_>) -> impl FnMut(&Child<'_>) -> Option<Seen> {
        let (old_index, prefix_len) = (self.previous_index, task.place.prefix.len());
        let mut looks = task.old.map_or(&[][..], |old| &old.files);
        let old_entries = match looks {
            [] => &[],
            _ => old_index.with_prefix(&task.place.prefix),
        };
        move |file| {
            while let [(at, seen), later @ ..] = looks {
                let order = match self.same_basis {
                    true => (task.positions.start + at).cmp(&file.positions.start),
                    false => old_index
                        .path(old_entries.get(*at)?)
                        .get(prefix_len..)?
                        .cmp(file.name),
                };
                if order.is_gt() {
                    break;
                }
                looks = later;
                if order.is_eq() {
                    return Some(*seen);
                }
            }
            None
        }
    }

    fn note_file(&self, task: &Task<'_>, observed: (usize, Seen, bool), node: &mut Node) {
        let (position, seen, same) = observed;
        let entry = &self.index.entries()[position];
        node.files.push((position - task.positions.start, seen));
        node.volatile |= seen.is_hard_linked();
        if self.is_suspect(entry, &seen) {
            let path = self.index.path(entry);
            // How a file is converted can depend on what is staged for it.
            let is_restaged =
                (self.restaged.as_ref()).is_some_and(|all| all.binary_search(&path).is_ok());
            let known = (task.old.filter(|_| same && !is_restaged))
                .and_then(|old| old.suspect(self.previous_index, path));
            let memo = known.map(|old| Arc::clone(&old.memo)).unwrap_or_default();
            node.suspects.push(Suspect {
                position,
                seen,
                memo,
            });
        }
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
