//! This server's entry in a client's configuration.

use gitward_client_config::{Entry, Launch, Result};

use crate::{LANGUAGE_VARIABLE, Language};

/// The name under which clients list this server.
pub const ENTRY_NAME: &str = "git-repo-sync";

/// The variable in which a client presents the API key.
pub const KEY_VARIABLE: &str = "GIT_REPO_SYNC_API_KEY";

/// The entry that starts the running program as a server, with the API `key`, speaking `language`.
pub fn client_entry(key: &str, language: Language) -> Result<Entry> {
    let launch = Launch::this_program(["mcp"])?
        .with_env(KEY_VARIABLE, key)
        .with_env(LANGUAGE_VARIABLE, language.code());
    Ok(Entry::stdio(ENTRY_NAME, launch))
}
