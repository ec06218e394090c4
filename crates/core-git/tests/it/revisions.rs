//! Revisions mean what they mean to git, however refs are stored.

use gitward_core_git::{Error, LogRequest};
use gitward_testkit::{History, Sandbox, TestRepo};

use crate::{engine, open};

fn with_reflogs(options: &[&str]) -> TestRepo {
    let repo = TestRepo::init(&Sandbox::new(), "repo", options);
    History::new(3).import(&repo);
    repo.git(&["switch", "--quiet", "--create", "side", "--track", "main"]);
    repo.commit_file("side.txt", "1\n", "Needle one");
    repo.commit_file("side.txt", "2\n", "Needle two");
    repo.git(&[
        "tag",
        "--annotate",
        "--message",
        "tag",
        "annotated",
        "HEAD~3",
    ]);
    repo.git(&[
        "tag",
        "--annotate",
        "--message",
        "tag",
        "nested",
        "annotated",
    ]);
    repo.git(&["branch", "cafe", "HEAD~2"]);
    repo.git(&["branch", "twin", "HEAD~4"]);
    repo.git(&["tag", "twin", "HEAD~5"]);
    repo.git(&["branch", "config", "HEAD~6"]);
    repo.git(&["reset", "--quiet", "--hard", "HEAD~"]);
    repo
}

#[test]
fn every_spelling_resolves_as_in_git() {
    for options in [
        &[][..],
        &["--ref-format=reftable"],
        &["--object-format=sha256"],
    ] {
        let repo = with_reflogs(options);
        let full = repo.git(&["rev-parse", "HEAD~7"]);
        let described = repo.git(&["describe", "--match", "annotated"]);
        let spellings = [
            "HEAD",
            "@",
            "main",
            "heads/main",
            "refs/heads/main",
            "HEAD^",
            "HEAD~3",
            "main^0",
            "side^^~2",
            "annotated",
            "nested",
            "nested^{}",
            "cafe",
            "twin",
            "heads/twin",
            "config",
            "ORIG_HEAD",
            "@{u}",
            "side@{upstream}",
            "@{1}",
            "HEAD@{2}",
            "side@{1}~",
            "@{-1}",
            "HEAD^{/Needle}",
            ":/Needle one",
            &full,
            &full[..8],
            &full.to_uppercase(),
            &described,
        ];
        let opened = open(&repo);
        for spelling in spellings {
            let named = repo.git(&["rev-parse", "--verify", spelling]);
            let expected = repo.git(&["rev-parse", &format!("{named}^{{commit}}")]);
            let found = opened.resolve_commit(spelling).map(|id| id.to_string());
            assert_eq!(found.ok(), Some(expected), "{spelling} with {options:?}");
        }
    }
}

#[test]
fn ranges_select_what_git_selects() {
    let repo = with_reflogs(&[]);
    let opened = open(&repo);
    for range in [
        "main..side",
        "main..",
        "..main",
        "twin...side",
        "HEAD^!",
        "main^@",
        "^main",
    ] {
        let request = LogRequest {
            revision: Some(range.into()),
            limit: Some(1000),
            ..LogRequest::default()
        };
        let commits = opened.log(&request).unwrap().commits;
        let ids: Vec<_> = commits.into_iter().map(|commit| commit.id).collect();
        assert_eq!(
            ids.join("\n"),
            repo.git(&["log", "--format=%H", range]),
            "{range}"
        );
    }
}

#[test]
fn unusable_revisions_are_refused() {
    let repo = TestRepo::base();
    let opened = open(&repo);
    for spelling in [
        "nope",
        "HEAD~9",
        "HEAD^{tree}",
        "HEAD:f",
        "a..b",
        "@{u}",
        "../x",
        "a b",
        "abcd",
    ] {
        let error = opened.resolve_commit(spelling).unwrap_err();
        assert_eq!(error.code(), "unknown_revision", "{spelling}: {error}");
    }
    for spelling in ["", "--output=x"] {
        let error = opened.resolve_commit(spelling).unwrap_err();
        assert!(matches!(error, Error::InvalidArgument { .. }));
    }
}

#[test]
fn an_open_repository_follows_repacks_replacements_and_config() {
    let repo = with_reflogs(&[]);
    let engine = engine();
    let changes: [&[&str]; 8] = [
        &["commit", "--quiet", "--allow-empty", "--message", "new"],
        &["gc", "--quiet", "--prune=now"],
        &["branch", "--force", "cafe", "HEAD~1"],
        &["replace", "--graft", "HEAD~2"],
        &["config", "core.useReplaceRefs", "false"],
        &["branch", "--quiet", "--delete", "--force", "cafe"],
        &["config", "mailmap.file", "people"],
        &["pack-refs", "--all"],
    ];
    repo.write("people", "Renamed <test@example.com>\n");
    for change in changes {
        repo.git(change);
        // Long enough for the caches to trust the files' timestamps.
        std::thread::sleep(std::time::Duration::from_millis(25));
        let log = engine
            .open(repo.path())
            .unwrap()
            .log(&LogRequest::default());
        let commits = log.unwrap().commits;
        let lines: Vec<_> = commits
            .iter()
            .map(|c| format!("{} {}", c.id, c.author))
            .collect();
        let everything = [
            "log",
            "-50",
            "--format=%H %aN",
            "HEAD",
            "--branches",
            "--remotes",
            "--tags",
        ];
        assert_eq!(lines.join("\n"), repo.git(&everything), "after {change:?}");
    }
}

#[test]
fn a_name_that_holds_the_start_of_an_id_is_still_a_name() {
    let repo = TestRepo::fork();
    let (other, main) = (
        repo.git(&["rev-parse", "t"]),
        repo.git(&["rev-parse", "main"]),
    );
    let hex = &other[..5];
    assert!(open(&repo).resolve_commit(&format!("{hex}-fix")).is_err());
    for name in [
        format!("{hex}-fix"),
        format!("fix-g{hex}"),
        format!("v1-2-g{hex}-dirty"),
    ] {
        repo.git(&["branch", &name, "main"]);
        let opened = open(&repo);
        assert_eq!(
            opened.resolve_commit(&format!("{name}^0")).unwrap(),
            main.as_str()
        );
        let request = LogRequest {
            revision: Some(format!("t..{name}")),
            ..LogRequest::default()
        };
        assert_eq!(opened.log(&request).unwrap().commits[0].id, main);
    }
}
