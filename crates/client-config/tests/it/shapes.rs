//! Each client gets the keys that it reads.

use gitward_client_config::{Client, Entry, Format, Launch, snippet};
use gitward_testkit::configured::parse;
use serde_json::{Value, json};

use crate::{Rig, http, stdio};

fn written(client: Client, entry: &Entry) -> Value {
    let rig = Rig::new(client);
    rig.put(entry);
    parse(rig.file.path())
}

fn keyed() -> Entry {
    let launch = Launch {
        command: "/my bin/ours".into(),
        args: vec!["--allow".into(), "/it's $HOME".into()],
        pass_on: vec!["SSH_AUTH_SOCK".into(), "GIT_SSH_COMMAND".into()],
        ..Launch::default()
    };
    Entry::stdio("ours", launch.with_env("API_KEY", "k"))
}

#[test]
fn http_entries() {
    let (url, bearer) = (
        "http://127.0.0.1:45983/mcp",
        json!({"Authorization": "Bearer t"}),
    );
    let typed = json!({"ours": {"type": "http", "url": url, "headers": bearer}});
    let plain = json!({"ours": {"url": url, "headers": bearer}});
    for client in Client::ALL {
        let expected = match client {
            Client::Claude | Client::Gemini => json!({"mcpServers": typed}),
            Client::Cursor | Client::Kiro => json!({"mcpServers": plain}),
            Client::VsCode => json!({"servers": typed}),
            Client::Codex => json!({"mcp_servers": {"ours": {"url": url, "http_headers": bearer}}}),
        };
        assert_eq!(written(client, &http("t")), expected, "{client}");
    }
}

#[test]
fn variables_are_passed_on_only_where_an_unset_one_does_no_harm() {
    let env = |client| written(client, &keyed())["mcpServers"]["ours"]["env"].take();
    assert_eq!(env(Client::Claude), json!({"API_KEY": "k"}));
    assert_eq!(env(Client::Kiro), json!({"API_KEY": "k"}));
    assert_eq!(
        env(Client::Cursor),
        json!({"API_KEY": "k", "SSH_AUTH_SOCK": "${env:SSH_AUTH_SOCK}"})
    );
    assert_eq!(
        env(Client::Gemini),
        json!({"API_KEY": "k", "SSH_AUTH_SOCK": "${SSH_AUTH_SOCK}"})
    );
    let codex = written(Client::Codex, &keyed());
    assert_eq!(
        codex["mcp_servers"]["ours"]["env_vars"],
        json!(["SSH_AUTH_SOCK", "GIT_SSH_COMMAND"])
    );
    assert!(keyed().holds_secret() && !stdio(&[]).holds_secret());
}

#[test]
fn a_state_folder_that_is_no_longer_set_leaves_the_entry() {
    let old = r#"{"mcpServers": {"ours": {"command": "x", "env": {"GITWARD_HOME": "/old", "MINE": "1"}}}}"#;
    let rig = Rig::with(Client::Kiro, old);
    rig.put(&stdio(&[]));
    assert_eq!(
        parse(rig.file.path())["mcpServers"]["ours"]["env"],
        json!({"MINE": "1"})
    );
}

#[test]
fn a_snippet_is_what_connecting_would_write() {
    for (client, format) in [
        (Client::Claude, Format::Json),
        (Client::Codex, Format::Toml),
    ] {
        let rig = Rig::new(client);
        rig.put(&keyed());
        assert_eq!(snippet(&keyed(), format) + "\n", rig.text());
    }
}

#[cfg(unix)]
#[test]
fn a_shell_reads_a_command_line_back_word_for_word() {
    use gitward_client_config::add_command;

    let line = add_command(Client::Codex, &keyed()).unwrap();
    let mut shell = gitward_testkit::Sandbox::new().command("sh");
    let output = shell
        .current_dir("/")
        .args(["-c", &format!("printf '%s|' {line}")])
        .output();
    assert_eq!(
        String::from_utf8(output.unwrap().stdout).unwrap(),
        "codex|mcp|add|ours|--env|API_KEY=k|--|/my bin/ours|--allow|/it's $HOME|"
    );
    assert_eq!(add_command(Client::Codex, &http("t")), None);
}
