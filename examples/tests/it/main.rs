//! Runs each example, which checks its own results, and sees that it leaves nothing behind.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use gitward_testkit::{McpClient, Opening, Sandbox, binary};
use serde_json::json;

/// Gives `run` the example's command. Afterwards the home, state and temporary folders must be as
/// they were.
fn with_example(name: &str, run: impl FnOnce(Command)) {
    let sandbox = Sandbox::new();
    // Any git that read this would fail.
    fs::write(sandbox.home().join(".gitconfig"), "[broken").unwrap();
    let mut example = sandbox.command(binary(&format!("examples/{name}")));
    example.envs(["TMPDIR", "TMP"].map(|variable| (variable, sandbox.root())));
    run(example);
    for (folder, only) in [(sandbox.root(), "home"), (&sandbox.home(), ".gitconfig")] {
        let names = fs::read_dir(folder)
            .unwrap()
            .map(|it| it.unwrap().file_name());
        assert_eq!(Vec::from_iter(names), [only]);
    }
}

fn assert_prints(name: &str, expected: &str) {
    with_example(name, |mut example| {
        let output = example.output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && printed.contains(expected),
            "{output:?}"
        );
    });
}

#[test]
fn read() {
    assert_prints("read", "+Buy tea");
}

#[test]
fn recover() {
    assert_prints("recover", "before tidy up");
}

#[test]
fn mirror() {
    assert_prints("mirror", "is back, as refs/heads/");
}

#[test]
fn worktree() {
    assert_prints("worktree", "repo:seed: success");
}

fn assert_serves_its_tool_beside_ours(client: &McpClient) {
    let count = |arguments| client.call("count_todos", arguments);
    assert_eq!(count(json!({})).unwrap()["count"], 2);
    assert_eq!(count(json!({"path": "notes.txt"})).unwrap()["count"], 0);
    assert_eq!(
        count(json!({"repo_path": "~"})).unwrap_err().code,
        "not_allowed"
    );
    let log = client.call("ffgit_log", json!({})).unwrap();
    assert_eq!(log["commits"][0]["subject"], "Add a plan");
}

#[test]
fn own_tool_on_stdio() {
    with_example("own_tool", |mut example| {
        example.arg("stdio");
        let client = McpClient::stdio(example, Opening::Handshake);
        assert_serves_its_tool_beside_ours(&client);
        assert!(client.close().success());
    });
}

#[test]
fn own_tool_on_http() {
    with_example("own_tool", |mut example| {
        example
            .arg("http")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = example.spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let line = lines.next().unwrap().unwrap();
        let (url, token) = line.split_once(' ').unwrap();
        assert_serves_its_tool_beside_ours(&McpClient::http(url, token, Opening::Handshake));
        // This closes its stdin first.
        assert!(server.wait().unwrap().success());
    });
}
