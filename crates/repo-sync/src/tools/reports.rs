//! Tools that only look.

use gitward_mcp_protocol::{Annotations, Tool, ToolSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{listing, on};
use crate::{Mirrors, StatusQuery};

#[derive(Deserialize, JsonSchema)]
struct Window {
    /// Return at most this many. Leave it out for all.
    limit: Option<usize>,
    /// Skip this many first.
    #[serde(default)]
    offset: usize,
}

pub fn tools(mirrors: &Mirrors) -> ToolSet {
    ToolSet::from_iter([
        Tool::declare(
            "list_repos",
            "List repositories",
            "Lists the registered repositories by name, with their targets and latest sync. For a \
            long list, use summary, or limit and offset.",
            Annotations::READ,
        )
        .handler_with(listing(
            mirrors,
            |asked, brevity, Window { limit, offset }| {
                let mut repos = asked.status(&StatusQuery::default())?;
                if !brevity.summary {
                    repos.drain(..offset.min(repos.len()));
                    repos.truncate(limit.unwrap_or(usize::MAX));
                }
                Ok(repos)
            },
        )),
        Tool::declare(
            "get_sync_status",
            "Get status",
            "Shows how syncs stand. After sync_repo, call it with wait_seconds to get the result \
            as soon as there is one. For many repositories, use summary.",
            Annotations::READ,
        )
        .waits()
        .handler_with(listing(mirrors, |asked, _, query| asked.status(&query))),
        Tool::declare(
            "list_logs",
            "List the log",
            "Lists edits and syncs, newest first. Use it to see who did what, and when.",
            Annotations::READ,
        )
        .handler(on(mirrors, |asked, query| {
            asked.mirrors.logs(&query, asked.language)
        })),
    ])
}
