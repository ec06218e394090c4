//! Tools that start, preview and stop syncs.

use gitward_mcp_protocol::{Annotations, Tool};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Which, answer, operator};
use crate::{Mirrors, StopSyncs, SyncRepos};

/// Not destructive: whatever a sync replaces or deletes is kept.
const SYNC: Annotations = Annotations::CHANGE.idempotent().open_world();

#[derive(Serialize, JsonSchema)]
struct Started {
    /// False if a sync was queued or running already.
    started: bool,
}

pub fn sync_repo(mirrors: Mirrors) -> Tool {
    let about = "Starts copying a repository's branches, tags, notes and LFS content to its targets, \
        and returns at once. Follow it with get_sync_status. What the source rewrote or deleted is \
        kept first, and work done on a target is never overwritten.";
    let tool = Tool::declare("sync_repo", "Sync a repository", about, SYNC);
    tool.handler(move |Which { id }, call| {
        answer(call, |_| {
            let started = mirrors.start_sync(&id, operator(call))?;
            Ok(Started { started })
        })
    })
}

pub fn sync_repos(mirrors: Mirrors) -> Tool {
    let about = "Starts syncing several repositories, chosen by ids or by days, and returns at once. \
        Those with no source or target are skipped and reported. Follow it with get_sync_status.";
    let tool = Tool::declare("sync_repos", "Sync repositories", about, SYNC);
    tool.handler(move |request: SyncRepos, call| {
        answer(call, |language| {
            mirrors.start_syncs(&request, operator(call), language)
        })
    })
}

pub fn plan_sync(mirrors: Mirrors) -> Tool {
    let about = "Shows what a sync would create, update, replace, delete or hold on each target, and \
        changes none. Use it before a first sync, or to understand a failed one.";
    let tool = Tool::declare(
        "plan_sync",
        "Plan a sync",
        about,
        Annotations::READ.open_world(),
    );
    tool.waits().handler(move |Which { id }, call| {
        answer(call, |language| mirrors.plan_sync(&id, false, language))
    })
}

pub fn stop_syncs(mirrors: Mirrors) -> Tool {
    let about =
        "Stops queued and running syncs. What was pushed stays, and the next sync does the rest.";
    let tool = Tool::declare(
        "stop_syncs",
        "Stop syncs",
        about,
        Annotations::CHANGE.idempotent(),
    );
    tool.waits().handler(move |request: StopSyncs, call| {
        answer(call, |_| mirrors.stop(&request, operator(call)))
    })
}
