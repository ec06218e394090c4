//! Reaching a server as a client would, from nothing but that client's configuration file.
//!
//! The parsers and the table of files share nothing with the product.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{McpClient, Opening, Sandbox};

/// What a person types after `connect`.
pub const CLIENTS: [&str; 6] = ["claude", "cursor", "kiro", "gemini", "codex", "vscode"];

/// The file that `client` reads in `project`.
pub fn project_file(client: &str, project: &Path) -> PathBuf {
    project.join(match client {
        "claude" => ".mcp.json",
        "cursor" => ".cursor/mcp.json",
        "kiro" => ".kiro/settings/mcp.json",
        "gemini" => ".gemini/settings.json",
        "codex" => ".codex/config.toml",
        "vscode" => ".vscode/mcp.json",
        other => panic!("{other} is no client"),
    })
}

/// The file that `client` reads everywhere.
pub fn user_file(client: &str, sandbox: &Sandbox) -> PathBuf {
    let home = sandbox.home();
    match client {
        "claude" => home.join(".claude.json"),
        "vscode" if cfg!(target_os = "macos") => {
            home.join("Library/Application Support/Code/User/mcp.json")
        }
        "vscode" if cfg!(windows) => home.join("AppData/Roaming/Code/User/mcp.json"),
        "vscode" => home.join(".config/Code/User/mcp.json"),
        _ => project_file(client, &home),
    }
}

/// A file of TOML or of strict JSON.
pub fn parse(file: &Path) -> Value {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    if file
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        basic_toml::from_str(&text).unwrap()
    } else {
        serde_json::from_str(&text).unwrap()
    }
}

/// The entry `name` where `client` looks for it in `file`; null if there is none.
pub fn entry(client: &str, file: &Path, name: &str) -> Value {
    let section = match client {
        "codex" => "mcp_servers",
        "vscode" => "servers",
        _ => "mcpServers",
    };
    parse(file)[section][name].clone()
}

/// Starts the server of a stdio `entry`. It learns of the sandbox's state folder only from the entry.
pub fn start(sandbox: &Sandbox, entry: &Value) -> McpClient {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut server = sandbox.command(text(&entry["command"]));
    server.env_remove("GITWARD_HOME");
    server.args(entry["args"].as_array().unwrap().iter().map(text));
    for (name, value) in entry["env"].as_object().into_iter().flatten() {
        server.env(name, text(value));
    }
    McpClient::stdio(server, Opening::Handshake)
}
