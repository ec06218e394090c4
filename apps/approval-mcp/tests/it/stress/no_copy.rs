//! A change runs only once its recovery copy is safe.

use std::fs;

use gitward_testkit::{SmallDisk, Snapshot, TestRepo, Victim};
use serde_json::json;

use super::sudden_death::mortal_app;
use crate::changes::{change, command, listed};
use crate::serve;

/// Asks for a stash, which would take the edit off the disk.
#[track_caller]
fn assert_refused(repo: &TestRepo, words: &[&str]) {
    let before = Snapshot::of(repo);
    let failure = serve(repo).call("ffgit_stash", json!({})).unwrap_err();
    assert_eq!(failure.code, "io_error", "{failure:?}");
    let said = format!("{failure:?}");
    assert!(words.iter().all(|it| said.contains(it)), "{said}");
    before.assert_same(&Snapshot::of(repo));
}

/// An app that `wrapper` starts.
fn app_under(repo: &TestRepo, wrapper: &[&str]) -> Victim {
    let mut app = repo.sandbox().command(wrapper[0]);
    app.args(&wrapper[1..]).current_dir(repo.path());
    app.args([
        env!("CARGO_BIN_EXE_approval-mcp"),
        "app",
        "--policy",
        "allow",
    ]);
    Victim::start_until(app, "Ready")
}

/// Bytes that do not compress.
fn noise(size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(0).fill(&mut bytes);
    bytes
}

fn edited(size: usize) -> TestRepo {
    let repo = TestRepo::base();
    repo.write("f", noise(size));
    repo
}

#[test]
fn a_file_in_the_place_of_a_folder_stops_the_change() {
    for place in [
        "gitward",
        "gitward/running",
        "gitward/copies",
        "gitward/objects",
    ] {
        let repo = edited(10);
        let obstacle = repo.path().join(".git").join(place);
        repo.write(&obstacle, "in the way");
        let _app = mortal_app(&repo);
        assert_refused(&repo, &["cannot write", place]);
        fs::remove_file(obstacle).unwrap();
        change(&serve(&repo), "ffgit_stash", json!({}));
    }
}

#[test]
fn a_write_that_fails_halfway_stops_the_change() {
    let repo = edited(1_200_000);
    let limited = r#"trap '' XFSZ; ulimit -f 1024; exec "$@""#;
    let _app = app_under(&repo, &["sh", "-c", limited, "sh"]);
    assert_refused(&repo, &["nothing was changed", "File too large"]);
    assert!(listed(&repo, "backups").is_empty());
    let drafts = fs::read_dir(repo.path().join(".git/gitward/objects"));
    assert_eq!(drafts.unwrap().count(), 0);
}

#[test]
fn a_full_or_read_only_disk_stops_the_change() {
    SmallDisk::with(4, |sandbox, disk| {
        let repo = TestRepo::init(sandbox, "disk/repo", &[]);
        repo.commit_file("f", "base\n", "base");
        repo.write("f", noise(100_000));
        let _app = mortal_app(&repo);
        disk.fill_leaving(4);
        assert_refused(&repo, &["no recovery copy could be taken", "No space left"]);
        disk.make_read_only();
        assert_refused(&repo, &["cannot write", "Read-only"]);
        disk.mend();
        change(&serve(&repo), "ffgit_stash", json!({}));
    });
}

#[test]
fn a_restore_that_cannot_save_the_present_does_not_run() {
    let repo = edited(10);
    let _app = mortal_app(&repo);
    change(&serve(&repo), "ffgit_stash", json!({}));
    repo.write("f", "newer work\n");
    let id = repo.git(&["hash-object", "f"]);
    repo.write(
        format!(".git/gitward/objects/{}/{}/obstacle", &id[..2], &id[2..]),
        "",
    );
    let before = Snapshot::of(&repo);
    let refused = command(&repo, &["undo", "--yes"]).output().unwrap();
    let said = String::from_utf8_lossy(&refused.stderr);
    assert!(
        said.contains("no recovery copy could be taken"),
        "{refused:?}"
    );
    before.assert_same(&Snapshot::of(&repo));
}

#[test]
fn what_a_change_destroys_is_flushed_before_git_starts() {
    let repo = edited(10);
    if !repo.sandbox().has_program("strace") {
        return;
    }
    let id = repo.git(&["hash-object", "f"]);
    let _app = app_under(
        &repo,
        &["strace", "-fy", "-o../trace", "-etrace=fsync,execve"],
    );
    change(&serve(&repo), "ffgit_stash", json!({}));
    let trace = String::from_utf8(repo.read("../trace")).unwrap();
    let (before_git, _) = trace.split_once(r#""stash", "push""#).unwrap();
    let folder = format!("gitward/objects/{}", &id[..2]);
    let shelf = "gitward/copies/0000000000000000";
    for flushed in [
        format!("{folder}/{}>", &id[2..]),
        format!("{folder}>"),
        format!("{shelf}/"),
        format!("{shelf}>"),
    ] {
        assert!(before_git.contains(&flushed), "{flushed} in {before_git}");
    }
}
