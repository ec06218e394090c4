//! The relay: how it is filled, left alone and rebuilt.

use std::fs;
use std::path::{Path, PathBuf};

use gitward_testkit::TestRepo;

use crate::{Rig, refs};

const KEPT: &str = "refs/gitward/kept/only-here";

fn packs(repo: &TestRepo) -> Vec<PathBuf> {
    let files = fs::read_dir(repo.path().join("objects/pack")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    paths
        .filter(|path| path.extension().unwrap() == "pack")
        .collect()
}

fn loose_file(repo: &TestRepo, revision: &str) -> PathBuf {
    let id = repo.git(&["rev-parse", revision]);
    repo.path()
        .join(".git/objects")
        .join(&id[..2])
        .join(&id[2..])
}

/// git's object files are read-only.
fn replace(path: &Path, content: &[u8]) {
    fs::remove_file(path).unwrap();
    fs::write(path, content).unwrap();
}

fn flip_a_byte(path: &Path) {
    let mut content = fs::read(path).unwrap();
    let middle = content.len() / 2;
    content[middle] ^= 0xff;
    replace(path, &content);
}

#[test]
fn damage_is_mended_by_a_sync_with_nothing_to_push_and_kept_tips_survive() {
    let damages: [fn(&TestRepo, &Path); 4] = [
        |_, pack| flip_a_byte(pack),
        |_, pack| fs::remove_file(pack).unwrap(),
        |_, pack| fs::remove_file(pack.with_extension("idx")).unwrap(),
        |relay, _| relay.write("config", "[broken"),
    ];
    for damage in damages {
        let rig = Rig::new();
        rig.sync_succeeds();
        let relay = rig.at("base/r");
        let kept = relay.git(&["commit-tree", "-p", "main", "-m", "kept", "main^{tree}"]);
        relay.git(&["update-ref", KEPT, &kept]);
        damage(&relay, &packs(&relay)[0]);
        rig.sync_succeeds();
        relay.git(&["fsck", "--strict"]);
        assert_eq!(refs(&relay), refs(&rig.source));
        assert_eq!(relay.git(&["rev-parse", KEPT]), kept);
    }
}

#[test]
fn neither_relay_nor_target_gets_what_no_mirrored_ref_reaches_or_needs_the_source() {
    let rig = Rig::new();
    let secret = rig.source.commit_file("secret", "secret", "secret");
    rig.source.git(&["update-ref", "refs/pull/1/head", &secret]);
    rig.source.git(&["reset", "--hard", "HEAD~"]);
    rig.source.git(&["gc", "--quiet"]);
    rig.sync_succeeds();
    fs::remove_dir_all(rig.source.path()).unwrap();
    for copy in [&rig.at("base/r"), &rig.target] {
        copy.git(&["fsck", "--strict"]);
        assert!(!copy.try_git(&["cat-file", "-e", &secret]).status.success());
    }
}

#[test]
fn a_corrupt_source_fails_and_leaves_nothing_bad_in_the_relay() {
    let rig = Rig::new();
    rig.sync_succeeds();
    rig.source.commit_file("one", "one", "one");
    rig.source.commit_file("two", "two", "two");
    let [one, two] = ["HEAD:one", "HEAD:two"].map(|blob| loose_file(&rig.source, blob));
    let original = fs::read(&one).unwrap();
    replace(&one, &fs::read(two).unwrap());
    rig.sync_fails_saying(&[]);
    fs::remove_file(&one).unwrap();
    rig.sync_fails_saying(&[]);
    fs::write(&one, original).unwrap();
    rig.sync_succeeds();
    rig.at("base/r").git(&["fsck", "--strict"]);
}

#[test]
fn small_changes_of_every_shape_arrive_whole_and_are_packed_in_time() {
    let rig = Rig::new();
    rig.sync_succeeds();
    let (source, relay) = (&rig.source, rig.at("base/r"));
    for round in 0..12 {
        let name = format!("n{round}");
        source.commit_file(&format!("a/b/{name}"), &name, "deep file");
        source.commit_file("a/undone", &name, "to be undone");
        source.git(&["revert", "--no-edit", "HEAD"]);
        source.git(&["mv", &format!("a/b/{name}"), &name]);
        source.commit_file(&format!("a/b/{name}/x"), "x", "a file becomes a folder");
        source.git(&["tag", "--annotate", "--message=tag", &name]);
        rig.sync_succeeds();
        relay.git(&["fsck", "--strict"]);
    }
    let counts = relay.git(&["count-objects"]);
    let loose: usize = counts.split(' ').next().unwrap().parse().unwrap();
    assert!(loose <= 100, "{counts}");
    assert_eq!(refs(&rig.target), refs(source));
}

#[test]
fn many_refs_take_one_file_in_the_relay() {
    let rig = Rig::new();
    let tip = rig.source.git(&["rev-parse", "HEAD"]);
    let tags: String = (0..2_500)
        .map(|n| format!("{tip} refs/tags/t{n}\n"))
        .collect();
    rig.source.write(".git/packed-refs", tags);
    for round in ["first", "again"] {
        rig.source.commit_file("f", round, round);
        rig.sync_succeeds();
        assert_eq!(refs(&rig.target), refs(&rig.source));
    }
    let relay = rig.at("base/r");
    assert_eq!(refs(&relay), refs(&rig.source));
    assert_eq!(fs::read_dir(relay.path().join("refs")).unwrap().count(), 0);
}
