//! The `launch` command.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, thread};

use gitward_cli_kit::{Agent, Failure, print_note};
use gitward_client_config::{Client, Entry};
use gitward_console::Console;
use gitward_console::approval::NAME;
use gitward_host::{FileLock, Program};
use gitward_store::StateDir;
use gitward_worktree_hooks::{ENTRY_NAME, EntryState, ServerState, Workspace};

use crate::running::is_app_running;

const START_PATIENCE: Duration = Duration::from_secs(30);
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Start an agent with these tools for that run only, and the app too if none is running
#[derive(clap::Args)]
pub struct Launch {
    /// A folder whose repositories may be used [default: the current project]
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
    /// claude, codex or gemini, then its own arguments
    #[arg(value_name = "AGENT", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Launch {
    pub fn run(self, mut allowed: Vec<PathBuf>) -> Result<(), Failure> {
        let agent = Agent::find(&self.command[0].to_string_lossy())?;
        let args = &self.command[1..];
        let args = args.strip_prefix(&["--".into()]).unwrap_or(args);
        allowed.extend(self.allow);
        let mut servers = vec![crate::connecting::entry(&allowed)?];
        servers.extend(workspace_server(agent.client()));

        let state = crate::state()?;
        // An app that is on its way out holds this until it is gone.
        let needing_app = FileLock::acquire_shared(&agents_lock(&state)?)
            .map_err(Failure::io("use the state folder"))?;
        if !is_app_running(&state) {
            start_app(&state)?;
        }
        if let Some(url) = Console::find(&state, NAME)? {
            print_note(format_args!("Console: {url}"));
            print_note("Changes are approved there. `approval-mcp open` opens it at any time.");
        }
        agent.take_over(&state, &servers, args, &needing_app)
    }
}

/// Every launched agent shares this lock.
fn agents_lock(state: &StateDir) -> Result<PathBuf, gitward_change_approval::Error> {
    Ok(state.file("approval/agents.lock")?)
}

/// Calls `stop` once no launched agent is left, and has the next one wait until this process is gone.
pub fn after_last_agent(stop: impl FnOnce() + Send + 'static) -> Result<(), Failure> {
    let lock = agents_lock(&crate::state()?)?;
    thread::spawn(move || {
        std::mem::forget(FileLock::acquire(&lock));
        stop();
    });
    Ok(())
}

/// The server of the workspace around the current folder, if it runs and `client` would lack it.
fn workspace_server(client: Client) -> Option<Entry> {
    let workspace = Workspace::from_env(".").ok()?;
    let ServerState::Listening { url, token } = workspace.server_state().ok()? else {
        return None;
    };
    // Claude's own entry has this name and gives way. The others' would double every tool.
    let connections = workspace.connections().unwrap_or_default();
    let is_connected =
        (connections.iter()).any(|it| it.client == client && it.state == EntryState::Current);
    (client == Client::Claude || !is_connected).then(|| Entry::http(ENTRY_NAME, url, token))
}

/// Starts the app away from this terminal, and waits until it is ready.
fn start_app(state: &StateDir) -> Result<(), Failure> {
    let log = state.path().join("approval").join("launched-app.log");
    let program = env::current_exe().map_err(Failure::io("find this program"))?;
    let mut app = Program::new(program)
        .args(["app", "--while-launched"])
        .env("GITWARD_HOME", state.path())
        .current_dir(state.path())
        .detach(Some(
            File::create(&log).map_err(Failure::io("start the app"))?,
        ))
        .map_err(Failure::new)?;
    let started = Instant::now();
    while !(is_app_running(state) && Console::find(state, NAME).is_ok_and(|it| it.is_some())) {
        // It also ends if another launch has just started one.
        let has_failed = app.ending().is_some() && !is_app_running(state);
        if has_failed || started.elapsed() > START_PATIENCE {
            let said = fs::read_to_string(&log).unwrap_or_default();
            let failure = Failure::new(format!("the app did not start\n{}", said.trim_end()));
            return Err(failure.hint("Run `approval-mcp doctor`."));
        }
        thread::sleep(LOOK_EVERY);
    }
    Ok(())
}
