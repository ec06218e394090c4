//! What is on disk.

use std::fs;

use super::*;

#[test]
fn a_file_made_after_the_copy_is_saved_before_it_goes() {
    let repo = TestRepo::base();
    let id = copy(&repo);
    let early = open(&repo).plan_restore(&id).unwrap();
    repo.write("out", "x");
    assert_eq!(carry_out(&repo, early), Err("stale"));

    let plan = open(&repo).plan_restore(&id).unwrap();
    assert_eq!(plan.set_aside(), ["the untracked file out"]);
    let restored = carry_out(&repo, plan).unwrap();
    assert!(!repo.path().join("out").exists());
    restore(&repo, &restored.backup);
    assert_eq!(repo.read("out"), b"x");
}

#[test]
fn edits_that_status_does_not_show_come_back() {
    let repo = TestRepo::base();
    repo.write(".gitattributes", "crlf text\n");
    let names = ["assumed", "skipped", "crlf"];
    names.iter().for_each(|name| repo.write(name, "old\r\n"));
    repo.commit_all("more");
    repo.git(&["update-index", "--assume-unchanged", "assumed"]);
    repo.git(&["update-index", "--skip-worktree", "skipped"]);
    names[..2].iter().for_each(|name| repo.write(name, "edit"));
    let before = state(&repo);
    change(&repo, &overwriting(&repo, &["crlf"]), || {
        repo.git(&["rm", "-f", "crlf"]);
        names[..2].iter().for_each(|name| repo.write(name, "lost"));
    });
    undo(&repo);
    assert_eq!(
        names.map(|it| repo.read(it)),
        [&b"edit"[..], b"edit", b"old\r\n"]
    );
    assert_eq!(state(&repo), before);
}

#[test]
fn ignored_and_large_files_are_copied_only_if_they_are_at_risk() {
    let repo = TestRepo::base();
    let large = vec![7; 11 << 20];
    repo.write(".gitignore", "*.env\n");
    for name in ["risked.env", "other.env"] {
        repo.write(name, "secret");
    }
    for name in ["risked", "other"] {
        repo.write(name, &large);
    }
    let footprint = overwriting(&repo, &["risked.env/below", "risked", ".gitignore"]);
    change(&repo, &footprint, || {
        for name in ["risked.env", "risked", "other", ".gitignore"] {
            fs::remove_file(repo.path().join(name)).unwrap();
        }
        repo.write("risked.env/below", "new");
    });
    assert_eq!(
        undo(&repo).notes,
        ["other is gone, and the copy only lists it"]
    );
    assert!(repo.read("risked") == large);
    assert_eq!(
        ["risked.env", "other.env"].map(|it| repo.read(it)),
        [b"secret"; 2]
    );
}

#[test]
fn a_nested_repository_in_the_way_is_left_alone() {
    let repo = TestRepo::base();
    let id = copy(&repo);
    fs::remove_file(repo.path().join("f")).unwrap();
    repo.git(&["init", "-q", "f"]);
    repo.write("f/work", "theirs");
    assert!(restore(&repo, &id).notes[0].starts_with("f was left as it is"));
    assert_eq!(repo.read("f/work"), b"theirs");
}

#[test]
fn a_restore_that_failed_halfway_can_be_run_again() {
    let repo = TestRepo::base();
    repo.commit_file(".gitattributes", "f filter=flaky\n", "attributes");
    let before = state(&repo);
    change(&repo, &Footprint::default(), || {
        repo.write("new", "new");
        repo.write("f", "changed\n");
        repo.commit_all("change")
    });
    repo.git(&["config", "filter.flaky.required", "true"]);
    repo.git(&["config", "filter.flaky.smudge", "false"]);
    let plan = open(&repo).plan_undo().unwrap();
    assert_eq!(carry_out(&repo, plan), Err("git_failed"));
    repo.git(&["config", "--remove-section", "filter.flaky"]);
    undo(&repo);
    assert_eq!(state(&repo), before);
}

#[test]
fn a_sparse_checkout_stays_sparse() {
    let repo = TestRepo::base();
    repo.write("in/a", "a");
    repo.write("out/b", "b");
    repo.commit_all("folders");
    repo.git(&["sparse-checkout", "set", "--sparse-index", "in"]);
    let before = state(&repo);
    change(&repo, &rewriting_main(), || {
        repo.git(&["reset", "--hard", "HEAD~"])
    });
    undo(&repo);
    assert_eq!(state(&repo), before);
    assert!(!repo.path().join("out").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn links_modes_and_odd_names_come_back_without_hooks_or_following_links() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let repo = TestRepo::base();
    let at = |name: &str| repo.path().join(name);
    let chmod = |name: &str, mode| fs::set_permissions(at(name), PermissionsExt::from_mode(mode));
    let odd = std::ffi::OsStr::from_bytes(b"caf\xe9%41\n");
    repo.commit_file("dir/tracked", "inside", "dir");
    repo.write(odd, "odd");
    repo.write("dir/key", "key");
    chmod("dir/key", 0o600).unwrap();
    symlink("nowhere", at("link")).unwrap();
    let id = copy(&repo);

    repo.git(&["clean", "-fd"]);
    fs::remove_dir_all(at("dir")).unwrap();
    repo.write("../outside/key", "outside");
    symlink("../outside", at("dir")).unwrap();
    repo.write("link/file", "in the way");
    repo.commit_all("swapped");
    for hook in [
        "reference-transaction",
        "post-index-change",
        "post-checkout",
    ] {
        let hook = format!(".git/hooks/{hook}");
        repo.write(&hook, "#!/bin/sh\ntouch ../hook-ran\n");
        chmod(&hook, 0o755).unwrap();
    }
    assert_eq!(restore(&repo, &id).notes, [""; 0]);

    assert_eq!(repo.read(odd), b"odd");
    assert_eq!(repo.read("dir/tracked"), b"inside");
    assert_eq!(
        at("dir/key").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    assert_eq!(at("link").read_link().unwrap().to_str(), Some("nowhere"));
    assert_eq!(repo.read("../outside/key"), b"outside");
    assert!(!at("../outside/tracked").exists() && !at("../hook-ran").exists());
}
