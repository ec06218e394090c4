//! The clients of the official Python and TypeScript SDKs, behind the [`McpClient`] interface.
//!
//! Such a client lists and calls tools; it cannot send other requests. `cargo xtask test` installs
//! the SDKs, so mark each test that uses one `#[ignore = "needs the SDKs: cargo xtask test"]`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::{McpClient, Opening, STATELESS_REVISION};

/// The variable in which `cargo xtask test` names the [`Language`]s that it could not install.
pub const SKIPPED: &str = "GITWARD_SKIPPED_SDKS";

/// Which SDK.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// `mcp`, from PyPI.
    Python,
    /// `@modelcontextprotocol/client`, from npm. The conformance suite and the inspector come with it.
    TypeScript,
}

impl Language {
    /// Every one.
    pub const ALL: [Self; 2] = [Self::Python, Self::TypeScript];

    /// Whether its tests are to pass without running. `cargo xtask test` says so when they do.
    pub fn is_skipped(self) -> bool {
        std::env::var(SKIPPED).is_ok_and(|names| names.contains(&format!("{self:?}")))
    }

    /// The file that pins its version.
    pub fn requirements(self) -> PathBuf {
        self.sources().join(match self {
            Self::Python => "requirements.txt",
            Self::TypeScript => "package.json",
        })
    }

    /// The folder that it is installed in.
    pub fn environment(self) -> PathBuf {
        let target = testkit().ancestors().nth(2).unwrap().join("target");
        target.join(self.folder_name())
    }

    /// The folder with our scripts for it.
    pub fn sources(self) -> PathBuf {
        testkit().join(self.folder_name())
    }

    /// The program that runs them.
    pub fn interpreter(self) -> PathBuf {
        match self {
            Self::Python if cfg!(windows) => self.environment().join("Scripts/python.exe"),
            Self::Python => self.environment().join("bin/python"),
            Self::TypeScript => "node".into(),
        }
    }

    fn folder_name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::TypeScript => "node",
        }
    }
}

/// One SDK's client, and one way in which it opens a conversation.
#[derive(Clone, Copy, Debug)]
pub struct Sdk {
    language: Language,
    /// With a handshake, or without.
    pub opening: Opening,
}

/// Each SDK, with each opening.
pub fn clients() -> impl Iterator<Item = Sdk> {
    let present = Language::ALL.into_iter().filter(|sdk| !sdk.is_skipped());
    present.flat_map(|language| {
        [Opening::Handshake, Opening::Stateless].map(|opening| Sdk { language, opening })
    })
}

impl Sdk {
    /// Has the SDK start `server`, with its folder and variables, and talk to it over stdio.
    pub fn stdio(self, server: Command) -> McpClient {
        let words = std::iter::once(server.get_program()).chain(server.get_args());
        let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
        let mut bridge = self.bridge(json!({"command": words}));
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
    pub fn http(self, url: &str, token: &str) -> McpClient {
        let bridge = self.bridge(json!({"url": url, "token": token}));
        McpClient::stdio(bridge, Opening::Manual)
    }

    fn bridge(self, mut settings: Value) -> Command {
        let Self { language, opening } = self;
        assert!(
            language.environment().exists(),
            "the {language:?} SDK is not installed: run `cargo xtask test`"
        );
        settings["mode"] = json!(match opening {
            Opening::Stateless => STATELESS_REVISION,
            _ => "legacy",
        });
        let mut bridge = Command::new(language.interpreter());
        bridge.arg(match language {
            Language::Python => language.sources().join("bridge.py"),
            // Node looks for packages around the script, so that is installed beside them.
            Language::TypeScript => language.environment().join("bridge.js"),
        });
        bridge.arg(settings.to_string());
        bridge
    }
}

fn testkit() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}
