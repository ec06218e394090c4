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

#[test]
fn skipping_in_a_chain_of_squashes_keeps_the_other_messages() {
    for (third, fourth, expected) in [
        ("squash", "drop", "#1\n\n#2\n"),
        ("fixup", "squash", "#1\n\n#2\n\n#4\n"),
        ("fixup", "fixup", "#1\n\n#2\n"),
    ] {
        let repo = on_topic();
        repo.git(&["reset", "--hard", "HEAD~"]);
        let [a, b, c, d] = [("a", "#1"), ("b", "#2"), ("f", "#3"), ("d", "#4")]
            .map(|(path, text)| repo.commit_file(path, text, text));
        rebase_with(
            &repo,
            &format!("pick {a}\nsquash {b}\n{third} {c}\n{fourth} {d}\n"),
        );
        assert_eq!(run(&repo, &Action::Skip).operation, None);
        assert_eq!(message(&repo, "HEAD"), expected, "{third} {fourth}");
        assert_eq!(repo.git(&["rev-list", "--count", "main.."]), "1");
    }
}

#[test]
fn a_later_step_that_leaves_no_conflict_is_a_stop() {
    let repo = on_topic();
    repo.commit_file("f", "again\n", "second");
    repo.write(
        ".git/mails",
        repo.git_bytes(&["format-patch", "--stdout", "main.."]),
    );
    repo.git(&["switch", "main"]);
    stop(&repo, &["am", ".git/mails"]);
    assert!(run(&repo, &Action::Skip).notes[0].contains("does not apply"));

    let repo = on_topic();
    repo.commit_file("g", "g\n", "second");
    repo.git(&["switch", "main"]);
    repo.write("untracked", "");
    stop(&repo, &["revert", "--no-edit", "t~", "t"]);
    assert!(run(&repo, &Action::Skip).notes[0].contains("became empty"));
}

#[test]
fn an_intent_to_add_is_not_lost_unannounced() {
    for how in WAYS {
        let repo = stopped(how);
        repo.write("new", "work\n");
        repo.git(&["add", "--intent-to-add", "new"]);
        match crate::open(&repo).plan(&Action::Abort) {
            Ok(planned) => {
                let is_named = planned
                    .preview()
                    .losses
                    .iter()
                    .any(|it| it.ends_with(" new"));
                run(&repo, &Action::Abort);
                assert_eq!(is_named, !repo.path().join("new").exists(), "{how}");
            }
            Err(error) => assert_eq!(error.code(), "unstaged_changes"),
        }
    }
}
