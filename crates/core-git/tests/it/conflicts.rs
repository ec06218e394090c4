//! Conflicts that git really produced.

use gitward_core_git::{ConflictKind, ConflictedFile, Conflicts, ConflictsRequest};
use gitward_testkit::{Fingerprint, TestRepo};

use crate::open;

fn conflicts(repo: &TestRepo) -> Conflicts {
    open(repo).conflicts(&ConflictsRequest::default()).unwrap()
}

#[track_caller]
fn after(repo: &TestRepo, command: &[&str]) -> Conflicts {
    repo.try_git(command);
    let before = Fingerprint::of(repo.path());
    let found = conflicts(repo);
    before.assert_unchanged();
    assert!(!found.files.is_empty());
    found
}

/// On `main`, with a branch `t`. Each step makes one commit: the base, on `main`, and on `t`.
fn diverged(steps: [&dyn Fn(&TestRepo); 3]) -> TestRepo {
    let repo = TestRepo::empty();
    let commit = |step: usize, message| {
        steps[step](&repo);
        repo.commit_all(message);
    };
    commit(0, "base");
    repo.git(&["switch", "-qc", "t"]);
    commit(2, "on t");
    repo.git(&["switch", "-q", "main"]);
    commit(1, "on main");
    repo
}

fn diverged_file([base, ours, theirs]: [&[u8]; 3]) -> TestRepo {
    diverged([
        &|repo| repo.write("f", base),
        &|repo| repo.write("f", ours),
        &|repo| repo.write("f", theirs),
    ])
}

fn sections(file: &ConflictedFile) -> Vec<(&str, Option<&str>, &str)> {
    (file.blocks.iter())
        .map(|block| (&*block.ours, block.base.as_deref(), &*block.theirs))
        .collect()
}

#[track_caller]
fn assert_sides(found: &Conflicts, ours: &str, theirs: &str) {
    let said = [&found.ours, &found.theirs].map(|side| side.as_deref().unwrap());
    assert!(
        said[0].contains(ours) && said[1].contains(theirs),
        "{said:?}"
    );
}

#[test]
fn a_clean_worktree_has_no_sides() {
    let found = conflicts(&TestRepo::fork());
    assert_eq!(
        (found.ours, found.theirs, found.files.len()),
        (None, None, 0)
    );
}

#[test]
fn each_operation_says_whose_side_is_which() {
    let (mine, main) = ("\"on main\" from main", "current branch main");
    let cases: [(&[&str], &str, &str); 8] = [
        (&["merge", "t"], main, "branch t, at commit"),
        (&["merge", "--squash", "t"], main, "changes from t"),
        (&["rebase", "t"], "branch t, at commit", mine),
        (&["rebase", "--apply", "t"], "branch t, at commit", mine),
        (
            &["cherry-pick", "t"],
            main,
            "\"on t\", which is being cherry-picked",
        ),
        (&["cherry-pick", "--no-commit", "t"], main, "(on t)"),
        (&["revert", "t"], main, "as they were before commit"),
        (&["am", "--3way", "../mail"], main, "the patch \"on t\""),
    ];
    for (command, ours, theirs) in cases {
        let repo = TestRepo::fork();
        repo.write(
            "../mail",
            repo.git_bytes(&["format-patch", "--stdout", "-1", "t"]),
        );
        let found = after(&repo, command);
        assert_sides(&found, ours, theirs);
        let [base, ours, theirs] = [":1:f", ":2:f", ":3:f"].map(|f| repo.git(&["show", f]) + "\n");
        assert_eq!(
            sections(&found.files[0]),
            [(&*ours, Some(&*base), &*theirs)]
        );
    }
}

#[test]
fn a_stash_is_recognised_with_or_without_markers() {
    for delete in [false, true] {
        let repo = TestRepo::base();
        for message in ["wanted", "other"] {
            repo.write("f", message);
            repo.git(&["stash", "-qm", message]);
        }
        repo.write("f", "committed\n");
        if delete {
            repo.git(&["rm", "-qf", "f"]);
        }
        repo.commit_all("later");
        let found = after(&repo, &["stash", "pop", "stash@{1}"]);
        assert_eq!(found.operation, None);
        assert_sides(&found, "branch main", "stash@{1} \"On main: wanted\"");
    }
}

#[test]
fn every_marker_style_gives_the_same_block() {
    let styles = [("merge", 6), ("diff3", 8), ("zdiff3", 8)];
    for ((style, end_line), (attributes, newline)) in styles.into_iter().flat_map(|style| {
        [
            ("", "\n"),
            ("f conflict-marker-size=3", "\n"),
            ("f conflict-marker-size=32", "\n"),
            ("f eol=crlf", "\r\n"),
        ]
        .map(|variant| (style, variant))
    }) {
        let repo = diverged_file([b"a\nbase\nz\n", b"a\nours\nz\n", b"a\ntheirs\nz\n"]);
        repo.write(".git/info/attributes", attributes);
        repo.git(&["config", "merge.conflictStyle", style]);
        let file = &after(&repo, &["merge", "t"]).files[0];
        let [ours, base, theirs] =
            ["ours", "base", "theirs"].map(|text| format!("{text}{newline}"));
        assert_eq!(
            sections(file),
            [(&*ours, Some(&*base), &*theirs)],
            "{style} {attributes}"
        );
        assert_eq!(
            (file.blocks[0].start_line, file.blocks[0].end_line),
            (2, end_line)
        );
    }
}

#[test]
fn a_trimmed_conflict_has_no_base() {
    let repo = diverged_file([b"base\n", b"same\nours\n", b"same\ntheirs\n"]);
    let found = after(&repo, &["merge", "t"]);
    assert_eq!(sections(&found.files[0]), [("ours\n", None, "theirs\n")]);
}

#[test]
fn text_that_looks_like_markers_stays_text() {
    const EXAMPLE: &str = "<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> t\n";
    let sides = [
        ("Heading\n=======\nours\n", "theirs\n"),
        ("ours\n", "Heading\n=======\ntheirs\n"),
        ("ours\n||||||| x\n", "theirs\n>>>>>>> t\nmore\n"),
        (EXAMPLE, "theirs\n"),
    ];
    let underlined = ("Base\n=======\n", ("ours\n", "theirs\n"));
    for (base, (ours, theirs)) in sides
        .map(|two| ("base\n", two))
        .into_iter()
        .chain([underlined])
    {
        let versions = [base, ours, theirs].map(|text| format!("{EXAMPLE}1\n2\n{text}"));
        let repo = diverged_file(versions.each_ref().map(|text| text.as_bytes()));
        for style in ["merge.conflictStyle=merge", "merge.conflictStyle=diff3"] {
            let found = after(&repo, &["-c", style, "merge", "t"]);
            assert_eq!(sections(&found.files[0]), [(ours, Some(base), theirs)]);
            repo.git(&["merge", "--abort"]);
        }
    }
}

#[test]
fn a_block_may_hold_any_number_of_underlines() {
    let ours = "Heading\n=======\n".repeat(400);
    let repo = diverged_file([b"base\n", ours.as_bytes(), b"theirs\n"]);
    let found = after(&repo, &["merge", "t"]);
    assert_eq!(
        sections(&found.files[0]),
        [(&*ours, Some("base\n"), "theirs\n")]
    );
}

#[test]
fn the_markers_of_a_merged_base_stay_inside_it() {
    let repo = TestRepo::fork();
    let main = repo.git(&["rev-parse", "main"]);
    for (branch, other) in [("main", "t"), ("t", &main)] {
        repo.git(&["switch", "-q", branch]);
        repo.try_git(&["merge", other]);
        repo.commit_file("f", format!("{branch} again\n"), "merge");
    }
    let found = after(&repo, &["-c", "merge.conflictStyle=diff3", "merge", "main"]);
    let [("t again\n", Some(base), "main again\n")] = sections(&found.files[0])[..] else {
        panic!("{found:?}");
    };
    assert!(base.starts_with("<<<<<<<<< "), "{base}");
}

#[test]
fn deleted_added_and_binary_files_are_told_apart() {
    let change = |repo: &TestRepo, side: &str, delete: &str| {
        for name in ["added", "ours-deleted", "theirs-deleted"] {
            repo.write(name, format!("{side}\n"));
        }
        repo.write("binary", format!("\0{side}"));
        repo.write("latin1", [b"\xe9", side.as_bytes()].concat());
        std::fs::remove_file(repo.path().join(delete)).unwrap();
    };
    let repo = diverged([
        &|repo| change(repo, "base", "added"),
        &|repo| change(repo, "ours", "ours-deleted"),
        &|repo| change(repo, "theirs", "theirs-deleted"),
    ]);
    let found = after(&repo, &["merge", "t"]);
    let files = found.files.iter();
    let kinds: Vec<_> = files.map(|f| (f.kind, f.binary, f.blocks.len())).collect();
    let expected = [
        (ConflictKind::BothAdded, false, 1),
        (ConflictKind::BothModified, true, 0),
        (ConflictKind::BothModified, false, 1),
        (ConflictKind::DeletedByUs, false, 0),
        (ConflictKind::DeletedByThem, false, 0),
    ];
    assert_eq!(kinds, expected);
    assert!(found.lossy);

    let path = Some("added".into());
    let one = open(&repo).conflicts(&ConflictsRequest { path }).unwrap();
    assert_eq!(one.files.len(), 1);
    assert_eq!(sections(&one.files[0]), [("ours\n", None, "theirs\n")]);
}

#[test]
fn a_file_renamed_two_ways_names_both_renames() {
    let text = |last: &str| "a line that stays\n".repeat(9) + last;
    let rename = |repo: &TestRepo, to: &str| {
        repo.git(&["mv", "old", to]);
        repo.write(to, text(to));
    };
    let repo = diverged([
        &|repo| repo.write("old", text("old")),
        &|repo| rename(repo, "ours"),
        &|repo| rename(repo, "theirs"),
    ]);
    let found = after(&repo, &["merge", "t"]);
    let [old, ours, theirs] = &found.files[..] else {
        panic!("{found:?}");
    };
    let kinds = [old.kind, ours.kind, theirs.kind];
    let expected = [
        ConflictKind::BothDeleted,
        ConflictKind::AddedByUs,
        ConflictKind::AddedByThem,
    ];
    assert_eq!(kinds, expected);
    let renames = old
        .renames
        .iter()
        .map(|r| format!("{} {} {}", r.side, r.from, r.to));
    assert_eq!(
        renames.collect::<Vec<_>>(),
        ["ours old ours", "theirs old theirs"]
    );
    assert_eq!(sections(ours), [("ours\n", None, "theirs\n")]);
}

#[cfg(unix)]
#[test]
fn symlinks_and_submodules_show_where_each_side_points() {
    let point = |repo: &TestRepo, digit: &str| {
        let _ = std::fs::remove_file(repo.path().join("link"));
        std::os::unix::fs::symlink(digit, repo.path().join("link")).unwrap();
        std::fs::create_dir_all(repo.path().join("module")).unwrap();
        let entry = format!("160000,{},module", digit.repeat(40));
        repo.git(&["update-index", "--add", "--cacheinfo", &entry]);
    };
    let repo = diverged([&|r| point(r, "1"), &|r| point(r, "2"), &|r| point(r, "3")]);
    let found = after(&repo, &["merge", "t"]);
    let [link, module] = &found.files[..] else {
        panic!("{found:?}");
    };
    assert_eq!(link.theirs.as_deref(), Some("a symlink to 3"));
    assert_eq!(
        module.ours,
        Some(format!("a submodule at {}", "2".repeat(40)))
    );
}
