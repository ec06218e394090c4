//! Recovery copies, with plain git making the changes.

mod files;
mod history;
mod shelves;
mod side_effects;

use gitward_core_git::change::LockScope;
use gitward_core_git::git_program::GitProgram;
use gitward_core_git::recovery::{Footprint, Label, RefChange, RestorePlan, Restored};
use gitward_testkit::{Sandbox, TestRepo};

use crate::open;

/// Takes a copy, runs `act`, and returns the copy's id.
fn change<T>(repo: &TestRepo, footprint: &Footprint, act: impl FnOnce() -> T) -> String {
    let opened = open(repo);
    let scope = (footprint.stash).map_or(LockScope::Worktree, |_| LockScope::WorktreeAndStash);
    let lock = opened.lock(scope).unwrap();
    let label = Label {
        action: "change".into(),
        agent: "test".into(),
    };
    let copy = opened.take_copy(&lock, footprint, label).unwrap();
    let id = copy.id().to_owned();
    act();
    copy.complete(&opened.reopen().unwrap()).unwrap();
    id
}

fn copy(repo: &TestRepo) -> String {
    change(repo, &Footprint::default(), || ())
}

fn overwriting(repo: &TestRepo, paths: &[&str]) -> Footprint {
    let opened = open(repo);
    Footprint {
        overwrites: paths.iter().map(|it| opened.path(it).unwrap()).collect(),
        ..Footprint::default()
    }
}

fn rewriting_main() -> Footprint {
    Footprint {
        refs: vec![RefChange::Rewrites("refs/heads/main".into())],
        ..Footprint::default()
    }
}

/// A failure is given as its code.
fn carry_out(repo: &TestRepo, plan: RestorePlan) -> Result<Restored, &'static str> {
    let git = GitProgram::with_env(repo.sandbox().env());
    let restored = open(repo).restore(plan, &git, "test");
    restored.map_err(|error| {
        eprintln!("{error}");
        error.code()
    })
}

fn restore(repo: &TestRepo, id: &str) -> Restored {
    carry_out(repo, open(repo).plan_restore(id).unwrap()).unwrap()
}

fn undo(repo: &TestRepo) -> Restored {
    carry_out(repo, open(repo).plan_undo().unwrap()).unwrap()
}

fn prune(repo: &TestRepo) {
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "--quiet", "--prune=now"]);
}

/// What git says of the refs, the index, the operation and the tracked files.
fn state(repo: &TestRepo) -> String {
    let questions: [&[&str]; _] = [
        &["for-each-ref"],
        &["status", "--untracked-files=all"],
        &["ls-files", "--stage", "-v"],
        &["diff"],
    ];
    questions.map(|args| repo.git(args)).join("\n")
}

/// A repository with the file `f`, in each way of storing refs and naming objects.
fn each_format() -> [TestRepo; 3] {
    let formats: [&[&str]; _] = [&[], &["--ref-format=reftable"], &["--object-format=sha256"]];
    formats.map(|options| {
        let repo = TestRepo::init(&Sandbox::new(), "repo", options);
        repo.commit_file("f", "base\n", "base");
        repo
    })
}

fn add_worktree(repo: &TestRepo, name: &str, options: &[&str]) -> TestRepo {
    let path = repo.sandbox().root().join(name);
    repo.git(&[&["worktree", "add", "-q", path.to_str().unwrap()], options].concat());
    TestRepo::at(repo.sandbox(), path)
}
