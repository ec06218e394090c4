use gitward_core_git::change::Resolution;

use super::*;
use crate::changing::{plan, refusal, run, status};

/// A merge of `t` into `main`, after `make` has shaped `base`, `theirs` and `ours`.
fn merge_of(make: impl Fn(&TestRepo, &str)) -> TestRepo {
    let repo = TestRepo::base();
    for (side, next) in [
        ("base", &["switch", "-c", "t"][..]),
        ("theirs", &["switch", "main"]),
        ("ours", &["status"]),
    ] {
        make(&repo, side);
        repo.commit_all(side);
        repo.git(next);
    }
    stop(&repo, &["merge", "t"]);
    repo
}

#[cfg(unix)]
#[test]
fn a_side_is_taken_exactly_in_every_kind_of_conflict() {
    for (side, commit) in [(Side::Ours, "main"), (Side::Theirs, "t")] {
        let repo = merge_of(|repo, side| {
            repo.write("latin [1]", [b"\xe9", side.as_bytes()].concat());
            repo.write("binary", format!("\0{side}"));
            repo.write("script", side);
            repo.git(&["add", "script"]);
            repo.git(&["update-index", "--chmod=+x", "script"]);
            repo.git(&["checkout", "script"]);
            let _ = std::fs::remove_file(repo.path().join("link"));
            std::os::unix::fs::symlink(side, repo.path().join("link")).unwrap();
            std::fs::create_dir_all(repo.path().join("module")).unwrap();
            let module = format!("160000,{:040},module", side.as_bytes()[0]);
            repo.git(&["update-index", "--add", "--cacheinfo", &module]);
            match side {
                "base" => repo.write("gone", "gone"),
                "ours" => drop(repo.git(&["rm", "gone"])),
                _ => repo.write("gone", "changed"),
            }
            if side != "base" {
                repo.write("added", side);
                repo.git(&["mv", "f", side]);
            }
        });
        let conflicted = repo.git(&["diff", "--name-only", "--diff-filter=U"]);
        let files: Vec<_> = (conflicted.lines())
            .map(|path| Resolution {
                path: path.into(),
                take: Some(side),
                content: None,
            })
            .collect();
        assert_eq!(files.len(), 10);
        assert_eq!(refusal(&repo, &write("link", "x")), "not_text");
        assert_eq!(refusal(&repo, &write("latin [1]", "\u{fffd}")), "not_text");
        let action = Action::ResolveConflict(ResolveRequest {
            files,
            ..ResolveRequest::default()
        });
        assert_eq!(plan(&repo, &action).preview().losses, [""; 0]);
        run(&repo, &action);
        assert_eq!(
            repo.git(&["write-tree"]),
            repo.git(&["rev-parse", &format!("{commit}^{{tree}}")])
        );
        assert!(status(&repo).lines().all(|line| &line[1..2] == " "));
    }
}

#[test]
fn checkouts_keep_their_line_endings() {
    for (action, text) in [
        (take("f", Side::Theirs), "theirs"),
        (write("f", "new\n"), "new"),
    ] {
        let repo = merge_of(|repo, side| {
            repo.write(".gitattributes", "f text eol=crlf\n");
            repo.write("f", format!("{side}\r\n"));
        });
        assert!(!plan(&repo, &action).preview().destructive);
        run(&repo, &action);
        assert_eq!(repo.read("f"), format!("{text}\r\n").as_bytes());
        assert_eq!(repo.git(&["show", ":f"]), text);
    }
}

#[test]
fn markers_are_refused_and_lookalikes_are_not() {
    let repo =
        merge_of(|repo, side| repo.write("f", format!("Title\n=======\n>>>>>>> quote\n{side}\n")));
    for action in [
        take("f", Side::Working),
        write("f", "a\n>>>>>>> t\n"),
        write("f", "<<<<<<< HEAD\n"),
    ] {
        assert_eq!(refusal(&repo, &action), "conflict_markers");
    }
    repo.write("f", "Title\n=======\n>>>>>>> quote\nboth\n");
    assert_eq!(
        plan(&repo, &take("f", Side::Ours)).preview().losses,
        ["the hand edits to the conflicted f"]
    );
    let keep = take("f", Side::Working);
    let before = plan(&repo, &keep);
    assert!(before.preview().patch.contains("+both") && !before.preview().destructive);
    repo.write("unrelated", "x");
    assert_eq!(plan(&repo, &keep).digest(), before.digest());
    repo.write("f", "other\n");
    assert_ne!(plan(&repo, &keep).digest(), before.digest());
    run(&repo, &keep);
    assert_eq!(repo.git(&["show", ":f"]), "other");
}

#[test]
fn a_stash_conflict_needs_no_operation() {
    let repo = TestRepo::base();
    repo.write("f", "stashed\n");
    repo.git(&["stash"]);
    repo.commit_file("f", "later\n", "later");
    stop(&repo, &["stash", "pop"]);
    assert_eq!(refusal(&repo, &finish("x")), "no_operation");
    run(&repo, &take("f", Side::Delete));
    assert_eq!(status(&repo), "D  f");
}

#[test]
fn unusable_requests_are_refused() {
    let repo = merge_of(|repo, side| ["f", "g"].iter().for_each(|it| repo.write(it, side)));
    assert_eq!(refusal(&repo, &finish("x")), "unresolved_conflicts");
    assert_eq!(refusal(&repo, &take("h", Side::Ours)), "not_conflicted");
    let file = |path: &str| Resolution {
        path: path.into(),
        take: Some(Side::Ours),
        content: None,
    };
    for request in [
        ResolveRequest::default(),
        request("f", None, None),
        request("f", Some(Side::Ours), Some("x")),
        ResolveRequest {
            files: vec![file("f"), file("./f")],
            ..ResolveRequest::default()
        },
        ResolveRequest {
            files: vec![file("g")],
            ..request("f", Some(Side::Ours), None)
        },
    ] {
        assert_eq!(
            refusal(&repo, &Action::ResolveConflict(request)),
            "invalid_argument"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_side_goes_through_the_smudge_filter() {
    let repo = merge_of(|repo, side| {
        repo.git(&["config", "filter.upper.smudge", "tr a-z A-Z"]);
        repo.git(&["config", "filter.upper.clean", "tr A-Z a-z"]);
        repo.write(".gitattributes", "f filter=upper\n");
        repo.write("f", side);
    });
    let action = take("f", Side::Theirs);
    assert_eq!(
        plan(&repo, &action).preview().programs,
        ["upper filter (tr a-z A-Z)"]
    );
    run(&repo, &action);
    assert_eq!(repo.read("f"), b"THEIRS");
}
