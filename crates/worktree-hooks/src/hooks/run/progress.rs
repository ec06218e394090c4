//! The handle on hooks that have been set off.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use gitward_host::Cancel;
use parking_lot::{Condvar, Mutex};

use super::schedule::Job;
use super::{HookReport, RunStatus};
use crate::hooks::HookError;
use crate::{Result, Workspace};

/// How soon a wait notices that its call has been cancelled.
const TICK: Duration = Duration::from_millis(50);

/// The latest report of each hook, shared with the thread that runs them.
#[derive(Default)]
pub(super) struct Progress {
    reports: Mutex<Vec<HookReport>>,
    changed: Condvar,
}

impl Progress {
    pub fn publish(&self, jobs: &[Job]) {
        *self.reports.lock() = jobs.iter().map(|job| job.report.clone()).collect();
        self.changed.notify_all();
    }
}

/// The hooks of one event. Dropping this does not stop them.
#[derive(Default)]
pub(crate) struct Runs {
    pub(super) progress: Arc<Progress>,
    /// The hooks, by position, that must succeed for the action to go ahead.
    pub(super) guards: Vec<usize>,
    pub(super) cancel: Cancel,
}

impl Runs {
    /// Returns when all hooks are over, at `until`, or when the call is cancelled.
    pub(crate) fn wait(&self, until: Option<Instant>) {
        let mut reports = self.progress.reports.lock();
        while !all_over(&reports)
            && !self.cancel.is_cancelled()
            && until.is_none_or(|until| Instant::now() < until)
        {
            self.progress.changed.wait_for(&mut reports, TICK);
        }
    }

    /// Whether no hook is running or waiting for its turn.
    pub(crate) fn is_finished(&self) -> bool {
        all_over(&self.progress.reports.lock())
    }

    /// How each hook stands now.
    pub(crate) fn reports(&self) -> Vec<HookReport> {
        self.progress.reports.lock().clone()
    }

    /// Waits for all the hooks, and fails unless the action that they precede may go ahead.
    pub(crate) fn gate(&self) -> Result<()> {
        self.wait(None);
        if !self.is_finished() {
            return Err(gitward_core_git::Error::Cancelled.into());
        }
        let reports = self.reports();
        let guards = self.guards.iter().map(|&guard| &reports[guard]);
        let failed: Vec<_> = guards
            .filter(|report| report.status != RunStatus::Success)
            .map(|report| format!("{}: {}", report.hook_id, report.explanation()))
            .collect();
        if failed.is_empty() {
            return Ok(());
        }
        Err(HookError::Failed(failed.join("\n")).into())
    }
}

fn all_over(reports: &[HookReport]) -> bool {
    (reports.iter()).all(|report| report.status != RunStatus::Running)
}

/// The threads that are running a workspace's hooks.
#[derive(Clone, Default)]
pub(crate) struct HookThreads(Arc<Mutex<Vec<JoinHandle<()>>>>);

impl HookThreads {
    fn add(&self, thread: JoinHandle<()>) {
        let mut threads = self.0.lock();
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread);
    }

    fn take_one(&self) -> Option<JoinHandle<()>> {
        self.0.lock().pop()
    }
}

impl Workspace {
    /// Gives `work` a thread, which [`wait_for_hooks`](Self::wait_for_hooks) waits for.
    pub(crate) fn in_background(&self, work: impl FnOnce() + Send + 'static) -> Result<()> {
        let thread = thread::Builder::new().spawn(work);
        self.hook_threads.add(thread.map_err(HookError::NoThread)?);
        Ok(())
    }

    /// Waits for every hook that this workspace or a clone of it has set off. Call it before the
    /// process exits: after that, no hook is started, timed or logged any more.
    pub fn wait_for_hooks(&self) {
        while let Some(thread) = self.hook_threads.take_one() {
            let _ = thread.join();
        }
    }
}
