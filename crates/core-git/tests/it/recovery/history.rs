//! Refs, the stash and unfinished operations.

use gitward_core_git::recovery::StashChange;

use super::*;

/// Gives `main` and `t` two commits each, of which the first ones conflict.
fn diverge(repo: &TestRepo) {
    repo.git(&["branch", "t"]);
    for branch in ["t", "main"] {
        repo.git(&["switch", "-q", branch]);
        repo.commit_file("f", format!("{branch}\n"), branch);
        repo.commit_file(&format!("only-{branch}"), "more\n", "more");
    }
}

#[test]
fn an_aborted_operation_can_be_finished_after_pruning() {
    let starts: [&[&str]; _] = [
        &["merge", "--autostash", "t"],
        &["rebase", "--autostash", "--rebase-merges", "t"],
        &["rebase", "--apply", "t"],
        &["cherry-pick", "main..t"],
        &["revert", "--no-edit", "t~", "main"],
        &["am", "--3way", "../patches"],
    ];
    for start in starts {
        for main in each_format() {
            diverge(&main);
            main.git(&["switch", "-q", "--detach", "main~2"]);
            let repo = add_worktree(&main, "linked", &["main"]);
            let patches = repo.git_bytes(&["format-patch", "--stdout", "main..t"]);
            repo.write("../patches", patches);
            if start.contains(&"--autostash") {
                repo.write("only-main", "stashed\n");
            }
            assert!(!repo.try_git(start).status.success(), "{start:?}");
            repo.git(&["branch", "-D", "t"]);
            repo.write("f", "half resolved\n");
            let before = state(&repo);

            change(&repo, &rewriting_main(), || {
                repo.git(&[start[0], "--abort"])
            });
            prune(&main);
            assert_eq!(undo(&repo).notes, [""; 0]);

            assert_eq!(state(&repo), before, "{start:?}");
            repo.git(&["add", "f"]);
            repo.git(&["-c", "core.editor=true", start[0], "--continue"]);
            assert_eq!(open(&repo).operation().unwrap(), None);
            assert_eq!(repo.path().join("only-t").exists(), start[0] != "revert");
            if start.contains(&"--autostash") {
                assert_eq!(repo.read("only-main"), b"stashed\n");
            }
            repo.git(&["fsck", "--no-dangling"]);
        }
    }
}

#[test]
fn a_finished_rebase_comes_back_and_goes_again() {
    let repo = TestRepo::base();
    diverge(&repo);
    repo.try_git(&["rebase", "t"]);
    let stopped = state(&repo);
    change(&repo, &rewriting_main(), || repo.git(&["rebase", "--skip"]));
    let finished = state(&repo);
    prune(&repo);
    let undone = undo(&repo);
    assert_eq!(state(&repo), stopped);
    prune(&repo);
    restore(&repo, &undone.backup);
    assert_eq!(state(&repo), finished);
}

#[test]
fn undo_goes_further_each_time_down_to_an_unborn_branch() {
    let repo = TestRepo::empty();
    let none = Footprint::default();
    repo.write("a", "a\n");
    let untracked = state(&repo);
    change(&repo, &none, || repo.git(&["add", "a"]));
    let staged = state(&repo);
    change(&repo, &none, || repo.git(&["commit", "-m", "first"]));
    change(&repo, &none, || repo.try_git(&["commit", "-m", "fails"]));

    let plan = open(&repo).plan_undo().unwrap();
    let short = repo.git(&["rev-parse", "--short=8", "HEAD"]);
    assert_eq!(plan.set_aside(), [format!("commit {short} \"first\"")]);
    carry_out(&repo, plan).unwrap();
    assert_eq!(state(&repo), staged);

    let branch = Footprint {
        refs: vec![RefChange::Extends("refs/heads/new".into())],
        ..none
    };
    change(&repo, &branch, || {
        repo.git(&["switch", "-c", "new"]);
        repo.git(&["commit", "-m", "second"])
    });
    for expected in [staged, untracked] {
        undo(&repo);
        assert_eq!(state(&repo), expected);
    }
    assert_eq!(
        open(&repo).plan_undo().unwrap_err().code(),
        "nothing_to_undo"
    );
}

#[test]
fn a_stash_entry_returns_to_its_place_among_those_of_other_worktrees() {
    let stashing = |stash| Footprint {
        stash: Some(stash),
        ..Footprint::default()
    };
    for a in each_format() {
        let b = add_worktree(&a, "b", &[]);
        let list = || a.git(&["stash", "list", "--date=raw", "--format=%H %gs %gn %gd"]);
        let stash = |repo: &TestRepo, text| {
            repo.write("f", text);
            change(repo, &stashing(StashChange::Adds), || {
                repo.git(&["stash", "push", "-m", text])
            });
            repo.git(&["rev-parse", "stash"]).parse().unwrap()
        };
        let [_, own, _] = [stash(&b, "one"), stash(&a, "two"), stash(&b, "three")];
        let all = list();
        change(&a, &stashing(StashChange::Takes(own)), || {
            a.git(&["stash", "pop", "stash@{1}"])
        });
        let of_b = list();
        a.git(&["gc", "--quiet", "--prune=now"]);
        undo(&a);
        assert_eq!((list(), a.read("f")), (all, b"base\n".into()));
        undo(&a);
        assert_eq!((list(), a.read("f")), (of_b, b"two".into()));

        let before = state(&a);
        stash(&a, "two");
        prune(&a);
        undo(&a);
        assert_eq!(state(&a), before);
    }
}

#[test]
fn undoing_a_stash_spares_one_made_meanwhile_on_a_branch_whose_name_ends_alike() {
    let ours = TestRepo::base();
    let theirs = add_worktree(&ours, "not-main", &[]);
    let footprint = Footprint {
        stash: Some(StashChange::Adds),
        ..Footprint::default()
    };
    ours.write("f", "ours");
    theirs.write("f", "theirs");
    change(&ours, &footprint, || {
        ours.git(&["stash", "push", "-m", "ours"]);
        theirs.git(&["stash", "push", "-m", "theirs"])
    });
    undo(&ours);
    assert_eq!(
        ours.git(&["stash", "list", "--format=%gs"]),
        "On not-main: theirs"
    );
    assert_eq!(ours.read("f"), b"ours");
}

#[test]
fn an_autostash_that_went_to_the_list_goes_back_to_its_rebase() {
    let repo = TestRepo::fork();
    repo.write("f", "edit\n");
    repo.try_git(&["rebase", "--autostash", "t"]);
    let before = state(&repo);
    let footprint = Footprint {
        stash: Some(StashChange::Adds),
        ..rewriting_main()
    };
    change(&repo, &footprint, || repo.git(&["rebase", "--skip"]));
    assert_ne!(repo.git(&["stash", "list"]), "");
    undo(&repo);
    assert_eq!(state(&repo), before);
}

#[test]
fn aborting_on_the_only_branch_copies_none_of_the_history_below() {
    let repo = TestRepo::base();
    let base = repo.git(&["rev-parse", "HEAD"]);
    let [_, last] = ["one", "two"].map(|text| repo.commit_file("f", text, text));
    repo.try_git(&["rebase", "--onto", "HEAD~2", "HEAD~"]);
    change(&repo, &rewriting_main(), || {
        repo.git(&["rebase", "--abort"])
    });
    let vault = repo.path().join(".git/gitward/objects");
    let is_saved = |id: &str| vault.join(&id[..2]).join(&id[2..]).exists();
    assert!(is_saved(&last) && !is_saved(&base));
}

#[test]
fn a_branch_that_is_checked_out_elsewhere_stays() {
    let repo = TestRepo::base();
    let (id, base) = (copy(&repo), repo.git(&["rev-parse", "HEAD"]));
    let later = repo.commit_file("f", "later\n", "later");
    repo.git(&["switch", "-qc", "other"]);
    add_worktree(&repo, "elsewhere", &["main"]);
    let notes = restore(&repo, &id).notes;
    assert!(notes[0].starts_with("main was not moved"), "{notes:?}");
    let ids = repo.git(&["rev-parse", "HEAD", "main", "other"]);
    assert_eq!(ids, [&*base, &later, &later].join("\n"));
}

#[test]
fn without_its_history_a_copy_is_refused_but_gives_its_files() {
    let repo = TestRepo::base();
    repo.write("dir/notes", "precious");
    let id = copy(&repo);
    repo.git(&["commit", "--amend", "-m", "rewritten"]);
    prune(&repo);
    let before = state(&repo);
    let plan = open(&repo).plan_restore(&id).unwrap();
    assert_eq!(carry_out(&repo, plan), Err("history_gone"));
    assert_eq!(state(&repo), before);

    let out = repo.sandbox().root().join("out");
    open(&repo).export_copy(&id, &out).unwrap();
    assert_eq!(repo.read("../out/dir/notes"), b"precious");
    let again = open(&repo).export_copy(&id, &out);
    assert_eq!(again.unwrap_err().code(), "folder_not_empty");
}
