//! The server process writes no file, whichever tool is called.

use std::collections::BTreeSet;

use gitward_testkit::{Fingerprint, TestRepo};
use serde_json::json;

use super::*;

/// A stopped rebase with an edit of each kind, so that the tools have work to do.
fn busy_repository() -> TestRepo {
    let repo = TestRepo::fork();
    repo.try_git(&["rebase", "t"]);
    repo.write("staged", "x\n");
    repo.git(&["add", "staged"]);
    repo.write("new", "x\n");
    repo
}

/// Calls every tool, in an order in which most changes can succeed. Returns how each call ended.
fn call_every_tool(client: &McpClient) -> Vec<String> {
    let calls = [
        ("ffgit_status", json!({})),
        ("ffgit_branches", json!({})),
        ("ffgit_log", json!({"code": "t"})),
        ("ffgit_show_commit", json!({"commit": "HEAD"})),
        ("ffgit_diff", json!({})),
        ("ffgit_blame", json!({"path": "f", "ref": "t"})),
        (
            "ffgit_line_history",
            json!({"path": "f", "start_line": 1, "end_line": 1}),
        ),
        ("ffgit_grep", json!({"text": "t"})),
        ("ffgit_conflicts", json!({})),
        ("ffgit_unstage", json!({"paths": ["staged"]})),
        (
            "ffgit_resolve_conflict",
            json!({"path": "f", "content": "both\n"}),
        ),
        ("ffgit_continue", json!({})),
        ("ffgit_skip", json!({})),
        ("ffgit_abort", json!({})),
        ("ffgit_stage", json!({"paths": ["new"]})),
        ("ffgit_commit", json!({"message": "m"})),
        ("ffgit_create_branch", json!({"name": "x", "switch": true})),
        ("ffgit_stash", json!({"include_untracked": true})),
        ("ffgit_backups", json!({})),
        ("ffgit_change_status", json!({"id": "none"})),
    ];
    let called: BTreeSet<_> = calls.iter().map(|(tool, _)| (*tool).to_owned()).collect();
    assert_eq!(called, client.tool_names().into_iter().collect());
    let ending = |(tool, arguments)| match client.call(tool, arguments) {
        Ok(result) => result["state"].as_str().unwrap_or("read").to_owned(),
        Err(failure) => failure.code,
    };
    calls.into_iter().map(ending).collect()
}

fn count(endings: &[String], wanted: &str) -> usize {
    endings.iter().filter(|ending| *ending == wanted).count()
}

/// A client whose server has its temporary folder in the sandbox too.
fn confined_client(repo: &TestRepo) -> McpClient {
    let mut server = server(repo);
    server.env("TMPDIR", repo.sandbox().home());
    McpClient::stdio(server, Opening::Handshake)
}

#[test]
fn with_no_app_not_even_the_state_folder_is_made() {
    let repo = busy_repository();
    let everything = Fingerprint::of(repo.sandbox().root());
    let client = confined_client(&repo);
    let endings = call_every_tool(&client);
    assert!(client.close().success());
    assert!(count(&endings, "app_not_running") >= 5, "{endings:?}");
    everything.assert_unchanged();
}

#[test]
fn with_a_declining_app_only_the_apps_history_changes() {
    let repo = busy_repository();
    let _app = app(&repo, &["--policy", "off"]);
    let everything = Fingerprint::of(repo.sandbox().root());
    let endings = call_every_tool(&confined_client(&repo));
    assert!(count(&endings, "changes_off") >= 5, "{endings:?}");
    let mut changed = everything.changes();
    changed.retain(|path| !path.starts_with(repo.sandbox().state()));
    assert_eq!(changed, BTreeSet::new());
}

#[test]
#[cfg(target_os = "linux")]
fn while_changes_run_the_servers_system_calls_only_read() {
    const READING: [&str; 14] = [
        "access",
        "faccessat",
        "faccessat2",
        "getcwd",
        "inotify_add_watch",
        "newfstatat",
        "open",
        "openat",
        "openat2",
        "readlink",
        "readlinkat",
        "stat",
        "statfs",
        "statx",
    ];
    let repo = busy_repository();
    if !repo.sandbox().has_program("strace") {
        return;
    }
    let _app = app(&repo, &["--policy", "allow"]);
    let (server, log) = (server(&repo), repo.sandbox().root().join("calls"));
    // Every call that names a file: no file can be made, changed or run without one.
    let mut traced = repo.sandbox().command("strace");
    traced
        .args(["--follow-forks", "--trace=%file", "--output"])
        .arg(&log);
    traced.arg(server.get_program()).args(server.get_args());
    let client = McpClient::stdio(traced, Opening::Handshake);
    let endings = call_every_tool(&client);
    assert!(client.close().success());
    assert_eq!(count(&endings, "done"), 7, "{endings:?}");

    let log = std::fs::read_to_string(log).unwrap();
    assert!(log.contains(".git/index"));
    // The first line is the server's own start, and it opens its stdout again to answer on.
    let calls = log.lines().skip(1);
    for line in calls.filter(|line| !line.contains("\"/proc/self/fd/1\"")) {
        let call = line.split_whitespace().nth(1).unwrap();
        if let Some((name, _)) = call.split_once('(') {
            let writes =
                ["O_WRONLY", "O_RDWR", "O_CREAT", "O_TRUNC"].map(|flag| line.contains(flag));
            assert!(READING.contains(&name) && writes == [false; 4], "{line}");
        }
    }
}
