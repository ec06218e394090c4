//! Finding the workspace.

use std::path::Path;

use gitward_testkit::{Fingerprint, TestRepo};
use serde_json::json;

use crate::{add_worktree, call_in, command_in, printed, refusal};

fn bare_clone(repo: &TestRepo, path: &str) -> TestRepo {
    let path = repo.sandbox().root().join(path);
    repo.git(&["clone", "-q", "--bare", ".", path.to_str().unwrap()]);
    TestRepo::at(repo.sandbox(), path)
}

#[track_caller]
fn assert_found_from(git: &TestRepo, folders: &[&Path], workspace: &Path, worktrees: usize) {
    let token = printed(command_in(git, workspace, &["token"]));
    let expected = json!({
        "workspacePath": workspace,
        "gitRepoPath": git.git(&["rev-parse", "--absolute-git-dir"]),
        "managedWorktreesPath": workspace.join(".sproutgit/worktrees"),
        "worktreeCount": worktrees,
        "defaultBranch": "main",
        "permissions": {"worktrees": false, "edit-hooks": false, "run-hooks": false},
    });
    for folder in folders.iter().chain([&workspace]) {
        assert_eq!(call_in(git, folder, "get_workspace_info"), expected);
        assert_eq!(printed(command_in(git, folder, &["token"])), token);
    }
}

#[test]
fn an_ordinary_repository_is_found_from_anywhere_and_left_alone() {
    let repo = TestRepo::base();
    repo.write("deep/er/file", "");
    let linked = add_worktree(&repo, "../linked");
    let before = Fingerprint::of(repo.path());
    let [deep, git_dir] = ["deep/er/", ".git"].map(|name| repo.path().join(name));
    assert_found_from(&repo, &[&deep, &git_dir, linked.path()], repo.path(), 2);
    before.assert_unchanged();
}

#[test]
fn a_bare_repository_is_a_workspace() {
    let bare = bare_clone(&TestRepo::base(), "bare.git");
    let linked = add_worktree(&bare, "../linked");
    assert_found_from(&bare, &[linked.path()], bare.path(), 1);
}

#[test]
fn a_folder_with_a_bare_root_is_a_workspace_even_inside_a_repository() {
    let outer = TestRepo::base();
    let bare = bare_clone(&outer, "repo/project/.sproutgit/root");
    let managed = add_worktree(&bare, "../worktrees/a");
    let project = outer.path().join("project");
    let folders = [managed.path(), bare.path(), &project.join(".sproutgit")];
    assert_found_from(&bare, &folders, &project, 1);
    assert_eq!(
        call_in(&bare, &project, "list_worktrees")[0]["isExternal"],
        false
    );
}

#[test]
fn a_folder_outside_any_repository_is_refused_with_the_next_step() {
    let repo = TestRepo::base();
    let home = repo.sandbox().home();
    assert!(refusal(command_in(&repo, &home, &["token"])).contains("-C DIR"));
    assert!(printed(command_in(&repo, &home, &["completions", "bash"])).contains("--rotate"));
}
