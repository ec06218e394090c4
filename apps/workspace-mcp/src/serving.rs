//! The ways in which agents reach the tools.

use std::sync::mpsc::{self, Receiver};
use std::thread;

use gitward_cli_kit::{Call, Failure, on_termination, print_line, print_note, visible};
use gitward_console::Console;
use gitward_console::workspace::{EndpointSwitch, WorkspaceConsole};
use gitward_mcp_protocol::{CallContext, Server, ToolSet};
use gitward_worktree_hooks::{Permission, ReportFeed, Workspace, endpoint_url, tools};

use crate::clients::warn_of_stale_entries;

const INSTRUCTIONS: &str = "A workspace is one git repository with a worktree for each agent. \
    Get your own with create_worktree, and call report_session_done when you have finished. \
    worktreePath is a path that list_worktrees returns. \
    When a result has next_cursor, repeat the call with it as cursor.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve MCP over HTTP on 127.0.0.1, for any number of agents
    Serve {
        /// Listen on this port, now and from now on; 0 picks a free one
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        #[command(flatten)]
        grant: Grant,
    },
    /// Serve MCP on stdin and stdout
    Stdio(Grant),
    /// Run one tool, with the same checks as for a client, and print its result
    Call {
        #[command(flatten)]
        call: Call,
        #[command(flatten)]
        grant: Grant,
    },
    /// Print the bearer token that HTTP clients must send
    Token {
        /// Replace it first; a running server refuses the old one at once
        #[arg(long)]
        rotate: bool,
    },
}

#[derive(clap::Args)]
pub struct Grant {
    /// Grant permissions for this run only: worktrees, edit-hooks, run-hooks
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    permit: Vec<Permission>,
}

impl Grant {
    fn tools(&self, workspace: &Workspace) -> ToolSet {
        tools::all(&workspace.clone().permitting(&self.permit))
    }

    fn server(&self, workspace: &Workspace) -> Server {
        workspace.clear_after_kills();
        let (name, version) = (env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        Server::new(name, version, self.tools(workspace)).instructions(INSTRUCTIONS)
    }
}

impl Command {
    pub fn run(self, workspace: &Workspace) -> Result<(), Failure> {
        match self {
            Self::Serve { port, grant } => serve(workspace, grant, port),
            Self::Stdio(grant) => gitward_transport_stdio::serve(grant.server(workspace))
                .map_err(Failure::io("serve on stdio")),
            Self::Call { call, grant } => call.run(&grant.tools(workspace), CallContext::default()),
            Self::Token { rotate: false } => print_line(workspace.token()?),
            Self::Token { rotate: true } => {
                let token = workspace.rotate_token()?;
                warn_of_stale_entries(workspace);
                print_line(token)
            }
        }
    }
}

fn serve(workspace: &Workspace, grant: Grant, port: Option<u16>) -> Result<(), Failure> {
    let (reports, termination) = (workspace.follow_reports()?, termination()?);
    let served = workspace.clone();
    let permitted = workspace.clone().permitting(&grant.permit);
    let switch = EndpointSwitch::new(workspace, move || grant.server(&served))?;
    let listening = match port {
        Some(port) => switch.turn_on_at(port)?,
        None => switch.turn_on()?,
    };
    if let Some(usual) = listening.instead_of {
        let port = listening.port;
        print_note(format_args!(
            "Port {usual} is taken, so this workspace uses {port} from now on."
        ));
    }
    warn_of_stale_entries(workspace);
    let product = WorkspaceConsole {
        workspace: permitted,
        switch: switch.clone(),
    };
    let name = gitward_console::workspace::name(workspace);
    let console = Console::start(product, workspace.state(), &name)?;
    print_line(format_args!("Endpoint: {}", endpoint_url(listening.port)))?;
    print_line(format_args!("Console: {}", console.url()))?;
    thread::spawn(|| gitward_cli_kit::finish(print_reports(reports)));
    let _ = termination.recv();
    drop(console);
    switch.turn_off();
    Ok(())
}

/// Hears of the first signal, which leaves time for running hooks; the second does not.
fn termination() -> Result<Receiver<()>, Failure> {
    let (sender, receiver) = mpsc::channel();
    let mut unused = Some(sender);
    on_termination(move || match unused.take() {
        Some(sender) => {
            print_note("Stopping once running hooks are over. Ctrl-C again stops at once.");
            let _ = sender.send(());
        }
        None => std::process::exit(1),
    })?;
    Ok(receiver)
}

fn print_reports(mut feed: ReportFeed) -> Result<(), Failure> {
    loop {
        for report in feed.wait()? {
            let summary = report.summary.as_deref().unwrap_or("(no summary)");
            print_line(visible(&format!("{}: {summary}", report.headline())))?;
        }
    }
}
