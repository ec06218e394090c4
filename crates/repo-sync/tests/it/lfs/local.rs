use std::fs;

use gitward_repo_sync::{Language, Operator, SyncRepos};
use gitward_testkit::TestRepo;

use super::{SPREAD, bring_back, commit, holds, oid, pointer, spread, store, stored, tracking};
use crate::{Rig, refs};

#[test]
fn the_manual_brings_everything_back_from_a_local_target() {
    let rig = tracking();
    spread(&rig.source);
    rig.sync_succeeds();
    assert!(SPREAD.iter().all(|content| holds(&rig.target, content)));
    if rig.source.sandbox().has_program("git-lfs") {
        let target = rig.target.path().display().to_string();
        bring_back(rig, &target);
    }
}

#[test]
fn a_target_filled_by_a_plain_push_gets_the_content() {
    let rig = tracking();
    spread(&rig.source);
    let target = TestRepo::init(rig.source.sandbox(), "target.git", &["--bare"]);
    rig.source
        .git(&["push", "--mirror", target.path().to_str().unwrap()]);
    store(&target, "old");
    fs::write(stored(&target, "old"), "odd").unwrap();
    rig.sync_succeeds();
    assert!(SPREAD.iter().all(|content| holds(&target, content)));
}

#[test]
fn only_new_history_is_searched_and_attributes_are_not_needed() {
    let rig = Rig::new();
    commit(&rig.source, "first", "one");
    rig.source.git(&["gc"]);
    rig.sync_succeeds();
    fs::remove_file(stored(&rig.target, "one")).unwrap();
    commit(&rig.source, "second", "two");
    store(&rig.source, "a tagged blob");
    rig.source.write("loose", pointer("a tagged blob"));
    let blob = rig.source.git(&["hash-object", "-w", "loose"]);
    rig.source.git(&["tag", "blob", blob.trim()]);
    rig.sync_succeeds();
    assert!(holds(&rig.target, "two") && holds(&rig.target, "a tagged blob"));
    assert!(!holds(&rig.target, "one"));
}

#[test]
fn a_fixture_that_looks_like_a_pointer_is_no_failure() {
    let rig = tracking();
    rig.source
        .commit_file("fixture.txt", pointer("never stored"), "add");
    rig.sync_succeeds();
    assert_eq!(refs(&rig.target), refs(&rig.source));
}

#[test]
fn lost_or_damaged_content_is_named_until_it_turns_up() {
    let rig = tracking();
    spread(&rig.source);
    fs::remove_file(stored(&rig.source, "old")).unwrap();
    fs::write(stored(&rig.source, "new"), "bad").unwrap();
    for _ in 0..2 {
        rig.sync_fails_saying(&["a.bin", &oid("old"), &oid("new")]);
    }
    assert_eq!(refs(&rig.target), refs(&rig.source));
    assert!(holds(&rig.target, SPREAD[1]) && !stored(&rig.target, "new").exists());

    store(&rig.source, "old");
    store(&rig.source, "new");
    rig.sync_succeeds();
    assert!(SPREAD.iter().all(|content| holds(&rig.target, content)));
}

#[test]
fn a_kept_tip_is_restored_with_its_content() {
    let rig = tracking();
    spread(&rig.source);
    rig.sync_succeeds();
    rig.source.git(&["branch", "-D", "side"]);
    rig.sync_succeeds();
    fs::remove_dir_all(rig.source.path()).unwrap();
    fs::remove_dir_all(rig.target.path()).unwrap();

    let home = TestRepo::init(rig.source.sandbox(), "checkout", &[]);
    let to = home.path().to_str().unwrap();
    rig.mirrors.restore_kept("r", "side", to, "test").unwrap();
    assert!(holds(&home, SPREAD[0]) && holds(&home, SPREAD[1]));
    assert!(!holds(&home, SPREAD[3]));
}

#[test]
fn overwriting_keeps_content_that_only_the_target_has() {
    let rig = tracking();
    rig.sync_succeeds();
    let theirs = rig.at("theirs");
    let target = rig.target.path().to_str().unwrap();
    rig.source
        .git(&["clone", target, theirs.path().to_str().unwrap()]);
    commit(&theirs, "own.bin", "only theirs");
    theirs.git(&["push"]);
    store(&rig.target, "only theirs");

    let request = SyncRepos {
        overwrite: true,
        ..SyncRepos::default()
    };
    rig.mirrors
        .start_syncs(&request, Operator::Person("test"), Language::English)
        .unwrap();
    rig.mirrors.finish();
    assert_eq!(refs(&rig.target), refs(&rig.source));
    assert!(holds(&rig.at("base/r"), "only theirs"));
}
