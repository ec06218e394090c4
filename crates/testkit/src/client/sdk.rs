//! The official Python SDK's client, behind the [`McpClient`] interface.
//!
//! Such a client lists and calls tools; it cannot send other requests. `cargo xtask test` installs
//! the SDK, so mark each test that uses it `#[ignore = "needs the Python SDK: cargo xtask test"]`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{McpClient, Opening, STATELESS_REVISION};

/// Both ways in which the SDK can open a conversation.
pub const OPENINGS: [Opening; 2] = [Opening::Handshake, Opening::Stateless];

/// Has the SDK start `server`, with its folder and variables, and talk to it over stdio.
pub fn stdio(server: Command, opening: Opening) -> McpClient {
    let words = std::iter::once(server.get_program()).chain(server.get_args());
    let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
    let mut bridge = bridge(json!({"command": words}), opening);
    for (name, value) in server.get_envs() {
        match value {
            Some(value) => bridge.env(name, value),
            None => bridge.env_remove(name),
        };
    }
    if let Some(folder) = server.get_current_dir() {
        bridge.current_dir(folder);
    }
    McpClient::stdio(bridge, Opening::Manual)
}

/// Has the SDK talk to the server at `url` with a bearer token.
pub fn http(url: &str, token: &str, opening: Opening) -> McpClient {
    let bridge = bridge(json!({"url": url, "token": token}), opening);
    McpClient::stdio(bridge, Opening::Manual)
}

/// The virtual environment that holds the SDK.
pub fn environment() -> PathBuf {
    testkit().ancestors().nth(2).unwrap().join("target/python")
}

/// That environment's Python.
pub fn interpreter() -> PathBuf {
    environment().join(match cfg!(windows) {
        true => "Scripts/python.exe",
        false => "bin/python",
    })
}

/// The file that pins the SDK's version.
pub fn requirements() -> PathBuf {
    testkit().join("python/requirements.txt")
}

fn testkit() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn bridge(mut settings: Value, opening: Opening) -> Command {
    assert!(
        interpreter().exists(),
        "the Python SDK is not installed: run `cargo xtask test`"
    );
    settings["mode"] = json!(match opening {
        Opening::Handshake => "legacy",
        Opening::Stateless => STATELESS_REVISION,
        Opening::Manual => panic!("the SDK opens the conversation itself"),
    });
    let mut bridge = Command::new(interpreter());
    bridge.arg(testkit().join("python/bridge.py"));
    bridge.arg(settings.to_string());
    bridge
}
