//! The real binary, over HTTP, stdio and the command line.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

mod clients;
#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod console;
mod discovery;
mod hook_processes;
mod http;
mod lifecycle;
mod permissions;
mod reports;
#[cfg(unix)]
mod running;
#[cfg(unix)]
mod story;
#[cfg(unix)]
mod stress;
mod tools;

use std::path::Path;
use std::process::{Command, Output};

use gitward_testkit::TestRepo;
use serde_json::Value;

/// The binary, in `repo`'s sandbox and pointed at `folder`.
fn command_in(repo: &TestRepo, folder: &Path, args: &[&str]) -> Command {
    let mut command = repo.sandbox().command(env!("CARGO_BIN_EXE_workspace-mcp"));
    command.args(args).arg("-C").arg(folder);
    command
}

fn command(repo: &TestRepo, args: &[&str]) -> Command {
    command_in(repo, repo.path(), args)
}

/// The output of a command that must succeed, without its last newline.
#[track_caller]
fn printed(mut command: Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap().trim_end().to_owned()
}

/// The complaint of a command that must fail.
#[track_caller]
fn refusal(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
fn call_in(repo: &TestRepo, folder: &Path, tool: &str) -> Value {
    serde_json::from_str(&printed(command_in(repo, folder, &["call", tool]))).unwrap()
}

/// What a listing command prints with `--json`.
#[track_caller]
fn listed(repo: &TestRepo, name: &str) -> Value {
    serde_json::from_str(&printed(command(repo, &[name, "--json"]))).unwrap()
}

/// Answers a command's question at a terminal, and returns the question.
#[cfg(unix)]
#[track_caller]
fn answer(command: Command, yes: bool) -> String {
    let mut terminal = gitward_testkit::Terminal::start(command);
    let question = terminal.expect("[y/N]");
    terminal.press(if yes { "y\n" } else { "\n" });
    assert_eq!(terminal.wait().success(), yes, "{}", terminal.screen());
    question
}

fn column(list: &Value, field: &str) -> Value {
    (list.as_array().unwrap().iter())
        .map(|item| item[field].clone())
        .collect()
}

/// Adds a worktree at `path`, relative to `repo`, on a new branch named after its folder.
fn add_worktree(repo: &TestRepo, path: &str) -> TestRepo {
    repo.git(&["worktree", "add", "-q", path]);
    let root = repo.git(&["-C", path, "rev-parse", "--show-toplevel"]);
    TestRepo::at(repo.sandbox(), root)
}
