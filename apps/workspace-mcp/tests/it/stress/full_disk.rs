//! A workspace on a disk that is full or read-only.

#![allow(clippy::print_stdout, reason = "a failure shows the rounds before it")]

use gitward_testkit::{SmallDisk, TestRepo, effort};

use super::sudden_death::{
    REMOVE, add_work, assert_sound, assert_work_survives, create_unless_whole, project, run,
    worktree,
};
use crate::{command, listed, refusal};

/// Tries `args` with more and more space until it succeeds, and calls `check` after each failure.
fn as_space_grows(repo: &TestRepo, disk: &SmallDisk, args: &[&str], check: impl Fn()) {
    disk.make_read_only();
    let complaint = refusal(command(repo, args));
    assert!(complaint.contains("Read-only file system"), "{complaint}");
    let mut pages = 0;
    loop {
        disk.mend();
        check();
        disk.fill_leaving(pages);
        let output = command(repo, args).output().unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        println!("{pages}: {complaint}");
        if output.status.success() {
            assert!(pages > 0);
            return disk.mend();
        }
        assert!(
            output.status.code() == Some(1) && pages < 200,
            "{complaint}"
        );
        pages += effort(1 + pages / 2, 1);
    }
}

#[test]
fn a_create_leaves_nothing() {
    SmallDisk::with(2, |sandbox, disk| {
        let repo = project(sandbox, "disk/repo");
        as_space_grows(&repo, disk, &["add", "w"], || {
            run(&repo, &["stdio"]);
            assert!(!worktree(&repo, "w").path().exists());
            assert_eq!(repo.git(&["branch"]), "* main");
            assert_sound(&repo);
        });
        create_unless_whole(&repo);
        assert_sound(&repo);
    });
}

#[test]
fn a_removal_does_not_run_without_its_copy() {
    SmallDisk::with(2, |sandbox, disk| {
        let repo = project(sandbox, "disk/repo");
        add_work(&repo);
        as_space_grows(&repo, disk, &REMOVE, || {
            assert!(listed(&repo, "trash")[0].is_null());
            assert_work_survives(&repo);
        });
        repo.git(&["gc", "--quiet", "--prune=now"]);
        assert_work_survives(&repo);
        assert_sound(&repo);
    });
}

#[test]
fn a_restore_can_be_tried_again() {
    SmallDisk::with(2, |sandbox, disk| {
        let repo = project(sandbox, "disk/repo");
        add_work(&repo);
        run(&repo, &REMOVE);
        repo.git(&["gc", "--quiet", "--prune=now"]);
        let id = listed(&repo, "trash")[0]["id"].take();
        as_space_grows(&repo, disk, &["restore", id.as_str().unwrap()], || {
            assert_eq!(listed(&repo, "trash")[0]["id"], id);
        });
        assert_work_survives(&repo);
        assert_sound(&repo);
    });
}

#[test]
fn a_worktree_whose_files_cannot_be_moved_stays_registered() {
    SmallDisk::with(2, |sandbox, disk| {
        let repo = project(sandbox, "repo");
        let folder = disk.path().join("worktrees");
        run(&repo, &["worktrees-dir", folder.to_str().unwrap()]);
        let made = TestRepo::at(sandbox, run(&repo, &["add", "w"]));
        made.write("mine", "edited");
        disk.make_read_only();
        let complaint = refusal(command(&repo, &REMOVE));
        assert!(complaint.contains("Read-only file system"), "{complaint}");
        assert_eq!(
            made.git(&["status", "--porcelain", "--branch"]),
            "## w\n?? mine"
        );
        assert_sound(&repo);
    });
}
