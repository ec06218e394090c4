//! Reading the audit log.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use gitward_core_git::printed_folder;
use schemars::JsonSchema;
use serde::Deserialize;

use super::HookRun;
use super::log::Log;
use crate::{Caller, Result, Workspace};

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 500;
const POLL: Duration = Duration::from_millis(50);

/// Which runs to list.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HookRunsRequest {
    /// A path from list_worktrees.
    pub worktree_path: String,
    /// How many of the latest; 50 by default, at most 500.
    pub limit: Option<u32>,
    /// Wait up to this long, at most 45, for unfinished hooks.
    pub wait_seconds: Option<u32>,
}

impl Workspace {
    /// A worktree's runs and skips, newest first.
    pub fn list_hook_runs(&self, request: &HookRunsRequest) -> Result<Vec<HookRun>> {
        let worktree = printed_folder(&self.find_worktree(&request.worktree_path)?.path);
        let Some(mut log) = Log::existing(self)? else {
            return Ok(Vec::new());
        };
        let patience = Duration::from_secs(request.wait_seconds.unwrap_or(0).into());
        let (start, latest) = (Instant::now(), Caller::Agent.deadline());
        while start.elapsed() < patience
            && latest.is_none_or(|latest| Instant::now() < latest)
            && !self.cancel.is_cancelled()
            && (log.unfinished(&worktree)?.iter()).any(|run| run.worktree_path == worktree)
        {
            thread::sleep(POLL);
        }
        let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
        log.latest(Some(&worktree), limit.min(MAX_LIMIT))
    }

    /// The runs and skips of all worktrees, removed ones included, newest first; 50 by default.
    pub fn all_hook_runs(&self, limit: Option<u32>) -> Result<Vec<HookRun>> {
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        Log::existing(self)?.map_or(Ok(Vec::new()), |mut log| log.latest(None, limit))
    }

    /// The unfinished hooks, of any process, that are for this worktree or that work in it.
    pub fn running_hooks(&self, worktree: &Path) -> Result<Vec<HookRun>> {
        let worktree = printed_folder(worktree);
        Log::existing(self)?.map_or(Ok(Vec::new()), |mut log| log.unfinished(&worktree))
    }
}
