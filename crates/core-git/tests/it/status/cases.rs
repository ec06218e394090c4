//! Repository shapes, index flags, ignore rules and the result's fields.

use gitward_testkit::{Fingerprint, Sandbox, TestRepo};
use serde_json::json;

use super::Live;

#[test]
fn an_unborn_branch_has_no_head() {
    let live = Live::new(TestRepo::empty());
    live.expect(&[]);
    live.write("a", "a\n");
    live.run("add a");
    live.expect(&["A  a"]);
    let status = live.status();
    assert_eq!(
        (status.branch.as_deref(), status.head),
        (Some("main"), None)
    );
}

#[test]
fn the_result_has_the_contracts_fields() {
    let live = Live::new(TestRepo::base());
    live.run("branch up");
    live.run("branch --set-upstream-to up");
    let head = live.commit_file("g", "g\n", "g");
    live.run("mv f moved");
    live.write("g", "other\n");
    live.write("ä.txt", "x\n");
    let mut status = serde_json::to_value(live.status()).unwrap();
    assert_eq!(status["worktrees"].take().as_array().unwrap().len(), 1);
    let expected = json!({
        "branch": "main", "head": head, "upstream": "up", "ahead": 1, "behind": 0,
        "operation": null,
        "staged": [{"path": "moved", "status": "renamed", "old_path": "f"}],
        "unstaged": [{"path": "g", "status": "modified"}],
        "untracked": ["ä.txt"], "conflicted": [], "expected": [], "worktrees": null,
    });
    assert_eq!(status, expected);
}

#[test]
fn ffignore_moves_changes_to_expected_but_never_conflicts() {
    let live = Live::new(TestRepo::fork());
    live.write("src/kept", "some text\n");
    live.write("gen/old", "old\n");
    live.commit_file(
        ".ffignore",
        "\u{feff}gen/\r\n*.log\r\n!keep.log\r\nf\r\n",
        "rules",
    );
    live.try_git(&["merge", "t"]);
    live.run("mv src/kept gen/kept");
    for path in [
        "gen/kept",
        "gen/old",
        "gen/deep/keep.log",
        "a.log",
        "keep.log",
    ] {
        live.write(path, "new\n");
    }
    let status = serde_json::to_value(live.status()).unwrap();
    let expected = json!([
        {"path": "a.log", "status": "added"},
        {"path": "gen/deep/keep.log", "status": "added"},
        {"path": "gen/kept", "status": "added"},
        {"path": "gen/old", "status": "modified"},
    ]);
    assert_eq!(status["expected"], expected);
    assert_eq!(
        status["staged"],
        json!([{"path": "src/kept", "status": "deleted"}])
    );
    assert_eq!(status["unstaged"], json!([]));
    assert_eq!(status["untracked"], json!(["keep.log"]));
    assert_eq!(status["conflicted"], json!(["f"]));
    assert_eq!(live.ours(), live.gits());
}

#[test]
fn every_kind_of_conflict_has_gits_letters() {
    let live = Live::new(TestRepo::base());
    let blob = live.git(&["rev-parse", "HEAD:f"]);
    let mut entries = String::new();
    for (mask, stage) in (1..8).flat_map(|mask| [1, 2, 3].map(|stage| (mask, stage))) {
        if mask >> (stage - 1) & 1 == 1 {
            entries += &format!("100644 {blob} {stage}\t{mask}\n");
        }
    }
    live.write(".git/entries", entries);
    let input = std::fs::File::open(live.path().join(".git/entries")).unwrap();
    let mut update = live.git_command(&["update-index", "--index-info"]);
    assert!(update.stdin(input).status().unwrap().success());
    live.expect(&["DD 1", "AU 2", "UD 3", "UA 4", "DU 5", "AA 6", "UU 7"]);
}

#[test]
fn index_flags_are_honoured() {
    let live = Live::new(TestRepo::base());
    live.write("assumed", "a\n");
    live.commit_file("skipped", "s\n", "more");
    live.run("update-index --assume-unchanged assumed");
    live.run("update-index --skip-worktree skipped");
    live.remove("assumed");
    live.write("skipped", "edited\n");
    live.write("intent", "");
    live.run("add -N intent");
    live.expect(&[" A intent"]);
    live.remove("intent");
    live.expect(&[" D intent"]);
}

#[test]
fn rename_settings_are_honoured() {
    let live = Live::new(TestRepo::base());
    let text = "a line of text\n".repeat(20);
    live.commit_file("old", &text, "old");
    live.remove("old");
    live.write("new", text + "and one more\n");
    live.run("add -N new");
    live.expect(&[" R new <- old"]);
    live.run("add -A");
    live.expect(&["R  new <- old"]);
    live.run("config diff.renames false");
    live.expect(&["A  new", "D  old"]);
    live.run("config status.renames true");
    live.expect(&["R  new <- old"]);
}

#[test]
fn every_index_and_repository_format_is_read() {
    let formats = [
        ("--object-format=sha256", "update-index --index-version 4"),
        ("--ref-format=reftable", "update-index --split-index"),
        ("--object-format=sha1", "config index.skipHash true"),
    ];
    for (option, command) in formats {
        let live = Live::new(TestRepo::init(&Sandbox::new(), "repo", &[option]));
        for name in "abcdefghijklmnop".chars() {
            live.write(format!("d/{name}"), name.to_string());
        }
        live.commit_all("files");
        live.run(command);
        live.expect(&[]);
        live.write("d/a", "staged");
        live.write("d/new", "new");
        live.run("add d");
        live.run("rm -q d/b");
        live.write("d/c", "C");
        live.expect(&["M  d/a", "D  d/b", " M d/c", "A  d/new"]);
    }
}

#[test]
fn sparse_checkouts_are_read_with_either_index() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let live = Live::new(TestRepo::base());
        live.write("in/a", "a\n");
        live.write("out/.gitignore", "*.o\n");
        live.commit_file("out/deep/b", "b\n", "folders");
        live.commit_file("out/deep/b", "bb\n", "edit");
        live.run(&format!("sparse-checkout set {index} in"));
        live.expect(&[]);
        live.run("reset --soft HEAD~");
        live.expect(&["M  out/deep/b"]);
        live.write("out/deep/b", "back again\n");
        live.write("out/new", "");
        live.write("out/new.o", "");
        live.expect(&["MM out/deep/b", "?? out/new"]);
    }
}

#[test]
fn ignore_files_apply_in_gits_order() {
    let live = Live::new(TestRepo::base());
    live.write(".git/mine", "*.a\n*.b\n");
    live.run("config core.excludesFile .git/mine");
    live.write(".git/info/exclude", "!*.b\n*.c\n.gitignore\n");
    live.write(".gitignore", "!*.c\n*.d\nshut/\n");
    live.write("sub/.gitignore", "!*.d\n/*.c\n");
    live.write("shut/.gitignore", "!*\n");
    for path in [
        "x.a",
        "x.b",
        "x.c",
        "x.d",
        "sub/x.c",
        "sub/x.d",
        "sub/in/x.c",
        "shut/x",
    ] {
        live.write(path, "");
    }
    live.expect(&["?? sub/in/x.c", "?? sub/x.d", "?? x.b", "?? x.c"]);
}

#[test]
fn a_linked_worktree_has_its_own_status() {
    let main = Live::new(TestRepo::base());
    main.run("worktree add -q inside");
    let linked = Live::new(TestRepo::at(main.sandbox(), main.path().join("inside")));
    linked.write("f", "edited\n");
    linked.expect(&[" M f"]);
    main.expect(&["?? inside/"]);
}

#[test]
fn a_locked_repository_is_read_and_left_as_it_was() {
    let live = Live::new(TestRepo::base());
    live.set_modified("f", 0);
    live.write(".git/index.lock", "");
    let before = Fingerprint::of(live.path());
    assert_eq!(live.ours(), [""; 0]);
    before.assert_unchanged();
}

#[test]
fn a_damaged_index_is_an_error() {
    let live = Live::new(TestRepo::base());
    let index = live.read(".git/index");
    for length in [0, 11, 40] {
        live.write(".git/index", &index[..length]);
        let error = crate::open(&live).status().unwrap_err();
        assert_eq!(error.code(), "corrupt_repository");
    }
}
