//! Tools that start, preview and stop syncs.

use gitward_mcp_protocol::{Annotations, Tool, ToolSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Which, on};
use crate::Mirrors;

/// Not destructive: whatever a sync replaces or deletes is kept.
const SYNC: Annotations = Annotations::CHANGE.idempotent().open_world();

#[derive(Serialize, JsonSchema)]
struct Started {
    /// False if a sync was queued or running already.
    started: bool,
}

pub fn tools(mirrors: &Mirrors) -> ToolSet {
    ToolSet::from_iter([
        Tool::declare(
            "sync_repo",
            "Sync a repository",
            "Starts copying a repository's branches, tags, notes and LFS content to its targets, \
            and returns at once. Follow it with get_sync_status. What the source rewrote or \
            deleted is kept first, and work done on a target is never overwritten.",
            SYNC,
        )
        .handler(on(mirrors, |asked, Which { id }| {
            let started = asked.mirrors.start_sync(&id, asked.operator)?;
            Ok(Started { started })
        })),
        Tool::declare(
            "sync_repos",
            "Sync repositories",
            "Starts syncing several repositories, chosen by ids or by days, and returns at once. \
            Those with no source or target are skipped and reported. Follow it with \
            get_sync_status.",
            SYNC,
        )
        .handler(on(mirrors, |asked, request| {
            asked
                .mirrors
                .start_syncs(&request, asked.operator, asked.language)
        })),
        Tool::declare(
            "plan_sync",
            "Plan a sync",
            "Shows what a sync would create, update, replace, delete or hold on each target, and \
            changes none. Use it before a first sync, or to understand a failed one.",
            Annotations::READ.open_world(),
        )
        .waits()
        .handler(on(mirrors, |asked, Which { id }| {
            asked.mirrors.plan_sync(&id, false, asked.language)
        })),
        Tool::declare(
            "stop_syncs",
            "Stop syncs",
            "Stops queued and running syncs. What was pushed stays, and the next sync does the \
            rest.",
            Annotations::CHANGE.idempotent(),
        )
        .waits()
        .handler(on(mirrors, |asked, request| {
            asked.mirrors.stop(&request, asked.operator)
        })),
    ])
}
