//! Planning and applying a change, for the tests of every kind of change.

use gitward_core_git::change::{Action, ChangeError, Outcome, Plan};
use gitward_core_git::git_program::GitProgram;
use gitward_core_git::recovery::Label;
use gitward_testkit::TestRepo;

use crate::open;

pub fn plan(repo: &TestRepo, action: &Action) -> Plan {
    open(repo).plan(action).unwrap()
}

/// The code with which the planner refuses.
pub fn refusal(repo: &TestRepo, action: &Action) -> &'static str {
    open(repo).plan(action).err().unwrap().code()
}

pub fn apply(repo: &TestRepo, plan: Plan) -> Result<Outcome, ChangeError> {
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

pub fn run(repo: &TestRepo, action: &Action) -> Outcome {
    apply(repo, plan(repo, action)).unwrap()
}

pub fn status(repo: &TestRepo) -> String {
    repo.git(&["status", "--porcelain", "--untracked-files=all"])
}

#[cfg(unix)]
pub fn hook(repo: &TestRepo, name: &str, script: &str) {
    use std::os::unix::fs::PermissionsExt;
    let file = repo.path().join(".git/hooks").join(name);
    repo.write(&file, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
}
