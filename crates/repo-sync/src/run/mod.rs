//! One sync of one repository: source to relay, then relay to each target.

mod fingerprint;
mod keep;
pub(crate) mod lfs;
pub(crate) mod preview;
mod report;
mod target;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::thread;

use gitward_core_git::ObjectId;
use gitward_core_git::mirror::{BString, Listing, MirrorError, Relay, RemoteUrl};
use gitward_host::FileLock;
use parking_lot::Mutex;

use crate::consent::Consent;
use crate::db::repos::{self, Outcome, RepoRow};
use crate::message::Report;
use crate::mirrors::Shared;
use crate::ticket::{Stage, Ticket};
use crate::{Error, Result, Status, placement, say};
use target::Pair;

pub(crate) struct RunResult {
    pub overall: Outcome,
    /// `None` if the run failed before it came to the targets.
    targets: Option<BTreeMap<i64, Outcome>>,
}

impl RunResult {
    pub fn failed(report: Report) -> Self {
        Self {
            overall: Outcome::failed(report),
            targets: None,
        }
    }

    /// `None` for a target that the run did not know of.
    pub fn for_target(&self, id: i64) -> Option<&Outcome> {
        self.targets
            .as_ref()
            .map_or(Some(&self.overall), |targets| targets.get(&id))
    }
}

/// What every target of a run works from.
struct Run<'a> {
    shared: &'a Shared,
    relay: Relay<'a>,
    source: Listing,
    /// One of the source's object ids, for its hash function.
    sample: ObjectId,
    /// Refs that the source lists but that did not arrive in the relay.
    unfetched: Vec<BString>,
    repo_id: &'a str,
    overwrite: bool,
    /// The fingerprint of the only plan that may be carried out.
    confirmed: Option<&'a str>,
    /// Targets take turns to keep tips, which they often have in common.
    keeping: Mutex<()>,
    lfs: lfs::Supply,
}

pub(crate) fn sync(shared: &Shared, ticket: &Ticket) -> RunResult {
    try_sync(&shared.stopping_on(&ticket.cancel), ticket).unwrap_or_else(|error| {
        let from_git = matches!(error, Error::Mirror(_)).then(|| say("source_failed"));
        RunResult::failed(Report(
            from_git.into_iter().chain([error.message()]).collect(),
        ))
    })
}

fn try_sync(shared: &Shared, ticket: &Ticket) -> Result<RunResult> {
    let (repo_id, remotes) = (&ticket.repo_id, &shared.options.remotes);
    let lock = lock_relay(shared, repo_id)?;
    let (mut repo, consent) = shared
        .db
        .read(|db| Ok((repos::find(db, repo_id)?, shared.consent(db)?)))?;
    placement::finish_move(shared, &mut repo, &lock)?;
    let (source_url, source, pairs) = survey(shared, &repo, &consent)?;
    let sample = sample(&source, &pairs)?;
    let folder = relay_folder(shared, &repo)?;
    let sealed = Relay::sealed_for(remotes, &lock, &folder, &source.refs);
    let is_current = sealed.is_some();
    let relay = sealed.map_or_else(|| Relay::open(remotes, &lock, &folder, sample), Ok)?;
    let mut run = Run {
        shared,
        relay,
        source,
        sample,
        unfetched: Vec::new(),
        repo_id,
        overwrite: ticket.overwrite,
        confirmed: ticket.confirmed.as_deref(),
        keeping: Mutex::default(),
        lfs: lfs::Supply::new(source_url),
    };
    if !is_current {
        ticket.reach(Stage::Fetching);
        run.relay.mend(sample)?;
        run.fetch(source_url)?;
        run.relay.salvage()?;
        run.pin(&repo)?;
    }

    ticket.reach(Stage::Pushing);
    let outcomes = side_by_side(pairs, |pair| {
        let outcome = pair.and_then(|pair| pair.sync(&run));
        outcome.unwrap_or_else(|error| Outcome::failed(error.message()))
    });
    let mut overall = report::overall(&repo.targets, &outcomes);
    if let Err(error) = run.tidy(&repo) {
        overall
            .report
            .0
            .extend([say("tidy_failed"), error.message()]);
    }
    let ids = repo.targets.iter().map(|target| target.id);
    Ok(RunResult {
        overall,
        targets: Some(ids.zip(outcomes).collect()),
    })
}

/// Asks the source and every target for their refs.
fn survey<'a>(
    shared: &Shared,
    repo: &'a RepoRow,
    consent: &Consent,
) -> Result<(&'a RemoteUrl, Listing, Vec<Result<Pair<'a>>>)> {
    let source_url = (repo.source.as_ref())
        .ok_or_else(|| Error::NotReady(say("nothing_to_sync").with("name", &repo.name)))?;
    let survey_targets = || {
        side_by_side(&repo.targets, |target| {
            Pair::survey(shared, repo, target, consent)
        })
    };
    // Reading a local repository takes little more than starting a thread.
    if source_url.address().is_none() {
        return Ok((source_url, list(shared, source_url)?, survey_targets()));
    }
    thread::scope(|scope| {
        let source = scope.spawn(|| list(shared, source_url));
        let pairs = survey_targets();
        Ok((source_url, joined(source)?, pairs))
    })
}

/// An id from the source or, if that is empty, from a target.
fn sample(source: &Listing, pairs: &[Result<Pair<'_>>]) -> Result<ObjectId> {
    let targets = pairs.iter().flatten().map(|pair| &pair.listing);
    let mut ids = [source]
        .into_iter()
        .chain(targets)
        .flat_map(|listing| listing.refs.values());
    ids.next()
        .copied()
        .ok_or_else(|| Error::NotReady(say("source_empty")))
}

impl Run<'_> {
    /// Brings the relay up to date, and makes `source` say what it then holds.
    fn fetch(&mut self, url: &RemoteUrl) -> Result<()> {
        let is_current = self.relay.refs()? == self.source.refs;
        // An emptied source leaves the relay as it was.
        if is_current || self.source.refs.is_empty() {
            return Ok(());
        }
        self.relay.fetch(url)?;
        let fetched = self.relay.refs()?;
        if fetched != self.source.refs {
            // Either the source has moved on, or git passed over some refs: it does so for a
            // shallow source, and for names that the file system cannot tell apart.
            let again = list(self.shared, url)?.refs;
            let passed_over = (self.source.refs.iter()).filter(|(name, id)| {
                again.get(*name) == Some(id) && fetched.get(*name) != Some(id)
            });
            self.unfetched = passed_over.map(|(name, _)| name.clone()).collect();
            self.source.refs = fetched;
        }
        Ok(())
    }

    /// Pins what is agreed, and what this run may come to agree on.
    fn pin(&self, repo: &RepoRow) -> Result<()> {
        let mut ids: BTreeSet<_> = self.source.refs.values().copied().collect();
        for target in &repo.targets {
            let agreements = self
                .shared
                .db
                .read(|db| crate::db::agreements::load(db, target.id))?;
            ids.extend(
                agreements
                    .values()
                    .flat_map(|one| [one.agreed, one.intended])
                    .flatten(),
            );
        }
        Ok(self.relay.pin(&ids)?)
    }

    fn tidy(&self, repo: &RepoRow) -> Result<()> {
        if self.relay.is_sealed_for(&self.source.refs) {
            return Ok(());
        }
        self.pin(repo)?;
        self.relay.tidy()?;
        Ok(self.relay.seal(&self.source.refs)?)
    }
}

/// The queue lets one run in at a time, but a killed run's git may still be at work.
pub(crate) fn lock_relay(shared: &Shared, repo_id: &str) -> Result<FileLock> {
    let (file, remotes) = (shared.relay_lock_file(repo_id)?, &shared.options.remotes);
    FileLock::acquire_within(&file, remotes.timeouts.stall, &remotes.cancel)?
        .ok_or_else(|| Error::NotReady(say("relay_busy")))
}

/// The relay, if there is one: where the last sync left it, or else where the next would find it.
pub(crate) fn existing_relay(shared: &Shared, repo: &RepoRow) -> Result<Option<PathBuf>> {
    if let Some(known) = repo.relay.as_ref().filter(|folder| Relay::is_at(folder)) {
        return Ok(Some(known.clone()));
    }
    let folder = (shared.db).read(|db| {
        Ok(placement::choose(
            repo,
            &repos::list(db)?,
            &shared.base_dir(db)?,
        ))
    })?;
    Ok(Relay::is_at(&folder).then_some(folder))
}

fn relay_folder(shared: &Shared, repo: &RepoRow) -> Result<PathBuf> {
    if let Some(known) = repo.relay.as_ref().filter(|folder| Relay::is_at(folder)) {
        return Ok(known.clone());
    }
    shared.db.write(|db| {
        let folder = placement::choose(repo, &repos::list(db)?, &shared.base_dir(db)?);
        repos::set_relay(db, &repo.id, &folder, None)?;
        Ok(folder)
    })
}

fn list(shared: &Shared, url: &RemoteUrl) -> Result<Listing, MirrorError> {
    shared.options.remotes.list(url, shared.state.path())
}

fn side_by_side<In: Send, Out: Send>(
    items: impl IntoIterator<Item = In>,
    work: impl Fn(In) -> Out + Sync,
) -> Vec<Out> {
    let mut items = items.into_iter();
    let first = items.next();
    thread::scope(|scope| {
        let threads: Vec<_> = items.map(|item| scope.spawn(|| work(item))).collect();
        let first = first.map(&work);
        first
            .into_iter()
            .chain(threads.into_iter().map(joined))
            .collect()
    })
}

fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn status_of(succeeded: bool) -> Status {
    if succeeded {
        Status::Success
    } else {
        Status::Failed
    }
}
