//! Queueing and stopping syncs, and recovering from a process that was killed.

mod runner;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::net::IpAddr;
use std::time::{Duration, Instant};

use gitward_host::{Cancel, FileLock};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::db::jobs::{self, Job};
use crate::db::repos::{self, Outcome, RepoRow};
use crate::mirrors::Shared;
use crate::run::RunResult;
use crate::{Error, Language, Mirrors, Operator, Result, Status, db, say};
pub(crate) use runner::Runner;

/// How long `stop` waits for running syncs to end.
const STOP_PATIENCE: Duration = Duration::from_secs(5);

/// Which repositories to sync. With neither `ids` nor `days`, all of them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct SyncRepos {
    /// Ids or names.
    pub ids: Option<Vec<String>>,
    /// Only those with no success in this many days, never-synced included. 0 is all.
    pub days: Option<u32>,
    /// Overrides holds and refused deletions, if a person asks.
    #[serde(skip)]
    pub overwrite: bool,
}

/// Which syncs were queued.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct StartedSyncs {
    /// How many were asked for.
    pub requested: usize,
    /// How many were queued.
    pub started: usize,
    /// One for each that was asked for.
    pub results: Vec<StartedSync>,
}

/// Whether one sync was queued.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct StartedSync {
    /// The repository's id, or what was given if there is no such repository.
    pub id: String,
    /// Whether it was queued.
    pub started: bool,
    /// Why not.
    pub reason: Option<String>,
    /// Why not, for a program.
    #[serde(skip)]
    pub skip: Option<Skip>,
}

/// Why a sync was not queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    /// There is no such repository.
    Unknown,
    /// It has no source, or no target.
    Incomplete,
    /// One is queued or running already.
    UnderWay,
}

/// Which syncs to stop.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct StopSyncs {
    /// Ids or names. Leave it out for all.
    pub ids: Option<Vec<String>>,
}

/// The syncs that were told to stop.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Stopped {
    /// How many were queued or running.
    pub stopped: usize,
    /// The ids of their repositories.
    pub ids: Vec<String>,
}

impl Mirrors {
    /// Queues a sync and returns at once. False means that one is queued or running already.
    pub fn start_sync<'a>(
        &self,
        id_or_name: &str,
        operator: impl Into<Operator<'a>>,
    ) -> Result<bool> {
        self.start_one(id_or_name, operator.into().name(), None)
    }

    /// Like [`start_sync`](Self::start_sync), for an overwrite that a person has confirmed after
    /// seeing the plan with this [`fingerprint`](crate::SyncPlan::fingerprint). A target whose plan
    /// is another by then is left as it is, and fails.
    pub fn start_overwrite(
        &self,
        id_or_name: &str,
        fingerprint: &str,
        person: &str,
    ) -> Result<bool> {
        self.start_one(id_or_name, person, Some(fingerprint))
    }

    fn start_one(&self, id_or_name: &str, operator: &str, confirmed: Option<&str>) -> Result<bool> {
        self.resume()?;
        let started = self.shared.db.write(|db| {
            let repo = repos::find(db, id_or_name)?;
            if let Some(lack) = repo.lack() {
                return Err(Error::NotReady(lack));
            }
            let job = Job {
                confirmed: confirmed.map(str::to_owned),
                ..job_for(&repo, operator, confirmed.is_some())
            };
            jobs::add(db, &job, &self.shared.runner.id)
        })?;
        runner::add_workers(&self.shared, started.into())?;
        Ok(started)
    }

    /// Queues many syncs in one transaction and returns at once, saying which were skipped and why.
    pub fn start_syncs<'a>(
        &self,
        request: &SyncRepos,
        operator: impl Into<Operator<'a>>,
        language: Language,
    ) -> Result<StartedSyncs> {
        self.resume()?;
        let operator = operator.into();
        let overwrite = request.overwrite && operator.is_person();
        let results = self.shared.db.write(|db| {
            let (chosen, unknown) = choose(db, request)?;
            let mut results = Vec::new();
            for repo in chosen {
                let job = job_for(&repo, operator.name(), overwrite);
                let skip = match repo.lack() {
                    Some(lack) => Some((Skip::Incomplete, lack)),
                    None if jobs::add(db, &job, &self.shared.runner.id)? => None,
                    None => Some((Skip::UnderWay, say("under_way").with("name", repo.name))),
                };
                results.push((repo.id, skip));
            }
            results.extend(unknown.into_iter().map(|id| {
                (
                    crate::without_secrets(id),
                    Some((Skip::Unknown, say("unknown_repo").with("id", id))),
                )
            }));
            Ok(results)
        })?;
        let started = results.iter().filter(|(_, skip)| skip.is_none()).count();
        runner::add_workers(&self.shared, started)?;
        let results = results.into_iter().map(|(id, skip)| StartedSync {
            id,
            started: skip.is_none(),
            reason: skip.as_ref().map(|(_, message)| message.render(language)),
            skip: skip.map(|(skip, _)| skip),
        });
        Ok(StartedSyncs {
            requested: results.len(),
            started,
            results: results.collect(),
        })
    }

    /// Stops queued and running syncs, of any process, and waits up to five seconds for them to end.
    pub fn stop<'a>(
        &self,
        request: &StopSyncs,
        operator: impl Into<Operator<'a>>,
    ) -> Result<Stopped> {
        let operator = operator.into().name();
        let ids = self.shared.db.write(|db| {
            let mut chosen = match &request.ids {
                Some(ids) => repos::find_each(db, ids)?,
                None => repos::visible(db)?,
            };
            chosen.retain(|repo| repo.job.is_some());
            chosen
                .iter()
                .try_for_each(|repo| ask_to_stop(db, repo, operator))?;
            Ok(Vec::from_iter(chosen.into_iter().map(|repo| repo.id)))
        })?;
        let deadline = Some(Instant::now() + STOP_PATIENCE);
        self.wait(Some(&ids), deadline, &Cancel::default(), |_| {})?;
        Ok(Stopped {
            stopped: ids.len(),
            ids,
        })
    }

    /// Takes over from processes that have died: their running syncs are marked as failed, and their
    /// queued ones start here.
    pub fn resume(&self) -> Result<()> {
        runner::fail_stranded_jobs(&self.shared)?;
        let Shared { db, runner, .. } = &*self.shared;
        for other in db.read(|db| jobs::other_runners(db, &runner.id))? {
            let lock_file = runner.folder.join(&other);
            let Some(_dead) = FileLock::try_acquire(&lock_file)? else {
                continue;
            };
            let adopted = db.write(|db| {
                for job in jobs::running(db, &other)? {
                    conclude(db, &job, &interrupted(), &runner.id)?;
                }
                jobs::hand_over(db, &other, &runner.id)
            })?;
            let _ = fs::remove_file(lock_file);
            runner::add_workers(&self.shared, adopted)?;
        }
        Ok(())
    }

    /// Waits until this process has no sync queued or running.
    pub fn finish(&self) {
        self.shared.runner.wait_until_idle();
    }
}

/// The repositories asked for, each once, and the ids that name none.
fn choose<'a>(db: &Connection, request: &'a SyncRepos) -> Result<(Vec<RepoRow>, Vec<&'a str>)> {
    let (mut chosen, mut unknown, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    if request.ids.is_none() {
        chosen = repos::visible(db)?;
    }
    for id in request.ids.iter().flatten() {
        match repos::find(db, id) {
            Err(Error::NotFound(_)) => unknown.push(id.as_str()),
            found => chosen.push(found?),
        }
    }
    chosen.retain(|repo| repo.is_due(request.days.unwrap_or(0)) && seen.insert(repo.id.clone()));
    Ok((chosen, unknown))
}

fn job_for(repo: &RepoRow, operator: &str, overwrite: bool) -> Job {
    let hosts: BTreeSet<_> = repo
        .urls()
        .filter_map(|url| Some(&url.address()?.host))
        .collect();
    Job {
        repo_id: repo.id.clone(),
        operator: operator.to_owned(),
        overwrite,
        confirmed: None,
        hosts: (hosts.into_iter().filter(|host| !is_loopback(host)).cloned()).collect(),
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

/// Ends a queued sync at once. A running one is ended by the process that runs it.
pub(crate) fn ask_to_stop(db: &Connection, repo: &RepoRow, operator: &str) -> Result<()> {
    jobs::request_stop(db, &repo.id)?;
    if repo.job == Some(Status::Queued) {
        conclude(db, &job_for(repo, operator, false), &interrupted(), "")?;
    }
    Ok(())
}

fn interrupted() -> RunResult {
    RunResult::failed(say("interrupted").into())
}

/// Records how a job ended. If the repository was edited meanwhile, and has targets that the run
/// never saw, `runner` is given the job again.
fn conclude(db: &Connection, job: &Job, result: &RunResult, runner: &str) -> Result<()> {
    let was_stopped = jobs::remove(db, &job.repo_id)?;
    let repo = match repos::find(db, &job.repo_id) {
        Err(Error::NotFound(_)) => return Ok(()),
        found => found?,
    };
    let stopped = Outcome {
        status: Status::Stopped,
        report: say("stopped").into(),
    };
    let shown = |outcome: Option<&Outcome>| {
        let stands = outcome.filter(|outcome| !was_stopped || outcome.status == Status::Success);
        stands.or(was_stopped.then_some(&stopped)).cloned()
    };
    for target in &repo.targets {
        if let Some(outcome) = shown(result.for_target(target.id)) {
            repos::record_target(db, target.id, &outcome)?;
        }
    }
    let saw_all = (repo.targets.iter()).all(|target| result.for_target(target.id).is_some());
    let Some(overall) = shown(saw_all.then_some(&result.overall)) else {
        return jobs::add(db, &job_for(&repo, &job.operator, false), runner).map(drop);
    };
    repos::record(db, &repo.id, &overall)?;
    let entry = say("log_synced").with("name", repo.name);
    db::log(
        db,
        &job.operator,
        entry.with("status", overall.status.as_str()),
    )
}

#[cfg(test)]
mod tests {
    use gitward_store::StateDir;

    use super::*;
    use crate::db::{Database, edits};

    #[test]
    fn a_job_on_a_full_host_lets_later_ones_pass() {
        let sandbox = gitward_testkit::TestRepo::empty();
        let database = Database::open(&StateDir::at(sandbox.sandbox().state()).unwrap()).unwrap();
        let claimed = database.write(|db| {
            for (name, host) in [("a", "example.com"), ("b", "127.0.0.1"), ("c", "[::1]")] {
                let url = gitward_core_git::mirror::RemoteUrl::parse(&format!("http://{host}/r"));
                let id = edits::create(db, name, Some(&url.unwrap()))?;
                jobs::add(db, &job_for(&repos::find(db, &id)?, name, false), "me")?;
            }
            let full = ["example.com", "127.0.0.1", "[::1]"];
            let next = |full| jobs::claim(db, "me", full).unwrap().map(|job| job.operator);
            Ok([next(&full), next(&full), next(&full), next(&[])])
        });
        let claimed = claimed.unwrap();
        assert_eq!(
            claimed.each_ref().map(Option::as_deref),
            [Some("b"), Some("c"), None, Some("a")]
        );
    }
}
