//! What comes back.

use std::fs;

use gitward_testkit::{Snapshot, Tangle};

use super::*;

#[test]
fn everything_survives_garbage_collection() {
    for format in ["files", "reftable"] {
        let sandbox = gitward_testkit::Sandbox::new();
        let main = TestRepo::init(&sandbox, "repo", &[&format!("--ref-format={format}")]);
        main.commit_file(".gitignore", "/data\n", "base");
        let project = Project::around(main);
        let a = project.add("feature/a");
        a.commit_file("f", "first\n", "first");
        a.commit_file("g", "amended away\n", "second");
        a.git(&["reset", "-q", "--hard", "HEAD~"]);
        a.commit_file("g", "second\n", "second");
        a.git(&["branch", "--set-upstream-to=main"]);
        project.main.commit_file("f", "main\n", "conflicting");
        a.try_git(&["rebase", "main"]);
        a.write("deep/staged", "only in the index\n");
        a.git(&["add", "deep"]);
        a.write("deep/staged", "only on disk\n");
        a.write("data/dev.sqlite", "precious");
        let before = Snapshot::of(&a);

        let removed = project.remove(&a, forced());
        assert!(removed.delete_branch && !project.has_branch("feature/a"));
        assert!(
            !project
                .main
                .git(&["config", "--list"])
                .contains("branch.feature")
        );
        project.collect_garbage();
        let (a, restored) = project.restore(&removed);
        assert_eq!(restored.notes, [""; 0]);
        before.assert_same(&Snapshot::of(&a));
        a.git(&["fsck", "--no-dangling"]);
        a.git(&["rebase", "--abort"]);
        assert_eq!(a.git(&["rev-parse", "--abbrev-ref", "@{upstream}"]), "main");
        assert_eq!(project.workspace.trash().expect("a list"), []);
    }
}

#[test]
fn a_linked_worktree_in_any_state_comes_back() {
    let mut tried = 0;
    for tangle in (0..40).map(Tangle::new) {
        let Some(main) = tangle
            .other
            .filter(|_| tangle.repo.path().join(".git").is_file())
        else {
            continue;
        };
        let project = Project::around(main);
        let path = project.workspace.managed_folder().join("tangle");
        fs::create_dir_all(project.workspace.managed_folder()).expect("a folder");
        let places = [tangle.repo.path(), &path].map(|it| it.to_string_lossy());
        project
            .main
            .git(&["worktree", "move", &places[0], &places[1]]);
        let worktree = TestRepo::at(project.main.sandbox(), &path);
        let before = Snapshot::of(&worktree).without_stash();
        let removed = project.remove(&worktree, forced());
        project.collect_garbage();
        project.restore(&removed);
        before.assert_same(&Snapshot::of(&worktree).without_stash());
        tried += 1;
    }
    assert!(tried > 0);
}

#[test]
fn a_reused_path_and_branch_are_not_overwritten() {
    let project = Project::new();
    let (a, sub) = project.add_with_submodule("a");
    let inner_tip = sub.commit_file("lib", "mine\n", "only here");
    let tip = a.commit_all("work");
    let removed = project.remove(&a, forced());
    let successor = project.add("a");
    successor.write("f", "the successor's\n");
    project.collect_garbage();

    let (back, restored) = project.restore(&removed);
    assert_eq!(
        (restored.branch.as_deref(), restored.notes.len()),
        (Some("a-restored"), 2)
    );
    assert_eq!(back.git(&["rev-parse", "HEAD"]), tip);
    assert_eq!(back.git(&["status", "--porcelain"]), "");
    assert_eq!(back.git(&["-C", "sub", "rev-parse", "HEAD"]), inner_tip);
    assert_eq!(successor.git(&["diff", "--name-only", "main"]), "f");
}

#[test]
fn a_worktree_is_not_put_inside_another() {
    let project = Project::new();
    let removed = project.remove(&project.add("feature/a"), forced());
    let feature = project.add("feature");
    let (back, _) = project.restore(&removed);
    assert!(!back.path().starts_with(feature.path()));
    assert_eq!(
        back.git(&["branch", "--show-current"]),
        "feature-a-restored"
    );
}

#[test]
fn a_missing_folder_costs_one_registration_and_no_commit() {
    let project = Project::new();
    let ((a, _), b) = (project.add_with_submodule("a"), project.add("b"));
    a.git(&["switch", "-q", "--detach"]);
    let tip = a.commit_file("g", "g\n", "adrift");
    a.write("staged", "staged\n");
    a.git(&["add", "staged"]);
    a.git(&["write-tree"]);
    for worktree in [&a, &b] {
        fs::remove_dir_all(worktree.path()).expect("a deletion");
    }
    let removed = project.remove(&a, json!({}));
    assert_eq!(project.main.git(&["worktree", "list"]).lines().count(), 2);
    project.collect_garbage();
    project.restore(&removed);
    assert_eq!(a.git(&["rev-parse", "HEAD"]), tip);
    assert_eq!(a.git(&["status", "--porcelain"]), "A  staged");
    a.git(&["fsck", "--no-dangling"]);
}

#[test]
fn a_removal_that_stopped_between_its_two_moves_is_restored() {
    let project = Project::new();
    let a = project.add("a");
    a.write("notes", "an idea");
    let before = Snapshot::of(&a);
    let removed = project.remove(&a, json!({"force": true}));
    fs::rename(trash::files_of(&project, &removed), a.path()).expect("a move");
    project.main.git(&["worktree", "prune"]);
    project.restore(&removed);
    before.assert_same(&Snapshot::of(&a));
}
