//! The MCP tools.

mod registry;
mod reports;
mod syncing;

use gitward_mcp_protocol::{CallContext, Tool, ToolError, ToolSet};
use gitward_store::Secret;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Error, Language, Mirrors, Overview, Repo, Summary, catalogue, client_language, say};

/// All the tools, in both languages.
pub fn tools(mirrors: &Mirrors) -> ToolSet {
    let tools: [fn(Mirrors) -> Tool; 13] = [
        reports::list_repos,
        reports::get_sync_status,
        registry::discover_repos,
        registry::add_repo,
        registry::update_repo,
        registry::remove_repo,
        syncing::sync_repo,
        syncing::sync_repos,
        syncing::plan_sync,
        syncing::stop_syncs,
        reports::list_logs,
        registry::get_base_dir,
        registry::set_base_dir,
    ];
    ToolSet::from_iter(tools.map(|tool| tool(mirrors.clone())))
        .translated(|locale, key| catalogue(client_language(locale)).get(key).cloned())
}

/// Refuses every request unless `presented` is the API key at that moment.
pub fn key_gate(
    key: Secret,
    presented: Option<String>,
) -> impl Fn(Option<&str>) -> Result<(), ToolError> {
    move |locale| {
        let refusal = match presented.as_deref().map(str::trim) {
            None | Some("") => say("key_missing"),
            Some(presented) if key.matches(presented) => return Ok(()),
            Some(_) => say("key_wrong"),
        };
        let language = client_language(locale);
        let hint = refusal.hint(language).unwrap_or_default();
        Err(ToolError::new(
            "unauthorized",
            refusal.render(language),
            hint,
        ))
    }
}

impl Error {
    /// This error as a client or a command line shows it.
    pub fn in_language(&self, language: Language) -> ToolError {
        ToolError::new(
            self.code(),
            self.message().render(language),
            self.hint(language),
        )
    }
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    /// The repository's id or name.
    id: String,
}

#[derive(Deserialize, JsonSchema)]
struct Brevity {
    /// Return counts and failures instead of the list.
    #[serde(default)]
    summary: bool,
}

impl Brevity {
    fn overview(&self, repos: Vec<Repo>) -> Overview {
        if self.summary {
            Overview::Summary(Summary::of(repos))
        } else {
            Overview::Repos(repos)
        }
    }
}

fn answer<T>(
    call: &CallContext,
    work: impl FnOnce(Language) -> crate::Result<T>,
) -> Result<T, ToolError> {
    let language = client_language(call.locale());
    work(language).map_err(|error| error.in_language(language))
}

fn operator(call: &CallContext) -> &str {
    call.client_name().unwrap_or("mcp")
}
