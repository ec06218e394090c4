//! Telling MCP clients about this workspace.

use gitward_cli_kit::{Config, Failure, client_parser, print_line, print_note, visible};
use gitward_client_config::Client;
use gitward_worktree_hooks::{Connected, EntryState, Route, ServerState, Workspace};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add this workspace to a client's configuration, here and in every managed worktree
    Connect {
        /// The MCP client
        #[arg(value_parser = client_parser())]
        client: Client,
        #[command(flatten)]
        way: Way,
    },
    /// Remove this workspace from a client's configuration
    Disconnect {
        /// The MCP client
        #[arg(value_parser = client_parser())]
        client: Client,
    },
    /// Print this workspace's entry, for any other client
    Config {
        #[command(flatten)]
        config: Config,
        #[command(flatten)]
        way: Way,
    },
}

#[derive(clap::Args)]
pub struct Way {
    /// Have the client start its own server, so that `serve` need not run
    #[arg(long)]
    stdio: bool,
}

impl Way {
    fn route(&self) -> Result<Route, Failure> {
        match self.stdio {
            true => (std::env::current_exe().map(Route::Stdio))
                .map_err(Failure::io("find this program's own path")),
            false => Ok(Route::Http),
        }
    }
}

impl Command {
    pub fn run(self, workspace: &Workspace) -> Result<(), Failure> {
        match self {
            Self::Connect { client, way } => connect(workspace, client, &way),
            Self::Disconnect { client } => disconnect(workspace, client),
            Self::Config { config, way } => config.run(&workspace.client_entry(&way.route()?)?),
        }
    }
}

fn connect(workspace: &Workspace, client: Client, way: &Way) -> Result<(), Failure> {
    report(&workspace.connect(client, way.route()?)?, "Connected in")?;
    let title = client.title();
    match workspace.server_state()? {
        ServerState::Stopped if !way.stdio => print_line(format_args!(
            "Start `workspace-mcp serve`, then restart {title}."
        )),
        ServerState::SwitchedOff if !way.stdio => print_line(format_args!(
            "Switch the endpoint on in the console, then restart {title}."
        )),
        _ => print_line(format_args!("Restart {title} to use it.")),
    }
}

fn disconnect(workspace: &Workspace, client: Client) -> Result<(), Failure> {
    let done = workspace.disconnect(client)?;
    if done == Connected::default() {
        return print_line(format_args!("{} is not connected.", client.title()));
    }
    report(&done, "Removed from")
}

fn report(done: &Connected, what_happened: &str) -> Result<(), Failure> {
    for file in &done.files {
        print_line(visible(&format!("{what_happened} {}", file.display())))?;
    }
    done.notes.iter().for_each(|note| print_note(visible(note)));
    Ok(())
}

/// Names the entries that could not follow the port or the token.
pub fn warn_of_stale_entries(workspace: &Workspace) {
    let connections = workspace.connections().unwrap_or_default().into_iter();
    for connection in connections.filter(|it| it.state != EntryState::Missing) {
        if let Some(problem) = connection.problem() {
            let remedy = connection.remedy();
            print_note(visible(&format!(
                "warning: {problem}; see to that with `{remedy}`"
            )));
        }
    }
}
