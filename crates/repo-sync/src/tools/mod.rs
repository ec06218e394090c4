//! The MCP tools.

mod registry;
mod reports;
mod syncing;

use gitward_mcp_protocol::{CallContext, ToolError, ToolSet};
use gitward_store::Secret;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Cancel, Error, Language, Mirrors, Overview, Repo, StatusQuery, Summary, catalogue,
    client_language, say,
};

/// All the tools, in both languages.
pub fn tools(mirrors: &Mirrors) -> ToolSet {
    (reports::tools(mirrors).merge(registry::tools(mirrors)))
        .merge(syncing::tools(mirrors))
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

/// What a tool's work gets besides its arguments.
struct Asked<'a> {
    mirrors: &'a Mirrors,
    operator: &'a str,
    language: Language,
    cancel: &'a Cancel,
}

impl<'a> Asked<'a> {
    /// Does `work` for this call, and words its error in the client's language.
    fn answer<T>(
        mirrors: &'a Mirrors,
        call: &'a CallContext,
        work: impl FnOnce(Self) -> crate::Result<T>,
    ) -> Result<T, ToolError> {
        let language = client_language(call.locale());
        let asked = Self {
            mirrors,
            operator: call.client_name().unwrap_or("mcp"),
            language,
            cancel: call.cancel(),
        };
        work(asked).map_err(|error| error.in_language(language))
    }

    fn status(&self, query: &StatusQuery) -> crate::Result<Vec<Repo>> {
        self.mirrors.status(query, self.language, self.cancel)
    }
}

/// A handler that does `work`.
fn on<Request, Answer>(
    mirrors: &Mirrors,
    work: fn(Asked<'_>, Request) -> crate::Result<Answer>,
) -> impl Fn(Request, &CallContext) -> Result<Answer, ToolError> + use<Request, Answer> {
    let mirrors = mirrors.clone();
    move |request, call| Asked::answer(&mirrors, call, |asked| work(asked, request))
}

/// A handler for a tool that lists repositories, or sums them up.
fn listing<Request>(
    mirrors: &Mirrors,
    list: fn(Asked<'_>, &Brevity, Request) -> crate::Result<Vec<Repo>>,
) -> impl Fn(Brevity, Request, &CallContext) -> Result<Overview, ToolError> + use<Request> {
    let mirrors = mirrors.clone();
    move |brevity, request, call| {
        let repos = Asked::answer(&mirrors, call, |asked| list(asked, &brevity, request))?;
        Ok(brevity.overview(repos))
    }
}
