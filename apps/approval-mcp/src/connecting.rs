//! Putting this server in a client's configuration.

use std::path::PathBuf;

use gitward_change_approval::{ENTRY_NAME, client_entry, default_folders};
use gitward_cli_kit::{
    Config, Connect, Disconnect, Failure, Notice, print_line, user_clients, visible,
};
use gitward_client_config::Entry;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add this server to a client's configuration
    Connect {
        #[command(flatten)]
        connect: Connect,
        #[command(flatten)]
        allow: Allow,
    },
    Disconnect(Disconnect),
    /// Print this server's entry, for any other client
    Config {
        #[command(flatten)]
        config: Config,
        #[command(flatten)]
        allow: Allow,
    },
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Allow {
    /// A folder whose repositories may be used [default: the current project]
    // One value, so that `connect --allow DIR CLIENT` leaves the client alone.
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
    /// The rest of a closing `--allow A B`.
    #[arg(hide = true, requires = "allow", value_name = "DIR")]
    more: Vec<PathBuf>,
}

impl Allow {
    /// These folders and those named `earlier` on the command line, resolved.
    fn resolve(self, earlier: Vec<PathBuf>) -> Result<Vec<PathBuf>, Failure> {
        resolve(&[earlier, self.allow, self.more].concat())
    }
}

fn resolve(typed: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let access = crate::access(typed, crate::one_question())?;
    Ok(access.folders().to_vec())
}

fn current_project() -> Result<PathBuf, Failure> {
    gitward_cli_kit::current_project().map_err(Failure::io("find the current folder"))
}

/// The entry that allows the `typed` folders, or else the current project.
pub fn entry(typed: &[PathBuf]) -> Result<Entry, Failure> {
    let mut allowed = resolve(typed)?;
    if allowed.is_empty() {
        allowed.push(current_project()?);
    }
    client_entry(&allowed).map_err(Failure::client)
}

impl Command {
    pub fn run(self, allowed: Vec<PathBuf>) -> Result<(), Failure> {
        let project = current_project()?;
        match self {
            Self::Connect {
                connect: Connect { target },
                allow,
            } => {
                let mut allowed = allow.resolve(allowed)?;
                let notices = user_clients().and_then(|clients| {
                    let place = target.place(&clients, &project, target.client.usual_scope())?;
                    if allowed.is_empty() {
                        allowed = default_folders(&place, project)?;
                    }
                    Connect::run(&clients, &place, &client_entry(&allowed)?)
                });
                (notices.map_err(Failure::client)?.iter()).try_for_each(Notice::print)?;
                (allowed.iter()).try_for_each(|folder| {
                    print_line(visible(&format!("Allowed: {}", folder.display())))
                })
            }
            Self::Disconnect(disconnect) => {
                let usual = disconnect.target.client.usual_scope();
                let notices = user_clients()
                    .and_then(|clients| disconnect.run(&clients, &project, usual, ENTRY_NAME));
                (notices.map_err(Failure::client)?.iter()).try_for_each(Notice::print)
            }
            Self::Config { config, allow } => config.run(&entry(&allow.resolve(allowed)?)?),
        }
    }
}
