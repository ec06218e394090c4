//! Whether the entries that `connect` wrote would work.

use std::path::{Path, PathBuf};

use gitward_client_config::{Client, ConfigFile, Scope, Transport};

use super::record::Links;
use super::{ENTRY_NAME, Route};
use crate::{Result, Workspace, endpoint_url, json_file};

/// One entry that [`Workspace::connect`] keeps current.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Connection {
    /// Whose entry it is.
    pub client: Client,
    /// How it reaches the tools.
    pub route: Route,
    /// The file that holds it.
    pub file: PathBuf,
    /// Its name there.
    pub name: String,
    /// Whether it would work.
    pub state: EntryState,
}

/// How an entry compares with what [`Workspace::connect`] would write now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntryState {
    /// It is up to date.
    Current,
    /// It has another token.
    StaleToken,
    /// It has another address.
    StalePort,
    /// The program that it starts is no longer there.
    MissingProgram,
    /// Somebody has removed it.
    Missing,
    /// Its file cannot be read, for this reason.
    Unreadable(String),
}

impl Connection {
    /// What is wrong with it, if anything.
    pub fn problem(&self) -> Option<String> {
        let (name, file) = (&self.name, self.file.display());
        Some(match &self.state {
            EntryState::Current => return None,
            EntryState::StaleToken => format!("{name} in {file} has an old token"),
            EntryState::StalePort => format!("{name} in {file} has an old port"),
            EntryState::MissingProgram => format!("{name} in {file} starts a program that is gone"),
            EntryState::Missing => format!("{name} is not in {file}"),
            EntryState::Unreadable(reason) => reason.clone(),
        })
    }

    /// The command that writes it anew.
    pub fn remedy(&self) -> String {
        let command = format!(
            "workspace-mcp connect {} {}",
            self.client,
            self.route.option()
        );
        command.trim_end().to_owned()
    }
}

impl Workspace {
    /// The entries of each connected client: the root's, the worktrees', then the user-level one.
    pub fn connections(&self) -> Result<Vec<Connection>> {
        let links: Links = json_file::load(&self.links_file());
        if links.is_empty() {
            return Ok(Vec::new());
        }
        let mut sites = vec![self.root_site()];
        sites.extend(self.worktree_sites(None)?);
        let mut connections = Vec::new();
        for (client, link) in links {
            let in_projects = (sites.iter())
                .filter(|_| client.usual_scope() == Scope::Project)
                .filter(|site| site.mark(client).is_none_or(|mark| !mark.diverted))
                .map(|site| (client.project_file(&site.folder), ENTRY_NAME.to_owned()));
            let for_user = (link.user_name.clone()).map(|name| (link.user_file(client), name));
            for (file, name) in in_projects.chain(for_user) {
                connections.push(Connection {
                    client,
                    route: link.route.clone(),
                    state: self.entry_state(&file, &name)?,
                    file: file.path().to_owned(),
                    name,
                });
            }
        }
        Ok(connections)
    }

    pub(super) fn entry_state(&self, file: &ConfigFile, name: &str) -> Result<EntryState> {
        let transport = match file.read(name) {
            Ok(Some(entry)) => entry.transport,
            Ok(None) => return Ok(EntryState::Missing),
            Err(error) => return Ok(EntryState::Unreadable(error.to_string())),
        };
        let is_gone = |program: &Path| program.is_absolute() && !program.exists();
        Ok(match transport {
            Transport::Http { url, .. } if url != endpoint_url(self.port()?) => {
                EntryState::StalePort
            }
            Transport::Http { token, .. } if token != Some(self.token()?) => EntryState::StaleToken,
            Transport::Stdio(launch) if is_gone(launch.command.as_ref()) => {
                EntryState::MissingProgram
            }
            _ => EntryState::Current,
        })
    }
}
