//! Uncommitted edits as a side, and settings that change a verdict.

use gitward_testkit::{Fingerprint, TestRepo};

use super::{ask_git, conflicts, lines, side};
use crate::open;

/// Commits `base`, then `theirs` on the branch `t`, and returns to `main`.
fn forked(base: impl Fn(&TestRepo), theirs: impl Fn(&TestRepo)) -> TestRepo {
    let repo = TestRepo::empty();
    base(&repo);
    repo.commit_all("base");
    repo.git(&["switch", "--quiet", "--create", "t"]);
    theirs(&repo);
    repo.commit_all("theirs");
    repo.git(&["switch", "--quiet", "main"]);
    repo
}

fn predicted(repo: &TestRepo) -> Vec<String> {
    let opened = open(repo);
    Vec::from_iter(conflicts(
        &opened.worktree_side().unwrap(),
        &side(&opened, "t"),
    ))
}

/// The prediction changes no byte, and git agrees with it once everything is committed.
#[track_caller]
fn assert_conflicts(repo: &TestRepo, expected: &[&str]) {
    let before = Fingerprint::of(repo.path());
    assert_eq!(predicted(repo), expected);
    before.assert_unchanged();
    repo.commit_all("ours");
    assert_eq!(
        Vec::from_iter(ask_git(repo, "HEAD", "t").unwrap().paths),
        expected
    );
}

#[test]
fn staged_unstaged_and_untracked_edits_count() {
    let names = [
        "apart", "crlf", "deleted", "folder", "moved", "staged", "undone", "unstaged",
    ];
    let text = |name: &str, line, edit| lines(&[(line, edit)]).replace("line", name);
    let repo = forked(
        |repo| {
            repo.write(".gitattributes", "crlf text\n");
            names
                .iter()
                .for_each(|name| repo.write(name, text(name, 99, "")));
        },
        |repo| {
            names
                .iter()
                .for_each(|name| repo.write(name, text(name, 3, "theirs")));
            repo.write("new", "theirs\n");
            repo.write("twin", "same\n");
        },
    );
    for name in ["staged", "undone"] {
        repo.write(name, text(name, 3, "ours"));
        repo.git(&["add", name]);
    }
    repo.git(&["rm", "--quiet", "deleted", "folder", "moved"]);
    repo.write("undone", text("undone", 99, ""));
    repo.write("unstaged", text("unstaged", 4, "adjacent"));
    repo.write("apart", text("apart", 5, "ours"));
    repo.write("crlf", text("crlf", 9, "ours").replace('\n', "\r\n"));
    repo.write("arrived", text("moved", 3, "ours"));
    repo.write("folder/inside", "ours\n");
    repo.write("new", "ours\n");
    repo.write("twin", "same\n");
    assert_conflicts(
        &repo,
        &["arrived", "deleted", "folder", "new", "staged", "unstaged"],
    );
}

#[test]
fn ffignore_hides_only_uncommitted_edits() {
    let repo = TestRepo::fork();
    repo.write(".ffignore", "f\n");
    repo.write("f", "t\n");
    assert_eq!(predicted(&repo), ["f"]);
    repo.git(&["reset", "--quiet", "HEAD~"]);
    repo.write("f", "local\n");
    assert!(predicted(&repo).is_empty());
}

#[test]
fn an_unborn_branch_conflicts_through_its_files() {
    let repo = TestRepo::fork();
    repo.git(&["switch", "--quiet", "--orphan", "fresh"]);
    assert!(predicted(&repo).is_empty());
    repo.write("f", "fresh\n");
    assert_conflicts(&repo, &["f"]);
}

#[test]
fn rename_settings_are_followed() {
    let cases: [(_, _, &[&str]); 4] = [
        ("merge.directoryRenames", "conflict", &["new/added"]),
        ("merge.directoryRenames", "true", &[]),
        ("merge.directoryRenames", "false", &[]),
        ("merge.renames", "false", &["new/added"]),
    ];
    for (key, value, expected) in cases {
        let repo = forked(
            |repo| repo.write("old/f", lines(&[])),
            |repo| drop(repo.git(&["mv", "old", "new"])),
        );
        repo.git(&["config", key, value]);
        repo.write("old/f", lines(&[(1, "ours")]));
        repo.write("old/added", "added\n");
        assert_conflicts(&repo, expected);
    }
}

#[test]
fn a_merge_driver_is_never_started() {
    let repo = TestRepo::fork();
    repo.write(".gitattributes", "f merge=mine\n");
    repo.git(&["config", "merge.mine.driver", "touch started"]);
    assert_eq!(predicted(&repo), ["f"]);
    assert!(!repo.path().join("started").exists());
    repo.git(&["config", "merge.mine.driver", "true"]);
    assert_conflicts(&repo, &[]);
}

#[test]
fn a_submodule_conflicts_unless_one_commit_follows_the_other() {
    for (start, expected) in [("main", &[][..]), ("main~", &["sub"])] {
        let inner = |repo: &TestRepo| TestRepo::at(repo.sandbox(), repo.path().join("sub"));
        let repo = forked(
            |repo| {
                repo.git(&["init", "--quiet", "--initial-branch=main", "sub"]);
                inner(repo).commit_file("f", "1\n", "first");
            },
            |repo| drop(inner(repo).commit_file("f", "2\n", "second")),
        );
        inner(&repo).git(&["switch", "--quiet", "--detach", start]);
        inner(&repo).commit_file("f", "3\n", "third");
        assert_conflicts(&repo, expected);
    }
}
