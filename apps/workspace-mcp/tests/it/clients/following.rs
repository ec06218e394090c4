//! What becomes of entries as time goes by.

use std::net::TcpListener;

use gitward_core_git::Engine;
use gitward_store::StateDir;
use gitward_worktree_hooks::{ServerState, Workspace};

use super::*;

fn workspace(repo: &TestRepo) -> Workspace {
    let state = StateDir::at(repo.sandbox().state()).unwrap();
    Workspace::discover(Engine::default(), state, repo.path()).unwrap()
}

fn states(repo: &TestRepo) -> Vec<String> {
    let connections = workspace(repo).connections().unwrap();
    (connections.iter().map(|it| format!("{:?}", it.state))).collect()
}

#[test]
fn entries_follow_when_the_port_has_been_taken() {
    let repo = TestRepo::base();
    drop(Served::start(&repo, &["--port", "0"]));
    run(&repo, &["connect", "cursor"]);
    let port = workspace(&repo).port().unwrap();
    let _other_program = TcpListener::bind(("127.0.0.1", port)).unwrap();
    let state = || workspace(&repo).server_state().unwrap();
    assert_eq!(state(), ServerState::Stopped);

    let served = Served::start(&repo, &[]);
    assert_reaches(&repo, &entry(&repo, "cursor"));
    let (url, token) = (served.url.clone(), run(&repo, &["token"]));
    assert_eq!(state(), ServerState::Listening { url, token });
    drop(served);
    assert_eq!(state(), ServerState::Stopped);
}

#[test]
fn settings_added_to_an_entry_survive_a_new_token() {
    let repo = TestRepo::base();
    run(&repo, &["connect", "kiro"]);
    let file = file_of(&repo, ".kiro/settings/mcp.json");
    let mut settings = parse(&file);
    settings["mcpServers"]["sproutgit"]["disabled"] = json!(true);
    fs::write(&file, settings.to_string()).unwrap();
    let token = run(&repo, &["token", "--rotate"]);
    let entry = entry(&repo, "kiro");
    assert_eq!(entry["headers"]["Authorization"], format!("Bearer {token}"));
    assert_eq!(entry["disabled"], true);
}

#[test]
fn an_entry_removed_by_hand_stays_removed_until_the_next_connect() {
    let repo = TestRepo::base();
    run(&repo, &["connect", "claude"]);
    let (a, b) = (add(&repo, "a"), add(&repo, "b"));
    a.write(".mcp.json", "{}");
    run(&repo, &["restore", &remove(&repo, "a")]);
    run(&repo, &["token", "--rotate"]);
    assert_eq!(a.read(".mcp.json"), b"{}");
    assert_eq!(states(&repo), ["Current", "Missing", "Current"]);

    fs::remove_file(file_of(&repo, ".mcp.json")).unwrap();
    let c = add(&repo, "c");
    run(&repo, &["token", "--rotate"]);
    assert_eq!(states(&repo), ["Missing", "Missing", "Current", "Missing"]);

    run(&repo, &["connect", "claude"]);
    for worktree in [a, b, c] {
        assert!(entry(&worktree, "claude").is_object());
    }
}

#[test]
fn a_restored_worktree_catches_up() {
    let repo = TestRepo::base();
    run(&repo, &["connect", "claude"]);
    run(&repo, &["connect", "kiro"]);
    let worktree = add(&repo, "a");
    let id = remove(&repo, "a");
    run(&repo, &["token", "--rotate"]);
    run(&repo, &["connect", "cursor"]);
    run(&repo, &["disconnect", "kiro"]);
    let _served = Served::start(&repo, &["--port", "0"]);

    run(&repo, &["restore", &id]);
    assert_reaches(&repo, &entry(&worktree, "claude"));
    assert_reaches(&repo, &entry(&worktree, "cursor"));
    assert!(entry(&worktree, "kiro").is_null());
    assert_clean(&worktree);
}

#[test]
fn each_fault_of_an_entry_is_told_apart() {
    let repo = TestRepo::base();
    run(&repo, &["connect", "claude"]);
    let good = String::from_utf8(repo.read(".mcp.json")).unwrap();
    repo.write(".mcp.json", good.replace("Bearer ", "Bearer 0"));
    assert_eq!(states(&repo), ["StaleToken"]);
    repo.write(".mcp.json", good.replace("127.0.0.1:4", "127.0.0.1:3"));
    assert_eq!(states(&repo), ["StalePort"]);

    repo.write(".mcp.json", "{\n\"mcpServers\": [}");
    assert!(states(&repo)[0].starts_with("Unreadable"));
    let rotated = command(&repo, &["token", "--rotate"]).output().unwrap();
    let warning = String::from_utf8(rotated.stderr).unwrap();
    assert!(
        rotated.status.success() && warning.contains("line 2"),
        "{warning}"
    );
    assert_eq!(repo.read(".mcp.json"), b"{\n\"mcpServers\": [}");

    repo.write(".mcp.json", good);
    drop(Served::start(&repo, &["--port", "0"]));
    assert_eq!(states(&repo), ["Current"]);
}
