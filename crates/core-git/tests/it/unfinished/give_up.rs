use super::*;
use crate::changing::{plan, refusal, run, status};

/// `how`, stopped, with a tracked file `other` that it has nothing to do with.
fn stopped(how: &str) -> TestRepo {
    let repo = on_topic();
    repo.commit_file("g", "g\n", "second");
    repo.git(&["switch", "--quiet", "main"]);
    repo.commit_file("other", "other\n", "other");
    start(&repo, how);
    repo
}

#[test]
fn skip_and_abort_match_git_and_name_what_they_lose() {
    for how in WAYS {
        for (action, option) in [(Action::Skip, "--skip"), (Action::Abort, "--abort")] {
            let (repo, twin) = (stopped(how), stopped(how));
            if how == "merge" && action == Action::Skip {
                assert_eq!(refusal(&repo, &action), "cannot_skip");
                continue;
            }
            let before = plan(&repo, &action).digest();
            repo.write("other", "edited\n");
            let is_rebase = how.starts_with("--");
            assert_eq!(plan(&repo, &action).digest() != before, is_rebase, "{how}");
            repo.write("f", "by hand\n");
            let shown = plan(&repo, &action).preview().clone();
            assert!(shown.destructive && shown.patch.contains("-by hand\n+main\n"));
            let loses = |words| shown.losses.iter().any(|loss| loss.contains(words));
            assert!(loses("hand edits to the conflicted f"));
            assert_eq!(loses("on t"), action == Action::Skip, "{how}");
            assert_eq!(run(&repo, &action).operation, None, "{how} {option}");
            let survived =
                std::fs::read(repo.path().join("other")).is_ok_and(|it| it == b"edited\n");
            assert_eq!(loses("edits to other"), !survived, "{how} {option}");

            twin.write("other", "edited\n");
            let command = match how {
                "pick" | "picks" => "cherry-pick",
                _ if is_rebase => "rebase",
                _ => how,
            };
            twin.git(&[command, option]);
            let state = |repo: &TestRepo| (status(repo), repo.git(&["log", "--format=%T %s %D"]));
            assert_eq!(state(&repo), state(&twin));
        }
    }
}

#[test]
fn an_abort_names_the_commits_made_so_far() {
    for how in ["--merge", "--apply", "picks", "am"] {
        let repo = on_topic();
        repo.commit_file("f", "again\n", "second");
        start(&repo, how);
        run(&repo, &finish("x\n"));
        let losses = plan(&repo, &Action::Abort).preview().losses.clone();
        let commits: Vec<_> = losses
            .iter()
            .filter(|it| it.starts_with("commit"))
            .collect();
        assert!(
            matches!(commits[..], [only] if only.contains("on t")),
            "{how}: {losses:?}"
        );
        assert_eq!(run(&repo, &Action::Abort).operation, None);
    }
}

#[test]
fn a_step_committed_by_hand_is_neither_skipped_nor_undone() {
    let repo = stopped("picks");
    let made = repo.commit_file("f", "x\n", "by hand");
    assert_eq!(refusal(&repo, &Action::Skip), "cannot_skip");
    assert!(plan(&repo, &Action::Continue).preview().losses.is_empty());
    assert!(plan(&repo, &Action::Abort).preview().losses.is_empty());
    assert_eq!(run(&repo, &Action::Abort).head, Some(made));
}

#[test]
fn what_git_would_not_do_is_refused() {
    let repo = stopped("merge");
    repo.write("g", "staged, then edited\n");
    assert_eq!(refusal(&repo, &Action::Abort), "unstaged_changes");
    stop(&repo, &["merge", "--abort"]);
    repo.write("g", "g\n");
    run(&repo, &Action::Abort);
    for code in ["no_operation", "bisecting"] {
        for action in [Action::Continue, Action::Skip, Action::Abort] {
            assert_eq!(refusal(&repo, &action), code);
        }
        repo.git(&["bisect", "start"]);
    }
}
