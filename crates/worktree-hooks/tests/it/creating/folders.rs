//! Where new worktrees go.

use gitward_worktree_hooks::ListRequest;

use super::*;

#[test]
fn bare_repositories_get_worktrees() {
    let origin = TestRepo::base();
    for (name, top) in [("b.git", "b.git"), ("w/.sproutgit/root", "w")] {
        let added = add(&clone_of(&origin, &["--bare"], name), "a");
        let top = origin.sandbox().root().join(top);
        assert_eq!(added.path(), top.join(".sproutgit/worktrees/a"));
        assert_eq!(added.read("f"), b"base\n");
    }
}

#[test]
fn worktrees_stay_managed_and_hidden_when_the_folder_changes() {
    let repo = TestRepo::base();
    add(&repo, "first");
    for (folder, name) in [
        ("trees/here", "a"),
        ("../outside", "b"),
        ("trees/here/", "c"),
    ] {
        let chosen = workspace(&repo).set_managed_folder(folder).unwrap();
        assert_eq!(add(&repo, name).path(), chosen.join(name));
    }
    assert!(repo.sandbox().root().join("outside/b/f").exists());
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    let listed = workspace(&repo).list_worktrees(&ListRequest::default());
    let managed = listed.unwrap().into_iter().filter(|one| !one.is_external);
    assert_eq!(managed.count(), 5);
}

#[test]
fn a_folder_that_has_another_use_is_refused() {
    let repo = TestRepo::base();
    repo.commit_file("src/g", "g\n", "g");
    for folder in ["", ".", "src", "f", "f/x", ".git/x", ".sproutgit"] {
        let error = workspace(&repo).set_managed_folder(folder).unwrap_err();
        assert_eq!(error.code(), "invalid_argument", "{folder}");
    }
    workspace(&repo).set_managed_folder("..").unwrap();
    assert_fails_cleanly(&repo, json!({"newBranch": "repo/x"}), "nested_worktree");
}
