//! What is remembered about a workspace's clients.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gitward_client_config::{Client, ConfigFile};
use serde::{Deserialize, Serialize};

use super::Route;
use crate::Workspace;

pub(super) const LINKS_FILE: &str = "clients.json";

/// The connected clients.
pub(super) type Links = BTreeMap<Client, Link>;

/// One `connect`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Link {
    /// New each time, so that connecting again brings back what was removed by hand.
    pub id: String,
    pub route: Route,
    /// As the person's environment had it: a server started at login may have another.
    pub user_file: PathBuf,
    /// The entry's name in that file, once it has been put there.
    pub user_name: Option<String>,
}

impl Link {
    pub fn user_file(&self, client: Client) -> ConfigFile {
        ConfigFile::new(client, &self.user_file)
    }
}

/// What one folder has been given, for each client.
pub(super) type Marks = BTreeMap<Client, Mark>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Mark {
    /// The id of the [`Link`] that was last applied there.
    pub link: String,
    /// Its own file could not be used, so it relies on the user-level entry.
    pub diverted: bool,
}

impl Workspace {
    pub(super) fn links_file(&self) -> PathBuf {
        self.state.path().join(self.state_name(LINKS_FILE))
    }
}
