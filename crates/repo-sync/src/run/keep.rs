//! Keeping old tips before a target loses them.

use gitward_core_git::mirror::{Ancestry, PushReport, RefMap, RefUpdate, Tip};

use super::target::Pair;
use super::{Run, lfs};
use crate::db::kept;
use crate::{Action, Error, Hold, KeptReason, Plan, Result};

/// Tips are tried one by one until this many have failed. By then the fault is the relay's.
const MOST_FAILURES: usize = 20;

/// What came of keeping.
#[derive(Default)]
pub(super) struct Keeping {
    pub kept: Vec<(Tip, KeptReason)>,
    /// Why some ref is held instead.
    pub failure: Option<Error>,
}

impl Pair<'_> {
    /// Keeps every tip that `plan` replaces or deletes, and makes it hold those that cannot be kept.
    pub(super) fn keep(&self, run: &Run<'_>, plan: &mut Plan, agreed: &RefMap) -> Result<Keeping> {
        let replaced = plan.actions.values().filter_map(|action| match action {
            Action::Follow(update, reason) => {
                let (name, id) = (update.name.clone(), update.lease?);
                Some((Tip { name, id }, *reason))
            }
            _ => None,
        });
        let replaced: Vec<_> = replaced.collect();
        let abandoned = self.abandoned(run, plan, agreed)?;
        if replaced.is_empty() && abandoned.is_empty() {
            return Ok(Keeping::default());
        }
        let _turn = run.keeping.lock();
        let mut keeping = self.keep_each(run, &replaced);
        keeping.kept.sort_by(|a, b| a.0.cmp(&b.0));
        for (tip, _) in replaced {
            if keeping
                .kept
                .binary_search_by(|(kept, _)| kept.cmp(&tip))
                .is_err()
            {
                plan.actions.insert(tip.name, Action::Hold(Hold::NotKept));
            }
        }
        // The target no longer has these, so there is nothing to hold if the relay lacks them too.
        keeping.kept.extend(self.keep_each(run, &abandoned).kept);
        (run.shared.db)
            .write(|db| kept::add(db, run.repo_id, &self.target.remote, &keeping.kept))?;
        Ok(keeping)
    }

    /// Agreed tips that both sides have let go of. The relay may have the last copy.
    fn abandoned(
        &self,
        run: &Run<'_>,
        plan: &Plan,
        agreed: &RefMap,
    ) -> Result<Vec<(Tip, KeptReason)>> {
        let (mut tips, mut moved, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
        for (name, &id) in agreed {
            let action = plan.actions.get(name);
            let stays = matches!(
                action,
                Some(Action::Hold(_) | Action::Leave | Action::Spare)
            );
            if stays || self.listing.refs.get(name) == Some(&id) {
                continue;
            }
            let tip = Tip {
                name: name.clone(),
                id,
            };
            match run.source.refs.get(name) {
                None => tips.push((tip, KeptReason::Deleted)),
                Some(&new) if new != id => {
                    moved.push((tip, KeptReason::Rewritten));
                    pairs.push((id, new));
                }
                Some(_) => {}
            }
        }
        let verdicts = moved.into_iter().zip(run.relay.ancestry(&pairs)?);
        tips.extend(verdicts.filter_map(|(tip, how)| (how == Ancestry::Diverged).then_some(tip)));
        Ok(tips)
    }

    /// Tries all at once; then again with the target's objects; then one by one.
    fn keep_each(&self, run: &Run<'_>, wanted: &[(Tip, KeptReason)]) -> Keeping {
        let tips: Vec<_> = wanted.iter().map(|(tip, _)| tip.clone()).collect();
        let mut keeping = Keeping::default();
        let mut all_kept = tips.is_empty() || self.keep_tips(run, &tips).is_ok();
        if !all_kept {
            let fetched = run.relay.fetch_objects(&self.target.url, self.target.id);
            keeping.failure = fetched.err().map(Error::from);
            all_kept = self.keep_tips(run, &tips).is_ok();
        }
        if all_kept {
            return Keeping {
                kept: wanted.to_vec(),
                failure: None,
            };
        }
        let mut failures = 0;
        for (tip, reason) in wanted {
            match self.keep_tips(run, std::slice::from_ref(tip)) {
                Ok(()) => keeping.kept.push((tip.clone(), *reason)),
                Err(error) => {
                    keeping.failure.get_or_insert(error);
                    failures += 1;
                }
            }
            if failures == MOST_FAILURES {
                break;
            }
        }
        keeping.failure = keeping.failure.filter(|_| failures > 0);
        keeping
    }

    fn keep_tips(&self, run: &Run<'_>, tips: &[Tip]) -> Result<()> {
        run.relay.keep(tips)?;
        let ids = tips.iter().map(|tip| tip.id).collect();
        lfs::keep(&run.relay, &self.target.url, &ids)
    }

    /// Sends the kept tips that the target lacks, if a person has opted it in.
    pub(super) fn send_kept(&self, run: &Run<'_>, started_empty: bool) -> Result<PushReport> {
        let (db, id) = (&run.shared.db, self.target.id);
        let Some(sent) = db.read(|db| kept::sent(db, id))? else {
            return Ok(PushReport::default());
        };
        let updates = run.relay.kept_tips()?.into_iter().map(|tip| RefUpdate {
            name: tip.kept_ref(),
            lease: None,
            new: Some(tip.id),
        });
        let updates: Vec<_> = updates
            .filter(|update| started_empty || !sent.contains(&update.name))
            .collect();
        if updates.is_empty() {
            return Ok(PushReport::default());
        }
        let ids = updates.iter().filter_map(|update| update.new).collect();
        lfs::send_kept(&run.relay, &self.target.url, &ids)?;
        let push = run.relay.push(&self.target.url, &updates);
        db.write(|db| kept::add_sent(db, id, &push.accepted))?;
        Ok(push)
    }
}
