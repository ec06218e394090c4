//! The entries by which MCP clients find a workspace's server.
//!
//! [`record`] remembers what a person has connected, [`site`] is one folder that gets project-level
//! entries, and [`keeper`] brings the clients' files in line with the record.

mod keeper;
mod record;
mod site;
mod state;
mod user_level;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use gitward_client_config::{self as config, Client, Entry, Launch};
use serde::{Deserialize, Serialize};

use self::keeper::Keeper;
pub use self::state::{Connection, EntryState};
use crate::{Result, Workspace, endpoint_url};

/// The name of an entry in a project-level file.
pub const ENTRY_NAME: &str = "sproutgit";

/// How a client reaches the tools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// Through `serve`, with the token.
    Http,
    /// By starting this program, which is `workspace-mcp`.
    Stdio(PathBuf),
}

impl Route {
    /// The option of `workspace-mcp connect` that chooses it; empty for the default.
    pub fn option(&self) -> &'static str {
        match self {
            Self::Http => "",
            Self::Stdio(_) => "--stdio",
        }
    }
}

/// What [`Workspace::connect`] or [`Workspace::disconnect`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Connected {
    /// The files that now have the entry, or no longer.
    pub files: Vec<PathBuf>,
    /// What a person should be told, as whole sentences.
    pub notes: Vec<String>,
}

impl Workspace {
    /// Gives `client` an entry for this workspace, and keeps it current from now on. A project-level
    /// entry goes in the root and in every managed worktree, present and future.
    ///
    /// A worktree whose file cannot be used is only named in the notes.
    pub fn connect(&self, client: Client, route: Route) -> Result<Connected> {
        Keeper::begin(self)?.connect(client, route)
    }

    /// Removes the entries of `client`, wherever they are.
    pub fn disconnect(&self, client: Client) -> Result<Connected> {
        Keeper::begin(self)?.disconnect(client)
    }

    /// The entry for a client that is set up by hand. It does not follow the port or the token.
    pub fn client_entry(&self, route: &Route) -> Result<Entry> {
        let Route::Stdio(program) = route else {
            let url = endpoint_url(self.port()?);
            return Ok(Entry::http(ENTRY_NAME, url, self.token()?));
        };
        let text = |path: &Path| {
            (path.to_str().map(str::to_owned)).ok_or_else(|| config::Error::NotUnicode(path.into()))
        };
        let args: [&OsStr; 3] = ["stdio".as_ref(), "-C".as_ref(), self.path().as_ref()];
        let launch = Launch {
            command: text(program)?,
            ..Launch::this_program(args)?
        };
        let launch = launch.with_env("GITWARD_HOME", text(self.state.path())?);
        Ok(Entry::stdio(ENTRY_NAME, launch))
    }

    /// Has the entries follow the port and the token. [`connections`](Self::connections) shows any
    /// that could not.
    pub(crate) fn update_entries(&self) {
        self.update_entries_in(None);
    }

    /// Does so for the root and one `worktree`, or for all, and returns what a person should be told.
    pub(crate) fn update_entries_in(&self, worktree: Option<&Path>) -> Vec<String> {
        if !self.links_file().exists() {
            return Vec::new();
        }
        match Keeper::begin(self).and_then(|keeper| keeper.update(worktree)) {
            Ok(done) => done.notes,
            Err(error) => vec![format!("The clients' entries were not updated: {error}.")],
        }
    }
}
