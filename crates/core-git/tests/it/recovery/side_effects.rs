//! What a change does beyond its own paths and refs is undone too.

use gitward_core_git::change::{Action, BranchRequest, StashAction, StashRequest};
use gitward_core_git::recovery::{Footprint, StashChange};
use gitward_testkit::{Snapshot, TestRepo};

use super::{change, restore, undo};
use crate::changing::run;

const ADD: &[&str] = &["mv", "spare", "old/new.log"];
const RENAME: &[&str] = &["mv", "old", "renamed"];

/// `t` and `main` each do their part, `t` after a commit that conflicts. `main` is checked out.
fn diverged(on_topic: &[&str], on_main: &[&str]) -> TestRepo {
    let repo = TestRepo::empty();
    repo.write(".gitignore", "*.log\n");
    repo.write("old/kept", "kept\n");
    repo.commit_file("f", "base\n", "base");
    repo.git(&["branch", "t"]);
    for (branch, part) in [("t", on_topic), ("main", on_main)] {
        repo.git(&["switch", "--quiet", branch]);
        repo.commit_file("f", branch, branch);
        repo.write("spare", "added\n");
        repo.git(&["add", "spare"]);
        repo.git(part);
        repo.commit_all("its part");
    }
    repo
}

#[track_caller]
fn assert_overwritten_and_undone(repo: &TestRepo, action: &Action) {
    repo.write("renamed/new.log", "the only copy\n");
    let before = Snapshot::of(repo);
    run(repo, action);
    assert_eq!(repo.read("renamed/new.log"), b"added\n");
    undo(repo);
    before.assert_same(&Snapshot::of(repo));
}

#[test]
fn an_ignored_file_that_a_renamed_folder_puts_in_a_rebase_s_way_is_saved() {
    for (on_topic, on_main) in [(ADD, RENAME), (RENAME, ADD)] {
        let repo = diverged(on_topic, on_main);
        assert!(!repo.try_git(&["rebase", "main", "t"]).status.success());
        assert_overwritten_and_undone(&repo, &Action::Skip);
    }
}

#[test]
fn an_ignored_file_that_a_renamed_folder_puts_in_a_stash_s_way_is_saved() {
    let repo = TestRepo::base();
    repo.write(".gitignore", "*.log\n");
    repo.commit_file("old/kept", "kept\n", "a folder");
    repo.write("old/new.log", "added\n");
    repo.git(&["add", "--force", "old/new.log"]);
    repo.git(&["stash"]);
    repo.git(RENAME);
    repo.commit_all("rename");
    let pop = StashRequest {
        action: StashAction::Pop,
        stash: Some(repo.git(&["rev-parse", "stash"])),
        ..StashRequest::default()
    };
    assert_overwritten_and_undone(&repo, &Action::Stash(pop));
}

#[test]
fn a_stash_entry_comes_back_after_half_a_drop() {
    let repo = TestRepo::base();
    for edit in ["older\n", "newer\n"] {
        repo.write("f", edit);
        repo.git(&["stash"]);
    }
    let (before, newest) = (Snapshot::of(&repo), repo.git(&["rev-parse", "stash"]));
    let popping = Footprint {
        stash: Some(StashChange::Takes(newest.parse().unwrap())),
        ..Footprint::default()
    };
    let unlist = || repo.git(&["reflog", "delete", "--rewrite", "stash@{0}"]);
    change(&repo, &popping, unlist);
    undo(&repo);
    before.assert_same(&Snapshot::of(&repo));
}

#[test]
fn a_branch_s_settings_go_and_come_back_with_it() {
    let repo = TestRepo::base();
    repo.git(&["remote", "add", "origin", "."]);
    repo.git(&["fetch", "origin"]);
    let config = || repo.git(&["config", "--local", "--list"]);
    let without = config();
    let tracking = BranchRequest {
        name: "v1.x".into(),
        from: Some("origin/main".into()),
        switch: true,
    };
    run(&repo, &Action::CreateBranch(tracking));
    let with = config();
    assert!(with.contains("branch.v1.x.remote=origin"));

    let undone = undo(&repo);
    assert_eq!(config(), without);
    restore(&repo, &undone.backup);
    let sorted = |text: &str| std::collections::BTreeSet::from_iter(text.lines().map(String::from));
    assert_eq!(sorted(&config()), sorted(&with));
}
