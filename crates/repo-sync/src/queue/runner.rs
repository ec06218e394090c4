//! The threads that run this process's jobs.

use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use gitward_host::FileLock;
use gitward_store::StateDir;
use parking_lot::{Condvar, Mutex};

use super::{conclude, interrupted};
use crate::db::jobs::{self, Job};
use crate::mirrors::Shared;
use crate::run::{self, RunResult};
use crate::ticket::Ticket;
use crate::{Message, Result, Stage};

/// How soon what another process does is noticed.
const POLL: Duration = Duration::from_millis(50);
/// Each attempt waits five seconds for a busy database.
const ATTEMPTS: usize = 12;

/// This process, as the owner of jobs. Others know that it lives by the lock that it holds.
pub(crate) struct Runner {
    pub(super) id: String,
    pub(super) folder: PathBuf,
    _alive: FileLock,
    /// Taken before the database, never after it.
    pool: Mutex<Pool>,
    job_ended: Condvar,
    went_idle: Condvar,
}

#[derive(Default)]
struct Pool {
    workers: usize,
    is_watched: bool,
    /// Why a worker could not write to the database, and so left jobs there that nobody will end.
    gave_up: Option<Message>,
    /// By repository id.
    running: HashMap<String, (Job, Arc<Ticket>)>,
}

impl Runner {
    pub fn new(state: &StateDir) -> Result<Self> {
        let (id, folder) = (gitward_store::random_hex(8)?, state.folder("sync/runners")?);
        sweep(&folder);
        let alive = loop {
            let lock = FileLock::acquire(&folder.join(&id))?;
            // Another process may have swept the file away before it was locked.
            if folder.join(&id).try_exists()? {
                break lock;
            }
        };
        Ok(Self {
            _alive: alive,
            id,
            folder,
            pool: Mutex::default(),
            job_ended: Condvar::new(),
            went_idle: Condvar::new(),
        })
    }

    /// The stage of each sync that runs here, by repository id, and what `read` sees at that moment.
    pub fn stages_with<T>(&self, read: impl FnOnce() -> T) -> (HashMap<String, Stage>, T) {
        let pool = self.pool.lock();
        let running = pool.running.iter();
        let stages = running.map(|(id, (_, ticket))| (id.clone(), *ticket.stage.lock()));
        (stages.collect(), read())
    }

    /// Waits while `is_pending`, for a moment at most. It is asked again whenever a job ends here.
    pub fn wait_a_moment(&self, is_pending: impl Fn() -> bool) {
        let mut pool = self.pool.lock();
        self.job_ended
            .wait_while_for(&mut pool, |_| is_pending(), POLL);
    }

    pub fn wait_until_idle(&self) {
        let is_busy = |pool: &mut Pool| pool.workers > 0 || pool.is_watched;
        self.went_idle.wait_while(&mut self.pool.lock(), is_busy);
    }
}

/// Removes the lock files of processes that were killed.
fn sweep(folder: &Path) {
    for file in folder.read_dir().into_iter().flatten().flatten() {
        if let Ok(Some(_dead)) = FileLock::try_acquire(&file.path()) {
            let _ = fs::remove_file(file.path());
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(&self.id));
    }
}

impl Pool {
    fn full_hosts(&self, limit: usize) -> Vec<&str> {
        let mut load = HashMap::<&str, usize>::new();
        for host in self.running.values().flat_map(|(job, _)| &job.hosts) {
            *load.entry(host).or_default() += 1;
        }
        load.retain(|_, count| *count >= limit);
        load.into_keys().collect()
    }
}

pub(super) fn add_workers(shared: &Arc<Shared>, wanted: usize) -> Result<()> {
    let spawn = |task: fn(&Arc<Shared>)| {
        let shared = Arc::clone(shared);
        thread::Builder::new().spawn(move || task(&shared))
    };
    let mut pool = shared.runner.pool.lock();
    for _ in 0..wanted.min(shared.options.jobs.max(1) - pool.workers) {
        spawn(work)?;
        pool.workers += 1;
    }
    if pool.workers > 0 && !pool.is_watched {
        spawn(watch)?;
        pool.is_watched = true;
    }
    Ok(())
}

fn work(shared: &Arc<Shared>) {
    let mut ended = None;
    while let Some((job, ticket)) = advance(shared, ended.take()) {
        if !job.hosts.is_empty() {
            // Workers leave when all that waits is for a full host, and there may be room again.
            let _ = add_workers(shared, 1);
        }
        let result = panic::catch_unwind(AssertUnwindSafe(|| run::sync(shared, &ticket)));
        ended = Some((job, result.unwrap_or_else(|_| interrupted())));
    }
}

/// Records one job and claims the next, in one transaction. With none left, the worker is counted
/// out under the same lock, so a new job never goes unseen.
fn advance(shared: &Shared, ended: Option<(Job, RunResult)>) -> Option<(Job, Arc<Ticket>)> {
    let Shared {
        db,
        runner,
        options,
        ..
    } = shared;
    let mut pool = runner.pool.lock();
    if let Some((job, _)) = &ended {
        pool.running.remove(&job.repo_id);
    }
    let full_hosts = pool.full_hosts(options.jobs_per_host.max(1));
    let next = insist(|| {
        db.write(|db| {
            if let Some((job, result)) = &ended {
                conclude(db, job, result, &runner.id)?;
            }
            jobs::claim(db, &runner.id, &full_hosts)
        })
    });
    runner.job_ended.notify_all();
    let next = next.unwrap_or_else(|error| {
        pool.gave_up = Some(error.message());
        None
    });
    let Some(job) = next else {
        pool.workers -= 1;
        runner.went_idle.notify_all();
        return None;
    };
    let ticket = Arc::new(Ticket {
        repo_id: job.repo_id.clone(),
        overwrite: job.overwrite,
        confirmed: job.confirmed.clone(),
        ..Ticket::default()
    });
    (pool.running).insert(job.repo_id.clone(), (job.clone(), Arc::clone(&ticket)));
    Some((job, ticket))
}

/// While there are workers, passes on the requests to stop that any process has stored.
fn watch(shared: &Arc<Shared>) {
    let Shared {
        db,
        runner,
        options,
        ..
    } = &**shared;
    let mut pool = runner.pool.lock();
    while pool.workers > 0 {
        let to_stop = db
            .read(|db| jobs::to_stop(db, &runner.id))
            .unwrap_or_default();
        for (id, (_, ticket)) in &pool.running {
            if to_stop.contains(id) || options.remotes.cancel.is_cancelled() {
                ticket.cancel.cancel();
            }
        }
        (runner.went_idle).wait_while_for(&mut pool, |pool| pool.workers > 0, POLL);
    }
    pool.is_watched = false;
    runner.went_idle.notify_all();
}

/// Once no worker is left, fails the jobs that one gave up on. While the database still cannot be
/// written, whoever asks about them gets that error, rather than a sync that never ends.
pub(super) fn fail_stranded_jobs(shared: &Shared) -> Result<()> {
    let Shared { db, runner, .. } = shared;
    let mut pool = runner.pool.lock();
    let Some(cause) = pool.gave_up.clone().filter(|_| pool.workers == 0) else {
        return Ok(());
    };
    let failed = RunResult::failed(cause.into());
    db.write(|db| {
        while jobs::claim(db, &runner.id, &[])?.is_some() {}
        (jobs::running(db, &runner.id)?.iter())
            .try_for_each(|job| conclude(db, job, &failed, &runner.id))
    })?;
    pool.gave_up = None;
    Ok(())
}

fn insist<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    let early = (1..ATTEMPTS).find_map(|_| attempt().inspect_err(|_| thread::sleep(POLL)).ok());
    early.map_or_else(attempt, Ok)
}
