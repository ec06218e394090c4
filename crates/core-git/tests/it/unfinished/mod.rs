//! Resolving conflicts, and continuing, skipping and aborting what real git has started.

mod give_up;
mod proceed;
mod resolve;

use gitward_core_git::change::{Action, ResolveRequest, Side};
use gitward_testkit::TestRepo;

/// Runs a git command that must stop halfway.
fn stop(repo: &TestRepo, args: &[&str]) {
    assert!(!repo.try_git(args).status.success(), "git {args:?}");
}

/// Rebases the current branch on `main` with this todo list.
fn rebase_with(repo: &TestRepo, todo: &str) {
    let list = repo.sandbox().root().join("todo");
    std::fs::write(&list, todo).unwrap();
    let mut rebase = repo.git_command(&["rebase", "--interactive", "main"]);
    let editor = format!("cp '{}'", list.display());
    rebase.env("GIT_SEQUENCE_EDITOR", editor).output().unwrap();
}

/// A fork, on its branch `t`.
fn on_topic() -> TestRepo {
    let repo = TestRepo::fork();
    repo.git(&["switch", "--quiet", "t"]);
    repo
}

/// Starts `how` on a fork whose `t` has a second commit, and stops at the conflict in `f`.
fn start(repo: &TestRepo, how: &str) {
    repo.git(&["switch", "--quiet", "main"]);
    match how {
        "merge" => stop(repo, &["merge", "t"]),
        "pick" => stop(repo, &["cherry-pick", "t~"]),
        "picks" => stop(repo, &["cherry-pick", "t~", "t"]),
        "revert" => stop(repo, &["revert", "--no-edit", "t~"]),
        "am" => {
            let mails = repo.git_bytes(&["format-patch", "--stdout", "main..t"]);
            repo.write(".git/mails", mails);
            stop(repo, &["am", "--3way", ".git/mails"]);
        }
        backend => stop(repo, &["rebase", backend, "main", "t"]),
    }
}

const WAYS: [&str; 8] = [
    "merge",
    "pick",
    "picks",
    "revert",
    "am",
    "--merge",
    "--apply",
    "--rebase-merges",
];

fn request(path: &str, take: Option<Side>, content: Option<&str>) -> ResolveRequest {
    ResolveRequest {
        path: Some(path.into()),
        take,
        content: content.map(Into::into),
        ..ResolveRequest::default()
    }
}

fn take(path: &str, side: Side) -> Action {
    Action::ResolveConflict(request(path, Some(side), None))
}

fn write(path: &str, content: &str) -> Action {
    Action::ResolveConflict(request(path, None, Some(content)))
}

/// Gives `f` this content, and continues.
fn finish(content: &str) -> Action {
    Action::ResolveConflict(ResolveRequest {
        then_continue: true,
        ..request("f", None, Some(content))
    })
}

fn message(repo: &TestRepo, commit: &str) -> String {
    let raw = String::from_utf8(repo.git_bytes(&["cat-file", "commit", commit])).unwrap();
    raw.split_once("\n\n").unwrap().1.to_owned()
}
