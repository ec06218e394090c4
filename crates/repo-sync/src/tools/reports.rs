//! Tools that only look.

use gitward_mcp_protocol::{Annotations, Tool};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Brevity, answer};
use crate::{LogQuery, Mirrors, StatusQuery};

#[derive(Deserialize, JsonSchema)]
struct Window {
    /// Return at most this many. Leave it out for all.
    limit: Option<usize>,
    /// Skip this many first.
    #[serde(default)]
    offset: usize,
}

pub fn list_repos(mirrors: Mirrors) -> Tool {
    let about = "Lists the registered repositories by name, with their targets and latest sync. \
        For a long list, use summary, or limit and offset.";
    let tool = Tool::declare("list_repos", "List repositories", about, Annotations::READ);
    tool.handler_with(move |brevity: Brevity, Window { limit, offset }, call| {
        answer(call, |language| {
            let mut repos = mirrors.status(&StatusQuery::default(), language, call.cancel())?;
            if !brevity.summary {
                repos.drain(..offset.min(repos.len()));
                repos.truncate(limit.unwrap_or(usize::MAX));
            }
            Ok(brevity.overview(repos))
        })
    })
}

pub fn get_sync_status(mirrors: Mirrors) -> Tool {
    let about = "Shows how syncs stand. After sync_repo, call it with wait_seconds to get the \
        result as soon as there is one. For many repositories, use summary.";
    let tool = Tool::declare("get_sync_status", "Get status", about, Annotations::READ).waits();
    tool.handler_with(move |brevity: Brevity, query: StatusQuery, call| {
        answer(call, |language| {
            Ok(brevity.overview(mirrors.status(&query, language, call.cancel())?))
        })
    })
}

pub fn list_logs(mirrors: Mirrors) -> Tool {
    let about = "Lists edits and syncs, newest first. Use it to see who did what, and when.";
    let tool = Tool::declare("list_logs", "List the log", about, Annotations::READ);
    tool.handler(move |query: LogQuery, call| {
        answer(call, |language| mirrors.logs(&query, language))
    })
}
