//! An MCP server that reads git repositories, and asks a person for changes.

mod app;
mod backups;
mod connecting;
mod describe;
mod launch;
mod policy;
mod prompt;
mod requests;
mod running;
mod sheet;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use gitward_change_approval::Error;
use gitward_change_approval::tools::change_tools;
use gitward_cli_kit::{Call, Completions, Failure, ManPages, finish, parse_arguments};
use gitward_core_git::tools::read_tools;
use gitward_core_git::{Access, Engine, EngineOptions, Repo};
use gitward_mcp_protocol::{CallContext, Server, ToolSet};
use gitward_store::StateDir;

const INSTRUCTIONS: &str = "These tools read git repositories, and ask the user for changes, each of which the user can undo. \
    repo_path is any path inside a worktree, or a bare repository; file paths are relative to the worktree's root. \
    When a result has next_cursor, repeat the call with it as cursor. \
    An item flagged continued goes on in the next page. \
    Give each change a short reason. While its state is pending or running, call ffgit_change_status with its id. \
    If it is declined, do not make it in another way. \
    To finish a conflicted merge or rebase, repeat ffgit_conflicts, then ffgit_resolve_conflict with continue.";

/// Lets coding agents read git repositories and ask for changes. With no command, serves MCP on stdio.
#[derive(Parser)]
#[command(
    version,
    subcommand_precedence_over_arg = true,
    subcommand_negates_reqs = true
)]
struct Cli {
    /// Folders whose repositories may be used
    #[arg(long, value_name = "DIR", num_args = 1.., required = true)]
    allow: Vec<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    App(app::Run),
    Policy(policy::ShowOrStore),
    #[command(flatten)]
    Requests(requests::Command),
    #[command(flatten)]
    Backups(backups::Command),
    #[command(flatten)]
    Connecting(connecting::Command),
    #[command(flatten)]
    Running(running::Command),
    /// Run one tool, with the same checks as for a client, and print its result
    Call {
        #[command(flatten)]
        call: Call,
        /// A folder whose repositories may be used [default: the current one]
        // One value, so that `call --allow DIR TOOL` leaves the tool alone.
        #[arg(long, value_name = "DIR")]
        allow: Vec<PathBuf>,
        /// The rest of a closing `--allow A B`.
        #[arg(hide = true, requires = "allow", value_name = "DIR")]
        more: Vec<PathBuf>,
    },
    Completions(Completions),
    ManPages(ManPages),
}

fn main() -> ExitCode {
    finish(run(parse_arguments(Cli::command())))
}

fn run(cli: Cli) -> Result<(), Failure> {
    let mut allowed = cli.allow;
    match cli.command {
        None => {
            let tools = tools(&allowed, EngineOptions::default())?;
            let server = Server::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), tools);
            gitward_transport_stdio::serve(server.instructions(INSTRUCTIONS))
                .map_err(Failure::io("serve on stdio"))
        }
        Some(Command::App(command)) => command.run(),
        Some(Command::Policy(command)) => command.run(),
        Some(Command::Requests(command)) => command.run(),
        Some(Command::Backups(command)) => command.run(),
        Some(Command::Connecting(command)) => command.run(allowed),
        Some(Command::Running(command)) => command.run(allowed),
        Some(Command::Call { call, allow, more }) => {
            allowed.extend(allow.into_iter().chain(more));
            if allowed.is_empty() {
                allowed.push(".".into());
            }
            call.run(&tools(&allowed, one_question())?, CallContext::default())
        }
        Some(Command::Completions(completions)) => completions.run::<Cli>(),
        Some(Command::ManPages(pages)) => pages.run::<Cli>(),
    }
}

fn access(allowed: &[PathBuf], options: EngineOptions) -> Result<Access, Failure> {
    Access::new(Engine::new(options), allowed)
        .map_err(|error| Failure::usage(error).hint("Give --allow folders that exist."))
}

fn tools(allowed: &[PathBuf], options: EngineOptions) -> Result<ToolSet, Failure> {
    let access = access(allowed, options)?;
    Ok(read_tools(&access).merge(change_tools(&access, state_path()?)))
}

fn one_question() -> EngineOptions {
    EngineOptions {
        warm_up: false,
        ..EngineOptions::default()
    }
}

/// Opens a repository that the person named, which needs no `--allow`.
fn open_repo(folder: &Path) -> Result<Repo, Failure> {
    Ok(Engine::new(one_question()).open(folder)?)
}

/// Where the state folder is, without creating it.
fn state_path() -> Result<PathBuf, Error> {
    Ok(StateDir::locate()?)
}

fn state() -> Result<StateDir, Error> {
    Ok(StateDir::from_env()?)
}
