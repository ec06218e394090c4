//! `connect`: entries are read back by parsers that did not write them, and then used.

mod following;
mod placing;

use std::fs;
use std::path::{Path, PathBuf};

use gitward_testkit::{McpClient, Opening, TestRepo};
use serde_json::{Value, json};

use crate::http::Served;
use crate::{command, printed};

/// Each client, its file, and the key that holds its servers. The sandbox's repository is `repo`.
const CLIENTS: [(&str, &str, &str); 6] = [
    ("claude", ".mcp.json", "mcpServers"),
    ("cursor", ".cursor/mcp.json", "mcpServers"),
    ("kiro", ".kiro/settings/mcp.json", "mcpServers"),
    ("vscode", ".vscode/mcp.json", "servers"),
    ("gemini", "~/.gemini/settings.json", "mcpServers"),
    ("codex", "~/.codex/config.toml", "mcp_servers"),
];

#[track_caller]
fn run(repo: &TestRepo, args: &[&str]) -> String {
    printed(command(repo, args))
}

#[track_caller]
fn add(repo: &TestRepo, branch: &str) -> TestRepo {
    TestRepo::at(repo.sandbox(), run(repo, &["add", branch]))
}

/// Removes a worktree without force, and returns its id in the trash.
#[track_caller]
fn remove(repo: &TestRepo, branch: &str) -> String {
    run(repo, &["remove", branch]);
    let trash = crate::listed(repo, "trash");
    trash[0]["id"].as_str().unwrap().to_owned()
}

fn file_of(folder: &TestRepo, file: &str) -> PathBuf {
    match file.strip_prefix("~/") {
        Some(file) => folder.sandbox().home().join(file),
        None => folder.path().join(file),
    }
}

fn parse(file: &Path) -> Value {
    match fs::read_to_string(file) {
        Err(_) => Value::Null,
        Ok(text) if file.ends_with("config.toml") => basic_toml::from_str(&text).unwrap(),
        Ok(text) => serde_json::from_str(&text).unwrap(),
    }
}

/// The entry that a client finds in its usual file when started in `folder`, or null.
fn entry(folder: &TestRepo, client: &str) -> Value {
    let (_, file, key) = CLIENTS.into_iter().find(|it| it.0 == client).unwrap();
    let name = match file.starts_with('~') {
        true => "sproutgit-repo",
        false => "sproutgit",
    };
    parse(&file_of(folder, file))[key][name].clone()
}

/// The servers in Claude Code's user-level file.
fn claude_user_entries(repo: &TestRepo) -> Value {
    parse(&file_of(repo, "~/.claude.json"))["mcpServers"].clone()
}

#[track_caller]
fn assert_reaches(workspace: &TestRepo, entry: &Value) {
    // An entry must not depend on where the client starts.
    let elsewhere = TestRepo::at(workspace.sandbox(), workspace.sandbox().root());
    let client = McpClient::configured(&elsewhere, entry, Opening::Handshake);
    let info = client.call("get_workspace_info", json!({})).unwrap();
    assert_eq!(info["workspacePath"], json!(workspace.path()));
}

#[track_caller]
fn assert_all_reach(workspace: &TestRepo, folders: &[&TestRepo]) {
    for folder in folders {
        for (client, ..) in CLIENTS {
            assert_reaches(workspace, &entry(folder, client));
        }
        assert_clean(folder);
    }
}

#[track_caller]
fn assert_clean(folder: &TestRepo) {
    assert_eq!(folder.git(&["status", "--porcelain"]), "");
}

#[test]
fn every_client_reaches_the_server_through_each_change() {
    let repo = TestRepo::base();
    let earlier = add(&repo, "earlier");
    for (client, ..) in CLIENTS {
        run(&repo, &["connect", client]);
    }
    let chosen = entry(&repo, "claude")["url"].clone();
    let served = Served::start(&repo, &[]);
    assert_eq!(served.url, chosen);
    let later = add(&repo, "feature/later");
    let folders = [&repo, &earlier, &later];
    assert_all_reach(&repo, &folders);

    run(&repo, &["token", "--rotate"]);
    assert_all_reach(&repo, &folders);

    drop(served);
    let served = Served::start(&repo, &["--port", "0"]);
    assert_eq!(entry(&later, "kiro")["url"], served.url);
    assert_all_reach(&repo, &folders);

    for (client, ..) in CLIENTS {
        run(&repo, &["disconnect", client]);
    }
    let last = add(&repo, "last");
    for folder in [&repo, &earlier, &later, &last] {
        assert!(CLIENTS.iter().all(|it| entry(folder, it.0).is_null()));
        assert_clean(folder);
    }
}

#[test]
fn every_client_starts_its_own_server_with_stdio() {
    let repo = TestRepo::base();
    for (client, ..) in CLIENTS {
        run(&repo, &["connect", client]);
        run(&repo, &["connect", client, "--stdio"]);
    }
    let later = add(&repo, "later");
    run(&repo, &["token", "--rotate"]);
    drop(Served::start(&repo, &["--port", "0"]));
    assert_all_reach(&repo, &[&repo, &later]);
    assert_eq!(entry(&later, "vscode")["type"], "stdio");
    let forwarded = &entry(&repo, "codex")["env_vars"];
    assert!(forwarded.to_string().contains("SSH_AUTH_SOCK"));
}

#[test]
fn a_printed_snippet_works_too() {
    let repo = TestRepo::base();
    let _served = Served::start(&repo, &["--port", "0"]);
    for options in [&["config"][..], &["config", "--stdio"]] {
        let json: Value = serde_json::from_str(&run(&repo, options)).unwrap();
        assert_reaches(&repo, &json["mcpServers"]["sproutgit"]);
        let toml = run(&repo, &[options, &["--format", "toml"]].concat());
        let toml: Value = basic_toml::from_str(&toml).unwrap();
        assert_reaches(&repo, &toml["mcp_servers"]["sproutgit"]);
    }
    assert!(entry(&repo, "claude").is_null());
}
