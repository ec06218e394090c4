//! Running hooks, and the audit log of their runs.
//!
//! An [`Event`] becomes a list of jobs, which all enter the log at once. A thread of the event's
//! own then starts each when its turn comes, and the caller watches through [`Runs`].

mod environment;
mod history;
mod launch;
mod log;
mod manual;
mod plan;
mod progress;
mod report;
mod schedule;

use std::path::PathBuf;
use std::sync::Arc;

use gitward_core_git::printed_folder;
use gitward_host::shell_word;

pub use history::HookRunsRequest;
pub use manual::{RanHook, RunHookRequest, RunHookStatus};
pub(crate) use progress::{HookThreads, Runs};
pub use report::{HookReport, HookRun, RunStatus};

use super::{ExecutionTarget, Hook, RepoFile, Trigger};
use crate::switch::Switch;
use crate::{Result, Workspace};
use environment::Environment;
use launch::Launch;
use log::{Log, Occasion};
use progress::Progress;
use schedule::{Job, Schedule};

/// Something that hooks may be waiting for.
#[derive(Clone, Debug)]
pub(crate) struct Event<'a> {
    pub trigger: Trigger,
    /// The worktree concerned, as git lists it. It need not exist.
    pub worktree: PathBuf,
    pub branch: Option<String>,
    pub source_ref: Option<String>,
    pub initiating_worktree: Option<PathBuf>,
    pub repo_file: RepoFile<'a>,
    /// Why no hook may run. They are all reported as skipped, which does not stop the action.
    pub skip: Option<String>,
}

impl Workspace {
    /// Sets off the event's hooks and returns at once.
    pub(crate) fn run_trigger(&self, event: Event) -> Result<Runs> {
        self.set_off(&event, None)
    }

    /// [`run_trigger`](Self::run_trigger), heeding the fields that are for switch hooks.
    pub(crate) fn set_off(&self, event: &Event, switch: Option<&Switch>) -> Result<Runs> {
        let list = self.load_hooks(event.repo_file);
        let is_chosen = |hook: &&Hook| {
            let fields = &hook.definition;
            fields.enabled
                && fields.trigger == event.trigger
                && switch.is_none_or(|switch| switch.concerns(fields))
        };
        let chosen: Vec<_> = list.hooks.iter().filter(is_chosen).collect();
        let broken_files = self.broken_files(&list, event);
        if chosen.is_empty() && broken_files.is_empty() {
            return Ok(Runs::default());
        }

        let (log, environment) = (Log::open(self)?, Environment::new(self, event)?);
        let session = switch.and_then(|switch| switch.session.as_deref());
        let occasion = Occasion::new(event, session);
        let mut jobs = Vec::new();
        for (hook, needs) in chosen.iter().zip(plan::dependencies(&chosen, &list.hooks)) {
            let mut job = self.job(hook, event, &environment);
            job.needs = needs;
            if let Some(reason) = &event.skip {
                job.excuse(reason);
            } else if hook.definition.switch_once_per_session
                && log.has_succeeded(&hook.id, &occasion)?
            {
                job.excuse("it has already run for this worktree in this shell");
            }
            jobs.push(job);
        }
        jobs.extend(broken_files);
        self.start(jobs, event, session, log)
    }

    /// The job for a hook. If the hook is not trusted, it is skipped.
    fn job(&self, hook: &Hook, event: &Event, environment: &Environment) -> Job {
        let fields = &hook.definition;
        let mut report = HookReport::waiting(hook.id.clone(), fields.name.clone());
        let Some(trusted) = self.check_trust(hook) else {
            report.end(RunStatus::Skipped, untrusted(hook));
            return Job::settled(report, fields.critical);
        };
        let launch = Launch {
            hook: trusted,
            variables: environment.of(hook),
            target: match fields.execution_target {
                ExecutionTarget::TriggerWorktree => Some(event.worktree.clone()),
                ExecutionTarget::InitiatingWorktree => event.initiating_worktree.clone(),
                ExecutionTarget::Workspace => None,
            },
            workspace: self.path().to_owned(),
            git: self.git.clone(),
        };
        Job {
            launch: Some(launch),
            ..Job::settled(report, fields.critical)
        }
    }

    fn start(
        &self,
        jobs: Vec<Job>,
        event: &Event,
        session: Option<&str>,
        mut log: Log,
    ) -> Result<Runs> {
        let entries = jobs.iter().map(|job| {
            let folder = job.launch.as_ref().map(Launch::folder);
            (&job.report, folder.map(printed_folder).unwrap_or_default())
        });
        let batch = log.begin(&Occasion::new(event, session), entries)?;
        let progress = Arc::new(Progress::default());
        progress.publish(&jobs);
        let is_guard = |&job: &usize| event.trigger.is_before() && jobs[job].critical;
        let runs = Runs {
            progress: Arc::clone(&progress),
            guards: (0..jobs.len()).filter(is_guard).collect(),
            cancel: self.cancel.clone(),
        };
        let schedule = Schedule::new(jobs, log, batch, progress);
        self.in_background(|| schedule.run())?;
        Ok(runs)
    }
}

/// Says that a hook is not trusted, with a command that is safe to paste.
fn untrusted(hook: &Hook) -> String {
    let id = shell_word(&hook.id);
    format!("it is not trusted; a person can allow it with `workspace-mcp trust {id}`")
}
