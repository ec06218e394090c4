use gitward_core_git::change::BranchRequest;

use super::*;

fn branch(name: &str, from: Option<&str>, switch: bool) -> Action {
    Action::CreateBranch(BranchRequest {
        name: name.into(),
        from: from.map(Into::into),
        switch,
    })
}

#[test]
fn names_are_judged_as_git_judges_them() {
    let repo = TestRepo::base();
    let names = "a/b|-f|HEAD|a@b|a@{b|a..b|a.lock|a.lock/b|.a|a/.b|a.|a./b|a/|/a|a//b|a b|a~|a\\b|ä||x/HEAD|a*";
    for name in names.split('|') {
        let is_valid = repo
            .try_git(&["check-ref-format", "--branch", name])
            .status
            .success();
        let planned = open(&repo).plan(&branch(name, None, false));
        assert_eq!(planned.is_ok(), is_valid, "{name}");
    }
    // git would make this branch, but every revision would read its name as `HEAD`.
    assert_eq!(
        refusal(&repo, &branch("@", None, false)),
        "invalid_branch_name"
    );
    run(&repo, &branch("a/b", None, false));
    for name in ["a", "a/b", "a/b/c"] {
        assert_eq!(refusal(&repo, &branch(name, None, false)), "branch_exists");
    }
}

#[test]
fn tracking_is_set_up_where_git_would() {
    let repo = TestRepo::fork();
    repo.git(&["remote", "add", "origin", "."]);
    repo.git(&["fetch", "origin"]);
    repo.git(&["remote", "set-head", "origin", "main"]);
    repo.git(&["branch", "-u", "origin/main"]);
    let take_settings = || {
        let settings = repo
            .try_git(&["config", "--get-regexp", "^branch.t[.]"])
            .stdout;
        repo.git(&["branch", "-D", "t"]);
        String::from_utf8(settings).unwrap()
    };
    take_settings();
    for setting in ["true", "false", "always", "inherit", "simple"] {
        repo.git(&["config", "branch.autoSetupMerge", setting]);
        for from in ["HEAD", "main", "origin/t", "origin", "origin/main~", "@{u}"] {
            repo.git(&["branch", "t", from]);
            let expected = take_settings();
            run(&repo, &branch("t", Some(from), false));
            assert_eq!(take_settings(), expected, "{setting} {from}");
        }
    }
}

#[test]
fn a_switch_carries_edits_along_but_overwrites_none() {
    let repo = TestRepo::fork();
    repo.write("f", "edited\n");
    assert_eq!(
        refusal(&repo, &branch("a", Some("t"), true)),
        "would_overwrite"
    );
    assert_eq!(run(&repo, &branch("a", None, true)).branch.unwrap(), "a");
    repo.git(&["checkout", "f"]);
    repo.write("other", "x");
    let outcome = run(&repo, &branch("b", Some("t"), true));
    assert_eq!(outcome.head.unwrap(), repo.git(&["rev-parse", "t"]));
    assert_eq!(status(&repo), "?? other");
    repo.try_git(&["merge", "main"]);
    assert_eq!(
        refusal(&repo, &branch("c", None, true)),
        "operation_in_progress"
    );
}

#[test]
fn an_ignored_file_that_a_switch_replaces_is_a_loss() {
    let repo = TestRepo::base();
    let with_file = repo.commit_file("data", "theirs", "add");
    repo.git(&["reset", "--hard", "HEAD~"]);
    repo.write("data/db", "mine");
    let action = branch("a", Some(&with_file), true);
    assert_eq!(refusal(&repo, &action), "would_overwrite");
    repo.write(".git/info/exclude", "data\n");
    let plan = plan(&repo, &action);
    assert!(plan.preview().losses[0].contains("data/db"));
    assert_eq!(plan.footprint().overwrites[0].as_bstr(), "data");
}

#[test]
fn commits_left_on_no_branch_are_a_loss() {
    let repo = TestRepo::fork();
    let is_destructive = |from| plan(&repo, &branch("a", from, true)).preview().destructive;
    repo.git(&["switch", "--detach"]);
    assert!(!is_destructive(Some("t")));
    repo.commit_file("n", "x", "detached");
    assert!(is_destructive(Some("t")) && !is_destructive(None));
}

#[test]
fn before_the_first_commit_a_branch_can_only_be_switched_to() {
    let repo = TestRepo::empty();
    assert_eq!(refusal(&repo, &branch("a", None, false)), "no_commits");
    assert_eq!(run(&repo, &branch("a", None, true)).branch.unwrap(), "a");
}
