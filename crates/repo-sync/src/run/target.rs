//! Bringing one target up to date from the relay.

use std::collections::{BTreeMap, BTreeSet};

use gitward_core_git::mirror::{
    Ancestry, BString, Listing, MirrorError, PushReport, RefMap, RefUpdate,
};

use super::report::Findings;
use super::{Run, fingerprint, lfs, list};
use crate::consent::Consent;
use crate::db::agreements::{self, Agreement, Agreements};
use crate::db::repos::{Outcome, RepoRow, TargetRow};
use crate::mirrors::Shared;
use crate::plan::rounds;
use crate::{Action, Error, Plan, Result, Situation, plan, registry, say};

/// A target as it was just seen, and what it has in common with the source.
pub(super) struct Pair<'a> {
    pub target: &'a TargetRow,
    pub listing: Listing,
    /// It is local, and has yet to be created.
    missing: bool,
    stored: Agreements,
    refs_before_loss: Option<usize>,
}

impl<'a> Pair<'a> {
    /// Asks the target for its refs, if it may be contacted. Changes nothing.
    pub fn survey(
        shared: &Shared,

        repo: &RepoRow,
        target: &'a TargetRow,
        consent: &Consent,
    ) -> Result<Self> {
        if let Some(message) = consent.missing_for(&target.url) {
            return Err(Error::NotReady(message));
        }
        registry::check_target(repo, &target.url)?;
        let listing = match list(shared, &target.url) {
            Err(MirrorError::Missing(path)) if target.used => {
                return Err(Error::NotReady(
                    say("target_vanished").with("path", path.display()),
                ));
            }
            Err(MirrorError::Missing(path))
                if !path.parent().is_some_and(|parent| parent.is_dir()) =>
            {
                return Err(Error::NotReady(
                    say("target_no_parent").with("path", path.display()),
                ));
            }
            Err(MirrorError::Missing(_)) => None,
            listed => Some(listed?),
        };
        Ok(Self {
            target,
            missing: listing.is_none(),
            listing: listing.unwrap_or_default(),
            stored: shared.db.read(|db| agreements::load(db, target.id))?,
            refs_before_loss: shared
                .db
                .read(|db| agreements::refs_before_loss(db, target.id))?,
        })
    }

    /// Decides on every ref. Changes nothing but the relay's objects.
    pub fn plan(&self, run: &Run<'_>, agreed: &RefMap) -> Result<Plan> {
        Ok(plan(Situation {
            source: &run.source.refs,
            target: &self.listing.refs,
            agreed,
            fast_forwards: &self.fast_forwards(run)?,
            unfetched: &run.unfetched,
            unrelated: agreed.is_empty() && self.is_unrelated(run)?,
            refs_before_loss: self.refs_before_loss,
            fixed_head: self.fixed_head(run)?,
            overwrite: run.overwrite,
        }))
    }

    pub fn sync(mut self, run: &Run<'_>) -> Result<Outcome> {
        if run.source.refs.is_empty() && run.unfetched.is_empty() && self.listing.refs.is_empty() {
            return Err(Error::NotReady(say("source_empty")));
        }
        let agreed = self.agreed();
        let mut plan = self.plan(run, &agreed)?;
        if (run.confirmed).is_some_and(|shown| !fingerprint::covers(shown, self.target, &plan)) {
            return Err(Error::NotReady(say("plan_changed")));
        }
        let keeping = self.keep(run, &mut plan, &agreed)?;
        self.note_loss(run, &plan)?;
        if let Some(folder) = self.target.url.folder().filter(|_| self.missing) {
            run.relay.create_target(&folder, run.sample)?;
        }

        let lfs = lfs::deliver(run, self.target, &self.listing.refs, &agreed, &mut plan)?;
        // Stored before the push, so that a crash during it does not look like someone else's change.
        self.store(run, intentions(&plan.actions, &agreed))?;
        let started_empty = self.listing.refs.is_empty();
        let mut push = self.push(run, &plan)?;
        self.store(run, self.confirmed(&run.source.refs))?;
        if push.failure.is_none() {
            absorb(&mut push, self.send_kept(run, started_empty)?);
        }
        Ok(Findings {
            confused: self.confused(run, &push)?,
            plan,
            push,
            keeping,
            lfs,
        }
        .outcome(run))
    }

    fn push(&mut self, run: &Run<'_>, plan: &Plan) -> Result<PushReport> {
        let [making_way, values, deletions] =
            rounds(plan.actions.values().filter_map(Action::update));
        let mut report = PushReport::default();
        // git refuses to delete the branch that `HEAD` names.
        if (making_way.iter()).any(|update| self.listing.head.as_ref() == Some(&update.name)) {
            self.follow_head(run)?;
        }
        self.push_round(run, &making_way, &mut report);
        self.push_round(run, &values, &mut report);
        if run.source.head.as_ref().is_some_and(|head| {
            let ours = run.source.refs.get(head);
            ours.is_some() && ours == self.listing.refs.get(head)
        }) {
            self.follow_head(run)?;
        }
        self.push_round(run, &deletions, &mut report);
        Ok(report)
    }

    fn push_round(&mut self, run: &Run<'_>, updates: &[RefUpdate], report: &mut PushReport) {
        if updates.is_empty() || report.failure.is_some() {
            return;
        }
        let target = self.target;
        let push = run
            .relay
            .push_announcing(&target.url, updates, &mut |step| {
                (self.intend(run, step))
                    .map_err(|error| std::io::Error::other(error.to_string()).into())
            });
        for update in &push.accepted {
            match update.new {
                Some(id) => self.listing.refs.insert(update.name.clone(), id),
                None => self.listing.refs.remove(&update.name),
            };
        }
        absorb(report, push);
    }

    /// Stores one step of a push in slices, so that the target may be found at either end of it.
    fn intend(&mut self, run: &Run<'_>, step: &RefUpdate) -> Result<()> {
        let mut next = self.stored.clone();
        let (agreed, intended) = (step.lease, step.new);
        next.insert(step.name.clone(), Agreement { agreed, intended });
        self.store(run, next)
    }

    /// A target that ignores case can accept both `Fix` and `fix`, and store only one.
    fn confused(&self, run: &Run<'_>, push: &PushReport) -> Result<Vec<BString>> {
        if push.accepted.is_empty() {
            return Ok(Vec::new());
        }
        let mut by_folded = BTreeMap::<_, Vec<_>>::new();
        for name in self.listing.refs.keys() {
            by_folded
                .entry(name.to_ascii_lowercase())
                .or_default()
                .push(name);
        }
        by_folded.retain(|_, names| names.len() > 1);
        if !by_folded.is_empty() {
            let now = list(run.shared, &self.target.url)?.refs;
            by_folded.retain(|_, names| {
                names
                    .iter()
                    .any(|name| now.get(*name) != self.listing.refs.get(*name))
            });
        }
        Ok(by_folded.into_values().flatten().cloned().collect())
    }

    fn note_loss(&self, run: &Run<'_>, plan: &Plan) -> Result<()> {
        let count = plan.refs_before_loss.filter(|_| !run.overwrite);
        if count != self.refs_before_loss {
            (run.shared.db)
                .write(|db| agreements::set_refs_before_loss(db, self.target.id, count))?;
        }
        Ok(())
    }

    /// The target's default branch, if the source lacks it and we cannot move `HEAD` off it.
    fn fixed_head(&self, run: &Run<'_>) -> Result<Option<&BString>> {
        let in_source = |head: &BString| run.source.refs.contains_key(head);
        let head = self.listing.head.as_ref().filter(|head| !in_source(head));
        if let (Some(_), Some(folder)) = (head, self.target.url.folder())
            && run.source.head.as_ref().is_some_and(in_source)
        {
            let engine = &run.shared.options.remotes.engine;
            let target = engine.open(&folder).map_err(MirrorError::from)?;
            return Ok(head.filter(|_| target.location().root.is_some()));
        }
        Ok(head)
    }

    /// A target that holds what we were about to push has agreed to it.
    pub fn agreed(&self) -> RefMap {
        let value = |name, stored: &Agreement| {
            stored
                .intended
                .filter(|id| self.listing.refs.get(name) == Some(id))
                .or(stored.agreed)
        };
        let values = self
            .stored
            .iter()
            .filter_map(|(name, stored)| Some((name.clone(), value(name, stored)?)));
        values.collect()
    }

    /// What is stored, with every ref that is now the same on both recorded as agreed.
    fn confirmed(&self, source: &RefMap) -> Agreements {
        let mut stored = self.stored.clone();
        stored.retain(|name, _| source.contains_key(name) || self.listing.refs.contains_key(name));
        for (name, id) in source
            .iter()
            .filter(|(name, id)| self.listing.refs.get(*name) == Some(id))
        {
            stored.insert(
                name.clone(),
                Agreement {
                    agreed: Some(*id),
                    intended: None,
                },
            );
        }
        stored
    }

    fn fast_forwards(&self, run: &Run<'_>) -> Result<BTreeSet<BString>> {
        let differing = self.listing.refs.iter().filter_map(|(name, old)| {
            let new = run.source.refs.get(name).filter(|new| *new != old)?;
            Some((name, (*old, *new)))
        });
        let (names, pairs): (Vec<_>, Vec<_>) = differing.unzip();
        let verdicts = names.into_iter().zip(run.relay.ancestry(&pairs)?);
        let advancing = verdicts.filter(|(_, ancestry)| *ancestry == Ancestry::FastForward);
        Ok(advancing.map(|(name, _)| name.clone()).collect())
    }

    fn is_unrelated(&self, run: &Run<'_>) -> Result<bool> {
        let (ours, theirs) = (&run.source.refs, &self.listing.refs);
        let shares_a_tip = theirs.iter().any(|(name, id)| ours.get(name) == Some(id));
        if self.target.paired || ours.is_empty() || theirs.is_empty() || shares_a_tip {
            return Ok(false);
        }
        run.relay.fetch_objects(&self.target.url, self.target.id)?;
        Ok(!run.relay.share_history(ours, theirs)?)
    }

    fn store(&mut self, run: &Run<'_>, next: Agreements) -> Result<()> {
        if next != self.stored {
            run.shared
                .db
                .write(|db| agreements::save(db, self.target.id, &self.stored, &next))?;
            self.stored = next;
        }
        Ok(())
    }

    fn follow_head(&mut self, run: &Run<'_>) -> Result<()> {
        if let (Some(folder), Some(branch)) = (self.target.url.folder(), &run.source.head)
            && self.listing.head.as_ref() != Some(branch)
        {
            run.relay.set_head(&folder, branch)?;
            self.listing.head = Some(branch.clone());
        }
        Ok(())
    }
}

fn absorb(report: &mut PushReport, later: PushReport) {
    report.accepted.extend(later.accepted);
    report.rejected.extend(later.rejected);
    report.failure = later.failure;
    if report.explanation.is_empty() {
        report.explanation = later.explanation;
    }
}

/// What to remember while the plan is carried out. Refs that are gone from both sides are forgotten.
fn intentions(actions: &BTreeMap<BString, Action>, agreed: &RefMap) -> Agreements {
    let entries = actions.iter().map(|(name, action)| {
        let intended = action.update().and_then(|update| update.new);
        (
            name.clone(),
            Agreement {
                agreed: agreed.get(name).copied(),
                intended,
            },
        )
    });
    entries
        .filter(|(_, agreement)| *agreement != Agreement::default())
        .collect()
}
