use gitward_testkit::{McpClient, Opening, TestRepo};
use serde_json::json;

use crate::{command, connect, outcome, register, server, stdout};

#[test]
fn lists_are_windowed_filtered_and_summed_up() {
    let source = TestRepo::base();
    let client = connect(&source);
    let _targets = ["c", "a", "b"].map(|name| register(&client, &source, name));
    let window = client
        .call("list_repos", json!({"offset": 1, "limit": 1}))
        .unwrap();
    assert_eq!(
        (window.as_array().unwrap().len(), &window[0]["name"]),
        (1, &json!("b"))
    );
    assert_eq!(
        client.call("list_repos", json!({"summary": true})).unwrap()["counts"]["idle"],
        3
    );
    assert_eq!(
        client
            .call("get_sync_status", json!({"status": "failed"}))
            .unwrap(),
        json!([])
    );
    assert_eq!(
        client
            .call("sync_repo", json!({"id": "x"}))
            .unwrap_err()
            .code,
        "not_found"
    );
}

#[test]
fn only_the_current_key_opens_the_server() {
    let source = TestRepo::base();
    let running = connect(&source);
    let old = stdout(&source, &["key"]);
    assert!(old.starts_with("grs_") && old.len() == 36);
    assert_ne!(stdout(&source, &["key", "--regenerate"]), old);
    assert_eq!(
        running.request("tools/list", json!({})).unwrap_err().code,
        -32001
    );

    let mut flag_wins = server(&source);
    flag_wins.args(["--api-key", &old]);
    for refused in [command(&source, &["mcp"]), flag_wins] {
        let client = McpClient::stdio(refused, Opening::Manual);
        assert_eq!(client.initialize(json!({})).unwrap_err().code, -32001);
    }
}

#[test]
fn one_stored_message_is_read_in_each_readers_language() {
    let source = TestRepo::base();
    register(&connect(&source), &source, "r");
    stdout(&source, &["call", "sync_repo", r#"{"id": "r"}"#]);
    for (variable, locale, is_english) in [
        ("", None, false),
        ("", Some("fr"), true),
        ("", Some("zh-TW"), false),
        ("en", Some("zh"), true),
    ] {
        let mut server = server(&source);
        server.env("GIT_REPO_SYNC_LANG", variable);
        let client = McpClient::stdio(server, Opening::Manual);
        client.initialize(json!({"locale": locale})).unwrap();
        for text in [
            &outcome(&client, "r")["lastMessage"],
            &client.tools()[0]["description"],
        ] {
            assert_eq!(text.as_str().unwrap().is_ascii(), is_english, "{text}");
        }
    }
}

#[test]
fn consent_cannot_be_given_without_a_terminal() {
    let output = command(&TestRepo::base(), &["allow-target", "example.com/a"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("terminal"));
}
