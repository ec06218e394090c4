use super::*;

#[test]
fn everything_works_before_the_first_commit() {
    let repo = TestRepo::empty();
    repo.write("a", "a\n");
    repo.git(&["add", "a"]);
    run(&repo, &unstage(&["a"]));
    assert_eq!(status(&repo), "?? a");
    run(&repo, &stage(&["a"]));
    let outcome = run(&repo, &commit("first", &[]));
    assert_eq!(outcome.head.unwrap(), repo.git(&["rev-parse", "HEAD"]));
    assert!(outcome.notes.is_empty());
}

#[test]
fn messages_are_kept_as_git_keeps_them() {
    let repo = TestRepo::base();
    let recorded = || repo.git_bytes(&["log", "-1", "--pretty=format:%B"]);
    for cleanup in ["default", "verbatim", "strip", "scissors"] {
        repo.git(&["config", "commit.cleanup", cleanup]);
        for message in ["--amend", "\n\na  \r\n\n\n#1 stays\n\tb\n\n"] {
            repo.git(&["commit", "--allow-empty", "-m", message]);
            let expected = recorded();
            repo.write("f", format!("{cleanup}{message}"));
            let plan = plan(&repo, &commit(message, &["f"]));
            assert_eq!(
                plan.preview().message.as_ref().unwrap().as_bytes(),
                expected
            );
            assert!(apply(&repo, plan).unwrap().notes.is_empty());
            assert_eq!(recorded(), expected);
        }
    }
}

#[test]
fn empty_commits_and_messages_are_refused() {
    let repo = TestRepo::base();
    assert_eq!(refusal(&repo, &commit("m", &[])), "nothing_to_do");
    let original = repo.read("f");
    repo.write("f", "new\n");
    repo.git(&["add", "f"]);
    assert_eq!(refusal(&repo, &commit(" \n", &[])), "empty_message");
    repo.write("f", original);
    assert_eq!(refusal(&repo, &commit("m", &["f"])), "nothing_to_do");
}

#[test]
fn a_commit_concludes_a_merge_or_a_pick() {
    for (command, parents) in [("merge", 2), ("cherry-pick", 1)] {
        let repo = TestRepo::fork();
        repo.try_git(&[command, "t"]);
        assert_eq!(refusal(&repo, &commit("m", &[])), "unresolved_conflicts");
        repo.write("f", "both\n");
        let outcome = run(&repo, &commit("m", &["f"]));
        assert_eq!((outcome.operation, outcome.notes), (None, vec![]));
        assert_eq!(
            repo.git(&["log", "-1", "--format=%P"]).split(' ').count(),
            parents
        );
    }
}

#[cfg(unix)]
#[test]
fn a_failing_hook_or_signer_stops_the_commit() {
    let repo = TestRepo::base();
    let head = repo.git(&["rev-parse", "HEAD"]);
    repo.write("f", "new\n");
    let failure = || {
        apply(&repo, plan(&repo, &commit("m", &["f"])))
            .unwrap_err()
            .to_string()
    };
    repo.git(&["config", "commit.gpgsign", "true"]);
    repo.git(&["config", "gpg.program", "false"]);
    assert!(failure().contains("sign"));
    hook(&repo, "pre-commit", "echo no; exit 1");
    assert!(failure().ends_with("\nno"));
    assert_eq!(repo.git(&["rev-parse", "HEAD"]), head);
}

#[cfg(unix)]
#[test]
fn what_hooks_change_is_reported() {
    let repo = TestRepo::base();
    hook(&repo, "pre-commit", "echo x >extra; git add extra");
    hook(&repo, "commit-msg", "echo more >>\"$1\"");
    hook(
        &repo,
        "post-commit",
        "git -c core.hooksPath=none commit --allow-empty -m again",
    );
    repo.write("f", "new\n");
    let plan = plan(&repo, &commit("m", &["f"]));
    assert_eq!(plan.preview().programs.len(), 3);
    let notes = apply(&repo, plan).unwrap().notes;
    assert_eq!(notes.len(), 3, "{notes:?}");
    assert!(notes[0].contains("extra"));
}
