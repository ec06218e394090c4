//! Diffs of uncommitted changes.

use gitward_core_git::{ChangeStatus, DiffRequest};
use gitward_testkit::{Fingerprint, History, TestRepo, dirty};

use crate::diff::{assert_as_git, between, numbered, since, statuses};
use crate::{engine, open};

fn staged() -> DiffRequest {
    DiffRequest {
        staged: true,
        ..DiffRequest::default()
    }
}

#[track_caller]
fn assert_all_as_git(repo: &TestRepo) {
    for request in [DiffRequest::default(), staged(), since("HEAD")] {
        assert_as_git(repo, &request);
    }
}

#[test]
fn random_edits_compare_as_in_git() {
    for seed in 0..6 {
        let repo = History::new(seed).build();
        dirty(&repo, seed, 25);
        assert_all_as_git(&repo);
        assert_as_git(&repo, &since("HEAD~5"));
        assert_as_git(
            &repo,
            &DiffRequest {
                staged: true,
                ..since("HEAD~5")
            },
        );
    }
}

#[test]
fn a_remembered_diff_follows_every_setting_and_edit() {
    let (repo, engine) = (TestRepo::base(), engine());
    let original = format!("top\n# title\n{}", "  1\n  2\n  3\n".repeat(4));
    repo.commit_file("g", &original, "g");
    let check = |context_lines| {
        let request = DiffRequest {
            context_lines,
            ..DiffRequest::default()
        };
        let remembered = engine.open(repo.path()).unwrap().diff(&request).unwrap();
        let fresh = assert_as_git(&repo, &request);
        assert_eq!(
            (remembered.files, remembered.patch),
            (fresh.files, fresh.patch)
        );
    };
    repo.write("g", format!("{original}a\r\n"));
    let counts = DiffRequest {
        stat_only: true,
        ..DiffRequest::default()
    };
    engine.open(repo.path()).unwrap().diff(&counts).unwrap();
    [None, Some(1), Some(0)].into_iter().for_each(check);
    for attributes in ["g diff=markdown", "g text", "g -diff", "g diff=own"] {
        repo.write(".gitattributes", attributes);
        check(None);
    }
    for pattern in ["^#", "^t"] {
        repo.git(&["config", "diff.own.xfuncname", pattern]);
        check(None);
    }
    repo.write("g", format!("{original}b\r\n"));
    check(None);
    repo.git(&["add", "g"]);
    repo.write("g", format!("{original}a\r\n"));
    check(None);
}

#[test]
fn an_unborn_head_is_the_empty_tree() {
    let repo = TestRepo::empty();
    repo.write("a", "a\n");
    repo.git(&["add", "a"]);
    let added = assert_as_git(&repo, &staged());
    assert_eq!(statuses(&added), [("a".into(), ChangeStatus::Added)]);
    assert_eq!(open(&repo).diff(&since("HEAD")).unwrap().patch, added.patch);
}

#[test]
fn files_that_are_only_meant_to_be_added() {
    let repo = TestRepo::base();
    repo.commit_file("old", numbered(0..20), "old");
    std::fs::remove_file(repo.path().join("old")).unwrap();
    repo.write("new", numbered(0..21));
    repo.write("empty", "");
    repo.write("other", "other\n");
    repo.git(&["add", "--intent-to-add", "new", "empty", "other"]);
    assert_all_as_git(&repo);
}

#[test]
fn line_endings_are_converted_first() {
    let repo = TestRepo::base();
    repo.write(".gitattributes", "* text eol=crlf\n");
    repo.commit_file("g", "a\r\nb\r\n", "crlf");
    repo.write("f", "base\r\n");
    repo.write("g", "a\r\nc\r\n");
    assert_all_as_git(&repo);
}

#[test]
fn submodules_show_their_commit_and_whether_they_are_dirty() {
    let repo = TestRepo::base();
    let inner = TestRepo::init(repo.sandbox(), "repo/inner", &[]);
    inner.commit_file("f", "one\n", "one");
    repo.commit_all("submodule");
    inner.write("untracked", "x");
    assert_all_as_git(&repo);
    inner.write("f", "two\n");
    assert_all_as_git(&repo);
    inner.commit_all("two");
    assert_all_as_git(&repo);
    inner.write("f", "three\n");
    assert_all_as_git(&repo);
}

#[test]
fn a_conflicted_file_is_compared_with_our_side() {
    let repo = TestRepo::fork();
    repo.write(".ffignore", "f\n");
    assert!(!repo.try_git(&["merge", "t"]).status.success());
    for request in [DiffRequest::default(), since("HEAD")] {
        let diff = open(&repo).diff(&request).unwrap();
        assert!(diff.files[0].conflicted && diff.expected.is_empty());
        assert_eq!(diff.patch.trim_end(), repo.git(&["diff", "HEAD"]));
    }
    let diff = open(&repo).diff(&staged()).unwrap();
    assert!(diff.files[0].conflicted && diff.patch.is_empty());
}

#[test]
fn expected_changes_are_set_aside_unless_named() {
    let repo = TestRepo::base();
    repo.write(".ffignore", "*.local\n");
    repo.commit_file("d/a.local", "one\n", "local");
    repo.write("d/a.local", "two\n");
    repo.write("f", "changed\n");
    let diff = open(&repo).diff(&DiffRequest::default()).unwrap();
    assert_eq!(diff.patch.trim_end(), repo.git(&["diff", "f"]));
    assert_eq!(statuses(&diff), [("f".into(), ChangeStatus::Modified)]);
    assert_eq!(diff.expected[0].path.to_string(), "d/a.local");

    let only = |path: &str| DiffRequest {
        path: Some(path.into()),
        ..DiffRequest::default()
    };
    assert!(open(&repo).diff(&only("d")).unwrap().files.is_empty());
    assert!(assert_as_git(&repo, &only("d/a.local")).expected.is_empty());
    let everything = open(&repo).diff_everything(&since("HEAD")).unwrap();
    assert_eq!(everything.patch.trim_end(), repo.git(&["diff", "HEAD"]));

    repo.git(&["add", "."]);
    assert_eq!(open(&repo).diff(&staged()).unwrap().expected, diff.expected);
    repo.commit_all("both");
    assert_as_git(&repo, &between("HEAD~", "HEAD"));
}

#[test]
fn no_configured_program_is_started() {
    let repo = TestRepo::base();
    repo.write(".gitattributes", "f filter=x\ng diff=x\n");
    repo.commit_file("g", "one\n", "attributes");
    for key in [
        "filter.x.clean",
        "diff.x.textconv",
        "diff.x.command",
        "diff.external",
    ] {
        repo.git(&["config", key, "touch started; cat"]);
    }
    repo.write("f", "edit\n");
    repo.write("g", "two\n");
    let before = Fingerprint::of(repo.path());
    let diff = open(&repo).diff(&DiffRequest::default()).unwrap();
    before.assert_unchanged();
    let (maybe, modified) = (ChangeStatus::MaybeModified, ChangeStatus::Modified);
    assert_eq!(
        statuses(&diff),
        [("f".into(), maybe), ("g".into(), modified)]
    );
    assert!(diff.patch.starts_with("diff --git a/g") && diff.patch.ends_with("-one\n+two\n"));
}

#[test]
fn patches_of_every_kind_of_conflict_match_the_files_on_disk() {
    let repo = TestRepo::base();
    repo.write("we-delete", "base\n");
    repo.commit_file("they-delete", "base too\n", "more");
    for (branch, gone, kept) in [
        ("theirs", "they-delete", "we-delete"),
        ("ours", "we-delete", "they-delete"),
    ] {
        repo.git(&["switch", "--quiet", "--create", branch, "main"]);
        repo.git(&["rm", "--quiet", gone]);
        for path in ["f", "both-add", kept] {
            repo.write(path, format!("{branch} {path}\n"));
        }
        repo.commit_all(branch);
    }
    assert!(!repo.try_git(&["merge", "theirs"]).status.success());
    let diff = open(&repo).diff(&DiffRequest::default()).unwrap();
    assert_eq!(diff.files.iter().filter(|file| file.conflicted).count(), 4);
    repo.write("../conflicts.patch", &diff.patch);
    repo.git(&["apply", "--reverse", "../conflicts.patch"]);
    assert_eq!(repo.git(&["diff", "HEAD"]), "");
}

#[test]
fn files_outside_a_sparse_checkout_come_from_the_index() {
    let repo = TestRepo::base();
    repo.commit_file("away/a", "one\n", "one");
    repo.commit_file("away/a", "two\n", "two");
    repo.git(&["sparse-checkout", "set", "--sparse-index", "here"]);
    repo.write("f", "changed\n");
    assert_eq!(assert_as_git(&repo, &since("HEAD~")).files.len(), 2);
}

#[test]
fn a_bare_repository_compares_commits_only() {
    let origin = TestRepo::fork();
    origin.git(&["clone", "--quiet", "--bare", ".", "../bare"]);
    let repo = TestRepo::at(origin.sandbox(), origin.sandbox().root().join("bare"));
    assert_as_git(&repo, &between("main", "t"));
    for request in [DiffRequest::default(), staged(), since("t")] {
        assert_eq!(
            open(&repo).diff(&request).unwrap_err().code(),
            "bare_repository"
        );
    }
}
