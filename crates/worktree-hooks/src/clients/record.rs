//! What is remembered about a workspace's clients.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gitward_client_config::{Client, ConfigFile};
use gitward_host::{Access, write_atomic};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Route;
use crate::{Error, Result, Workspace};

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

/// Empty if there is no such record.
pub(super) fn load<T: DeserializeOwned + Default>(file: &Path) -> T {
    let json = fs::read(file).unwrap_or_default();
    serde_json::from_slice(&json).unwrap_or_default()
}

pub(super) fn save(file: &Path, record: &impl Serialize) -> Result<()> {
    (serde_json::to_vec(record).map_err(io::Error::from))
        .and_then(|json| write_atomic(file, &json, Access::Unchanged))
        .map_err(Error::writing(file))
}
