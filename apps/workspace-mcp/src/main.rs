//! An MCP server that gives each agent a git worktree.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gitward_cli_kit::{Call, Completions, Failure, finish, print_line, print_note};
use gitward_mcp_protocol::{CallContext, Server};
use gitward_transport_http::Shutdown;
use gitward_worktree_hooks::{Workspace, tools};

const INSTRUCTIONS: &str = "A workspace is one git repository with a worktree for each agent. \
    worktreePath is a path that list_worktrees returns. \
    When a result has next_cursor, repeat the call with it as cursor.";

/// Shows coding agents the worktrees of a git repository.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Any folder in the workspace or in one of its worktrees
    #[arg(short = 'C', value_name = "DIR", default_value = ".", global = true)]
    folder: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP over HTTP on 127.0.0.1, for any number of agents
    Serve {
        /// Listen on this port, now and from now on; 0 picks a free one
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Serve MCP on stdin and stdout
    Stdio,
    /// Print the bearer token that HTTP clients must send
    Token {
        /// Replace it first; a running server refuses the old one at once
        #[arg(long)]
        rotate: bool,
    },
    Call(Call),
    Completions(Completions),
}

fn main() -> ExitCode {
    finish(run(Cli::parse()))
}

fn run(cli: Cli) -> Result<(), Failure> {
    let workspace = || Workspace::from_env(&cli.folder);
    match cli.command {
        Command::Serve { port } => serve(&workspace()?, port),
        Command::Stdio => gitward_transport_stdio::serve(server(&workspace()?))
            .map_err(Failure::io("serve on stdio")),
        Command::Token { rotate: false } => print_line(workspace()?.token()?),
        Command::Token { rotate: true } => print_line(workspace()?.rotate_token()?),
        Command::Call(call) => call.run(&tools::all(&workspace()?), CallContext::default()),
        Command::Completions(completions) => completions.run::<Cli>(),
    }
}

fn serve(workspace: &Workspace, port: Option<u16>) -> Result<(), Failure> {
    let endpoint = workspace.listen(port)?;
    if let Some(usual) = endpoint.instead_of {
        let port = endpoint.port;
        print_note(format_args!(
            "Port {usual} is taken, so this workspace uses {port} from now on."
        ));
    }
    print_line(format_args!("Endpoint: {}", endpoint.url()))?;
    let token = endpoint.token.clone();
    let accepts = move |presented: &str| token.matches(presented);
    let never = Shutdown::default();
    gitward_transport_http::serve(server(workspace), endpoint.listener, accepts, &never)
        .map_err(Failure::io("serve on HTTP"))
}

fn server(workspace: &Workspace) -> Server {
    let (name, version) = (env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
    Server::new(name, version, tools::all(workspace)).instructions(INSTRUCTIONS)
}
