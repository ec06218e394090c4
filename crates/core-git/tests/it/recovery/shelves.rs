//! Whose copies they are, who can see them, and how long they last.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use gitward_testkit::Fingerprint;

use super::*;

fn ids(repo: &TestRepo) -> Vec<String> {
    let backups = open(repo).backups().unwrap().backups;
    backups.into_iter().map(|backup| backup.id).collect()
}

fn manifest(repo: &TestRepo, id: &str) -> PathBuf {
    (repo.path()).join(format!(".git/gitward/copies/0000000000000000/{id}.json"))
}

#[test]
fn listing_and_planning_write_nothing() {
    let repo = TestRepo::base();
    let untouched = Fingerprint::of(repo.path());
    assert_eq!(ids(&repo), [""; 0]);
    let unknown = open(&repo).plan_restore("../../HEAD").unwrap_err();
    assert_eq!(unknown.code(), "unknown_backup");
    untouched.assert_unchanged();

    let (first, second) = (copy(&repo), copy(&repo));
    repo.write("new", "new");
    let untouched = Fingerprint::of(repo.path());
    open(&repo).plan_restore(&first).unwrap();
    assert_eq!(ids(&repo), [second, first]);
    untouched.assert_unchanged();
}

#[test]
fn nothing_shows_in_the_log_or_leaves_with_a_mirror() {
    let repo = TestRepo::base();
    repo.write("secret", "hunter2");
    let objects = |repo: &TestRepo| repo.git(&["cat-file", "--batch-all-objects", "--batch-check"]);
    let before = (objects(&repo), repo.git(&["log", "--all"]));
    copy(&repo);
    let mirror = TestRepo::init(repo.sandbox(), "mirror", &["--bare"]);
    repo.git(&["push", "--mirror", "../mirror"]);
    assert_eq!((objects(&mirror), repo.git(&["log", "--all"])), before);
}

#[test]
fn copies_outlive_their_worktree_and_do_not_pass_to_its_namesake() {
    let main = TestRepo::base();
    let first = add_worktree(&main, "w", &["--detach"]);
    first.commit_file("g", "only here", "detached");
    first.write("notes", "precious");
    let (before, id) = (state(&first), copy(&first));
    let sibling = add_worktree(&main, "sibling", &[]);
    assert!(open(&sibling).adopt_copies(&id).is_err());
    main.git(&["worktree", "remove", "--force", "../w"]);
    main.git(&["worktree", "remove", "../sibling"]);
    main.git(&["branch", "-D", "sibling"]);
    prune(&main);

    let second = add_worktree(&main, "w", &["--detach"]);
    assert_eq!([ids(&second), ids(&main)].concat(), [""; 0]);
    assert_eq!(
        open(&second).plan_restore(&id).unwrap_err().code(),
        "other_worktree"
    );
    open(&second).adopt_copies(&id).unwrap();
    restore(&second, &id);
    assert_eq!(second.read("notes"), b"precious");
    assert_eq!(second.read("g"), b"only here");
    assert_eq!(state(&second), before);
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let repo = TestRepo::base();
    let id = copy(&repo);
    fs::write(manifest(&repo, &id), r#"{"format": 2}"#).unwrap();
    let untouched = Fingerprint::of(repo.path());
    assert_eq!(
        open(&repo).plan_restore(&id).unwrap_err().code(),
        "newer_format"
    );
    assert_eq!(open(&repo).plan_undo().unwrap_err().code(), "newer_format");
    untouched.assert_unchanged();
}

#[test]
fn old_copies_expire_but_for_the_latest_fifty_and_never_while_one_is_in_use() {
    let repo = TestRepo::base();
    let other = add_worktree(&repo, "other", &[]);
    repo.write("notes", "kept");
    let recent = copy(&repo);
    let old: Vec<_> = (10..70).map(|n| format!("0000000{n}00")).collect();
    for id in &old {
        fs::copy(manifest(&repo, &recent), manifest(&repo, id)).unwrap();
    }
    change(&other, &Footprint::default(), || {
        let stamp = repo.path().join(".git/gitward/expiry");
        let stamp = fs::File::options().write(true).open(stamp).unwrap();
        let long_ago = SystemTime::now() - Duration::from_secs(2 * 24 * 60 * 60);
        stamp.set_modified(long_ago).unwrap();
        copy(&repo);
        assert_eq!(ids(&repo).len(), 62);
    });
    copy(&repo);
    assert_eq!((ids(&repo).len(), ids(&repo).last()), (51, Some(&old[12])));
    repo.git(&["clean", "-f"]);
    restore(&repo, &old[12]);
    assert_eq!(repo.read("notes"), b"kept");
}
