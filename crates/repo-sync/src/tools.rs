//! The MCP tools.

use gitward_mcp_protocol::{Annotations, CallContext, Tool, ToolError, ToolSet};
use gitward_store::Secret;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AddRepo, Error, Language, Mirrors, Overview, StatusQuery, Summary, say};

#[derive(Deserialize, JsonSchema)]
struct Brevity {
    /// Return counts and failures instead of the list.
    #[serde(default)]
    summary: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Window {
    /// Return at most this many. Leave it out for all.
    limit: Option<usize>,
    /// Skip this many first.
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    /// The repository's id or name.
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct Started {
    /// False if a sync was queued or running already.
    started: bool,
}

/// All the tools, in both languages.
pub fn tools(mirrors: &Mirrors) -> ToolSet {
    let tools =
        [list_repos, get_sync_status, add_repo, sync_repo].map(|tool| tool(mirrors.clone()));
    ToolSet::from_iter(tools)
        .translated(|locale, key| Language::for_client(locale).catalogue().get(key).cloned())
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
        let language = Language::for_client(locale);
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

fn list_repos(mirrors: Mirrors) -> Tool {
    let description = "Lists the registered repositories by name, with their targets and latest sync. \
        For a long list, use summary, or limit and offset.";
    Tool::declare(
        "list_repos",
        "List repositories",
        description,
        Annotations::READ,
    )
    .handler_with(move |Brevity { summary }, Window { limit, offset }, call| {
        answer(call, |language| {
            let repos = mirrors.status(&StatusQuery::default(), language, call.cancel())?;
            Ok(if summary {
                Overview::Summary(Summary::of(repos))
            } else {
                Overview::Repos(
                    repos
                        .into_iter()
                        .skip(offset)
                        .take(limit.unwrap_or(usize::MAX))
                        .collect(),
                )
            })
        })
    })
}

fn get_sync_status(mirrors: Mirrors) -> Tool {
    let description = "Shows how syncs stand. After sync_repo, call it with wait_seconds to get the \
        result as soon as there is one. For many repositories, use summary.";
    Tool::declare(
        "get_sync_status",
        "Get sync status",
        description,
        Annotations::READ,
    )
    .waits()
    .handler_with(move |Brevity { summary }, query: StatusQuery, call| {
        answer(call, |language| {
            let repos = mirrors.status(&query, language, call.cancel())?;
            Ok(if summary {
                Overview::Summary(Summary::of(repos))
            } else {
                Overview::Repos(repos)
            })
        })
    })
}

fn add_repo(mirrors: Mirrors) -> Tool {
    let description = "Registers a repository to mirror from a source to targets, or updates the one of \
        that name. It does not sync. A network target is pushed to only once a person has allowed it; \
        the target's lastMessage says how.";
    Tool::declare(
        "add_repo",
        "Add a repository",
        description,
        Annotations::CHANGE.idempotent(),
    )
    .handler(move |request: AddRepo, call| {
        answer(call, |language| {
            mirrors.add(&request, operator(call), language)
        })
    })
}

fn sync_repo(mirrors: Mirrors) -> Tool {
    let description = "Starts copying a repository's branches, tags and notes to its targets, and returns \
        at once. Follow it with get_sync_status. Nothing on a target is overwritten or deleted.";
    let annotations = Annotations::CHANGE.idempotent().open_world();
    Tool::declare("sync_repo", "Sync a repository", description, annotations).handler(
        move |Which { id }, call| {
            answer(call, |_| {
                Ok(Started {
                    started: mirrors.start_sync(&id, operator(call))?,
                })
            })
        },
    )
}

fn answer<T>(
    call: &CallContext,
    work: impl FnOnce(Language) -> crate::Result<T>,
) -> Result<T, ToolError> {
    let language = Language::for_client(call.locale());
    work(language).map_err(|error| error.in_language(language))
}

fn operator(call: &CallContext) -> &str {
    call.client_name().unwrap_or("mcp")
}
