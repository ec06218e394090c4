//! Putting this server in a client's configuration.

use gitward_cli_kit::{
    Config, Connect, Disconnect, Failure, Notice, Outcome, current_project, user_clients,
};
use gitward_client_config::{Entry, Scope};
use gitward_repo_sync::{ENTRY_NAME, Message, Result, api_key, client_entry, say};
use gitward_store::StateDir;

use crate::words::{failure, language, tell};

/// Mirrors belong to no one project.
const USUAL_SCOPE: Scope = Scope::User;

#[derive(clap::Subcommand)]
pub enum Command {
    Connect(Connect),
    Disconnect(Disconnect),
    Config(Config),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        let notices = match self {
            Self::Connect(command) => connect(command),
            Self::Disconnect(command) => disconnect(command),
            Self::Config(command) => return command.run(&entry().map_err(failure)?),
        };
        (notices.map_err(failure)?.iter().map(message)).try_for_each(tell)
    }
}

fn connect(command: Connect) -> Result<Vec<Notice>> {
    let (clients, project) = (user_clients()?, current_project()?);
    let place = command.target.place(&clients, &project, USUAL_SCOPE)?;
    Ok(Connect::run(&clients, &place, &entry()?)?)
}

fn disconnect(command: Disconnect) -> Result<Vec<Notice>> {
    let (clients, project) = (user_clients()?, current_project()?);
    Ok(command.run(&clients, &project, USUAL_SCOPE, ENTRY_NAME)?)
}

fn entry() -> Result<Entry> {
    let key = api_key(&StateDir::from_env()?)?.reveal()?;
    Ok(client_entry(&key, language())?)
}

fn message(notice: &Notice) -> Message {
    let message = match notice.outcome {
        Outcome::Connected => say("client_connected"),
        Outcome::AlreadyConnected => say("client_already_connected"),
        Outcome::Tracked => say("client_used_user_file"),
        Outcome::Disconnected => say("client_disconnected"),
        Outcome::NotConnected => say("client_not_connected"),
        Outcome::Remains => say("client_remains"),
    };
    message
        .with("client", notice.client.title())
        .with("name", &notice.name)
        .with("path", notice.path.display())
}
