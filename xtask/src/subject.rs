//! What `compare` and `bench` both work on: a server, a repository and kinds of question.

use std::env::consts::EXE_EXTENSION;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use gitward_testkit::oracle::{KINDS, Kind, scratch_copy};
use gitward_testkit::{History, McpClient, Opening, TestRepo};

use crate::cargo::build_release;

const HTTP_EXAMPLE: &str = "read_over_http";

#[derive(clap::Args)]
pub struct Subject {
    /// Use a scratch copy of this repository, not a generated one. The original is only read.
    /// Only `bench --suite` and `bench --memory` take several.
    #[arg(long, value_name = "PATH")]
    pub repo: Vec<PathBuf>,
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

    /// The repository that was given, if any.
    pub fn one_repo(&self) -> Result<Option<&Path>> {
        ensure!(
            self.repo.len() < 2,
            "only `bench --suite` and `bench --memory` take several --repo"
        );
        Ok(self.repo.first().map(PathBuf::as_path))
    }

    /// A repository that may be edited: a copy of the one given, or else `generated`.
    pub fn repository(&self, generated: History) -> Result<TestRepo> {
        self.one_repo()?
            .map_or_else(|| Ok(generated.build()), checked_copy)
    }

    /// The example that serves the read tools on HTTP. It is built only if the server is.
    pub fn http_server(&self, given: Option<&Path>) -> Result<Option<PathBuf>> {
        match given {
            Some(path) => existing(path).map(Some),
            None if self.server.is_some() || self.binaries.is_some() => {
                println!("Left out HTTP: give --http-server a build of {HTTP_EXAMPLE}.\n");
                Ok(None)
            }
            None => build_release("approval-mcp", "--example", HTTP_EXAMPLE).map(Some),
        }
    }

    pub fn server(&self) -> Result<Server> {
        self.binary("approval-mcp").map(Server)
    }

    /// The binary of `app` that the options name, or else a release build.
    pub fn binary(&self, app: &str) -> Result<PathBuf> {
        let in_folder = |folder: &PathBuf| folder.join(app).with_extension(EXE_EXTENSION);
        match (self.server.clone()).or(self.binaries.as_ref().map(in_folder)) {
            Some(path) => existing(&path),
            None => build_release(app, "--bin", app),
        }
    }
}

fn existing(binary: &Path) -> Result<PathBuf> {
    (binary.canonicalize()).with_context(|| format!("no server at {}", binary.display()))
}

/// A scratch copy of `path`, which must be a repository.
pub fn checked_copy(path: &Path) -> Result<TestRepo> {
    let mut probe = Command::new("git");
    probe.arg("-C").arg(path).args(["rev-parse", "--git-dir"]);
    let is_repository = probe.output().context("cannot start git")?.status.success();
    ensure!(is_repository, "{} is not a git repository", path.display());
    Ok(scratch_copy(path))
}

/// A process that is ended when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Starts the HTTP example on `repo`, and shakes hands with it.
pub fn serve_http(binary: &Path, repo: &TestRepo) -> Result<(Running, McpClient)> {
    let mut command = repo.sandbox().command(binary);
    // It logs each call to stderr.
    command.arg(repo.path()).stderr(Stdio::null());
    let mut process = Running(command.stdout(Stdio::piped()).spawn()?);
    let mut line = String::new();
    BufReader::new(process.0.stdout.take().context("no pipe")?).read_line(&mut line)?;
    let (url, token) = (line.trim().split_once(' ')).context("the HTTP server did not start")?;
    Ok((process, McpClient::http(url, token, Opening::Handshake)))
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
