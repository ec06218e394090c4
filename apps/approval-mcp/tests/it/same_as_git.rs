//! Random questions on generated histories, in every shape of repository, with git as the oracle.

use gitward_testkit::oracle::{Draw, KINDS, Tally};
use gitward_testkit::{Fingerprint, History, Sandbox, TestRepo, dirty};
use serde_json::json;

use crate::serve;

/// How many questions of each kind a shape of repository gets.
const SAMPLES: usize = 3;

/// Puts every kind of question to a live server and to git. Returns the kinds that were answered.
#[track_caller]
fn compare(repo: &TestRepo, seed: u64, samples: usize) -> Vec<&'static str> {
    let client = serve(repo);
    let mut draw = Draw::new(repo, seed);
    let mut answered = Vec::new();
    let mut report = String::new();
    for kind in &KINDS {
        let tally = Tally::of(kind, samples, &mut draw, &client, repo.path());
        answered.extend((tally.agreed > 0).then_some(kind.name));
        if let Some(first) = tally.differences.first() {
            report += &format!("\n{}: {first}\n", kind.name);
        }
    }
    assert!(report.is_empty(), "{report}");
    answered
}

#[track_caller]
fn assert_same_as_git(repo: &TestRepo, seed: u64) {
    assert_eq!(compare(repo, seed, SAMPLES), all_kinds());
}

fn all_kinds() -> Vec<&'static str> {
    KINDS.iter().map(|kind| kind.name).collect()
}

fn generated(seed: u64, init_options: &[&str]) -> TestRepo {
    let repo = TestRepo::init(&Sandbox::new(), "repo", init_options);
    History::new(seed).import(&repo);
    repo
}

/// A clone made as over a network, which is when depths and filters apply.
fn clone_of(origin: &TestRepo, name: &str, options: &[&str]) -> TestRepo {
    let path = origin.sandbox().root().join(name);
    let places = [origin.path().to_str().unwrap(), path.to_str().unwrap()];
    origin.git(&[&["clone", "--quiet", "--no-local"], options, &places].concat());
    TestRepo::at(origin.sandbox(), path)
}

#[test]
fn long_histories() {
    for seed in 1..=2 {
        let history = History {
            commits: 300,
            ..History::new(seed)
        };
        assert_eq!(compare(&history.build(), seed, 10), all_kinds());
    }
}

#[test]
fn packed_with_a_commit_graph() {
    let repo = generated(3, &[]);
    repo.git(&["gc", "--quiet"]);
    assert_same_as_git(&repo, 3);
}

#[test]
fn detached_head() {
    let repo = generated(4, &[]);
    repo.git(&["switch", "--quiet", "--detach", "main~2"]);
    assert_same_as_git(&repo, 4);
}

#[test]
fn unborn_head() {
    let empty = TestRepo::empty();
    dirty(&empty, 5, 10);
    let answered = compare(&empty, 5, SAMPLES);
    assert_eq!(
        answered,
        ["status", "branches", "log", "diff", "diff-staged", "grep"]
    );

    let orphan = generated(5, &[]);
    orphan.git(&["checkout", "--quiet", "--orphan", "fresh"]);
    assert!(compare(&orphan, 5, SAMPLES).contains(&"blame-ref"));
}

#[test]
fn linked_worktree() {
    let main = generated(6, &[]);
    main.git(&["worktree", "add", "--quiet", "../linked", "topic/1"]);
    let linked = TestRepo::at(main.sandbox(), main.sandbox().root().join("linked"));
    assert_same_as_git(&linked, 6);
}

/// A generated repository with another at `inner`.
fn with_submodule(seed: u64) -> TestRepo {
    let outer = generated(seed, &[]);
    let library = TestRepo::init(outer.sandbox(), "library", &[]);
    History::new(seed + 100).import(&library);
    let source = library.path().to_str().unwrap();
    outer.git(&["submodule", "--quiet", "add", source, "inner"]);
    outer.commit_all("Add a submodule");
    outer
}

#[test]
fn submodule() {
    let outer = with_submodule(7);
    let inner = TestRepo::at(outer.sandbox(), outer.path().join("inner"));
    assert_same_as_git(&inner, 7);
}

#[test]
fn superproject_with_a_moved_and_edited_submodule() {
    let outer = with_submodule(8);
    let inner = TestRepo::at(outer.sandbox(), outer.path().join("inner"));
    inner.commit_file("new", "new\n", "Move on");
    inner.write("new", "edited\n");
    assert_same_as_git(&outer, 8);
}

#[test]
fn shallow_clone() {
    let options = ["--depth=6", "--no-single-branch"];
    assert_same_as_git(&clone_of(&generated(9, &[]), "shallow", &options), 9);
}

/// Drawing a question makes git fetch, so that happens in a twin of the clone that is served.
#[test]
fn partial_clone_answers_or_names_the_missing_object() {
    let origin = generated(10, &[]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let partial = |name| clone_of(&origin, name, &["--filter=blob:none"]);
    let (served, twin) = (partial("served"), partial("twin"));
    let (client, before) = (serve(&served), Fingerprint::of(served.path()));

    let mut draw = Draw::new(&twin, 10);
    let mut refusals = Vec::new();
    for name in [
        "log-message",
        "log-path",
        "log-code",
        "show",
        "diff-commits",
        "blame-ref",
        "line-history",
        "grep-ref",
    ] {
        let kind = KINDS.iter().find(|kind| kind.name == name).unwrap();
        let tally = Tally::of(kind, SAMPLES, &mut draw, &client, served.path());
        for difference in tally.differences {
            let code = difference.failure.as_ref().map(|failure| &*failure.code);
            assert_eq!(code, Some("missing_object"), "{difference}");
            refusals.push(name);
        }
    }
    assert!(
        refusals.contains(&"blame-ref") && !refusals.contains(&"log-path"),
        "{refusals:?}"
    );
    before.assert_unchanged();
}

#[test]
fn partial_clone_once_git_has_fetched_everything() {
    let origin = generated(18, &[]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let repo = clone_of(&origin, "partial", &["--filter=blob:none"]);
    repo.git(&["fetch", "--quiet", "--refetch", "--no-filter"]);
    assert_same_as_git(&repo, 18);
}

#[test]
fn sparse_checkout() {
    let repo = generated(11, &[]);
    repo.git(&["sparse-checkout", "set", "--no-sparse-index", "src", "docs"]);
    assert_same_as_git(&repo, 11);
}

#[test]
fn sparse_index() {
    let repo = generated(12, &[]);
    repo.git(&["sparse-checkout", "set", "--sparse-index", "src", "docs"]);
    assert!(
        repo.git(&["ls-files", "--sparse", "--stage"])
            .contains("040000")
    );
    assert_same_as_git(&repo, 12);
}

#[test]
fn split_index() {
    let repo = generated(13, &[]);
    repo.git(&["config", "core.splitIndex", "true"]);
    repo.git(&["config", "splitIndex.maxPercentChange", "100"]);
    repo.git(&["update-index", "--split-index"]);
    assert_same_as_git(&repo, 13);
}

#[test]
fn sha256() {
    assert_same_as_git(&generated(14, &["--object-format=sha256"]), 14);
}

#[test]
fn reftable() {
    assert_same_as_git(&generated(15, &["--ref-format=reftable"]), 15);
}

#[test]
fn line_ending_conversion() {
    let options = ["--config=core.autocrlf=true"];
    assert_same_as_git(&clone_of(&generated(16, &[]), "crlf", &options), 16);
}

#[test]
fn bare() {
    let repo = generated(17, &["--bare"]);
    let needs_worktree = [
        "status",
        "diff",
        "diff-staged",
        "diff-from",
        "blame",
        "grep",
        "conflicts",
    ];
    let mut expected = all_kinds();
    expected.retain(|kind| !needs_worktree.contains(kind));
    assert_eq!(compare(&repo, 17, SAMPLES), expected);
    let refusal = serve(&repo).call("ffgit_status", json!({})).unwrap_err();
    assert_eq!(refusal.code, "bare_repository");
}
