//! The binary, as a client and a person use it.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

#[cfg(unix)]
mod changes;
#[cfg(unix)]
mod client_files;
mod command_line;
mod connecting;
#[cfg(unix)]
mod console;
mod ignored_commits;
#[cfg(unix)]
mod launching;
mod never_stale;
mod paging;
mod reading;
#[cfg(unix)]
mod running;
mod same_as_git;
mod serving;
#[cfg(unix)]
mod stress;

use std::process::Command;

use gitward_testkit::{McpClient, Opening, TestRepo};

/// The binary, in the sandbox of `repo` but outside any repository.
fn approval_mcp(repo: &TestRepo) -> Command {
    repo.sandbox().command(env!("CARGO_BIN_EXE_approval-mcp"))
}

/// The command that serves `repo`.
fn server(repo: &TestRepo) -> Command {
    let mut server = approval_mcp(repo);
    server.arg("--allow").arg(repo.path());
    server
}

/// A client of a server that may read `repo` and nothing else.
fn serve(repo: &TestRepo) -> McpClient {
    McpClient::stdio(server(repo), Opening::Handshake)
}
