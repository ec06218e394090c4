//! Entries as text, for a person to copy.

use serde_json::json;

use crate::{Client, Entry, Transport, shape, toml};

/// The language of a configuration file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Under `mcpServers`, as most clients want it.
    #[default]
    Json,
    /// Under `mcp_servers`, as Codex wants it.
    Toml,
}

/// A whole configuration that holds only `entry`, without a final line break.
pub fn snippet(entry: &Entry, format: Format) -> String {
    match format {
        Format::Json => json_of(Client::Claude, std::slice::from_ref(entry)),
        Format::Toml => {
            let fields = shape::fields(Client::Codex, entry, None);
            let table = toml::table_text(Client::Codex.section(), &entry.name, &fields);
            table.trim_end().to_owned()
        }
    }
}

/// A whole configuration in JSON that holds only `entries`, as `client` spells them.
pub fn json_of(client: Client, entries: &[Entry]) -> String {
    let named = |entry: &Entry| {
        (
            entry.name.clone(),
            shape::fields(client, entry, None).into(),
        )
    };
    let servers: shape::Fields = entries.iter().map(named).collect();
    format!("{:#}", json!({ client.section(): servers }))
}

/// The `claude mcp add` or `codex mcp add` line for `entry`, quoted for a POSIX shell.
///
/// There is none for the other clients, nor for Codex with a token, which its command cannot store.
pub fn add_command(client: Client, entry: &Entry) -> Option<String> {
    let mut words: Vec<String> = [client.name(), "mcp", "add", &entry.name]
        .map(str::to_owned)
        .into();
    match (client, &entry.transport) {
        // The name comes first, because Claude's `--env` and `--header` take any number of words.
        (Client::Claude | Client::Codex, Transport::Stdio(launch)) => {
            for (name, value) in &launch.env {
                words.extend(["--env".into(), format!("{name}={value}")]);
            }
            words.extend(["--".into(), launch.command.clone()]);
            words.extend(launch.args.iter().cloned());
        }
        (Client::Claude, Transport::Http { url, token }) => {
            words.extend([url.clone(), "--transport".into(), "http".into()]);
            if let Some(token) = token {
                words.extend(["--header".into(), format!("Authorization: Bearer {token}")]);
            }
        }
        (Client::Codex, Transport::Http { url, token: None }) => {
            words.extend(["--url".into(), url.clone()]);
        }
        _ => return None,
    }
    shlex::try_join(words.iter().map(String::as_str)).ok()
}
