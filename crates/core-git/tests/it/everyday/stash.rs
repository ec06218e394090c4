use gitward_core_git::change::{StashAction, StashRequest};

use super::*;

fn save(include_untracked: bool) -> Action {
    Action::Stash(StashRequest {
        include_untracked,
        message: Some("--all".into()),
        ..StashRequest::default()
    })
}

fn pop(id: Option<&str>) -> Action {
    Action::Stash(StashRequest {
        action: StashAction::Pop,
        stash: id.map(Into::into),
        ..StashRequest::default()
    })
}

fn stash_list(repo: &TestRepo) -> String {
    repo.git(&["stash", "list", "--format=%H"])
}

fn linked(repo: &TestRepo, option: &str) -> TestRepo {
    let path = repo.sandbox().root().join("linked");
    repo.git(&["worktree", "add", option, path.to_str().unwrap()]);
    TestRepo::at(repo.sandbox(), path)
}

/// Runs git in a second that follows all of the setup, on a clock that worktrees share.
fn git_at(repo: &TestRepo, second: u64, args: &[&str]) {
    let date = format!("@{} +0000", 2_000_000_000 + second);
    let mut git = repo.git_command(args);
    assert!(
        git.env("GIT_COMMITTER_DATE", date)
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn edits_go_and_come_back() {
    let repo = TestRepo::base();
    repo.write("n", "untracked\n");
    assert_eq!(refusal(&repo, &save(false)), "nothing_to_do");
    repo.write("f", "edited\n");
    let plan = plan(&repo, &save(true));
    assert!(plan.preview().patch.contains("+untracked") && !plan.preview().destructive);
    assert_eq!(plan.footprint().overwrites.len(), 2);
    let id = apply(&repo, plan).unwrap().stash.unwrap();
    assert_eq!(
        (stash_list(&repo), status(&repo)),
        (id.clone(), String::new())
    );
    for name in ["n", "f"] {
        repo.write(name, "in the way\n");
        assert_eq!(refusal(&repo, &pop(Some(&id))), "would_overwrite");
        remove(&repo, name);
    }
    repo.git(&["checkout", "f"]);
    run(&repo, &pop(Some(&id)));
    assert_eq!(status(&repo), " M f\n?? n");
    assert_eq!(refusal(&repo, &pop(Some(&id))), "unknown_stash");
}

#[test]
fn a_stash_that_would_drop_a_merge_is_refused() {
    let repo = TestRepo::fork();
    repo.try_git(&["merge", "t"]);
    repo.write("f", "both\n");
    repo.git(&["add", "f"]);
    assert_eq!(refusal(&repo, &save(false)), "operation_in_progress");
}

#[test]
fn detached_worktrees_each_pop_their_own() {
    let a = TestRepo::base();
    let b = linked(&a, "--detach");
    a.git(&["switch", "--detach"]);
    a.write("f", "from a\n");
    run(&a, &save(false));
    b.write("f", "from b\n");
    let of_b = run(&b, &save(false)).stash.unwrap();
    run(&a, &pop(None));
    assert_eq!((a.read("f"), stash_list(&a)), (b"from a\n".into(), of_b));
    assert_eq!(refusal(&a, &pop(None)), "nothing_to_do");
}

#[test]
fn an_entry_made_with_git_stays_with_its_worktree_when_branches_move() {
    for pace in [0, 10] {
        let a = TestRepo::base();
        let b = linked(&a, "-bside");
        a.write("f", "from a\n");
        b.write("f", "from b\n");
        git_at(&a, 0, &["stash"]);
        git_at(&b, pace, &["stash"]);
        git_at(&a, 2 * pace, &["switch", "--detach"]);
        git_at(&b, 3 * pace, &["switch", "main"]);
        git_at(&a, 4 * pace, &["switch", "side"]);
        run(&a, &pop(None));
        run(&b, &pop(None));
        assert_eq!([a.read("f"), b.read("f")], [b"from a\n", b"from b\n"]);
    }
}

#[test]
fn the_entry_of_a_removed_worktree_is_taken_only_by_id() {
    let a = TestRepo::base();
    let b = linked(&a, "-bside");
    a.git(&["switch", "--detach"]);
    b.write("f", "from b\n");
    git_at(&b, 0, &["stash"]);
    a.git(&["worktree", "remove", "linked"]);
    assert_eq!(refusal(&a, &pop(None)), "nothing_to_do");
    run(&a, &pop(Some(&stash_list(&a)[..8])));
    assert_eq!(a.read("f"), b"from b\n");
}

#[test]
fn an_entry_is_found_during_a_later_rebase() {
    let repo = TestRepo::fork();
    repo.write("n", "x");
    repo.git(&["stash", "-u"]);
    repo.try_git(&["rebase", "t"]);
    assert_eq!(refusal(&repo, &pop(None)), "unresolved_conflicts");
}

#[test]
fn a_conflict_keeps_the_entry() {
    let repo = TestRepo::base();
    repo.write("f", "stashed\n");
    let id = run(&repo, &save(false)).stash.unwrap();
    repo.commit_file("f", "committed\n", "meanwhile");
    let outcome = run(&repo, &pop(None));
    assert_eq!(
        (outcome.conflicted, outcome.notes.len()),
        (vec!["f".into()], 1)
    );
    assert_eq!(stash_list(&repo), id);
}

#[test]
fn a_pop_follows_a_rename() {
    let repo = TestRepo::base();
    repo.write("f", "stashed\n");
    run(&repo, &save(false));
    repo.git(&["mv", "f", "g"]);
    repo.commit_all("move");
    let plan = plan(&repo, &pop(None));
    assert!(
        plan.footprint()
            .overwrites
            .iter()
            .any(|path| path.as_bstr() == "g")
    );
    apply(&repo, plan).unwrap();
    assert_eq!(repo.read("g"), b"stashed\n");
}
