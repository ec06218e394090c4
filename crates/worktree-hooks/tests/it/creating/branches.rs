//! Which branch a new worktree gets, and which are refused.

use gitward_testkit::Sandbox;

use super::*;

#[test]
fn a_new_branch_is_checked_out_and_nothing_shows_in_status() {
    for options in [
        &[][..],
        &["--ref-format=reftable"],
        &["--object-format=sha256"],
    ] {
        let repo = TestRepo::init(&Sandbox::new(), "repo", options);
        let commit = repo.commit_file("src/f", "one\n", "one");
        let added = add(&repo, "feat/é");
        assert_eq!(
            added.path(),
            repo.path().join(".sproutgit/worktrees/feat/é")
        );
        assert_eq!(added.git(&["branch", "--show-current"]), "feat/é");
        assert_eq!(added.git(&["rev-parse", "HEAD"]), commit);
        assert_eq!(added.git(&["diff-files"]), "");
        assert_eq!(added.git(&["status", "--porcelain"]), "");
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
        assert!(!repo.git(&["worktree", "list"]).contains("locked"));
        added.git(&["fsck"]);
    }
}

#[test]
fn files_are_older_than_the_index_and_an_immediate_edit_shows() {
    let repo = TestRepo::base();
    let added = add(&repo, "a");
    let second = |path: std::path::PathBuf| {
        let modified = path.metadata().and_then(|file| file.modified());
        let since = modified.unwrap().duration_since(std::time::UNIX_EPOCH);
        since.unwrap().as_secs()
    };
    assert!(second(added.path().join("f")) < second(repo.path().join(".git/worktrees/a/index")));
    added.write("f", "edit\n");
    assert_eq!(added.git(&["diff", "--name-only"]), "f");
}

#[test]
fn pushing_a_new_branch_never_moves_its_start() {
    let origin = clone_of(&TestRepo::fork(), &["--bare"], "origin");
    let repo = clone_of(&origin, &[], "clone");
    repo.git(&["config", "push.default", "upstream"]);
    repo.git(&["config", "branch.autoSetupMerge", "always"]);
    repo.git(&["config", "branch.a.remote", "origin"]);
    repo.git(&["config", "branch.a.merge", "refs/heads/main"]);
    let created = create(&repo, json!({"newBranch": "a", "fromRef": "origin/main"})).unwrap();
    let (added, before) = (inside(&repo, &created), origin.git(&["rev-parse", "main"]));
    added.commit_file("g", "g\n", "mine");
    added.try_git(&["push"]);
    assert_eq!(origin.git(&["rev-parse", "main"]), before);
}

#[test]
fn an_existing_branch_may_be_local_or_on_one_remote() {
    let origin = TestRepo::fork();
    let repo = clone_of(&origin, &[], "clone");
    let local = inside(&origin, &create(&origin, json!({"branch": "t"})).unwrap());
    assert_eq!(local.read("f"), b"t\n");

    repo.git(&[
        "remote",
        "add",
        "-f",
        "other",
        origin.path().to_str().unwrap(),
    ]);
    assert_fails_cleanly(&repo, json!({"branch": "t"}), "ambiguous_branch");
    repo.git(&["remote", "remove", "other"]);
    let added = inside(&repo, &create(&repo, json!({"branch": "t"})).unwrap());
    assert_eq!(
        added.git(&["rev-parse", "--abbrev-ref", "@{u}"]),
        "origin/t"
    );
}

#[test]
fn what_cannot_succeed_is_refused() {
    let repo = TestRepo::fork();
    add(&repo, "a").git(&["switch", "--quiet", "--detach"]);
    repo.git(&["branch", "--delete", "a"]);
    repo.git(&["branch", "feat/x"]);
    repo.git(&["config", "core.ignoreCase", "true"]);
    repo.write(".sproutgit/worktrees/taken/mine", "mine");
    for name in ["", "-x", "../x", "/x", "a b", "HEAD", "@", "x/.git", "x\0"] {
        assert_fails_cleanly(&repo, json!({"newBranch": name}), "invalid_branch_name");
    }
    for name in ["t", "t/x", "feat", "T", "Feat/y"] {
        assert_fails_cleanly(&repo, json!({"newBranch": name}), "branch_exists");
    }
    for (arguments, code) in [
        (json!({"newBranch": "a/b"}), "nested_worktree"),
        (json!({"newBranch": "a"}), "folder_exists"),
        (json!({"newBranch": "taken"}), "folder_exists"),
        (json!({"newBranch": "taken/mine/x"}), "folder_exists"),
        (
            json!({"newBranch": "x", "fromRef": "no"}),
            "unknown_revision",
        ),
        (json!({"branch": "main"}), "branch_checked_out"),
        (json!({"branch": "no"}), "unknown_branch"),
        (json!({"branch": "t", "newBranch": "x"}), "invalid_argument"),
        (json!({"branch": "t", "fromRef": "t"}), "invalid_argument"),
        (json!({}), "invalid_argument"),
    ] {
        assert_fails_cleanly(&repo, arguments, code);
    }
    assert!(!repo.try_git(&["rebase", "t"]).status.success());
    assert_fails_cleanly(&repo, json!({"branch": "main"}), "branch_checked_out");
    assert_fails_cleanly(&TestRepo::empty(), json!({"newBranch": "a"}), "no_commits");
}

#[test]
fn sixteen_at_once_succeed_and_one_rival_wins() {
    let repo = TestRepo::base();
    let names = (0..16)
        .map(|n| format!("n{n}/same"))
        .chain(vec!["rival".into(); 6]);
    let results: Vec<_> = std::thread::scope(|scope| {
        let repo = &repo;
        let start = |name: String| scope.spawn(move || create(repo, json!({"newBranch": name})));
        let threads: Vec<_> = names.map(start).collect();
        threads.into_iter().map(|one| one.join().unwrap()).collect()
    });
    assert!(results[..16].iter().all(Result::is_ok), "{results:?}");
    assert_eq!(results.iter().flatten().count(), 17);
    for result in results {
        match result {
            Ok(created) => assert_eq!(inside(&repo, &created).git(&["status", "-s"]), ""),
            Err(error) => assert_eq!(error.code(), "branch_exists"),
        }
    }
}
