//! sync-mcp as clients and people run it.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

mod commands;
mod connecting;
#[cfg(unix)]
mod console;
#[cfg(unix)]
mod processes;
#[cfg(unix)]
mod running;
mod serving;
#[cfg(unix)]
mod stress;
mod tools;

use std::process::Command;

use gitward_testkit::{McpClient, Opening, TestRepo};
use serde_json::{Value, json};

fn command(source: &TestRepo, args: &[&str]) -> Command {
    let mut command = source.sandbox().command(env!("CARGO_BIN_EXE_sync-mcp"));
    command.args(args);
    command
}

fn stdout(source: &TestRepo, args: &[&str]) -> String {
    let output = command(source, args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// The exit code, and all that was printed.
fn run(source: &TestRepo, args: &[&str]) -> (i32, String) {
    let output = command(source, args).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

fn listing(source: &TestRepo, args: &[&str]) -> Value {
    serde_json::from_str(&stdout(source, &[args, &["--json"]].concat())).unwrap()
}

fn path(repo: &TestRepo) -> &str {
    repo.path().to_str().unwrap()
}

fn bare(source: &TestRepo, name: &str) -> TestRepo {
    TestRepo::init(source.sandbox(), &format!("{name}.git"), &["--bare"])
}

/// Like [`register`], from the command line.
fn add(source: &TestRepo, name: &str) -> TestRepo {
    let target = bare(source, name);
    stdout(source, &["add", name, path(source), path(&target)]);
    target
}

fn server(source: &TestRepo) -> Command {
    let mut server = command(source, &["mcp"]);
    server.env("GIT_REPO_SYNC_API_KEY", stdout(source, &["key"]));
    server
}

fn connect(source: &TestRepo) -> McpClient {
    McpClient::stdio(server(source), Opening::Handshake)
}

/// Registers `source` as `name`, with a new empty target.
fn register(client: &McpClient, source: &TestRepo, name: &str) -> TestRepo {
    let target = bare(source, name);
    let request = json!({"name": name, "source": source.path(), "target": target.path()});
    assert_eq!(client.call("add_repo", request).unwrap()["created"], true);
    target
}

#[cfg(unix)]
fn start(client: &McpClient, name: &str) -> bool {
    client.call("sync_repo", json!({"id": name})).unwrap()["started"] == true
}

fn outcome(client: &McpClient, name: &str) -> Value {
    client
        .call(
            "get_sync_status",
            json!({"ids": [name], "wait_seconds": 45}),
        )
        .unwrap()[0]
        .take()
}

#[track_caller]
fn assert_mirrored(source: &TestRepo, target: &TestRepo) {
    assert_eq!(target.git(&["show-ref"]), source.git(&["show-ref"]));
}
