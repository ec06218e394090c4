//! What the trash keeps, and for how long.

use std::fs;
use std::path::PathBuf;

use super::*;

const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

pub fn files_of(project: &Project, removed: &Removed) -> PathBuf {
    let trash = project.main.path().join(".git/gitward/trash");
    trash
        .join(removed.backup.as_ref().expect("a backup"))
        .join("files")
}

#[test]
fn only_caches_are_deleted() {
    let project = Project::new();
    let a = project.add("a");
    let gone = [
        "node_modules/left-pad/index.js",
        "web/node_modules/x",
        "target/debug/app",
    ];
    let kept = [
        "data/dev.sqlite",
        "old/node_modules/patched.js",
        "fork/node_modules/lib/work",
    ];
    for file in gone.iter().chain(&kept) {
        a.write(file, "content");
    }
    a.write("target/CACHEDIR.TAG", TAG);
    a.write("data/CACHEDIR.TAG", "not a tag");
    a.git(&["init", "-q", "fork/node_modules/lib"]);
    a.git(&["add", "-f", "old"]);
    a.commit_file("CACHEDIR.TAG", TAG, "a tag at the top");

    project.restore(&project.remove(&a, json!({})));
    assert_eq!(gone.map(|file| a.path().join(file).exists()), [false; 3]);
    assert_eq!(kept.map(|file| a.path().join(file).exists()), [true; 3]);
}

#[cfg(unix)]
#[test]
fn symlinks_are_not_followed() {
    let project = Project::new();
    let (a, outside) = (
        project.add("a"),
        project.main.sandbox().root().join("outside"),
    );
    fs::create_dir_all(outside.join("node_modules")).expect("a folder");
    fs::write(outside.join("CACHEDIR.TAG"), TAG).expect("a tag");
    for name in ["link", "node_modules"] {
        std::os::unix::fs::symlink(&outside, a.path().join(name)).expect("a link");
    }
    project.remove(&a, forced());
    assert_eq!(project.workspace.empty_trash().expect("emptying").len(), 1);
    assert_eq!(fs::read_dir(outside).expect("the folder").count(), 2);
}

#[test]
fn git_takes_the_trash_for_no_worktree() {
    let project = Project::new();
    let removed = project.remove(&project.add("a"), forced());
    project.add("a");
    let trashed = TestRepo::at(project.main.sandbox(), files_of(&project, &removed));
    assert!(!trashed.try_git(&["rev-parse", "HEAD"]).status.success());
}

#[test]
fn entries_expire_after_seven_days() {
    let project = Project::new();
    for (branch, hours) in [("old", 7 * 24 + 1), ("recent", 7 * 24 - 1)] {
        let removed = project.remove(&project.add(branch), json!({}));
        let files = files_of(&project, &removed);
        let entry = files.parent().expect("an entry");
        let then = jiff::Timestamp::now().as_millisecond() - hours * 3_600_000;
        fs::rename(entry, entry.with_file_name(format!("{then:x}"))).expect("a new date");
    }
    project.remove(&project.add("new"), json!({}));
    let trash = project.workspace.trash().expect("a list");
    let branches = trash.iter().filter_map(|it| it.branch.as_deref());
    assert_eq!(Vec::from_iter(branches), ["new", "recent"]);
    let error = project.workspace.restore("../..").expect_err("no such id");
    assert_eq!(error.code(), "unknown_backup");
}

#[cfg(target_os = "linux")]
#[test]
fn a_managed_folder_on_another_file_system_has_its_own_trash() {
    let project = Project::new();
    let elsewhere = tempfile::tempdir_in("/dev/shm").expect("a folder in memory");
    project
        .workspace
        .set_managed_folder(elsewhere.path())
        .expect("a managed folder");
    let a = project.add("a");
    a.write("data/dev.sqlite", "precious");
    project.restore(&project.remove(&a, json!({})));
    assert_eq!(a.read("data/dev.sqlite"), b"precious");

    project.remove(&a, json!({}));
    let annex = || {
        fs::read_dir(elsewhere.path().join(".trash"))
            .expect("the annex")
            .count()
    };
    let while_full = annex();
    project.workspace.empty_trash().expect("emptying");
    assert_eq!(annex(), while_full - 1);
}
