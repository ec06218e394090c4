//! A create that fails, or is killed, leaves nothing.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;

/// Kills the process that [`creator`] started, and no other.
const KILL: &str = r#"test -z "$CREATOR" || kill -9 "$CREATOR"; cat"#;

fn git_hook(repo: &TestRepo, file: &str, script: &str) {
    repo.write(file, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(repo.path().join(file), Permissions::from_mode(0o755)).expect("a mode");
}

fn post_checkout(repo: &TestRepo, script: &str) {
    git_hook(repo, ".git/hooks/post-checkout", script);
}

fn smudge(repo: &TestRepo, script: &str) {
    repo.write(".git/info/attributes", "f filter=x\n");
    repo.git(&["config", "filter.x.smudge", script]);
    repo.git(&["config", "filter.x.clean", "cat"]);
    repo.git(&["config", "filter.x.required", "true"]);
}

#[test]
fn a_failing_filter_or_hook_leaves_nothing_and_spares_what_was_there() {
    for break_it in [smudge, post_checkout] {
        let origin = TestRepo::fork();
        let repo = clone_of(&origin, &[], "clone");
        repo.git(&["branch", "old"]);
        let empty = repo.path().join(".sproutgit/worktrees/old");
        fs::create_dir_all(&empty).unwrap();
        break_it(&repo, "echo broken >&2; exit 1");
        for arguments in [
            json!({"newBranch": "a/b/c"}),
            json!({"branch": "old"}),
            json!({"branch": "t"}),
        ] {
            assert!(assert_fails_cleanly(&repo, arguments, "git_failed").contains("broken"));
        }
        assert!(empty.is_dir());
    }
}

#[test]
fn post_checkout_is_the_main_checkouts_and_is_run_as_git_runs_it() {
    let repo = TestRepo::base();
    repo.git(&["config", "core.hooksPath", "my hooks"]);
    git_hook(&repo, "my hooks/post-checkout", "exit 1");
    git_hook(&repo, "my hooks/post-index-change", "touch wrong");
    repo.commit_all("hooks");
    git_hook(&repo, "my hooks/post-index-change", "true");
    git_hook(
        &repo,
        "my hooks/post-checkout",
        r#"echo "$@ $GIT_DIR" >seen"#,
    );
    repo.git(&["worktree", "add", "--quiet", "../plain"]);
    let added = add(&repo, "a");
    assert_eq!(added.read("seen"), repo.read("../plain/seen"));
    assert!(!added.path().join("wrong").exists());
}

/// Has this test binary create `name`, by running the test below in a process of its own.
fn creator(repo: &TestRepo, name: &str) -> Command {
    let mut command = (repo.sandbox()).command(std::env::current_exe().expect("a program"));
    command.args(["--exact", "creating::failures::sixteen_processes_succeed"]);
    command.env("CREATE", name).current_dir(repo.path());
    command.stdout(std::process::Stdio::null());
    command
}

#[test]
fn sixteen_processes_succeed() {
    if let Ok(name) = std::env::var("CREATE") {
        let git = GitProgram::with_env([("CREATOR", std::process::id().to_string())]);
        let workspace = Workspace::from_env(".").unwrap().with_git(git);
        let created =
            workspace.create_worktree(&request(json!({"newBranch": name})), Caller::Person);
        return assert!(created.unwrap().ready);
    }
    let repo = TestRepo::base();
    let start = |n| creator(&repo, &format!("n{n}")).spawn().unwrap();
    for mut child in (0..16).map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 17);
}

/// Kills a create from within, and waits until its git has gone too.
fn kill_create(repo: &TestRepo, during: impl Fn(&TestRepo, &str)) {
    during(repo, KILL);
    assert!(!creator(repo, "a").status().expect("a run").success());
    for claim in (repo.path().join(".git/gitward/adding").read_dir()).expect("claims") {
        gitward_host::FileLock::acquire(&claim.expect("a claim").path().join("alive")).expect("it");
    }
}

#[test]
fn the_next_create_clears_what_a_killed_one_left() {
    let branch_made = |repo: &TestRepo, script: &str| {
        let script = format!("test $1 = committed || exit 0; {script}");
        git_hook(repo, ".git/hooks/reference-transaction", &script);
    };
    for during in [branch_made, smudge, post_checkout] {
        let repo = TestRepo::base();
        during(&repo, KILL);
        let before = traces(&repo);
        kill_create(&repo, during);
        assert_ne!(traces(&repo), before);
        create(&repo, json!({"branch": "no"})).unwrap_err();
        assert_eq!(traces(&repo), before);
        assert_eq!(add(&repo, "a").read("f"), b"base\n");
    }
}

#[test]
fn whole_and_partial_copies_in_a_killed_create_are_not_work() {
    let repo = TestRepo::base();
    let before = traces(&repo);
    kill_create(&repo, post_checkout);
    for (file, copied) in [("deps/whole", "content"), ("deps/partial", "con")] {
        repo.write(file, "content");
        repo.write(format!(".sproutgit/worktrees/a/{file}"), copied);
    }
    create(&repo, json!({"branch": "no"})).unwrap_err();
    assert_eq!(traces(&repo), before);
}

#[test]
fn work_done_in_a_killed_create_is_kept() {
    let works: [fn(&TestRepo); 3] = [
        |left| left.write("f", "work"),
        |left| left.write("ignored/work", "work"),
        |left| drop(left.commit_file("f", "work", "work")),
    ];
    for work in works {
        let repo = TestRepo::base();
        repo.write(".git/info/exclude", "ignored\n");
        kill_create(&repo, post_checkout);
        let left = TestRepo::at(repo.sandbox(), repo.path().join(".sproutgit/worktrees/a"));
        work(&left);
        add(&repo, "b");
        assert_eq!(left.git(&["branch", "--show-current"]), "a");
        assert!(!repo.git(&["worktree", "list"]).contains("locked"));
    }
}
