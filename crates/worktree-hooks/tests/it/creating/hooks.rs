//! The hooks around a create, and when they are skipped.

use std::time::Instant;

use gitward_worktree_hooks::hooks::{Definition, RunStatus, Trigger};

use super::*;

fn hook(repo: &TestRepo, trigger: Trigger, script: &str) {
    let definition = Definition {
        critical: true,
        ..Definition::new(format!("{trigger:?}"), trigger, script)
    };
    (workspace(repo).create_local_hook(&definition)).expect("a hook");
}

fn with_secret(repo: &TestRepo) {
    repo.write(".git/info/exclude", ".env\nran\n");
    repo.write(".worktreeinclude", ".env\n");
    repo.write(".env", "secret");
    hook(repo, Trigger::AfterWorktreeCreate, "cp .env ran");
}

#[test]
fn a_critical_before_hook_stops_it_and_comes_after_the_refusals() {
    let repo = TestRepo::base();
    hook(&repo, Trigger::BeforeWorktreeCreate, "touch ran; exit 1");
    assert_fails_cleanly(&repo, json!({"newBranch": "main"}), "branch_exists");
    assert!(!repo.path().join("ran").exists());
    assert_fails_cleanly(&repo, json!({"newBranch": "a"}), "hook_failed");
}

#[test]
fn set_up_goes_on_after_the_answer() {
    let repo = TestRepo::base();
    with_secret(&repo);
    let script = "until test -e go; do sleep 0.02; done";
    hook(&repo, Trigger::BeforeWorktreeCreate, script);
    let cancel = gitward_host::Cancel::default();
    let workspace = workspace(&repo).with_cancel(&cancel);
    let (request, now) = (request(json!({"newBranch": "a"})), Some(Instant::now()));
    let created = workspace
        .create_worktree_by(&request, Caller::Agent, now)
        .unwrap();
    assert!(!created.ready);
    cancel.cancel();
    repo.write("go", "");
    workspace.wait_for_hooks();
    assert_eq!(inside(&repo, &created).read("ran"), b"secret");
}

#[test]
fn a_failure_is_reported_only_if_it_comes_after_the_answer() {
    let repo = TestRepo::base();
    let script = "until test -e go; do sleep 0.02; done; echo no disk; exit 1";
    hook(&repo, Trigger::BeforeWorktreeCreate, script);
    let (workspace, request) = (workspace(&repo), request(json!({"newBranch": "a"})));
    let answer = workspace.create_worktree_by(&request, Caller::Agent, Some(Instant::now()));
    assert!(!answer.unwrap().ready);
    repo.write("go", "");
    workspace.wait_for_hooks();
    assert!(workspace.create_worktree(&request, Caller::Agent).is_err());
    workspace.wait_for_hooks();
    let [report] = &workspace.reports().unwrap()[..] else {
        panic!("one report");
    };
    assert_eq!(report.headline(), "Failed: a");
    assert!(report.summary.as_ref().unwrap().ends_with("no disk"));
}

#[test]
fn a_strangers_commit_gets_no_hooks_or_secrets_however_it_is_reached() {
    let origin = TestRepo::fork();
    let repo = clone_of(&origin, &[], "clone");
    origin.commit_file("g", "g\n", "newer");
    repo.git(&["fetch", "--quiet"]);
    with_secret(&repo);
    let count = std::cell::Cell::new(0);
    let is_set_up = |from: &str, caller| {
        let name = format!("n{}", count.replace(count.get() + 1));
        let request = request(json!({"newBranch": name, "fromRef": from}));
        let created = workspace(&repo).create_worktree(&request, caller).unwrap();
        let has_run = created.hooks[0].status != RunStatus::Skipped;
        assert_eq!(
            inside(&repo, &created).path().join(".env").exists(),
            has_run
        );
        assert_eq!(created.notes.is_empty(), has_run);
        has_run
    };
    assert!(!is_set_up("origin/t", Caller::Agent));
    assert!(!is_set_up("origin/t", Caller::Agent));
    let first = TestRepo::at(repo.sandbox(), repo.path().join(".sproutgit/worktrees/n0"));
    first.commit_file("h", "h\n", "on top");
    first.git(&["branch", "--move", "renamed"]);
    assert!(!is_set_up("renamed", Caller::Agent));
    assert!(is_set_up("origin/main", Caller::Agent));
    assert!(is_set_up("main~", Caller::Agent));
    assert!(is_set_up("origin/t", Caller::Person));
    assert!(is_set_up("origin/t", Caller::Agent));
}
