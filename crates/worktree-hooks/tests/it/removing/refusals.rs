//! What is not removed, and what is said about it.

use super::*;

#[test]
fn force_does_not_lift_the_protections() {
    let project = Project::new();
    project.assert_refused(&project.main, forced(), "main_worktree", "main checkout");
    project.main.git(&["worktree", "add", "-q", "../outside"]);
    let outside = TestRepo::at(
        project.main.sandbox(),
        project.main.sandbox().root().join("outside"),
    );
    project.assert_refused(&outside, forced(), "external_worktree", "outside");

    let a = project.add("a");
    a.git(&["worktree", "lock", "--reason", "busy", "."]);
    project.assert_refused(&a, forced(), "worktree_locked", "busy");
    a.git(&["worktree", "unlock", "."]);
    let other = json!({"force": true, "deleteBranch": true, "branchName": "outside"});
    project.assert_refused(&a, other, "invalid_argument", "outside");
    a.git(&["worktree", "add", "-q", "data/inner"]);
    project.assert_refused(&a, forced(), "nested_worktree", "inner");
}

#[test]
fn no_setting_hides_uncommitted_work() {
    let project = Project::new();
    project
        .main
        .commit_file(".ffignore", "notes\n", "expect notes");
    project
        .main
        .git(&["config", "status.showUntrackedFiles", "no"]);
    let a = project.add("a");
    a.write("notes", "an idea");
    project.assert_refused(&a, json!({}), "uncommitted_work", "notes");

    for flag in ["assume-unchanged", "skip-worktree"] {
        let worktree = project.add(flag);
        worktree.git(&["update-index", &format!("--{flag}"), "f"]);
        worktree.write("f", "edit\n");
        project.assert_refused(&worktree, json!({}), "uncommitted_work", "work in f");
        worktree.write("f", "base\n");
        project.remove(&worktree, json!({}));
    }
}

#[test]
fn a_sparse_checkout_and_a_touched_filtered_file_are_clean() {
    let project = Project::new();
    project.main.git(&["config", "filter.same.clean", "cat"]);
    project.main.write(".gitattributes", "f filter=same\n");
    project.main.write("far/away", "far\n");
    project.main.commit_all("filter");
    let a = project.add("a");
    a.git(&["sparse-checkout", "set", "near"]);
    a.write("f", "edit\n");
    project.assert_refused(&a, json!({}), "uncommitted_work", "work in f");
    a.write("f", "base\n");
    project.remove(&a, json!({}));
}

#[test]
fn detached_commits_and_unfinished_operations_count() {
    let project = Project::around(TestRepo::fork());
    let a = project.add("a");
    a.try_git(&["merge", "t"]);
    project.assert_refused(&a, json!({}), "operation_in_progress", "unfinished merge");
    a.git(&["merge", "--abort"]);
    a.git(&["switch", "-q", "--detach"]);
    a.commit_file("g", "g\n", "adrift");
    project.assert_refused(
        &a,
        json!({}),
        "uncommitted_work",
        "1 commit on a detached HEAD",
    );
    a.git(&["branch", "rescued"]);
    project.remove(&a, json!({}));
}

#[test]
fn work_in_a_submodule_counts_even_if_status_overlooks_it() {
    let project = Project::new();
    let (a, sub) = project.add_with_submodule("a");
    a.git(&["config", "submodule.sub.ignore", "all"]);
    sub.write("draft", "draft\n");
    project.assert_refused(&a, json!({}), "uncommitted_work", "sub/draft");
    sub.git(&["switch", "-qc", "mine"]);
    sub.commit_all("only here");
    sub.git(&["switch", "-q", "--detach", "HEAD~"]);
    project.assert_refused(&a, json!({}), "uncommitted_work", "submodule sub");
    sub.git(&["push", "-q", "origin", "mine"]);
    project.remove(&a, json!({}));
}
