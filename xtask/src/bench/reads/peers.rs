//! Installs and runs the other git MCP servers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use gitward_testkit::oracle::Question;
use gitward_testkit::{McpClient, Opening, TestRepo, sdk};
use serde_json::{Value, json};

use super::peer_calls;
use crate::cargo::run;
use crate::test::{PYTHON, missing_for_python, succeeds};

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

#[derive(Clone, Copy)]
pub enum Peer {
    Python,
    Node,
}

impl Peer {
    /// Those that can be installed. The others are named.
    pub fn install_all() -> Vec<Self> {
        let is_there = |peer: &Self| {
            let complain = |error: &_| println!("Left out {}: {error:#}.\n", peer.name());
            peer.install().inspect_err(complain).is_ok()
        };
        [Self::Python, Self::Node]
            .into_iter()
            .filter(is_there)
            .collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "mcp-server-git",
            Self::Node => "@cyanheads/git-mcp-server",
        }
    }

    pub fn version(self) -> &'static str {
        match self {
            Self::Python => "2026.10.19",
            Self::Node => "2.15.3",
        }
    }

    fn folder(self) -> PathBuf {
        let peers = sdk::Language::Python.environment().with_file_name("peers");
        peers.join(match self {
            Self::Python => "python",
            Self::Node => "node",
        })
    }

    fn interpreter(self) -> PathBuf {
        match self {
            Self::Python if cfg!(windows) => self.folder().join("Scripts/python.exe"),
            Self::Python => self.folder().join("bin/python"),
            Self::Node => "node".into(),
        }
    }

    fn missing(self) -> Option<&'static str> {
        let probe = [
            "-e",
            "process.exit(+(parseInt(process.versions.node) < 20))",
        ];
        match self {
            Self::Python => missing_for_python(),
            Self::Node => (!succeeds("node", &probe)).then_some("Node 20 or newer"),
        }
    }

    fn install(self) -> Result<()> {
        let missing = self.missing();
        ensure!(missing.is_none(), "{} is missing", missing.unwrap_or(""));
        let (name, version, folder) = (self.name(), self.version(), self.folder());
        let receipt = folder.join("installed.txt");
        if std::fs::read_to_string(&receipt).is_ok_and(|installed| installed == version) {
            return Ok(());
        }
        match self {
            Self::Python => {
                run(Command::new(PYTHON).args(["-m", "venv"]).arg(&folder))?;
                run(Command::new(self.interpreter())
                    .args("-m pip install --quiet --disable-pip-version-check".split(' '))
                    .arg(format!("{name}=={version}")))?;
            }
            Self::Node => run(Command::new(NPM)
                .args("install --silent --ignore-scripts --no-audit --no-fund".split(' '))
                .args(["--no-update-notifier", &format!("{name}@{version}")])
                .arg("--prefix")
                .arg(&folder))?,
        }
        Ok(std::fs::write(receipt, version)?)
    }

    /// Starts it on stdio, without telemetry, and shakes hands with it.
    pub fn start(self, repo: &TestRepo) -> LivePeer {
        let mut command = repo.sandbox().command(self.interpreter());
        // Telemetry is off only while OTEL_ENABLED is unset: the Node peer reads "false" as true.
        for (name, _) in std::env::vars_os() {
            let starts_with = |prefix: &&str| name.to_string_lossy().starts_with(prefix);
            if ["OTEL_", "MCP_", "STORAGE_"].iter().any(starts_with) {
                command.env_remove(name);
            }
        }
        match self {
            Self::Python => command.args(["-m", "mcp_server_git"]),
            Self::Node => command
                .arg((self.folder().join("node_modules").join(self.name())).join("dist/index.js"))
                .envs([("MCP_TRANSPORT_TYPE", "stdio"), ("MCP_LOG_LEVEL", "error")])
                .env("LOGS_DIR", repo.sandbox().root().join("logs")),
        };
        let client = McpClient::stdio(command, Opening::Handshake);
        LivePeer { peer: self, client }
    }
}

pub struct LivePeer {
    peer: Peer,
    pub client: McpClient,
}

impl LivePeer {
    /// `None` if it has no tool for the question, or errs.
    pub fn time(&self, question: &Question, repo: &TestRepo) -> Option<Duration> {
        let (tool, ours) = (question.tool(), question.arguments());
        let (folder_key, (name, mut arguments)) = match self.peer {
            Peer::Python => ("repo_path", peer_calls::python(tool, &ours)?),
            Peer::Node => ("path", peer_calls::node(tool, &ours)?),
        };
        arguments[folder_key] = json!(repo.path());
        (arguments.as_object_mut()?).retain(|_, value| !value.is_null());
        let call = json!({"name": name, "arguments": arguments});
        let before = self.client.waited();
        // The client panics when a server dies or hangs, which should not end the run.
        let reply = catch_unwind(AssertUnwindSafe(|| self.client.request("tools/call", call)));
        let result: Value = reply.ok()?.ok()?;
        (result["isError"] != true).then(|| self.client.waited() - before)
    }
}
