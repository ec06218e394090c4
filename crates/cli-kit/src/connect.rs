//! The `connect`, `disconnect` and `config` subcommands.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gitward_client_config::{
    Client, Clients, Entry, Error, Format, Home, Place, Result, Scope, snippet,
};
use gitward_core_git::GitFacts;
use gitward_host::resolve_folder;

use crate::{Failure, print_line, visible};

/// This user's clients.
pub fn user_clients() -> Result<Clients> {
    Ok(Clients::new(Home::from_env()?, GitFacts::default()))
}

/// The project that the current folder is in.
pub fn current_project() -> io::Result<PathBuf> {
    Ok(GitFacts::default().project_around(&resolve_folder(Path::new("."))?))
}

/// Reads a client's name, and offers the names in help and completions.
pub fn client_parser() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(Client::ALL.map(Client::name)).try_map(|name| name.parse::<Client>())
}

/// One of two words, each standing for a value.
fn either<T: Copy + Send + Sync + 'static>(
    choices: [(&'static str, T); 2],
) -> impl TypedValueParser<Value = T> {
    let [(first_word, first), (second_word, second)] = choices;
    PossibleValuesParser::new([first_word, second_word])
        .map(move |word| if word == first_word { first } else { second })
}

/// Which file of which client is meant.
#[derive(Clone, Copy, Debug, clap::Args)]
#[group(skip)]
pub struct Target {
    /// The MCP client
    #[arg(value_parser = client_parser())]
    pub client: Client,
    /// Use this project's file, or the user's
    #[arg(long, value_parser = either([("project", Scope::Project), ("user", Scope::User)]))]
    pub scope: Option<Scope>,
}

impl Target {
    /// The file to edit for `project`. `usual` counts if the person named no scope.
    pub fn place(self, clients: &Clients, project: &Path, usual: Scope) -> Result<Place> {
        let is_for_project = self.scope.unwrap_or(usual) == Scope::Project;
        clients.place(self.client, is_for_project.then_some(project))
    }
}

/// Add this server to a client's configuration
#[derive(Clone, Copy, Debug, clap::Args)]
#[group(skip)]
pub struct Connect {
    /// Where to add it.
    #[command(flatten)]
    pub target: Target,
}

impl Connect {
    /// Puts `entry` at `place`, and gives what there is to say.
    pub fn run(clients: &Clients, place: &Place, entry: &Entry) -> Result<Vec<Notice>> {
        let outcome = if clients.put(&place.file, entry)? {
            Outcome::Connected
        } else {
            Outcome::AlreadyConnected
        };
        let notice =
            |outcome, path: &Path| Notice::new(outcome, place.file.client(), &entry.name, path);
        let tracked = place
            .instead_of
            .iter()
            .map(|path| notice(Outcome::Tracked, path));
        Ok(tracked
            .chain([notice(outcome, place.file.path())])
            .collect())
    }
}

/// Remove this server from a client's configuration
#[derive(Clone, Copy, Debug, clap::Args)]
#[group(skip)]
pub struct Disconnect {
    /// Where to remove it.
    #[command(flatten)]
    pub target: Target,
}

impl Disconnect {
    /// Removes the entry `name` from where `connect` would put it, and gives what there is to say.
    pub fn run(
        self,
        clients: &Clients,
        project: &Path,
        usual: Scope,
        name: &str,
    ) -> Result<Vec<Notice>> {
        let client = self.target.client;
        let file = self.target.place(clients, project, usual)?.file;
        let outcome = if clients.remove(&file, name)? {
            Outcome::Disconnected
        } else {
            Outcome::NotConnected
        };
        let mut notices = vec![Notice::new(outcome, client, name, file.path())];
        for other in clients.files(client, Some(project)) {
            // A flaw in a file that was not asked about is no failure of this command.
            if other.read(name).is_ok_and(|entry| entry.is_some()) {
                notices.push(Notice::new(Outcome::Remains, client, name, other.path()));
            }
        }
        Ok(notices)
    }
}

/// Print this server's entry, for any other client
#[derive(Clone, Copy, Debug, clap::Args)]
#[group(skip)]
pub struct Config {
    /// The language of the client's file
    #[arg(long, default_value = "json", value_parser = either([("json", Format::Json), ("toml", Format::Toml)]))]
    format: Format,
}

impl Config {
    /// Prints `entry`.
    pub fn run(self, entry: &Entry) -> Result<(), Failure> {
        print_line(snippet(entry, self.format))
    }
}

/// Something to tell the person about a client's file. `Display` is in English.
#[derive(Clone, Debug)]
pub struct Notice {
    /// What there is to say about it.
    pub outcome: Outcome,
    /// Whose file it is.
    pub client: Client,
    /// The entry's name.
    pub name: String,
    /// The file.
    pub path: PathBuf,
}

/// What became of an entry in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was added or updated.
    Connected,
    /// It was there, as it should be.
    AlreadyConnected,
    /// Git tracks the file, so the user's was used.
    Tracked,
    /// It was removed.
    Disconnected,
    /// It was not there to remove.
    NotConnected,
    /// This other file still has it.
    Remains,
}

impl Notice {
    /// A notice about the entry `name` in the file at `path`.
    pub fn new(outcome: Outcome, client: Client, name: &str, path: &Path) -> Self {
        Self {
            outcome,
            client,
            name: name.to_owned(),
            path: path.to_owned(),
        }
    }

    /// Prints it in English.
    pub fn print(&self) -> Result<(), Failure> {
        print_line(visible(&self.to_string()))
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (client, name, path) = (self.client.title(), &self.name, self.path.display());
        match self.outcome {
            Outcome::Connected => write!(f, "Wrote {name} to {path}. Restart {client} to use it."),
            Outcome::AlreadyConnected => write!(f, "{name} is already in {path}."),
            Outcome::Tracked => write!(
                f,
                "{path} is tracked by git, so the user-level file is used instead."
            ),
            Outcome::Disconnected => write!(f, "Removed {name} from {path}."),
            Outcome::NotConnected => write!(f, "{name} is not in {path}."),
            Outcome::Remains => write!(f, "{client} still finds {name} in {path}."),
        }
    }
}

impl Failure {
    /// For `map_err`: a client's file could not be read or changed.
    pub fn client(error: Error) -> Self {
        Self::new(&error).hint(error.hint())
    }
}
