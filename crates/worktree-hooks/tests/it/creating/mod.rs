//! Creating worktrees.

mod branches;
#[cfg(unix)]
mod failures;
mod folders;
#[cfg(unix)]
mod hooks;
mod including;

use gitward_core_git::git_program::GitProgram;
use gitward_core_git::{Engine, EngineOptions};
use gitward_store::StateDir;
use gitward_testkit::TestRepo;
use gitward_worktree_hooks::{Caller, CreateRequest, Created, Result, Workspace};
use serde_json::{Value, json};

fn workspace(repo: &TestRepo) -> Workspace {
    let engine = Engine::new(EngineOptions {
        user_config: false,
        ..EngineOptions::default()
    });
    let state = StateDir::at(repo.sandbox().state()).expect("a state folder");
    let workspace = Workspace::discover(engine, state, repo.path()).expect("a workspace");
    workspace.with_git(GitProgram::with_env(repo.sandbox().env()))
}

fn request(arguments: Value) -> CreateRequest {
    serde_json::from_value(arguments).expect("a request")
}

fn create(repo: &TestRepo, arguments: Value) -> Result<Created> {
    workspace(repo).create_worktree(&request(arguments), Caller::Agent)
}

fn add(repo: &TestRepo, name: &str) -> TestRepo {
    inside(repo, &create(repo, json!({"newBranch": name})).expect(name))
}

fn inside(repo: &TestRepo, created: &Created) -> TestRepo {
    TestRepo::at(repo.sandbox(), &created.worktree_path)
}

fn clone_of(origin: &TestRepo, options: &[&str], name: &str) -> TestRepo {
    let path = origin.sandbox().root().join(name);
    let target = path.to_str().expect("UTF-8");
    origin.git(&[&["clone", "--quiet"], options, &[".", target]].concat());
    TestRepo::at(origin.sandbox(), path)
}

/// Everything that a create adds to.
fn traces(repo: &TestRepo) -> (String, String, String, Vec<usize>) {
    let count = |folder| (repo.path().join(folder).read_dir()).map_or(0, Iterator::count);
    let folders = [".git/worktrees", ".sproutgit/worktrees"];
    (
        repo.git(&["for-each-ref"]),
        repo.git(&["worktree", "list", "--porcelain"]),
        repo.git(&["config", "--local", "--list"]),
        folders.map(count).to_vec(),
    )
}

#[track_caller]
fn assert_fails_cleanly(repo: &TestRepo, arguments: Value, code: &str) -> String {
    let before = traces(repo);
    let error = create(repo, arguments.clone()).expect_err("a failure");
    assert_eq!(error.code(), code, "{arguments}: {error}");
    assert_eq!(traces(repo), before, "{arguments}");
    error.to_string()
}
