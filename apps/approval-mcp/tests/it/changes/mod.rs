//! Changes, from an agent's request through the app to a person at a terminal.

mod cases;
mod commands;
mod prompt;
mod writes_nothing;

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};

use gitward_testkit::{McpClient, Opening, Terminal, TestRepo};
use serde_json::{Value, json};

use crate::{approval_mcp, server};

/// The end of the app's question, which it prints last.
const QUESTION: &str = "Approve? ";

/// The binary with `args`, run in the worktree.
pub fn command(repo: &TestRepo, args: &[&str]) -> Command {
    let mut command = approval_mcp(repo);
    command.args(args).current_dir(repo.path());
    command
}

fn run(repo: &TestRepo, args: &[&str]) -> Output {
    command(repo, args).output().unwrap()
}

/// What a command prints. It must succeed.
#[track_caller]
pub fn printed(repo: &TestRepo, args: &[&str]) -> String {
    let output = run(repo, args);
    assert!(output.status.success(), "{args:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn listed(repo: &TestRepo, listing: &str) -> Vec<Value> {
    serde_json::from_str(&printed(repo, &[listing, "--json"])).unwrap()
}

/// Runs a command on a terminal and answers its question. Returns the question, and whether the
/// command succeeded.
fn answer(repo: &TestRepo, args: &[&str], reply: &str) -> (String, bool) {
    let mut terminal = Terminal::start(command(repo, args));
    let question = terminal.expect("[y/N]");
    terminal.press(&format!("{reply}\n"));
    (question, terminal.wait().success())
}

/// The app on a terminal, ready for requests.
fn app(repo: &TestRepo, args: &[&str]) -> Terminal {
    let terminal = Terminal::start(command(repo, &[&["app"], args].concat()));
    terminal.expect("Ready");
    terminal
}

/// An app that asks nobody, and a client.
fn allowing(repo: &TestRepo) -> (Terminal, McpClient) {
    (app(repo, &["--policy", "allow"]), crate::serve(repo))
}

/// A client that declares `name`.
pub fn agent(repo: &TestRepo, name: &str) -> McpClient {
    let client = McpClient::stdio(server(repo), Opening::Manual);
    let declared = json!({"clientInfo": {"name": name, "version": "1"}});
    client.initialize(declared).unwrap();
    client
}

/// Asks for a change that has to wait for a person, and returns its id.
#[track_caller]
pub fn ask(client: &McpClient, tool: &str, mut arguments: Value) -> String {
    arguments["wait_seconds"] = json!(0);
    let reply = client.call(tool, arguments).unwrap();
    assert_eq!(reply["state"], "pending");
    reply["id"].as_str().unwrap().to_owned()
}

/// Makes a change that needs nobody.
#[track_caller]
pub fn change(client: &McpClient, tool: &str, arguments: Value) -> Value {
    let reply = client.call(tool, arguments).unwrap();
    assert_eq!(reply["state"], "done");
    reply
}

/// Waits for a request to end, and returns `done` or the error's code.
pub fn ending(client: &McpClient, id: &str) -> String {
    match client.call("ffgit_change_status", json!({"id": id})) {
        Ok(reply) => reply["state"].as_str().unwrap().to_owned(),
        Err(failure) => failure.code,
    }
}

pub fn staged(repo: &TestRepo) -> String {
    repo.git(&["diff", "--cached", "--name-status", "--no-renames"])
}

pub fn install_hook(repo: &TestRepo, name: &str, script: &str) {
    let path = repo.path().join(".git/hooks").join(name);
    repo.write(&path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}
