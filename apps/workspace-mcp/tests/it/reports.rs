//! Reports of finished work.

use gitward_testkit::{McpClient, Opening, TestRepo};
use serde_json::json;

use crate::http::Served;
use crate::{column, command, listed, printed};

#[test]
fn a_report_through_any_process_is_kept_and_printed_as_text() {
    let repo = TestRepo::base();
    let mut served = Served::start(&repo, &["--port", "0"]);
    let token = printed(command(&repo, &["token"]));
    let over_http = McpClient::http(&served.url, &token, Opening::Handshake);
    let over_stdio = McpClient::stdio(command(&repo, &["stdio"]), Opening::Handshake);
    for (client, summary, shown) in [
        (&over_http, "one\nEndpoint: x", r"one\nEndpoint: x"),
        (&over_stdio, "\u{1b}[2Jtwo", "[2Jtwo"),
    ] {
        let answer = client.call(
            "report_session_done",
            json!({"worktreePath": ".", "summary": summary}),
        );
        assert_eq!(
            answer.unwrap(),
            json!({"acknowledged": true, "worktreePath": repo.path()})
        );
        let line = served.next_line();
        assert!(line.ends_with(shown) && !line.contains('\u{1b}'), "{line}");
    }
    for (arguments, code) in [
        (
            json!({"worktreePath": ".", "summary": "x".repeat(16_001)}),
            "invalid_argument",
        ),
        (json!({"worktreePath": "nowhere"}), "unknown_worktree"),
    ] {
        let refused = over_stdio.call("report_session_done", arguments);
        assert_eq!(refused.unwrap_err().code, code);
    }
    let summaries = column(&listed(&repo, "reports"), "summary");
    assert_eq!(summaries, json!(["\u{1b}[2Jtwo", "one\nEndpoint: x"]));
    assert!(!printed(command(&repo, &["reports"])).contains('\u{1b}'));
}

#[test]
fn a_new_worktree_does_not_inherit_the_report_of_an_old_one() {
    let repo = TestRepo::base();
    let path = printed(command(&repo, &["add", "a"]));
    let report = json!({"worktreePath": path, "summary": "done"}).to_string();
    printed(command(&repo, &["call", "report_session_done", &report]));
    assert_eq!(listed(&repo, "list")[1]["lastReport"]["summary"], "done");
    printed(command(&repo, &["remove", "a"]));
    printed(command(&repo, &["add", "a"]));
    assert_eq!(listed(&repo, "list")[1]["lastReport"], json!(null));
}

#[cfg(target_os = "linux")]
#[test]
fn the_notifier_gets_the_summary_as_data() {
    let repo = TestRepo::base();
    let bin = repo.sandbox().root();
    let script = r#"cd "$HOME"; mkfifo told; printf '#!/bin/sh\nprintf "%%s|" "$@" >"$HOME/told"' >../notify-send; chmod +x ../notify-send"#;
    let mut install = repo.sandbox().command("sh");
    install.args(["-ec", script]);
    printed(install);
    let mut server = command(&repo, &["stdio"]);
    server.env("PATH", bin).env_remove("GITWARD_NOTIFY");
    let client = McpClient::stdio(server, Opening::Handshake);
    let report = json!({"worktreePath": ".", "summary": "-u <b>$(id)"});
    client.call("report_session_done", report).unwrap();
    let told = std::fs::read_to_string(repo.sandbox().home().join("told")).unwrap();
    assert!(
        told.ends_with("|--|Done: main|-u &lt;b&gt;$(id)|"),
        "{told}"
    );
}
