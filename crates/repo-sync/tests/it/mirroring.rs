use std::fs;

use gitward_core_git::mirror::{RefUpdate, Relay, RemoteUrl};
use gitward_host::FileLock;
use gitward_testkit::{Fingerprint, Sandbox, TestRepo};

use crate::{Rig, refs};

fn synced() -> Rig {
    let rig = Rig::new();
    rig.source.git(&["branch", "side"]);
    rig.source.git(&["tag", "--annotate", "--message=v1", "v1"]);
    rig.sync_succeeds();
    rig
}

#[test]
fn branches_tags_and_notes_arrive_and_advance_in_every_format() {
    for format in [
        "--ref-format=files",
        "--ref-format=reftable",
        "--object-format=sha256",
    ] {
        let source = TestRepo::init(
            &Sandbox::new(),
            "source",
            &[format, "--initial-branch=trunk"],
        );
        let rig = Rig::with(source, |_| {});
        for round in ["一", "two"] {
            rig.source.commit_file("f", round, round);
            rig.source
                .git(&["tag", "--annotate", "--message=tag", round]);
            rig.source.git(&["notes", "add", "--message", round]);
            rig.source.git(&["update-ref", "refs/pull/1/head", "HEAD"]);
            rig.sync_succeeds();
            assert_eq!(rig.target.git(&["for-each-ref"]), refs(&rig.source));
        }
        assert_eq!(
            rig.target.git(&["symbolic-ref", "HEAD"]),
            "refs/heads/trunk"
        );
        rig.target.git(&["fsck", "--strict"]);
    }
}

#[test]
fn a_sync_with_nothing_to_do_writes_nothing_but_still_looks() {
    let rig = synced();
    let before =
        [&rig.source, &rig.target, &rig.at("base/r")].map(|repo| Fingerprint::of(repo.path()));
    rig.sync_succeeds();
    before.iter().for_each(Fingerprint::assert_unchanged);
    rig.target.git(&["branch", "--delete", "side"]);
    rig.sync_succeeds();
    assert_eq!(refs(&rig.target), refs(&rig.source));
}

#[test]
fn work_done_on_the_target_is_left_alone_while_other_refs_advance() {
    let rig = synced();
    let theirs = rig
        .target
        .git(&["commit-tree", "-p", "side", "-m", "theirs", "side^{tree}"]);
    rig.target.git(&["branch", "own", &theirs]);
    rig.sync_succeeds();
    rig.target.git(&["update-ref", "refs/heads/side", &theirs]);
    let ours = rig.source.commit_file("f", "more", "more");
    rig.sync_fails_saying(&["diverged from the source: refs/heads/side."]);
    assert_eq!(
        rig.target.git(&["rev-parse", "own", "side", "main"]),
        format!("{theirs}\n{theirs}\n{ours}")
    );
}

#[test]
fn an_emptied_or_unrelated_source_changes_nothing() {
    let rig = synced();
    let before = Fingerprint::of(rig.target.path());
    let other = TestRepo::init(rig.source.sandbox(), "other", &["--initial-branch=other"]);
    rig.add("r", other.path(), rig.target.path()).unwrap();
    rig.sync_fails_saying(&["source is empty"]);
    other.commit_file("g", "other", "other");
    rig.sync_fails_saying(&["unrelated"]);
    before.assert_unchanged();
}

#[test]
fn a_target_that_someone_else_filled_is_taken_over() {
    let rig = Rig::new();
    rig.source.git(&["clone", "--bare", ".", "../target.git"]);
    rig.source.commit_file("f", "more", "more");
    rig.sync_succeeds();
    assert_eq!(refs(&rig.target), refs(&rig.source));
}

#[test]
fn a_refused_ref_or_dead_target_does_not_stop_the_rest() {
    let rig = synced();
    rig.add("r", rig.source.path(), rig.at("no/parent.git").path())
        .unwrap();
    rig.target
        .git(&["config", "receive.hideRefs", "refs/heads/secret"]);
    rig.source.git(&["branch", "secret"]);
    let tip = rig.source.commit_file("f", "more", "more");
    rig.sync_fails_saying(&[
        "refs/heads/secret",
        "hidden ref",
        "backup-2",
        "parent folder",
    ]);
    assert_eq!(rig.target.git(&["rev-parse", "main"]), tip);
}

#[test]
fn a_target_that_has_vanished_is_not_made_again() {
    let rig = synced();
    fs::remove_dir_all(rig.target.path()).unwrap();
    let repo = rig.sync_fails_saying(&["now missing"]);
    assert!(repo.last.synced.is_some() && !rig.target.path().exists());
}

#[test]
fn a_shallow_source_is_no_success() {
    let rig = Rig::with(TestRepo::fork(), |_| {});
    rig.source
        .git(&["clone", "--no-local", "--depth=1", ".", "../shallow"]);
    rig.add("r", rig.at("shallow").path(), rig.target.path())
        .unwrap();
    rig.sync_fails_saying(&["shallow", "refs/heads/main"]);
}

#[test]
fn a_stray_lock_or_a_lost_relay_needs_no_help() {
    let rig = synced();
    rig.at("base/r").write("refs/heads/main.lock", "");
    rig.source.commit_file("f", "1", "1");
    rig.sync_succeeds();
    fs::remove_dir_all(rig.at("base").path()).unwrap();
    rig.source.commit_file("f", "2", "2");
    rig.sync_succeeds();
    assert_eq!(refs(&rig.target), refs(&rig.source));
}

#[test]
fn a_checkout_in_the_relays_place_is_never_modified() {
    let rig = Rig::new();
    rig.source.git(&["clone", ".", "../base/r"]);
    let before = Fingerprint::of(rig.at("base/r").path());
    rig.sync_succeeds();
    before.assert_unchanged();
    assert_eq!(refs(&rig.at("base/.relays/r")), refs(&rig.source));
}

#[test]
fn a_push_is_refused_once_its_lease_is_out_of_date() {
    let rig = synced();
    let seen = rig.source.git(&["rev-parse", "HEAD"]).parse().unwrap();
    let theirs = rig
        .target
        .git(&["commit-tree", "-p", "side", "-m", "theirs", "side^{tree}"]);
    rig.target.git(&["update-ref", "refs/heads/side", &theirs]);

    let lock = FileLock::acquire(rig.at("lock").path()).unwrap();
    let relay = Relay::open(&rig.remotes, &lock, rig.at("base/r").path(), seen).unwrap();
    let updates = [Some(seen), None].map(|lease| RefUpdate {
        name: "refs/heads/side".into(),
        lease,
        new: Some(seen),
    });
    let url = RemoteUrl::parse(rig.target.path().to_str().unwrap()).unwrap();
    for update in updates {
        assert!(
            relay.push(&url, &[update]).rejected[0]
                .reason
                .contains("stale")
        );
    }
    assert_eq!(rig.target.git(&["rev-parse", "side"]), theirs);
}

#[test]
fn a_sync_that_a_dead_process_left_queued_is_taken_up() {
    let rig = Rig::new();
    let db = rusqlite::Connection::open(rig.at("state/sync/sync.db").path()).unwrap();
    let orphan =
        "INSERT INTO jobs (repo_id, runner, operator) SELECT id, 'dead', 'test' FROM repos";
    db.execute(orphan, []).unwrap();
    rig.mirrors.resume().unwrap();
    rig.mirrors.finish();
    assert_eq!(refs(&rig.target), refs(&rig.source));
}
