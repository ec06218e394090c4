//! Staging, committing, branching and stashing, compared with what git does.

mod branch;
mod commit;
mod stage;
mod stash;

use gitward_core_git::change::{Action, ChangeError, CommitRequest, Outcome, PathsRequest, Plan};
use gitward_core_git::git_program::GitProgram;
use gitward_core_git::recovery::Label;
use gitward_testkit::TestRepo;

use crate::open;

fn plan(repo: &TestRepo, action: &Action) -> Plan {
    open(repo).plan(action).unwrap()
}

/// The code with which the planner refuses.
fn refusal(repo: &TestRepo, action: &Action) -> &'static str {
    open(repo).plan(action).err().unwrap().code()
}

fn apply(repo: &TestRepo, plan: Plan) -> Result<Outcome, ChangeError> {
    let opened = open(repo);
    let lock = opened.lock(plan.lock_scope())?;
    let label = Label {
        action: "test".into(),
        agent: "test".into(),
    };
    let copy = opened.take_copy(&lock, plan.footprint(), label)?;
    opened.apply(
        plan,
        copy,
        &GitProgram::with_env(repo.sandbox().env()),
        &mut |_| {},
    )
}

fn run(repo: &TestRepo, action: &Action) -> Outcome {
    apply(repo, plan(repo, action)).unwrap()
}

fn paths(paths: &[&str]) -> PathsRequest {
    let paths = paths.iter().map(ToString::to_string).collect();
    PathsRequest { paths }
}

fn stage(named: &[&str]) -> Action {
    Action::Stage(paths(named))
}

fn unstage(named: &[&str]) -> Action {
    Action::Unstage(paths(named))
}

fn commit(message: &str, named: &[&str]) -> Action {
    Action::Commit(CommitRequest {
        message: message.into(),
        paths: paths(named).paths,
    })
}

fn status(repo: &TestRepo) -> String {
    repo.git(&["status", "--porcelain", "--untracked-files=all"])
}

fn remove(repo: &TestRepo, path: &str) {
    let path = repo.path().join(path);
    (std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path))).unwrap();
}

#[cfg(unix)]
fn hook(repo: &TestRepo, name: &str, script: &str) {
    use std::os::unix::fs::PermissionsExt;
    let file = repo.path().join(".git/hooks").join(name);
    repo.write(&file, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
}
