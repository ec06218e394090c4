//! The vault and the saved index, against git.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

use std::time::{Duration, SystemTime};

use gitward_testkit::{Snapshot, Tangle, TestRepo};

use super::*;
use crate::git_program::GitProgram;
use crate::recovery::index::SavedIndex;
use crate::{Engine, EngineOptions};

fn open(test: &TestRepo) -> (Repo, Vault, GitProgram) {
    let engine = Engine::new(EngineOptions {
        user_config: false,
        warm_up: false,
        ..EngineOptions::default()
    });
    let repo = engine.open(test.path()).unwrap();
    let vault = Vault::open(&repo).unwrap();
    (repo, vault, GitProgram::with_env(test.sandbox().env()))
}

fn id(test: &TestRepo, revision: &str) -> ObjectId {
    test.git(&["rev-parse", revision]).parse().unwrap()
}

fn collect(test: &TestRepo) {
    test.git(&["reflog", "expire", "--expire=now", "--all"]);
    test.git(&["gc", "--quiet", "--prune=now"]);
}

fn make_old(vault: &Vault, id: ObjectId) {
    let file = File::options().write(true).open(vault.store.path(id));
    let long_ago = SystemTime::now() - Duration::from_secs(1_000_000);
    file.unwrap().set_modified(long_ago).unwrap();
}

#[test]
fn git_reads_a_saved_file_only_when_pointed_at_the_vault() {
    let test = TestRepo::base();
    let (_, vault, _) = open(&test);
    for size in [0, 10, 3 * SMALL_FILE] {
        let content: Vec<_> = (0..size).map(|at| (at % 251) as u8).collect();
        test.write("file", &content);
        let id = vault.put_file(&test.path().join("file")).unwrap();
        let mut show = test.git_command(&["cat-file", "blob", &id.to_string()]);
        assert!(!show.output().unwrap().status.success());
        let shown = show
            .env("GIT_OBJECT_DIRECTORY", &vault.store.folder)
            .output();
        assert!(shown.unwrap().stdout == content);
        let mut read = Vec::new();
        vault.read_to(id, &mut read).unwrap();
        assert!(read == content);
    }
}

#[test]
fn a_file_that_shrinks_is_saved_as_it_is_now() {
    let test = TestRepo::base();
    let (_, vault, _) = open(&test);
    let file = File::open(test.path().join("f")).unwrap();
    let short = vault.store.write_stream(Kind::Blob, 100, &file);
    assert_eq!(short.unwrap(), None);
    let saved = vault.put_shrinking(file.take(100)).unwrap();
    assert_eq!(saved, id(&test, "HEAD:f"));
}

#[test]
fn damage_is_noticed() {
    let test = TestRepo::base();
    let (_, vault, _) = open(&test);
    let [a, b] = [b"a", b"b"].map(|text| vault.put_bytes(text).unwrap());
    std::fs::copy(vault.store.path(a), vault.store.path(b)).unwrap();
    assert!(vault.read_to(b, io::sink()).is_err());
}

#[test]
fn collected_history_comes_back_as_it_was_stored() {
    let test = TestRepo::fork();
    test.git(&["switch", "--quiet", "t"]);
    // The same tree twice, with another between, and a merge.
    test.commit_file("dir/a", "a\n", "add");
    test.commit_file("dir/b", "b\n", "more");
    test.git(&["revert", "--no-edit", "HEAD"]);
    test.git(&["merge", "--strategy=ours", "--no-edit", "main"]);
    let (tip, main) = (id(&test, "t"), id(&test, "main"));
    let all = test.git(&["rev-list", "--objects", "t"]);
    test.git(&["replace", "t~2", "main"]);
    let replacement = test.git(&["replace", "--list"]);
    let (repo, vault, _) = open(&test);
    assert!(
        vault
            .keep_history(&repo, &[tip], &[tip])
            .unwrap()
            .is_empty()
    );
    let kept = vault.keep_history(&repo, &[tip], &[main]).unwrap();
    assert_eq!(kept.len(), 5);
    assert!(!vault.store.path(id(&test, "main:f")).exists());

    test.git(&["replace", "--delete", &replacement]);
    test.git(&["switch", "--quiet", "main"]);
    test.git(&["branch", "--delete", "--force", "t"]);
    collect(&test);
    assert!(
        !test
            .try_git(&["cat-file", "-e", &tip.to_string()])
            .status
            .success()
    );
    assert!(vault.revive(&repo, [tip]).unwrap().is_empty());
    assert_eq!(test.git(&["rev-list", "--objects", &tip.to_string()]), all);
}

#[test]
fn history_whose_anchor_is_gone_is_reported_and_left_out() {
    let test = TestRepo::base();
    let anchor = id(&test, "HEAD");
    let tip = test.commit_file("f", "new\n", "new");
    let (repo, vault, _) = open(&test);
    let tips = [tip.parse().unwrap()];
    vault.keep_history(&repo, &tips, &[anchor]).unwrap();
    test.git(&["update-ref", "-d", "HEAD"]);
    collect(&test);
    assert_eq!(vault.revive(&repo, tips).unwrap(), [anchor]);
    assert!(!test.try_git(&["cat-file", "-e", &tip]).status.success());
}

#[test]
fn shallow_and_partial_clones_lack_nothing() {
    let origin = TestRepo::fork();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    for (name, option) in [("shallow", "--depth=1"), ("partial", "--filter=blob:none")] {
        origin.git(&[
            "clone",
            "--quiet",
            "--no-local",
            option,
            ".",
            &format!("../{name}"),
        ]);
        let test = TestRepo::at(origin.sandbox(), origin.sandbox().root().join(name));
        let (repo, vault, _) = open(&test);
        let tips = [id(&test, "HEAD")];
        assert!(!vault.keep_history(&repo, &tips, &[]).unwrap().is_empty());
        assert!(vault.revive(&repo, tips).unwrap().is_empty());
    }
}

#[test]
fn only_old_objects_that_nothing_needs_are_removed() {
    let test = TestRepo::base();
    let (repo, vault, _) = open(&test);
    let [tip, needed] = ["HEAD", "HEAD:f"].map(|revision| id(&test, revision));
    vault.keep_history(&repo, &[tip], &[]).unwrap();
    let [old, again, young] = [b"1", b"2", b"3"].map(|text| vault.put_bytes(text).unwrap());
    for id in [tip, needed, old, again] {
        make_old(&vault, id);
    }
    vault.put_bytes(b"2").unwrap();
    vault.retain([tip]).unwrap();
    let is_left = [tip, needed, again, young, old].map(|id| vault.store.path(id).exists());
    assert_eq!(is_left, [true, true, true, true, false]);
}

#[test]
fn an_emptied_index_comes_back() {
    for seed in 0..16 {
        let test = Tangle::new(seed).repo;
        let before = Snapshot::of(&test).without_stash();
        let (repo, vault, git) = open(&test);
        let json = serde_json::to_string(&SavedIndex::take(&repo, &vault).unwrap()).unwrap();
        test.git(&["read-tree", "--empty"]);
        test.git(&["prune"]);
        let saved: SavedIndex = serde_json::from_str(&json).unwrap();
        saved.restore(&repo, &vault, &git).unwrap();
        before.assert_same(&Snapshot::of(&test).without_stash());
        test.git(&["fsck", "--no-dangling"]);
    }
}

#[test]
fn a_restored_index_hides_no_edit_and_keeps_its_form() {
    let test = TestRepo::base();
    test.commit_file("far/away", "away\n", "more");
    test.git(&["sparse-checkout", "set", "--cone", "--sparse-index", "near"]);
    let (repo, vault, git) = open(&test);
    let saved = SavedIndex::take(&repo, &vault).unwrap();
    test.write("g", "new\n");
    test.git(&["add", "g"]);
    // Of the same size, and most likely within the same second.
    test.write("f", "BASE\n");
    #[cfg(unix)]
    {
        let hook = test.path().join(".git/hooks/post-index-change");
        test.write(&hook, "#!/bin/sh\ntouch hook-ran\n");
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(hook, executable).unwrap();
    }
    saved.restore(&repo, &vault, &git).unwrap();
    assert!(!test.path().join("hook-ran").exists());
    assert!(test.read(".git/index").windows(4).any(|it| it == b"sdir"));
    assert_eq!(test.git(&["status", "--porcelain"]), " M f\n?? g");

    test.write(".git/index.lock", "");
    assert_eq!(
        saved.restore(&repo, &vault, &git).unwrap_err().code(),
        "busy"
    );
    assert!(test.path().join(".git/index.lock").exists());
}
