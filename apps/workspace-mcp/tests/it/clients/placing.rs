//! Which file gets an entry, and under what name.

use super::*;
use crate::refusal;

#[test]
fn a_tracked_file_is_never_edited() {
    let repo = TestRepo::base();
    repo.commit_file(".mcp.json", "{}\n", "share servers");
    let connected = command(&repo, &["connect", "claude"]).output().unwrap();
    let said = String::from_utf8([connected.stdout, connected.stderr].concat()).unwrap();
    assert!(
        said.contains("git tracks") && said.contains(".claude.json"),
        "{said}"
    );
    let worktree = add(&repo, "a");
    run(&repo, &["token", "--rotate"]);
    let _served = Served::start(&repo, &["--port", "0"]);
    assert_reaches(&repo, &claude_user_entries(&repo)["sproutgit-repo"]);
    assert_clean(&repo);
    assert_clean(&worktree);
    remove(&repo, "a");

    run(&repo, &["disconnect", "claude"]);
    assert!(claude_user_entries(&repo)["sproutgit-repo"].is_null());
}

#[test]
fn a_branch_may_track_the_file_where_the_root_does_not() {
    let repo = TestRepo::base();
    repo.git(&["switch", "-qc", "shared"]);
    repo.commit_file(".mcp.json", "{}\n", "share servers");
    repo.git(&["switch", "-q", "main"]);
    run(&repo, &["connect", "claude"]);
    assert!(claude_user_entries(&repo).is_null());

    let worktree = add(&repo, "shared");
    let _served = Served::start(&repo, &["--port", "0"]);
    assert_eq!(worktree.read(".mcp.json"), b"{}\n");
    assert_reaches(&repo, &claude_user_entries(&repo)["sproutgit-repo"]);
    assert_reaches(&repo, &entry(&repo, "claude"));
    remove(&repo, "shared");
}

#[test]
fn a_file_that_has_become_tracked_does_not_get_the_new_token() {
    let repo = TestRepo::base();
    run(&repo, &["connect", "claude"]);
    repo.git(&["add", "--force", ".mcp.json"]);
    repo.commit_all("by mistake");
    run(&repo, &["token", "--rotate"]);
    let _served = Served::start(&repo, &["--port", "0"]);
    assert_clean(&repo);
    assert_reaches(&repo, &claude_user_entries(&repo)["sproutgit-repo"]);
}

#[test]
fn a_file_that_a_branch_unignores_does_not_get_the_token() {
    let repo = TestRepo::base();
    repo.commit_file(".gitignore", ".vscode/*\n!.vscode/mcp.json\n", "share it");
    run(&repo, &["connect", "vscode"]);
    assert_clean(&repo);
    assert_clean(&add(&repo, "a"));
}

#[cfg(unix)]
#[test]
fn a_checkout_s_symlinks_lead_the_token_nowhere() {
    use std::os::unix::fs::symlink;

    let repo = TestRepo::base();
    let outside = repo.sandbox().root().join("outside");
    fs::create_dir(&outside).unwrap();
    repo.git(&["switch", "-qc", "links"]);
    repo.write("docs/mcp.json", "{}\n");
    symlink(outside.join("mcp.json"), file_of(&repo, ".mcp.json")).unwrap();
    symlink(&outside, file_of(&repo, ".kiro")).unwrap();
    symlink("docs", file_of(&repo, ".cursor")).unwrap();
    repo.commit_all("links");
    repo.git(&["switch", "-q", "main"]);
    let connect_all = || ["claude", "kiro", "cursor"].map(|it| run(&repo, &["connect", it]));

    connect_all();
    assert_clean(&add(&repo, "links"));
    remove(&repo, "links");
    repo.git(&["switch", "-q", "links"]);
    connect_all();
    run(&repo, &["token", "--rotate"]);
    assert_clean(&repo);
    assert_eq!(outside.read_dir().unwrap().count(), 0);
    assert!(claude_user_entries(&repo)["sproutgit-repo"].is_object());
}

#[cfg(unix)]
#[test]
fn a_person_s_own_symlink_is_written_through() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let repo = TestRepo::base();
    let kept = repo.sandbox().home().join("mcp.json");
    fs::write(&kept, "{}").unwrap();
    symlink(&kept, file_of(&repo, ".mcp.json")).unwrap();
    run(&repo, &["connect", "claude"]);
    assert!(file_of(&repo, ".mcp.json").is_symlink());
    assert!(parse(&kept)["mcpServers"]["sproutgit"].is_object());
    assert_eq!(kept.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn workspaces_of_one_name_keep_their_own_entries() {
    let first = TestRepo::base();
    let [a, b] = ["a/My  App.v2", "b/my-app-v2"].map(|it| TestRepo::init(first.sandbox(), it, &[]));
    for repo in [&a, &b, &a, &b] {
        run(repo, &["connect", "gemini", "--stdio"]);
    }
    let entries = || parse(&file_of(&first, "~/.gemini/settings.json"))["mcpServers"].take();
    assert_eq!(entries().as_object().unwrap().len(), 2);
    assert_reaches(&a, &entries()["sproutgit-my-app-v2"]);

    run(&a, &["disconnect", "gemini"]);
    run(&b, &["connect", "gemini", "--stdio"]);
    let left = entries();
    let left: Vec<_> = left.as_object().unwrap().values().collect();
    assert_eq!(left.len(), 1);
    assert_reaches(&b, left[0]);
}

#[test]
fn somebody_else_s_entry_of_our_name_is_kept() {
    let repo = TestRepo::base();
    let file = file_of(&repo, "~/.gemini/settings.json");
    let theirs = json!({"mcpServers": {"sproutgit-repo": {"url": "http://127.0.0.1:1/mcp"}}});
    repo.write(&file, theirs.to_string());
    run(&repo, &["connect", "gemini"]);
    assert_eq!(parse(&file)["mcpServers"].as_object().unwrap().len(), 2);
    run(&repo, &["disconnect", "gemini"]);
    assert_eq!(parse(&file), theirs);
}

#[test]
fn a_file_as_people_save_it_keeps_all_else() {
    let repo = TestRepo::base();
    let start =
        "\u{feff}{\r\n  // mine\r\n  \"servers\": {\r\n    \"other\": {\"command\": \"x\"},\r\n";
    let saved = format!("{start}  }},\r\n}}\r\n");
    repo.write(".vscode/mcp.json", &saved);
    run(&repo, &["connect", "vscode"]);
    let token = run(&repo, &["token", "--rotate"]);
    let text = String::from_utf8(repo.read(".vscode/mcp.json")).unwrap();
    assert!(text.starts_with(start) && text.contains(&token), "{text}");
    run(&repo, &["disconnect", "vscode"]);
    assert_eq!(repo.read(".vscode/mcp.json"), saved.as_bytes());
}

#[test]
fn a_broken_file_is_refused_and_nothing_is_connected() {
    let repo = TestRepo::base();
    repo.write(".mcp.json", "{\n\n]");
    assert!(refusal(command(&repo, &["connect", "claude"])).contains("line 3"));
    assert_eq!(repo.read(".mcp.json"), b"{\n\n]");
    assert!(entry(&add(&repo, "a"), "claude").is_null());
}

#[test]
fn a_bare_workspace_connects_its_worktrees() {
    let source = TestRepo::base();
    source.git(&["clone", "-q", "--bare", ".", "../project/.sproutgit/root"]);
    let workspace = TestRepo::at(source.sandbox(), source.sandbox().root().join("project"));
    run(&workspace, &["connect", "claude"]);
    let worktree = add(&workspace, "main");
    let _served = Served::start(&workspace, &["--port", "0"]);
    assert_reaches(&workspace, &entry(&workspace, "claude"));
    assert_reaches(&workspace, &entry(&worktree, "claude"));
    assert_clean(&worktree);
}
