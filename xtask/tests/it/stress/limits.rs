//! Input far past each limit is refused, costs little memory, and leaves the server serving.

use std::fs::File;
use std::path::Path;

use gitward_testkit::{McpClient, TestRepo, Usage, binary, effort};
use serde_json::{Value, json};

use super::servers::{reader, workspace};

/// The peak of resident memory may rise by this many MiB.
const CAP: f64 = 96.0;
const GIBIBYTE: u64 = 1 << 30;

#[track_caller]
fn under_the_cap<T>(client: &McpClient, work: impl FnOnce() -> T) -> T {
    let peak = || Usage::of(client.process_id()).map_or(0.0, |usage| usage.peak);
    let before = peak();
    let outcome = work();
    client.request("ping", json!({})).unwrap();
    let rise = peak() - before;
    eprintln!("{}: {rise:.0} MiB", std::panic::Location::caller());
    assert!(rise <= CAP, "the peak rose by {rise:.0} MiB");
    outcome
}

#[track_caller]
fn refusal(client: &McpClient, tool: &str, arguments: Value) -> String {
    let failure = under_the_cap(client, || client.call(tool, arguments)).unwrap_err();
    failure.to_string()
}

#[track_caller]
fn reply_to(client: &McpClient, line: &str) -> Value {
    under_the_cap(client, || {
        client.send_raw(format!("{line}\n"));
        client.next_message()
    })
}

fn ping_with(value: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":"mine","method":"ping","params":{{"x":{value}}}}}"#)
}

/// Adds zeros that take no room on disk.
fn lengthen(file: &Path, length: u64) {
    let file = File::options().append(true).create(true).open(file);
    file.unwrap().set_len(length).unwrap();
}

#[test]
fn a_message_that_is_too_long_too_deep_or_too_full() {
    let client = reader(&TestRepo::base());
    let long = format!(r#""{}""#, "x".repeat(effort(17, 512) << 20));
    let full = format!("[{}0]", "0,".repeat(effort(2, 8) * 1_000_000));
    for value in [&long, &full] {
        let reply = reply_to(&client, &ping_with(value));
        assert_eq!(reply["error"]["code"], -32600, "{reply}");
        assert_eq!(reply["id"], "mine");
    }
    let full_id = format!(r#"{{"id":{full}}}"#);
    assert_eq!(reply_to(&client, &full_id)["error"]["code"], -32600);

    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    assert_eq!(
        reply_to(&client, &ping_with(&deep))["error"]["code"],
        -32700
    );

    let commas = format!(r#""\"{}""#, ",".repeat(1_000_000));
    assert_eq!(reply_to(&client, &ping_with(&commas))["result"], json!({}));
}

#[test]
fn too_many_paths() {
    let repo = TestRepo::base();
    let mut app = repo.sandbox().command(binary("approval-mcp"));
    app.arg("app");
    let app = gitward_testkit::Terminal::start(app);
    app.expect("Ready");
    let paths = json!({"paths": vec!["f"; 100_001]});
    let refusal = refusal(&reader(&repo), "ffgit_stage", paths);
    assert!(refusal.contains("more than 100000"), "{refusal}");
}

#[test]
fn a_file_too_large_to_compare() {
    let repo = TestRepo::base();
    lengthen(&repo.path().join("f"), effort(128, 500) << 20);
    let client = reader(&repo);
    let check = |diff: Value, blame: Value| {
        let diff = under_the_cap(&client, || client.call("ffgit_diff", diff)).unwrap();
        assert_eq!(diff["files"][0]["too_large"], true);
        assert!(refusal(&client, "ffgit_blame", blame).starts_with("too_large"));
    };
    check(json!({}), json!({"path": "f"}));
    let others = workspace(&repo);
    let here = json!({"worktreePath": repo.path()});
    let diff = under_the_cap(&others, || others.call("get_worktree_diff", here));
    assert_eq!(diff.unwrap()["tooLarge"], json!(["f"]));

    repo.commit_all("Grow");
    let committed = json!({"path": "f", "ref": "HEAD"});
    check(json!({"from": "HEAD^", "to": "HEAD"}), committed);
    let lines = json!({"path": "f", "start_line": 1, "end_line": 1});
    assert!(refusal(&client, "ffgit_line_history", lines).starts_with("too_large"));
}

#[test]
fn a_git_configuration_that_is_too_large() {
    let repo = TestRepo::base();
    let client = reader(&repo);
    let sections = "[a]\n".repeat(2 << 20);
    repo.write(
        ".git/config",
        [repo.read(".git/config"), sections.into()].concat(),
    );
    assert!(refusal(&client, "ffgit_status", json!({})).contains("4 MiB"));
}

#[test]
fn a_git_configuration_that_includes_too_much() {
    let repo = TestRepo::base();
    let client = reader(&repo);
    repo.git(&["config", "include.path", "first"]);
    repo.write(".git/first", "[INCLUDE]\npath = second\n");
    lengthen(&repo.path().join(".git/second"), GIBIBYTE);
    assert!(refusal(&client, "ffgit_status", json!({})).contains("4 MiB"));

    // Nine small files, each of which includes the next one ten times.
    repo.write(".git/second", "[include]\npath = 0\n");
    for level in 0..9 {
        let next = format!("path = {}\n", level + 1).repeat(10);
        repo.write(
            format!(".git/{level}"),
            format!("[include]\n{next}#{:999}\n", ""),
        );
    }
    assert!(refusal(&client, "ffgit_status", json!({})).contains("4 MiB"));

    repo.write(".git/0", "[user]\nname = Someone\n");
    client.call("ffgit_status", json!({})).unwrap();
}

#[test]
fn a_hook_file_that_is_too_large_or_too_deep() {
    let repo = TestRepo::base();
    let client = workspace(&repo);
    let listing = || {
        let here = json!({"worktreePath": repo.path()});
        let listing = under_the_cap(&client, || client.call("list_hooks", here));
        listing.unwrap().to_string()
    };
    repo.write("sproutgit.hooks.json", "[".repeat(500_000));
    assert!(listing().contains("nesting"), "{}", listing());
    lengthen(&repo.path().join("sproutgit.hooks.json"), GIBIBYTE);
    assert!(listing().contains("1 MiB"), "{}", listing());
}

#[test]
fn a_hook_that_prints_without_end() {
    let repo = TestRepo::base();
    let client = workspace(&repo);
    let script = format!(
        "head -c {} /dev/zero | tr '\\0' x; echo end",
        effort(128_u64, 2048) << 20
    );
    let hook = json!({"name": "loud", "trigger": "manual", "script": script});
    let id = client.call("create_local_hook", hook).unwrap()["id"].take();
    let runs = under_the_cap(&client, || {
        let run = json!({"hookId": id, "worktreePath": repo.path()});
        client.call("run_hook", run).unwrap();
        let wait = json!({"worktreePath": repo.path(), "waitSeconds": 45});
        client.call("list_hook_runs", wait).unwrap().to_string()
    });
    assert!(runs.contains("xxxend") && runs.len() < 6_000, "{runs}");
}

#[test]
fn an_import_that_never_ends() {
    let repo = TestRepo::base();
    let mut import = repo.sandbox().command(binary("sync-mcp"));
    let output = import.args(["import", "/dev/zero"]).output().unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(complaint.contains("16 MiB"), "{complaint}");
}
