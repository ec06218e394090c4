//! Whether one branch holds all the work of another, even under other commit ids.

use std::sync::Arc;

use gix::ObjectId;

use super::changes::Changes;
use super::files::Files;
use super::settle::{Merge, Purpose};
use crate::refs::Range;
use crate::{Repo, Result};

/// A commit, and what it changed in its first parent.
struct Step {
    id: ObjectId,
    is_merge: bool,
    before: Files,
    after: Files,
    changes: Arc<Changes>,
}

impl Step {
    fn touches(&self, changes: &Changes) -> bool {
        (self.changes.files.keys()).any(|path| changes.files.contains_key(path))
    }
}

impl Repo {
    /// Whether `in_tip` holds all the work of `tip`: as an ancestor, or squashed, rebased or
    /// cherry-picked into its history, whatever it has changed since.
    ///
    /// In doubt the answer is no, as for work that was altered on its way in, and for commits that
    /// add up to no change.
    pub fn is_contained(&self, tip: ObjectId, in_tip: ObjectId) -> Result<bool> {
        let bases = self.merge_bases(tip, in_tip)?;
        if bases.contains(&tip) {
            return Ok(true);
        }
        let (own, others) = (self.steps(tip, in_tip)?, self.steps(in_tip, tip)?);
        // Of several bases any will do: the others' changes then count as work to be found.
        let base = Files::of_commit(self, bases.first().copied())?;
        let tip = Files::of_commit(self, Some(tip))?;
        Ok(self.arrived_whole(&base, &tip, &own, &others)?
            || self.arrived_in_steps(&own, &others)?)
    }

    /// The commits of `tip` that `other` lacks, oldest first.
    fn steps(&self, tip: ObjectId, other: ObjectId) -> Result<Vec<Step>> {
        let mut range = Range::from_tip(tip);
        range.exclude.push(other);
        let step = |id| {
            self.check_cancelled()?;
            let parents = self.parents(id)?;
            let before = Files::of_commit(self, parents.first().copied())?;
            let after = Files::of_commit(self, Some(id))?;
            Ok(Step {
                id,
                is_merge: parents.len() > 1,
                changes: Changes::between(self, &before, &after)?,
                before,
                after,
            })
        };
        self.commits_in(&range)?
            .into_iter()
            .rev()
            .map(step)
            .collect()
    }

    /// Whether one of `others` holds everything from `base` to `tip` at once.
    fn arrived_whole(
        &self,
        base: &Files,
        tip: &Files,
        own: &[Step],
        others: &[Step],
    ) -> Result<bool> {
        let work = Changes::between(self, base, tip)?;
        for candidate in others.iter().filter(|other| other.touches(&work)) {
            if self.holds(&candidate.after, base, tip)?
                && self.holds_second_thoughts(&candidate.after, tip, own)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Taking back an earlier commit's change is work too, though it leaves no trace against the
    /// base. It is missing from a squash that was made before it.
    fn holds_second_thoughts(&self, holder: &Files, tip: &Files, own: &[Step]) -> Result<bool> {
        for step in own.iter().filter(|step| !step.is_merge) {
            let written = step
                .changes
                .files
                .iter()
                .map(|(path, [_, new])| (path.clone(), *new));
            if !self.holds(holder, &tip.clone().with(self, written)?, tip)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether each of our commits was repeated by one of `others`, each on top of the last.
    fn arrived_in_steps(&self, own: &[Step], others: &[Step]) -> Result<bool> {
        if own.iter().any(|step| step.is_merge) {
            return Ok(false);
        }
        let (mut remaining, mut last) = (others.iter(), None);
        for step in own.iter().filter(|step| !step.changes.files.is_empty()) {
            last = loop {
                let Some(other) = remaining.find(|other| other.touches(&step.changes)) else {
                    return Ok(false);
                };
                if self.holds(&other.after, &step.before, &step.after)?
                    && last.map_or(Ok(true), |last| self.is_ancestor(last, other.id))?
                {
                    break Some(other.id);
                }
            };
        }
        Ok(last.is_some())
    }

    /// Whether making the change from `old` to `new` in `holder` leaves it as it is.
    fn holds(&self, holder: &Files, old: &Files, new: &Files) -> Result<bool> {
        if old.key() == new.key() {
            return Ok(true);
        }
        let merge = Merge {
            repos: [self; 3],
            files: [old, holder, new],
            purpose: Purpose::Proof,
        };
        let outcome = merge.outcome()?;
        Ok(outcome.conflicts.is_empty() && outcome.files.key() == holder.key())
    }
}
