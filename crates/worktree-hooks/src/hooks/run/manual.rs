//! Running one hook on request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Event, HookReport, RunStatus};
use crate::hooks::{HookError, RepoFile, Trigger};
use crate::{Caller, Result, Workspace};

/// Which hook to run, and where.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RunHookRequest {
    /// An id from list_hooks.
    pub hook_id: String,
    /// The worktree to run it for.
    pub worktree_path: String,
    /// The worktree that asks.
    pub initiating_worktree_path: Option<String>,
}

/// How a requested run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunHookStatus {
    /// It exited with 0.
    Success,
    /// It exited otherwise, or could not be started.
    Error,
    /// It was ended at its time limit.
    TimedOut,
    /// It goes on; list_hook_runs will have its outcome.
    Running,
}

/// What became of a requested run.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RanHook {
    /// The hook's id.
    pub hook_id: String,
    /// The hook's name.
    pub hook_name: String,
    /// How it stands.
    pub status: RunHookStatus,
    /// Why it failed.
    pub error_message: Option<String>,
    /// The end of its standard output.
    pub stdout_snippet: String,
    /// The end of its standard error.
    pub stderr_snippet: String,
    /// Its shell's exit code.
    pub exit_code: Option<i32>,
}

impl From<HookReport> for RanHook {
    fn from(report: HookReport) -> Self {
        Self {
            hook_id: report.hook_id,
            hook_name: report.hook_name,
            status: match report.status {
                RunStatus::Success => RunHookStatus::Success,
                RunStatus::Failure | RunStatus::Skipped => RunHookStatus::Error,
                RunStatus::Timeout => RunHookStatus::TimedOut,
                RunStatus::Running => RunHookStatus::Running,
            },
            error_message: report.error_message,
            stdout_snippet: report.stdout_snippet,
            stderr_snippet: report.stderr_snippet,
            exit_code: report.exit_code,
        }
    }
}

impl Workspace {
    /// Runs one hook of any trigger, without its dependencies, as the trigger `manual`.
    pub fn run_hook(&self, request: &RunHookRequest, caller: Caller) -> Result<RanHook> {
        let until = caller.deadline();
        let worktree = self.find_worktree(&request.worktree_path)?;
        self.open(&worktree)?;
        let initiating = request.initiating_worktree_path.as_deref();
        let initiating = initiating.map(|typed| self.find_worktree(typed));
        let event = Event {
            trigger: Trigger::Manual,
            worktree: worktree.path.clone(),
            branch: worktree.branch,
            source_ref: None,
            initiating_worktree: initiating.transpose()?.map(|known| known.path),
            repo_file: RepoFile::Folder(&worktree.path),
            skip: None,
        };
        let list = self.load_hooks(event.repo_file);
        let hook = list.find(&request.hook_id)?;
        if !hook.definition.enabled {
            return Err(HookError::Disabled(hook.id.clone()).into());
        }
        let job = self.job(hook, &event, &super::Environment::new(self, &event)?);
        if job.launch.is_none() {
            return Err(HookError::Untrusted(hook.id.clone(), super::untrusted(hook)).into());
        }
        let runs = self.start(vec![job], &event, None, super::Log::open(self)?)?;
        runs.wait(until);
        Ok(runs.reports().swap_remove(0).into())
    }
}
