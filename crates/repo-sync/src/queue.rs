//! Queueing syncs, running them in the background, and recovering from a process that was killed.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use gitward_host::FileLock;
use gitward_store::StateDir;
use parking_lot::{Condvar, Mutex};
use rusqlite::Connection;

use crate::db::jobs::{self, Job};
use crate::db::{self, repos};
use crate::mirrors::Shared;
use crate::run::{self, RunResult};
use crate::{Error, Mirrors, Result, say};

/// How soon a sync that another process finishes is noticed.
const POLL: Duration = Duration::from_millis(50);
/// Each attempt waits five seconds for a busy database.
const ATTEMPTS: usize = 12;

/// This process, as the owner of jobs. Others know that it lives by the lock that it holds.
pub(crate) struct Runner {
    id: String,
    folder: PathBuf,
    _alive: FileLock,
    workers: Mutex<usize>,
    progressed: Condvar,
}

impl Runner {
    pub fn new(state: &StateDir) -> Result<Self> {
        let (id, folder) = (gitward_store::random_hex(8)?, state.folder("sync/runners")?);
        let alive = FileLock::acquire(&folder.join(&id))?;
        Ok(Self {
            id,
            folder,
            _alive: alive,
            workers: Mutex::new(0),
            progressed: Condvar::new(),
        })
    }

    pub fn wait_a_moment(&self) {
        self.progressed.wait_for(&mut self.workers.lock(), POLL);
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(&self.id));
    }
}

impl Mirrors {
    /// Queues a sync and returns at once. False means that one is queued or running already.
    pub fn start_sync(&self, id_or_name: &str, operator: &str) -> Result<bool> {
        self.resume()?;
        let started = self.shared.db.write(|db| {
            let repo = repos::find(db, id_or_name)?;
            if repo.source.is_none() || repo.targets.is_empty() {
                return Err(Error::NotReady(
                    say("nothing_to_sync").with("name", repo.name),
                ));
            }
            let job = Job {
                repo_id: repo.id,
                operator: operator.to_owned(),
            };
            jobs::add(db, &job, &self.shared.runner.id)
        })?;
        self.add_workers(started.into())?;
        Ok(started)
    }

    /// Takes over from processes that have died: their running syncs are marked as failed, and their
    /// queued ones start here.
    pub fn resume(&self) -> Result<()> {
        let Shared { db, runner, .. } = &*self.shared;
        for other in db.read(|db| jobs::other_runners(db, &runner.id))? {
            let lock_file = runner.folder.join(&other);
            let Some(_dead) = FileLock::try_acquire(&lock_file)? else {
                continue;
            };
            let adopted = db.write(|db| {
                for job in jobs::running(db, &other)? {
                    conclude(db, &job, &RunResult::failed(say("interrupted").into()))?;
                }
                jobs::hand_over(db, &other, &runner.id)
            })?;
            let _ = fs::remove_file(lock_file);
            self.add_workers(adopted)?;
        }
        Ok(())
    }

    /// Waits until this process has no sync queued or running.
    pub fn finish(&self) {
        let runner = &self.shared.runner;
        runner
            .progressed
            .wait_while(&mut runner.workers.lock(), |workers| *workers > 0);
    }

    fn add_workers(&self, wanted: usize) -> Result<()> {
        let mut workers = self.shared.runner.workers.lock();
        for _ in 0..wanted.min(self.shared.options.jobs.max(1) - *workers) {
            let shared = Arc::clone(&self.shared);
            thread::Builder::new().spawn(move || work(&shared))?;
            *workers += 1;
        }
        Ok(())
    }
}

fn work(shared: &Shared) {
    while let Some(job) = next_job(shared) {
        let ticket = crate::ticket::Ticket {
            repo_id: job.repo_id.clone(),
            ..Default::default()
        };
        let result = panic::catch_unwind(AssertUnwindSafe(|| run::sync(shared, &ticket)))
            .unwrap_or_else(|_| RunResult::failed(say("interrupted").into()));
        insist(|| {
            shared.db.write(|db| {
                if conclude(db, &job, &result)? == Coverage::Partial {
                    jobs::add(db, &job, &shared.runner.id)?;
                }
                Ok(())
            })
        });
        shared.runner.progressed.notify_all();
    }
}

/// With none left, the worker is counted out under the same lock, so a new job never goes unseen.
fn next_job(shared: &Shared) -> Option<Job> {
    let mut workers = shared.runner.workers.lock();
    let job = insist(|| shared.db.write(|db| jobs::claim(db, &shared.runner.id))).flatten();
    if job.is_none() {
        *workers -= 1;
        shared.runner.progressed.notify_all();
    }
    job
}

/// A worker has nobody to report a database error to. If it lasts, the job is left for
/// [`Mirrors::resume`] in the next process.
fn insist<T>(attempt: impl Fn() -> Result<T>) -> Option<T> {
    (0..ATTEMPTS).find_map(|_| attempt().inspect_err(|_| thread::sleep(POLL)).ok())
}

#[derive(PartialEq, Eq)]
enum Coverage {
    Complete,
    /// The repository was edited during the run, and has targets that the run never saw.
    Partial,
}

fn conclude(db: &Connection, job: &Job, result: &RunResult) -> Result<Coverage> {
    jobs::remove(db, job)?;
    let repo = match repos::find(db, &job.repo_id) {
        Err(Error::NotFound(_)) => return Ok(Coverage::Complete),
        found => found?,
    };
    let mut coverage = Coverage::Complete;
    for target in &repo.targets {
        match result.for_target(target.id) {
            Some(outcome) => repos::record_target(db, target.id, outcome)?,
            None => coverage = Coverage::Partial,
        }
    }
    if coverage == Coverage::Complete {
        repos::record(db, &repo.id, &result.overall)?;
        let status = result.overall.status.as_str();
        db::log(
            db,
            &job.operator,
            say("log_synced")
                .with("name", repo.name)
                .with("status", status),
        )?;
    }
    Ok(coverage)
}
