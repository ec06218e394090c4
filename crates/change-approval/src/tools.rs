//! The changes as MCP tools. They only ask: this process writes nothing, anywhere.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use gitward_core_git::change::{Action, Outcome};
use gitward_core_git::tools::Which;
use gitward_core_git::{Access, Repo};
use gitward_mcp_protocol::{
    Annotations, CallContext, Declaration, NoArguments, Tool, ToolError, ToolSet,
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AppClient, Error, Progress, Proposal, Result, State};

/// Clients give up on a call after a minute.
const LONGEST_WAIT: u8 = 45;

/// The change tools, confined to what `access` allows. They reach the app of the state folder
/// `state`, which need not exist: see [`StateDir::locate`](gitward_store::StateDir::locate).
pub fn change_tools(access: &Access, state: impl Into<PathBuf>) -> ToolSet {
    let relay = Arc::new(Relay {
        access: access.clone(),
        state: state.into(),
        links: Mutex::default(),
    });
    let change = |name, title, about| declare(name, title, about, Annotations::CHANGE);
    let destructive = |name, title, about| declare(name, title, about, Annotations::DESTRUCTIVE);
    ToolSet::from_iter([
        change("ffgit_stage", "Stage", "Ask to stage files, as git add.")
            .handler_with(relay.asking(Action::Stage)),
        change(
            "ffgit_unstage",
            "Unstage",
            "Ask to unstage files, keeping their edits.",
        )
        .handler_with(relay.asking(Action::Unstage)),
        change("ffgit_commit", "Commit", "Ask to commit everything staged.")
            .handler_with(relay.asking(Action::Commit)),
        change(
            "ffgit_create_branch",
            "Create branch",
            "Ask to create a branch.",
        )
        .handler_with(relay.asking(Action::CreateBranch)),
        change(
            "ffgit_stash",
            "Stash",
            "Ask to set edits aside, or bring them back.",
        )
        .handler_with(relay.asking(Action::Stash)),
        change(
            "ffgit_resolve_conflict",
            "Resolve conflict",
            "Ask to settle conflicted files and stage them.",
        )
        .handler_with(relay.asking(Action::ResolveConflict)),
        change(
            "ffgit_continue",
            "Continue",
            "Ask to continue a merge, rebase, cherry-pick, revert or am.",
        )
        .handler_with(relay.asking(|NoArguments {}| Action::Continue)),
        destructive(
            "ffgit_skip",
            "Skip",
            "Ask to drop the commit that the operation stopped at.",
        )
        .handler_with(relay.asking(|NoArguments {}| Action::Skip)),
        destructive(
            "ffgit_abort",
            "Abort",
            "Ask to abandon the unfinished operation.",
        )
        .handler_with(relay.asking(|NoArguments {}| Action::Abort)),
        declare(
            "ffgit_change_status",
            "Change status",
            "Wait for a pending or running change.",
            Annotations::READ,
        )
        .handler_with(move |shared, Followed { id }, call| relay.follow(&shared, &id, call)),
    ])
}

fn declare(name: &'static str, title: &str, about: &str, annotations: Annotations) -> Declaration {
    Tool::declare(name, title, about, annotations).waits()
}

/// The arguments that every change tool takes beside its own.
#[derive(Deserialize, JsonSchema)]
struct Shared {
    #[serde(flatten)]
    which: Which,
    /// Shown to the user.
    reason: Option<String>,
    /// Default: 45.
    #[schemars(range(max = LONGEST_WAIT))]
    wait_seconds: Option<u8>,
}

impl Shared {
    fn wait(&self) -> Duration {
        Duration::from_secs(self.wait_seconds.unwrap_or(LONGEST_WAIT).into())
    }
}

#[derive(Deserialize, JsonSchema)]
struct Followed {
    /// From a change tool.
    id: String,
}

/// A request that has not failed.
#[derive(Serialize, JsonSchema)]
struct Answer {
    /// What to give ffgit_change_status.
    id: String,
    /// pending, running or done.
    state: &'static str,
    /// While running: the end of the hooks' output so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    /// Until done: how to follow it.
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'static str>,
    #[serde(flatten)]
    outcome: Option<Box<Outcome>>,
}

impl TryFrom<Progress> for Answer {
    type Error = Error;

    fn try_from(progress: Progress) -> Result<Self> {
        if let Some(failure) = progress.failure() {
            return Err(failure.into());
        }
        let mut answer = Self {
            id: progress.id,
            state: progress.state.name(),
            output: None,
            hint: (progress.state.is_open()).then_some("Call ffgit_change_status with this id."),
            outcome: None,
        };
        match progress.state {
            State::Running { output } => answer.output = Some(output),
            State::Done { outcome } => answer.outcome = Some(outcome),
            _ => {}
        }
        Ok(answer)
    }
}

/// Passes calls on to the app.
struct Relay {
    access: Access,
    state: PathBuf,
    /// One for each MCP connection, and as long-lived, so that the app sees a client leave.
    links: Mutex<HashMap<u64, Arc<AppClient>>>,
}

impl Relay {
    fn asking<Arguments>(
        self: &Arc<Self>,
        action: fn(Arguments) -> Action,
    ) -> impl Fn(Shared, Arguments, &CallContext) -> Result<Answer> + use<Arguments> {
        let relay = Arc::clone(self);
        move |shared, arguments, call| relay.ask(shared, action(arguments), call)
    }

    fn ask(self: &Arc<Self>, shared: Shared, action: Action, call: &CallContext) -> Result<Answer> {
        let wait = shared.wait();
        let mut proposal = Proposal::new(&self.access, &self.worktree(&shared.which)?, action)?;
        proposal.reason = shared.reason;
        if let Some(name) = call.client_name().filter(|name| !name.is_empty()) {
            proposal.agent = name.to_owned();
        }
        (self.link(call)?.ask(proposal, wait, call.cancel())?).try_into()
    }

    fn follow(self: &Arc<Self>, shared: &Shared, id: &str, call: &CallContext) -> Result<Answer> {
        if let Some(path) = shared.which.named() {
            self.access.open(Some(path))?;
        }
        let link = self.link(call)?;
        (link.follow(id, &self.access, shared.wait(), call.cancel())?).try_into()
    }

    /// A read may guess the worktree. A change may not, if there is a choice.
    fn worktree(&self, which: &Which) -> Result<Repo> {
        let repo = self.access.open(which.named())?;
        if which.named().is_none() {
            let worktrees = repo.worktrees()?;
            if worktrees
                .iter()
                .filter(|it| !it.bare && !it.missing)
                .count()
                > 1
            {
                let problem = "is needed, because this repository has several worktrees".to_owned();
                let name = "repo_path";
                return Err(gitward_core_git::Error::InvalidArgument { name, problem }.into());
            }
        }
        Ok(repo)
    }

    fn link(self: &Arc<Self>, call: &CallContext) -> Result<Arc<AppClient>> {
        let connection = call.connection().id();
        if let Some(kept) = self
            .links
            .lock()
            .get(&connection)
            .filter(|it| it.is_connected())
        {
            return Ok(Arc::clone(kept));
        }
        // Connecting can block, so the table is not held meanwhile, and another call may be first.
        let fresh = Arc::new(AppClient::connect(&self.state)?);
        let mut links = self.links.lock();
        links.retain(|_, link| link.is_connected());
        let link = Arc::clone(links.entry(connection).or_insert(fresh));
        drop(links);
        let (relay, leaving) = (Arc::clone(self), Arc::downgrade(&link));
        call.connection().on_close(move || {
            relay.links.lock().remove(&connection);
            if let Some(link) = leaving.upgrade() {
                link.leave();
            }
        });
        Ok(link)
    }
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        Self::new(error.code().to_owned(), error.to_string(), error.hint())
    }
}
