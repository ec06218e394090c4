use gitward_core_git::recovery::{RefChange, StashChange};

use super::*;
use crate::changing::{plan, refusal, run, status};

const ODD: &str = "#123 fix\n\n; kept  \n\n\n# Conflicts:\n#\told\n";

#[test]
fn every_operation_keeps_its_message_and_author() {
    let settings = [
        "core.commentChar=#",
        "core.commentChar=;",
        "core.commentChar=auto",
        "commit.cleanup=scissors",
    ];
    for (how, setting) in WAYS
        .into_iter()
        .flat_map(|how| settings.map(|it| (how, it)))
    {
        let repo = on_topic();
        let author = "--author=O'Test! <other@example.com>";
        repo.git(&["commit", "--amend", "--cleanup=verbatim", author, "-m", ODD]);
        let original = repo.git(&["rev-parse", "HEAD"]);
        repo.commit_file("g", "g\n", "#2 next");
        let (key, value) = setting.split_once('=').unwrap();
        repo.git(&["config", key, value]);
        start(&repo, how);
        let shown = plan(&repo, &finish("both\n")).preview().clone();
        let outcome = run(&repo, &finish("both\n"));
        assert_eq!((outcome.operation, outcome.notes), (None, vec![]), "{how}");
        assert_eq!(
            (repo.read("f"), status(&repo)),
            (b"both\n".into(), "".into())
        );
        assert!(shown.patch.contains("-main\n+both\n"));
        let made = if ["merge", "pick", "revert"].contains(&how) {
            "HEAD"
        } else {
            "HEAD~"
        };
        let kept = message(&repo, made);
        assert_eq!(shown.message.as_ref(), Some(&kept), "{how} {setting}");
        match how {
            "merge" => assert_eq!(kept, "Merge branch 't'\n"),
            "revert" => assert_eq!(
                kept,
                format!("Revert \"#123 fix\"\n\nThis reverts commit {original}.\n")
            ),
            "am" => assert!(kept.starts_with("#123 fix\n\n; kept")),
            _ => assert_eq!(kept, ODD, "{how} {setting}"),
        }
        let author = |commit| repo.git(&["log", "-1", "--format=%an %ae %ai", commit]);
        assert_eq!(
            author(made) == author(&original),
            !["merge", "revert"].contains(&how)
        );
    }
}

#[test]
fn squashes_fixups_and_rewords_keep_lines_like_comments() {
    for (steps, expected) in [
        (["pick", "squash", "fixup"], "#1 one\n\n#2 two\n"),
        (["pick", "fixup", "squash"], "#1 one\n\n#3 three\n"),
        (["pick", "fixup", "fixup"], "#1 one\n"),
        (["pick", "fixup -C", "fixup"], "#2 two\n"),
        (
            ["pick", "squash", "squash"],
            "#1 one\n\n#2 two\n\n#3 three\n",
        ),
        (["reword", "pick", "reword"], "#3 three\n"),
    ] {
        let repo = on_topic();
        repo.git(&["reset", "--hard", "HEAD~"]);
        let commits = ["#1 one", "#2 two", "#3 three"].map(|it| repo.commit_file("f", it, it));
        let todo = (steps.iter().zip(&commits)).map(|(step, id)| format!("{step} {id}\n"));
        rebase_with(&repo, &todo.collect::<String>());
        assert!(run(&repo, &finish("a\n")).notes[0].contains("new conflicts in f"));
        run(&repo, &finish("b\n"));
        let prepared = String::from_utf8(repo.read(".git/rebase-merge/message")).unwrap();
        assert!(
            !prepared.contains("; "),
            "plain git could not take over: {prepared}"
        );
        assert_eq!(run(&repo, &finish("c\n")).operation, None);
        assert_eq!(message(&repo, "HEAD"), expected, "{steps:?}");

        // The same again, where only the first step stops.
        repo.git(&["reset", "--hard", &commits[2]]);
        let todo = (steps.iter().zip(&commits)).map(|(step, id)| format!("{step} {id}\n"));
        rebase_with(&repo, &todo.collect::<String>());
        assert_eq!(run(&repo, &finish("#1 one")).operation, None);
        assert_eq!(message(&repo, "HEAD"), expected, "{steps:?}");
    }
}

#[test]
fn stops_are_results_with_a_note() {
    let repo = on_topic();
    let second = repo.commit_file("g", "g\n", "#2 second");
    rebase_with(
        &repo,
        &format!("pick t~\nexec echo oops; false\nbreak\nedit {second}\n"),
    );
    assert_eq!(
        plan(&repo, &finish("x\n")).preview().programs,
        ["exec echo oops; false"]
    );
    assert!(run(&repo, &finish("x\n")).notes[0].contains("`exec` line that failed"));
    assert!(run(&repo, &Action::Continue).notes[0].contains("`break`"));
    repo.write("f", "edited\n");
    assert_eq!(refusal(&repo, &Action::Continue), "unstaged_changes");
    repo.git(&["add", "f"]);
    assert_eq!(refusal(&repo, &Action::Continue), "staged_changes");
    repo.git(&["reset", "--hard"]);
    assert!(run(&repo, &Action::Continue).notes[0].contains("`edit`"));
    assert!(plan(&repo, &Action::Continue).preview().losses.is_empty());
    repo.write("g", "amended\n");
    repo.git(&["add", "g"]);
    assert_eq!(run(&repo, &Action::Continue).branch.unwrap(), "t");
    assert_eq!(
        repo.git(&["log", "--format=%s", "main.."]),
        "#2 second\non t"
    );
}

#[test]
fn a_commit_that_becomes_empty() {
    for how in ["--merge", "--apply", "picks", "am"] {
        let repo = on_topic();
        repo.commit_file("g", "g\n", "second");
        start(&repo, how);
        match how {
            "--merge" => assert!(run(&repo, &finish("main\n")).notes[0].contains("became empty")),
            _ => assert_eq!(refusal(&repo, &finish("main\n")), "empty_commit"),
        }
    }
    let repo = on_topic();
    repo.commit_file("g", "g\n", "second");
    repo.git(&["switch", "main"]);
    repo.commit_file("g", "g\n", "the same");
    start(&repo, "picks");
    assert!(run(&repo, &finish("x\n")).notes[0].contains("became empty"));
    assert_eq!(run(&repo, &Action::Skip).operation, None);
}

#[test]
fn a_conflicted_merge_step_stays_a_merge() {
    let repo = on_topic();
    stop(&repo, &["merge", "main"]);
    repo.commit_file("f", "both\n", "#7 merge");
    repo.git(&["switch", "--create", "new", "main~"]);
    repo.commit_file("g", "g\n", "new base");
    stop(&repo, &["rebase", "--rebase-merges", "new", "t"]);
    assert_eq!(run(&repo, &finish("t\n")).operation, None);
    assert_eq!(message(&repo, "HEAD"), "#7 merge\n");
    repo.git(&["rev-parse", "HEAD^2"]);
}

#[test]
fn the_footprint_holds_what_later_steps_touch() {
    for how in ["--merge", "--apply", "picks", "am"] {
        let repo = on_topic();
        repo.commit_file("new ü", "g\n", "second");
        start(&repo, how);
        repo.write("new ü", "mine\n");
        assert_eq!(refusal(&repo, &finish("x\n")), "would_overwrite", "{how}");
        repo.write(".git/info/exclude", "new*\n");
        let planned = plan(&repo, &finish("x\n"));
        assert!(
            planned
                .preview()
                .losses
                .iter()
                .any(|it| it.contains("new ü"))
        );
        assert!(
            planned
                .footprint()
                .overwrites
                .iter()
                .any(|it| it.to_string() == "new ü")
        );
    }
}

#[test]
fn autostash_and_other_branches_are_covered() {
    let repo = on_topic();
    repo.git(&["branch", "part"]);
    repo.commit_file("g", "g\n", "second");
    repo.write("f", "unsaved\n");
    stop(&repo, &["rebase", "--autostash", "--update-refs", "main"]);
    let footprint = plan(&repo, &finish("x\n")).footprint().clone();
    assert_eq!(footprint.stash, Some(StashChange::Adds));
    assert_eq!(
        footprint.refs,
        ["refs/heads/t", "refs/heads/part"].map(|it| RefChange::Rewrites(it.into()))
    );
    let outcome = run(&repo, &finish("x\n"));
    assert_eq!(outcome.stash.unwrap(), repo.git(&["rev-parse", "stash"]));
}

#[cfg(unix)]
#[test]
fn hooks_and_signing_apply() {
    use crate::changing::{apply, hook};
    let repo = TestRepo::fork();
    stop(&repo, &["merge", "t"]);
    assert_eq!(refusal(&repo, &Action::Continue), "unresolved_conflicts");
    hook(&repo, "pre-commit", "echo no way; exit 1");
    let failure = apply(&repo, plan(&repo, &finish("x\n"))).unwrap_err();
    assert!(failure.to_string().contains("no way"));
    hook(&repo, "pre-commit", "echo y >f; git add f");
    assert!(plan(&repo, &Action::Continue).preview().programs[0].starts_with("pre-commit"));
    assert!(run(&repo, &Action::Continue).notes[0].starts_with("A hook changed"));

    let repo = on_topic();
    repo.commit_file("g", "g\n", "second");
    repo.git(&["config", "gpg.program", "false"]);
    stop(&repo, &["rebase", "--gpg-sign", "main"]);
    for action in [finish("x\n"), Action::Skip] {
        assert!(
            apply(&repo, plan(&repo, &action))
                .unwrap_err()
                .to_string()
                .contains("sign")
        );
    }
}
