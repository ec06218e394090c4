//! Where an entry goes, in and around real repositories.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use gitward_client_config::{Client, Clients, Connected, Entry, Error, Home, Result, Scope};
use gitward_core_git::{Engine, EngineOptions, GitFacts};
use gitward_testkit::TestRepo;

fn connect(repo: &TestRepo, client: Client, project: &Path) -> Result<Connected> {
    let engine = Engine::new(EngineOptions {
        user_config: false,
        ..EngineOptions::default()
    });
    let clients = Clients::new(Home::at(repo.sandbox().home()), GitFacts(engine));
    clients.connect(
        client,
        Some(project),
        &Entry::http("ours", "http://127.0.0.1:45983/mcp", "token"),
    )
}

fn status(repo: &TestRepo) -> String {
    repo.git(&["status", "--porcelain", "--untracked-files=all"])
}

#[test]
fn exactly_the_file_with_the_secret_is_excluded_and_only_once() {
    let repo = TestRepo::base();
    repo.write(".git/info/exclude", "mine");
    repo.write("aXb/.mcp.json", "{}");
    for folder in ["", "a*b", "[x] \\", ""] {
        connect(&repo, Client::Claude, &repo.path().join(folder)).unwrap();
    }
    assert_eq!(status(&repo), "?? aXb/.mcp.json");
    let list = String::from_utf8(repo.read(".git/info/exclude")).unwrap();
    assert!(
        list.starts_with("mine\n.gitward-draft-*\n/.mcp.json\n") && list.lines().count() == 5,
        "{list}"
    );
}

#[test]
fn a_linked_worktree_is_covered_too() {
    let repo = TestRepo::base();
    repo.git(&["worktree", "add", "../linked"]);
    fs::remove_dir_all(repo.path().join(".git/info")).ok();
    let linked = TestRepo::at(repo.sandbox(), repo.path().join("../linked"));
    let connected = connect(&repo, Client::Kiro, linked.path()).unwrap();
    assert_eq!(connected.place.scope, Scope::Project);
    assert_eq!(status(&linked), "");
}

#[test]
fn no_secret_is_written_where_git_refuses_to_ignore_it() {
    let repo = TestRepo::base();
    repo.commit_file(
        ".gitignore",
        ".vscode/*\n!.vscode/mcp.json\n",
        "share servers",
    );
    let error = connect(&repo, Client::VsCode, repo.path()).unwrap_err();
    assert_eq!(error.code(), "exposed_config");
    assert_eq!(status(&repo), "");
}

#[test]
fn a_tracked_file_is_safe_by_any_way_that_leads_to_it() {
    let repo = TestRepo::base();
    repo.write("shared/mcp.json", "{}");
    repo.commit_file(".gemini/settings.json", "{}", "share servers");
    fs::remove_dir_all(repo.path().join(".gemini")).unwrap();
    symlink("shared/mcp.json", repo.path().join(".mcp.json")).unwrap();
    symlink("shared", repo.path().join(".cursor")).unwrap();
    let before = status(&repo);
    for client in [Client::Claude, Client::Cursor, Client::Gemini] {
        let place = connect(&repo, client, repo.path()).unwrap().place;
        assert_eq!(place.scope, Scope::User, "{client}");
        assert_eq!(
            place.instead_of.unwrap(),
            client.project_file(repo.path()).path()
        );
    }
    assert_eq!(status(&repo), before);
}

#[test]
fn a_user_level_file_among_tracked_dotfiles_is_refused() {
    let repo = TestRepo::base();
    repo.commit_file(".mcp.json", "{}", "share servers");
    let dotfiles = TestRepo::init(repo.sandbox(), "dotfiles", &[]);
    dotfiles.commit_file("claude.json", "{}", "keep settings");
    let kept = dotfiles.path().join("claude.json");
    symlink(&kept, repo.sandbox().home().join(".claude.json")).unwrap();
    let error = connect(&repo, Client::Claude, repo.path()).unwrap_err();
    assert!(matches!(error, Error::Tracked(path) if path == kept));
    assert_eq!(status(&dotfiles), "");
}
