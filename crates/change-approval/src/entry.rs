//! This server's entry in a client's configuration.

use std::path::{Path, PathBuf};

use gitward_client_config::{Entry, Launch, Result};

/// The name under which clients list this server.
pub const ENTRY_NAME: &str = "ffgit";

const ALLOW: &str = "--allow";

/// The entry that starts the running program as a server for the `allowed` folders, which must be
/// absolute.
pub fn client_entry(allowed: &[PathBuf]) -> Result<Entry> {
    let folders = allowed.iter().map(PathBuf::as_path);
    let args = [Path::new(ALLOW)].into_iter().chain(folders);
    Ok(Entry::stdio(ENTRY_NAME, Launch::this_program(args)?))
}

/// The folders that an entry allows.
pub fn allowed_by(entry: &Entry) -> Vec<PathBuf> {
    let args = entry.launch().into_iter().flat_map(|launch| &launch.args);
    (args.skip_while(|arg| *arg != ALLOW))
        .filter(|arg| *arg != ALLOW)
        .map(PathBuf::from)
        .collect()
}
