//! `connect`, `disconnect` and `config`.

use std::fs;
use std::path::Path;

use gitward_testkit::TestRepo;
use gitward_testkit::configured::{self, CLIENTS, project_file, user_file};
use serde_json::{Value, json};

use crate::approval_mcp;

/// The exit code, and all that was printed.
fn run(repo: &TestRepo, folder: &Path, args: &[&str]) -> (i32, String) {
    let output = approval_mcp(repo)
        .current_dir(folder)
        .args(args)
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

#[track_caller]
fn succeed(repo: &TestRepo, args: &[&str]) -> String {
    let (code, printed) = run(repo, repo.path(), args);
    assert_eq!(code, 0, "{printed}");
    printed
}

#[track_caller]
fn assert_reaches(repo: &TestRepo, entry: &Value) {
    let server = configured::start(repo.sandbox(), entry);
    let log = server
        .call("ffgit_log", json!({"repo_path": repo.path()}))
        .unwrap();
    assert_eq!(
        log["commits"][0]["subject"],
        repo.git(&["log", "-1", "--format=%s"])
    );
}

#[test]
fn every_clients_entry_reaches_the_server() {
    let repo = TestRepo::base();
    let inner = repo.path().join("inner");
    fs::create_dir(&inner).unwrap();
    for client in CLIENTS {
        assert_eq!(run(&repo, &inner, &["connect", client]).0, 0);
        let file = match client {
            "gemini" | "codex" => user_file(client, repo.sandbox()),
            _ => project_file(client, repo.path()),
        };
        let entry = configured::entry(client, &file, "ffgit");
        assert_eq!(entry["env"]["GITWARD_HOME"], json!(repo.sandbox().state()));
        assert_reaches(&repo, &entry);

        assert!(succeed(&repo, &["connect", client]).contains("already"));
        succeed(&repo, &["disconnect", client]);
        assert!(!file.exists(), "{client}");
    }
}

#[test]
fn a_tracked_file_is_passed_over_for_the_users() {
    let repo = TestRepo::base();
    repo.commit_file(".mcp.json", "{}\n", "share servers");
    assert!(succeed(&repo, &["connect", "claude"]).contains("tracked by git"));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    let file = user_file("claude", repo.sandbox());
    assert_reaches(&repo, &configured::entry("claude", &file, "ffgit"));
    succeed(&repo, &["disconnect", "claude"]);
    assert!(!file.exists());
}

#[test]
fn a_user_level_entry_gains_each_project_until_folders_are_named() {
    let first = TestRepo::base();
    let second = TestRepo::init(first.sandbox(), "second", &[]);
    let args =
        || configured::entry("codex", &user_file("codex", first.sandbox()), "ffgit")["args"].take();
    succeed(&first, &["connect", "codex"]);
    succeed(&second, &["connect", "codex"]);
    assert_eq!(args(), json!(["--allow", first.path(), second.path()]));
    succeed(&second, &["connect", "--allow", ".", "codex"]);
    assert_eq!(args(), json!(["--allow", second.path()]));
}

#[test]
fn disconnecting_says_where_the_entry_remains() {
    let repo = TestRepo::base();
    succeed(&repo, &["connect", "kiro", "--scope", "user"]);
    assert!(succeed(&repo, &["disconnect", "kiro"]).contains("still finds"));
    assert!(succeed(&repo, &["disconnect", "kiro", "--scope", "user"]).contains("Removed"));
}

#[test]
fn a_clients_own_variable_moves_its_file() {
    let repo = TestRepo::base();
    let moved = repo.sandbox().root().join("moved");
    for (client, variable, file) in [
        ("codex", "CODEX_HOME", "config.toml"),
        ("claude", "CLAUDE_CONFIG_DIR", ".claude.json"),
    ] {
        let mut connect = approval_mcp(&repo);
        connect
            .args(["connect", client, "--scope", "user"])
            .env(variable, &moved);
        assert!(connect.output().unwrap().status.success());
        assert!(configured::entry(client, &moved.join(file), "ffgit").is_object());
    }
}

#[test]
fn the_printed_entry_reaches_the_server() {
    let repo = TestRepo::base();
    for (client, format) in [("claude", "json"), ("codex", "toml")] {
        let file = repo.sandbox().root().join("printed").with_extension(format);
        fs::write(&file, succeed(&repo, &["config", "--format", format])).unwrap();
        assert_reaches(&repo, &configured::entry(client, &file, "ffgit"));
    }
}

#[test]
fn an_unknown_client_or_folder_is_wrong_usage() {
    let repo = TestRepo::base();
    let (code, said) = run(&repo, repo.path(), &["connect", "emacs"]);
    assert!(code == 2 && said.contains("vscode"), "{said}");
    assert_eq!(
        run(
            &repo,
            repo.path(),
            &["connect", "claude", "--allow", "gone"]
        )
        .0,
        2
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}
