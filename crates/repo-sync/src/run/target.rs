//! Bringing one target up to date from the relay.

use std::collections::{BTreeMap, BTreeSet};

use gitward_core_git::mirror::{Ancestry, BString, Listing, MirrorError, RefMap, RefUpdate};

use super::report::Findings;
use super::{Run, list};
use crate::consent::Consent;
use crate::db::agreements::{self, Agreement, Agreements};
use crate::db::repos::{Outcome, RepoRow, TargetRow};
use crate::mirrors::Shared;
use crate::{Action, Error, Result, Situation, plan, registry, say};

/// A target as it was just seen, and what it has in common with the source.
pub(super) struct Pair<'a> {
    target: &'a TargetRow,
    listing: Listing,
    /// It is local, and has yet to be created.
    missing: bool,
    stored: Agreements,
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
        })
    }

    pub fn sync(mut self, run: &Run<'_>) -> Result<Outcome> {
        let agreed = self.agreed();
        let actions = plan(Situation {
            source: &run.source.refs,
            target: &self.listing.refs,
            agreed: &agreed,
            fast_forwards: &self.fast_forwards(run)?,
            unrelated: self.is_unrelated(run)?,
        });
        let updates: Vec<RefUpdate> = (actions.values())
            .filter_map(|action| match action {
                Action::Push(update) => Some(update.clone()),
                _ => None,
            })
            .collect();
        if let Some(folder) = self.target.url.folder().filter(|_| self.missing) {
            run.remotes().create_bare(&folder, run.sample)?;
        }

        let pending_lfs = self.note_lfs_objects(run, &agreed)?;
        // Stored before the push, so that a crash during it does not look like someone else's change.
        self.store(run, intentions(&actions, &agreed))?;
        let push = run.relay.push(&self.target.url, &updates);

        let pushed = push
            .accepted
            .iter()
            .filter_map(|update| Some((update.name.clone(), update.new?)));
        self.listing.refs.extend(pushed);
        self.store(run, self.confirmed(&run.source.refs))?;
        self.follow_head(run)?;
        Ok(Findings {
            actions,
            push,
            pending_lfs,
            unfetched: &run.unfetched,
        }
        .outcome())
    }

    /// A target that holds what we were about to push has agreed to it.
    fn agreed(&self) -> RefMap {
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

    /// Records the LFS objects that new history needs, and counts all that the target may lack. This
    /// comes before any new agreement, so the history of an agreed value is never searched again.
    fn note_lfs_objects(&self, run: &Run<'_>, agreed: &RefMap) -> Result<i64> {
        let found = run
            .relay
            .lfs_objects(&run.source.refs, &agreed.values().copied().collect())?;
        let (db, id) = (&run.shared.db, self.target.id);
        if !found.is_empty() {
            db.write(|db| agreements::add_pending_lfs(db, id, &found))?;
        }
        db.read(|db| agreements::count_pending_lfs(db, id))
    }

    /// What is stored, with every ref that is now the same on both recorded as agreed.
    fn confirmed(&self, source: &RefMap) -> Agreements {
        let mut stored = self.stored.clone();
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
        if self.target.paired || theirs.is_empty() || shares_a_tip {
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

    fn follow_head(&self, run: &Run<'_>) -> Result<()> {
        if let (Some(folder), Some(branch)) = (self.target.url.folder(), &run.source.head)
            && self.listing.head.as_ref() != Some(branch)
            && self
                .stored
                .get(branch)
                .is_some_and(|stored| stored.agreed.is_some())
        {
            run.remotes().set_head(&folder, branch)?;
        }
        Ok(())
    }
}

/// What to remember while the plan is carried out. Refs that are gone from both sides are forgotten.
fn intentions(actions: &BTreeMap<BString, Action>, agreed: &RefMap) -> Agreements {
    let entries = actions.iter().map(|(name, action)| {
        let intended = match action {
            Action::Push(update) => update.new,
            _ => None,
        };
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
