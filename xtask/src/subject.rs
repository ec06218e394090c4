//! What `compare` and `bench` both work on: a server, a repository and kinds of question.

use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use gitward_testkit::oracle::{KINDS, Kind, scratch_copy};
use gitward_testkit::{History, McpClient, Opening, TestRepo};

use crate::cargo::build_release;

#[derive(clap::Args)]
pub struct Subject {
    /// Use a scratch copy of this repository, not a generated one. The original is only read.
    #[arg(long, value_name = "PATH")]
    pub repo: Option<PathBuf>,
    /// Chooses the questions, and the generated history.
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Ask only this kind of question; may be repeated.
    #[arg(long, value_name = "KIND", value_parser = kind_names())]
    pub only: Vec<String>,
    /// Use this approval-mcp binary, and do not build a release one.
    #[arg(long, value_name = "PATH")]
    server: Option<PathBuf>,
    /// Use the binaries in this folder, and do not build release ones.
    #[arg(long, value_name = "DIR", conflicts_with = "server")]
    binaries: Option<PathBuf>,
}

fn kind_names() -> PossibleValuesParser {
    PossibleValuesParser::new(KINDS.iter().map(|kind| kind.name))
}

impl Subject {
    pub fn kinds(&self) -> impl Iterator<Item = &'static Kind> {
        let chosen = |name| self.only.is_empty() || self.only.iter().any(|only| only == name);
        KINDS.iter().filter(move |kind| chosen(kind.name))
    }

    /// A repository that may be edited: a copy of the one given, or else `generated`.
    pub fn repository(&self, generated: History) -> Result<TestRepo> {
        let Some(path) = &self.repo else {
            return Ok(generated.build());
        };
        let mut probe = Command::new("git");
        probe.arg("-C").arg(path).args(["rev-parse", "--git-dir"]);
        let is_repository = probe.output().context("cannot start git")?.status.success();
        ensure!(is_repository, "{} is not a git repository", path.display());
        Ok(scratch_copy(path))
    }

    pub fn server(&self) -> Result<Server> {
        self.binary("approval-mcp").map(Server)
    }

    /// The binary of `app` that the options name, or else a release build.
    pub fn binary(&self, app: &str) -> Result<PathBuf> {
        let in_folder = |folder: &PathBuf| folder.join(app).with_extension(EXE_EXTENSION);
        match (self.server.clone()).or(self.binaries.as_ref().map(in_folder)) {
            Some(path) => {
                (path.canonicalize()).with_context(|| format!("no server at {}", path.display()))
            }
            None => build_release(app),
        }
    }
}

/// The `approval-mcp` binary.
pub struct Server(PathBuf);

impl Server {
    /// Starts a process that may read `repo`, and shakes hands with it.
    pub fn start(&self, repo: &TestRepo) -> McpClient {
        let mut command = repo.sandbox().command(&self.0);
        command.arg("--allow").arg(repo.path());
        McpClient::stdio(command, Opening::Handshake)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}
