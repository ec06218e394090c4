//! Running the hooks of one event in dependency order.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use gitward_host::{Captured, Stream};

use super::launch::{Launch, News, Outcome};
use super::log::{Batch, Log};
use super::progress::Progress;
use super::{HookReport, RunStatus};

/// Hooks mostly wait for the network or the disk, so this does not follow the number of cores.
const SIDE_BY_SIDE: usize = 16;
/// How often the output of running hooks is published.
const REFRESH: Duration = Duration::from_millis(250);
/// How much of the end of each stream is kept.
const SNIPPET_BYTES: usize = 4096;
/// Pieces of news that may wait for the log.
const BACKLOG: usize = 64;

/// One hook of an event.
pub(super) struct Job {
    pub report: HookReport,
    /// What to start, until it has been started. A hook that will never start has none.
    pub launch: Option<Launch>,
    /// The jobs, by position, that it depends on.
    pub needs: Vec<usize>,
    /// Whether its dependants and a `before_` action need it to succeed.
    pub critical: bool,
    /// The id of the critical hook on whose account it, or one that it depends on, was skipped.
    pub blocked_by: Option<String>,
}

impl Job {
    /// A job with nothing to start.
    pub fn settled(report: HookReport, critical: bool) -> Self {
        Self {
            report,
            launch: None,
            needs: Vec::new(),
            critical,
            blocked_by: None,
        }
    }

    /// Skips a job that could have run, so that nothing is held up on its account.
    pub fn excuse(&mut self, reason: &str) {
        if self.launch.take().is_some() {
            self.report.end(RunStatus::Skipped, reason);
            self.critical = false;
        }
    }

    /// The id of the hook on whose account this job's dependants are skipped.
    fn blocker(&self) -> Option<&String> {
        let failed = self.critical && self.report.status != RunStatus::Success;
        (self.blocked_by.as_ref()).or(failed.then_some(&self.report.hook_id))
    }
}

pub(super) struct Schedule {
    jobs: Vec<Job>,
    /// The jobs whose turn has not come. One with nothing to start takes its turn too, since its
    /// dependants must still wait for what it depends on.
    waiting: Vec<usize>,
    passed: Vec<bool>,
    live: Vec<Live>,
    log: Log,
    batch: Batch,
    progress: Arc<Progress>,
}

/// A job that has been started and is not over.
struct Live {
    job: usize,
    stdout: Captured,
    stderr: Captured,
    has_new_output: bool,
}

impl Schedule {
    pub fn new(jobs: Vec<Job>, log: Log, batch: Batch, progress: Arc<Progress>) -> Self {
        Self {
            waiting: (0..jobs.len()).collect(),
            passed: vec![false; jobs.len()],
            jobs,
            live: Vec::new(),
            log,
            batch,
            progress,
        }
    }

    /// Returns when every job is over.
    pub fn run(mut self) {
        let (sender, inbox) = mpsc::sync_channel(BACKLOG);
        self.advance(&sender);
        let mut refreshed = Instant::now();
        while !self.live.is_empty() {
            match inbox.recv_timeout(REFRESH) {
                Ok((job, News::Started(shell_pid))) => {
                    let _ = self.log.started(self.batch.rows[job], shell_pid);
                }
                Ok((job, News::Output(stream, bytes))) => self.collect(job, stream, &bytes),
                Ok((job, News::Over(outcome))) => {
                    self.finish(job, outcome);
                    self.advance(&sender);
                }
                Err(_) => {}
            }
            if refreshed.elapsed() >= REFRESH {
                self.take_output();
                self.publish();
                refreshed = Instant::now();
            }
        }
    }

    /// Starts or skips every job whose turn has come.
    fn advance(&mut self, sender: &SyncSender<(usize, News)>) {
        while let Some(job) = self.take_next() {
            let mut needs = self.jobs[job].needs.iter();
            let blocker = needs.find_map(|&need| self.jobs[need].blocker().cloned());
            self.jobs[job].blocked_by.clone_from(&blocker);
            match (self.jobs[job].launch.take(), blocker) {
                (None, _) => self.passed[job] = true,
                (Some(_), Some(id)) => {
                    let reason = format!("it needs the critical hook {id}, which did not succeed");
                    self.end(job, RunStatus::Skipped, reason);
                }
                (Some(launch), None) => {
                    if let Err(error) = self.start(job, launch, sender.clone()) {
                        self.end(job, RunStatus::Failure, format!("cannot start: {error}"));
                    }
                }
            }
        }
        self.publish();
    }

    fn take_next(&mut self) -> Option<usize> {
        let is_due = |&job: &usize| self.jobs[job].needs.iter().all(|&need| self.passed[need]);
        let next = self.waiting.iter().position(is_due)?;
        (self.live.len() < SIDE_BY_SIDE).then(|| self.waiting.remove(next))
    }

    fn start(
        &mut self,
        job: usize,
        launch: Launch,
        sender: SyncSender<(usize, News)>,
    ) -> io::Result<()> {
        let (scratch, row) = (self.log.scratch(), self.batch.rows[job]);
        thread::Builder::new().spawn(move || {
            launch.run(&scratch, row, |news| drop(sender.send((job, news))));
        })?;
        self.jobs[job].report.error_message = None;
        self.live.push(Live {
            job,
            stdout: Captured::with_limit(SNIPPET_BYTES),
            stderr: Captured::with_limit(SNIPPET_BYTES),
            has_new_output: false,
        });
        Ok(())
    }

    fn collect(&mut self, job: usize, stream: Stream, bytes: &[u8]) {
        if let Some(live) = self.live.iter_mut().find(|live| live.job == job) {
            match stream {
                Stream::Stdout => live.stdout.push(bytes),
                Stream::Stderr => live.stderr.push(bytes),
            }
            live.has_new_output = true;
        }
    }

    fn finish(&mut self, job: usize, outcome: Outcome) {
        let report = &mut self.jobs[job].report;
        report.status = outcome.status;
        report.error_message = outcome.reason;
        report.exit_code = outcome.exit_code;
        report.duration_ms = outcome.duration.as_millis().try_into().ok();
        if let Some(live) = self.live.extract_if(.., |live| live.job == job).next() {
            live.copy_output(report);
        }
        self.record(job);
    }

    fn take_output(&mut self) {
        for live in &mut self.live {
            if std::mem::take(&mut live.has_new_output) {
                let report = &mut self.jobs[live.job].report;
                live.copy_output(report);
                let _ = self.log.update(self.batch.rows[live.job], report);
            }
        }
    }

    fn end(&mut self, job: usize, status: RunStatus, reason: String) {
        self.jobs[job].report.end(status, reason);
        self.record(job);
    }

    /// A log that fails now must not hold up the other hooks. It will call this outcome unknown.
    fn record(&mut self, job: usize) {
        self.passed[job] = true;
        let _ = (self.log).update(self.batch.rows[job], &self.jobs[job].report);
    }

    fn publish(&self) {
        self.progress.publish(&self.jobs);
    }
}

impl Live {
    fn copy_output(&self, report: &mut HookReport) {
        report.stdout_snippet = self.stdout.text().into_owned();
        report.stderr_snippet = self.stderr.text().into_owned();
    }
}
