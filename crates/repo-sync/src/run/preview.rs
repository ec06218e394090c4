//! The dry run: the same plan as a sync's, shown instead of carried out.

use std::fs;

use gitward_core_git::mirror::{BString, Relay};
use schemars::JsonSchema;
use serde::Serialize;

use super::target::Pair;
use super::{Run, existing_relay, fingerprint, lock_relay, report, sample, side_by_side, survey};
use crate::db::repos::{self, TargetRow};
use crate::message::Report;
use crate::{Action, Language, Message, Mirrors, Plan, Result, say};

/// A list names no more refs than this.
const MOST_LISTED: usize = 100;

/// What a sync would do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SyncPlan {
    /// The repository's id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// One for each target.
    pub targets: Vec<TargetPlan>,
}

/// What a sync would do to one target.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TargetPlan {
    /// The target's name.
    pub remote: String,
    /// Its URL, without credentials.
    pub url: String,
    /// The sync would fail here. `message` says why.
    pub would_fail: bool,
    /// Why refs would be held or spared, or why the target cannot be synced.
    pub message: Option<String>,
    /// Refs that the target lacks.
    pub create: RefList,
    /// Refs that fast-forward.
    pub update: RefList,
    /// Refs that would be rewritten, once their old tips are kept.
    pub replace: RefList,
    /// Refs that would be deleted, once their old tips are kept.
    pub delete: RefList,
    /// Refs that would stay as they are, and fail the sync.
    pub hold: RefList,
    /// Refs that only the target has, and that it keeps.
    pub leave: RefList,
    /// How many are the same on both.
    pub unchanged: usize,
    #[serde(skip)]
    fingerprint: Option<String>,
}

/// Some refs.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct RefList {
    /// How many there are.
    pub count: usize,
    /// The full names of the first 100.
    pub refs: Vec<String>,
}

impl Mirrors {
    /// What a sync would do now. It changes no target, creates none and records nothing, though it
    /// may fetch into the relay.
    pub fn plan_sync(
        &self,
        id_or_name: &str,
        overwrite: bool,
        language: Language,
    ) -> Result<SyncPlan> {
        let shared = &*self.shared;
        let id = shared.db.read(|db| repos::find(db, id_or_name))?.id;
        let lock = lock_relay(shared, &id)?;
        let (repo, consent) =
            (shared.db).read(|db| Ok((repos::find(db, &id)?, shared.consent(db)?)))?;
        let (url, source, pairs) = survey(shared, &repo, &consent)?;
        let sample = sample(&source, &pairs)?;
        let scratch = shared.state.folder("sync/previews")?.join(&id);
        let folder = existing_relay(shared, &repo)?.unwrap_or_else(|| scratch.clone());
        let mut run = Run {
            lfs: super::lfs::Supply::new(url),
            shared,
            relay: Relay::open(&shared.options.remotes, &lock, &folder, sample)?,
            source,
            sample,
            unfetched: Vec::new(),
            repo_id: &id,
            overwrite,
            confirmed: None,
            keeping: Default::default(),
        };
        let needs_history = pairs.iter().flatten().any(|pair| {
            let mut refs = pair.listing.refs.iter();
            refs.any(|(name, id)| run.source.refs.get(name) != Some(id))
        });
        let fetched = if needs_history {
            run.fetch(url)
        } else {
            Ok(())
        };
        let targets = fetched.map(|()| {
            side_by_side(repo.targets.iter().zip(pairs), |(target, pair)| {
                let plan = pair.and_then(|pair: Pair<'_>| pair.plan(&run, &pair.agreed()));
                TargetPlan::of(target, plan, &run, language)
            })
        });
        let _ = fs::remove_dir_all(scratch);
        Ok(SyncPlan {
            targets: targets?,
            id: repo.id.clone(),
            name: repo.name.clone(),
        })
    }
}

impl SyncPlan {
    /// What binds [`Mirrors::start_overwrite`] to this plan.
    pub fn fingerprint(&self) -> String {
        fingerprint::joined(
            self.targets
                .iter()
                .filter_map(|it| it.fingerprint.as_deref()),
        )
    }
}

impl RefList {
    /// The names, and then how many more there are, if any.
    pub fn lines(&self, language: Language) -> impl Iterator<Item = String> {
        let unlisted = self.count - self.refs.len();
        let more = (unlisted > 0).then(|| say("would_more").with("count", unlisted));
        (self.refs.iter().cloned()).chain(more.map(|more| more.render(language)))
    }
}

impl TargetPlan {
    /// The refs to create, update, replace, delete and hold, in that order, each with its verb.
    pub fn changes(&self) -> [(Message, &RefList); 5] {
        [
            (say("would_create"), &self.create),
            (say("would_update"), &self.update),
            (say("would_replace"), &self.replace),
            (say("would_delete"), &self.delete),
            (say("would_hold"), &self.hold),
        ]
    }

    fn of(target: &TargetRow, plan: Result<Plan>, run: &Run<'_>, language: Language) -> Self {
        let mut shown = Self {
            remote: target.remote.clone(),
            url: target.url.to_string(),
            ..Self::default()
        };
        let (problems, remarks) = match plan {
            Ok(plan) => {
                (plan.actions.iter()).for_each(|(name, action)| shown.add(name, action));
                shown.fingerprint = Some(fingerprint::of(target, &plan));
                (report::obstacles(&plan, run), report::spared(&plan))
            }
            Err(error) => (vec![error.message()], None),
        };
        shown.would_fail = !problems.is_empty();
        shown.message = Report(problems.into_iter().chain(remarks).collect()).render(language);
        shown
    }

    fn add(&mut self, name: &BString, action: &Action) {
        let list = match action {
            Action::Agree => return self.unchanged += 1,
            Action::Push(update) if update.lease.is_none() => &mut self.create,
            Action::Push(_) => &mut self.update,
            Action::Follow(update, _) if update.new.is_none() => &mut self.delete,
            Action::Follow(..) => &mut self.replace,
            Action::Hold(_) => &mut self.hold,
            Action::Leave | Action::Spare => &mut self.leave,
        };
        list.count += 1;
        if list.count <= MOST_LISTED {
            list.refs.push(name.to_string());
        }
    }
}
