//! This server's entry in a client's configuration.

use std::path::{Path, PathBuf};

use gitward_client_config::{Entry, Launch, Place, Result, Scope};
use gitward_host::resolve_folder;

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
fn allowed_by(entry: &Entry) -> Vec<PathBuf> {
    let args = entry.launch().into_iter().flat_map(|launch| &launch.args);
    (args.skip_while(|arg| *arg != ALLOW))
        .filter(|arg| *arg != ALLOW)
        .map(PathBuf::from)
        .collect()
}

/// What an entry at `place` allows if a person names no folder: `project`. One user-level entry
/// serves every project, so there the others stay allowed. A project's file is not believed: it
/// may have come with the folder.
pub fn default_folders(place: &Place, project: PathBuf) -> Result<Vec<PathBuf>> {
    let old = place.file.read(ENTRY_NAME)?;
    let old = old.filter(|_| place.scope == Scope::User);
    let mut folders = old.as_ref().map(allowed_by).unwrap_or_default();
    // The server does not start with a folder that is gone.
    folders.retain(|folder| resolve_folder(folder).is_ok());
    if !folders.iter().any(|folder| project.starts_with(folder)) {
        folders.push(project);
    }
    Ok(folders)
}
