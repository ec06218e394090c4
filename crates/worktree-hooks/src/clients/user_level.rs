//! The name of a workspace's entry in a user-level file, which all workspaces share.

use gitward_client_config::{ConfigFile, Entry, Transport};

use super::ENTRY_NAME;
use super::record::{LINKS_FILE, Links};
use crate::workspace::digest;
use crate::{Result, Workspace, endpoint_url, json_file};

impl Workspace {
    /// `sproutgit-<folder name>`; if that is somebody else's in `file`, with part of the path's hash.
    pub(super) fn user_level_name(&self, file: &ConfigFile) -> Result<String> {
        let folder = self.path().file_name().unwrap_or_default();
        let plain = format!("{ENTRY_NAME}-{}", slug(&folder.to_string_lossy()));
        let is_free = match file.read(&plain)? {
            Some(entry) => self.is_own(&entry)?,
            None => true,
        };
        Ok(match is_free && !self.is_claimed(file, &plain) {
            true => plain,
            false => format!("{plain}-{}", hex::encode(&digest(self.path())[..3])),
        })
    }

    fn is_own(&self, entry: &Entry) -> Result<bool> {
        Ok(match &entry.transport {
            Transport::Http { url, token } => {
                *url == endpoint_url(self.port()?) || *token == Some(self.token()?)
            }
            Transport::Stdio(launch) => launch.args.iter().any(|arg| self.path() == arg.as_str()),
        })
    }

    /// Another workspace keeps its name even while its entry has been removed by hand.
    fn is_claimed(&self, file: &ConfigFile, name: &str) -> bool {
        (self.state_files_of_others(LINKS_FILE))
            .filter_map(|links| json_file::load::<Links>(&links).remove(&file.client()))
            .any(|link| link.user_file == file.path() && link.user_name.as_deref() == Some(name))
    }
}

/// In lower case, with each run of characters outside `a-z0-9_-` turned into one `-`.
fn slug(name: &str) -> String {
    let is_kept = |it: char| matches!(it, 'a'..='z' | '0'..='9' | '_' | '-');
    let characters: Vec<char> = name.to_lowercase().chars().collect();
    (characters.chunk_by(|a, b| !is_kept(*a) && !is_kept(*b)))
        .map(|run| if is_kept(run[0]) { run[0] } else { '-' })
        .collect()
}
