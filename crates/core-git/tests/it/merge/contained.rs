//! Whether `main` holds all the work of `t`.

use gitward_testkit::TestRepo;

use super::lines;
use crate::open;

/// Two commits on `t`, and an unrelated one on `main`, which is checked out.
fn branched() -> TestRepo {
    let repo = TestRepo::empty();
    repo.commit_file("f", lines(&[]), "base");
    repo.git(&["switch", "--quiet", "--create", "t"]);
    repo.commit_file("f", lines(&[(2, "one")]), "one");
    repo.commit_file("f", lines(&[(2, "one"), (9, "two")]), "two");
    repo.git(&["switch", "--quiet", "main"]);
    repo.commit_file("other", "main\n", "on main");
    repo
}

fn squash(repo: &TestRepo) {
    repo.git(&["merge", "--quiet", "--squash", "t"]);
    repo.commit_all("squashed");
}

fn on_t(repo: &TestRepo, work: impl Fn(&TestRepo)) {
    repo.git(&["switch", "--quiet", "t"]);
    work(repo);
    repo.commit_all("more");
    repo.git(&["switch", "--quiet", "main"]);
}

fn is_contained(repo: &TestRepo) -> bool {
    let opened = open(repo);
    let [tip, in_tip] = ["t", "main"].map(|name| opened.resolve_commit(name).unwrap());
    opened.is_contained(tip, in_tip).unwrap()
}

#[test]
fn merged_squashed_and_rebased_work_stays_contained() {
    let ways: [fn(&TestRepo); 3] = [
        |repo| drop(repo.git(&["merge", "--quiet", "--no-edit", "t"])),
        squash,
        |repo| drop(repo.git(&["cherry-pick", "main..t"])),
    ];
    for bring_in in ways {
        let repo = branched();
        assert!(!is_contained(&repo));
        bring_in(&repo);
        assert!(is_contained(&repo));
        repo.commit_file("f", lines(&[(2, "again"), (9, "again")]), "again");
        assert!(is_contained(&repo));
    }
}

#[test]
fn commits_picked_between_other_edits_are_contained_once_all_are() {
    let repo = branched();
    repo.git(&["cherry-pick", "t~"]);
    repo.commit_file("f", lines(&[(2, "again")]), "again");
    assert!(!is_contained(&repo));
    repo.git(&["cherry-pick", "t"]);
    assert!(is_contained(&repo));
}

#[test]
fn a_squash_of_a_branch_that_merged_main_is_contained() {
    let repo = branched();
    repo.commit_file("f", lines(&[(15, "main")]), "same file");
    on_t(&repo, |repo| {
        drop(repo.git(&["merge", "--quiet", "--no-edit", "main"]))
    });
    repo.commit_file("f", lines(&[(15, "main"), (18, "main")]), "same file again");
    squash(&repo);
    assert!(is_contained(&repo));
}

#[test]
fn any_work_after_a_squash_is_not_contained() {
    let later: [fn(&TestRepo); 5] = [
        |repo| repo.write("new", ""),
        |repo| repo.write("f", lines(&[(2, "one"), (9, "two ")])),
        |repo| repo.write("f", lines(&[(2, "one")])),
        |repo| drop(repo.git(&["rm", "--quiet", "f"])),
        |repo| drop(repo.git(&["mv", "f", "g"])),
    ];
    for (case, work) in later.into_iter().enumerate() {
        let repo = branched();
        squash(&repo);
        on_t(&repo, work);
        assert!(!is_contained(&repo), "case {case}");
    }
}

#[test]
fn work_that_cancels_out_or_that_a_driver_would_drop_is_not_contained() {
    let repo = branched();
    repo.write(".gitattributes", "f merge=ours\n");
    repo.git(&["config", "merge.ours.driver", "true"]);
    repo.commit_file("f", lines(&[(15, "main")]), "same file");
    assert!(!is_contained(&repo));
    on_t(&repo, |repo| repo.write("f", lines(&[])));
    assert!(!is_contained(&repo));
}
