//! `connect`, `disconnect` and `config`.

use std::fs;

use gitward_testkit::TestRepo;
use gitward_testkit::configured::{self, CLIENTS, user_file};
use serde_json::{Value, json};

use crate::{add, command, run, stdout};

const NAME: &str = "git-repo-sync";

#[test]
fn every_clients_entry_reaches_the_server() {
    let source = TestRepo::base();
    add(&source, "notes");
    for client in CLIENTS {
        stdout(&source, &["connect", client]);
        let file = user_file(client, source.sandbox());
        let server = configured::start(source.sandbox(), &configured::entry(client, &file, NAME));
        let status = server.call("get_sync_status", json!({})).unwrap();
        assert_eq!(status[0]["name"], "notes", "{client}");

        stdout(&source, &["disconnect", client]);
        assert!(!file.exists(), "{client}");
    }
}

#[test]
fn connecting_again_brings_a_new_key_and_the_persons_language() {
    let source = TestRepo::base();
    stdout(&source, &["connect", "codex"]);
    let regenerated = command(&source, &["key", "--regenerate"]).output().unwrap();
    assert!(String::from_utf8_lossy(&regenerated.stderr).contains("sync-mcp connect"));
    let key = stdout(&source, &["key"]);
    assert_eq!(regenerated.stdout.trim_ascii(), key.trim().as_bytes());
    let output = (command(&source, &["connect", "codex"]).env("GIT_REPO_SYNC_LANG", "zh")).output();
    let said = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(said.contains("写入") && !said.contains(&key), "{said}");

    let entry = configured::entry("codex", &user_file("codex", source.sandbox()), NAME);
    assert_eq!(entry["env"]["GIT_REPO_SYNC_API_KEY"], key);
    assert_eq!(entry["env"]["GIT_REPO_SYNC_LANG"], "zh");
}

#[test]
fn a_key_in_a_project_stays_out_of_git() {
    let source = TestRepo::base();
    let mut connect = command(&source, &["connect", "cursor", "--scope", "project"]);
    assert!(
        connect
            .current_dir(source.path())
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(
        source.git(&["status", "--porcelain", "--ignored"]),
        "!! .cursor/"
    );
}

#[test]
fn a_broken_file_is_named_with_its_line() {
    let source = TestRepo::base();
    fs::write(user_file("claude", source.sandbox()), "{\n  \"a\": ?\n}").unwrap();
    let (code, said) = run(&source, &["connect", "claude"]);
    assert!(code == 1 && said.contains(".claude.json, line 2"), "{said}");
}

#[test]
fn the_printed_entry_reaches_the_server() {
    let source = TestRepo::base();
    let printed: Value = serde_json::from_str(&stdout(&source, &["config"])).unwrap();
    let server = configured::start(source.sandbox(), &printed["mcpServers"][NAME]);
    assert!(server.tool_names().contains(&"sync_repo".to_owned()));
}
