//! An MCP server that reads git repositories.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gitward_cli_kit::{Call, Completions, Failure, finish};
use gitward_core_git::tools::read_tools;
use gitward_core_git::{Access, Engine, EngineOptions};
use gitward_mcp_protocol::{CallContext, Server, ToolSet};

const INSTRUCTIONS: &str = "These tools read git repositories and change nothing. \
    repo_path is any path inside a worktree, or a bare repository; file paths are relative to the worktree's root. \
    When a result has next_cursor, repeat the call with it as cursor. \
    An item flagged continued goes on in the next page.";

/// Lets coding agents read git repositories. With no command, serves MCP on stdio.
#[derive(Parser)]
#[command(
    version,
    subcommand_precedence_over_arg = true,
    subcommand_negates_reqs = true
)]
struct Cli {
    /// Folders whose repositories may be read
    #[arg(long, value_name = "DIR", num_args = 1.., required = true)]
    allow: Vec<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run one tool, with the same checks as for a client, and print its result
    Call {
        #[command(flatten)]
        call: Call,
        /// A folder whose repositories may be read [default: the current one]
        // One value, so that `call --allow DIR TOOL` leaves the tool alone.
        #[arg(long, value_name = "DIR")]
        allow: Vec<PathBuf>,
        /// The rest of a closing `--allow A B`.
        #[arg(hide = true, requires = "allow", value_name = "DIR")]
        more: Vec<PathBuf>,
    },
    Completions(Completions),
}

fn main() -> ExitCode {
    finish(run(Cli::parse()))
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
        Some(Command::Call { call, allow, more }) => {
            allowed.extend(allow.into_iter().chain(more));
            if allowed.is_empty() {
                allowed.push(".".into());
            }
            let one_question = EngineOptions {
                warm_up: false,
                ..EngineOptions::default()
            };
            call.run(&tools(&allowed, one_question)?, CallContext::default())
        }
        Some(Command::Completions(completions)) => completions.run::<Cli>(),
    }
}

fn tools(allowed: &[PathBuf], options: EngineOptions) -> Result<ToolSet, Failure> {
    let access = Access::new(Engine::new(options), allowed)
        .map_err(|error| Failure::usage(error).hint("Give --allow folders that exist."))?;
    Ok(read_tools(&access))
}
