//! The commands that a person types.

use gitward_testkit::{Terminal, TestRepo};
use serde_json::json;

use crate::{answer, column, command, command_in, listed, printed, refusal};

fn add(repo: &TestRepo, args: &[&str]) -> TestRepo {
    TestRepo::at(
        repo.sandbox(),
        printed(command(repo, &[&["add"], args].concat())),
    )
}

fn commit_hook(repo: &TestRepo, trigger: &str, script: &str) {
    let hooks =
        json!({"version": 1, "hooks": [{"name": "h", "trigger": trigger, "script": script}]});
    repo.commit_file("sproutgit.hooks.json", hooks.to_string(), "hook");
}

#[test]
fn add_checks_out_an_existing_branch_and_creates_a_new_one() {
    let repo = TestRepo::fork();
    let tip = repo.git(&["rev-parse", "t"]);
    refusal(command(&repo, &["add", "t", "--from", "main"]));
    for args in [&["t"][..], &["new/one", "--from", "t"]] {
        let worktree = add(&repo, args);
        assert_eq!(worktree.git(&["branch", "--show-current"]), args[0]);
        assert_eq!(worktree.git(&["rev-parse", "HEAD"]), tip);
    }
    assert_eq!(add(&repo, &["plain"]).read("f"), repo.read("f"));
}

#[test]
fn list_is_the_overview() {
    let repo = TestRepo::fork();
    add(&repo, &["t"]).write("new", "");
    let table = printed(command(&repo, &["list"]));
    let row: Vec<_> = table.lines().nth(2).unwrap().split_whitespace().collect();
    assert_eq!(row[..5], ["t", "1", "+1", "-1", "main"], "{table}");
    assert_eq!(
        column(&listed(&repo, "list")[1]["conflicts"], "files"),
        json!([["f"]])
    );
}

#[test]
fn a_worktree_is_removed_by_branch_or_path_and_the_trash_emptied_on_a_yes() {
    let repo = TestRepo::base();
    let [a, b] = ["a", "x/b"].map(|branch| add(&repo, &[branch]));
    a.write("new", "");
    assert!(refusal(command(&repo, &["remove", "a"])).contains("new"));
    printed(command(
        &repo,
        &["remove", "a", "--force", "--delete-branch"],
    ));
    printed(command_in(
        &repo,
        b.path().parent().unwrap(),
        &["remove", "./b"],
    ));
    assert_eq!(
        repo.git(&["branch", "--format=%(refname:short)"]),
        "main\nx/b"
    );
    refusal(command(&repo, &["remove", "a"]));

    refusal(command(&repo, &["trash", "--empty"]));
    answer(command(&repo, &["trash", "--empty"]), false);
    assert_eq!(listed(&repo, "trash").as_array().unwrap().len(), 2);
    answer(command(&repo, &["trash", "--empty"]), true);
    assert_eq!(listed(&repo, "trash"), json!([]));
}

#[test]
fn prune_takes_only_clean_merged_worktrees() {
    let repo = TestRepo::base();
    let [merged, ahead, dirty] = ["merged", "ahead", "dirty"].map(|branch| add(&repo, &[branch]));
    merged.commit_file("m", "", "merged work");
    repo.git(&["merge", "merged"]);
    ahead.commit_file("g", "", "work");
    dirty.write("f", "edited");
    printed(command(&repo, &["prune"]));
    assert_eq!(
        column(&listed(&repo, "list"), "branch"),
        json!(["main", "ahead", "dirty"])
    );
}

#[test]
fn new_worktrees_go_where_they_are_told() {
    let repo = TestRepo::base();
    let folder = repo.sandbox().root().join("trees");
    printed(command(&repo, &["worktrees-dir", "../trees"]));
    assert_eq!(
        printed(command(&repo, &["worktrees-dir"])),
        folder.to_str().unwrap()
    );
    assert_eq!(add(&repo, &["a"]).path(), folder.join("a"));
}

#[test]
fn a_hook_runs_in_the_current_worktree_only_while_trusted() {
    let repo = TestRepo::base();
    commit_hook(
        &repo,
        "manual",
        "echo in $SPROUTGIT_WORKTREE_BRANCH # \u{1b}[2K",
    );
    let a = add(&repo, &["a"]);
    a.write("deep/file", "");
    let inside = |args: &[&str]| command_in(&repo, &a.path().join("deep"), args);
    let question = answer(inside(&["trust", "repo:h"]), false);
    assert!(question.contains("echo in $SPROUTGIT") && question.contains("worktree's own files"));
    assert!(!question.contains("\u{1b}[2K"));
    refusal(inside(&["run", "repo:h"]));

    answer(inside(&["trust", "repo:h"]), true);
    assert_eq!(column(&listed(&a, "hooks"), "trusted"), json!([true]));
    assert_eq!(printed(inside(&["run", "repo:h"])), "in a");
    assert_eq!(listed(&a, "runs")[0]["status"], "success");
    assert_eq!(listed(&repo, "runs"), json!([]));
    printed(inside(&["untrust", "repo:h"]));
    refusal(inside(&["run", "repo:h"]));
}

#[test]
fn a_failed_hook_fails_the_command() {
    let repo = TestRepo::base();
    commit_hook(&repo, "manual", "echo broken >&2; exit 3");
    answer(command(&repo, &["trust", "--all"]), true);
    assert!(refusal(command(&repo, &["run", "repo:h"])).contains("broken"));
}

#[test]
fn switch_prints_only_the_path_and_the_shell_function_goes_there() {
    let repo = TestRepo::base();
    commit_hook(
        &repo,
        "after_worktree_switch",
        "echo noise; echo x >>switched",
    );
    let a = add(&repo, &["a"]);
    answer(command(&repo, &["trust", "--all"]), true);
    assert_eq!(
        printed(command(&repo, &["switch", "a"])),
        a.path().to_str().unwrap()
    );
    assert_eq!(a.read("switched"), b"x\n");

    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_workspace-mcp"));
    let script = r#"PATH=$0:$PATH; eval "$(workspace-mcp shell-init bash)"; wsw a; pwd"#;
    let mut shell = repo.sandbox().command("bash");
    shell
        .args(["-c", script])
        .arg(binary.parent().unwrap())
        .current_dir(repo.path());
    assert_eq!(printed(shell), a.path().to_str().unwrap());
}

#[test]
fn by_default_a_switch_hook_follows_a_creation_and_not_a_removal() {
    let repo = TestRepo::base();
    commit_hook(
        &repo,
        "after_worktree_switch",
        r#"echo $SPROUTGIT_WORKTREE_BRANCH >>"$HOME/went""#,
    );
    answer(command(&repo, &["trust", "--all"]), true);
    let a = TestRepo::at(
        repo.sandbox(),
        printed(command(&repo, &["switch", "a", "--create"])),
    );
    let mut leave = command_in(&repo, ".".as_ref(), &["switch", "main", "--remove"]);
    leave.current_dir(a.path());
    assert_eq!(printed(leave), repo.path().to_str().unwrap());
    assert!(!a.path().exists());
    assert_eq!(repo.read(repo.sandbox().home().join("went")), b"a\n");
}

#[test]
fn a_yes_does_not_cover_what_entered_the_trash_after_the_question() {
    let repo = TestRepo::base();
    for args in [["add", "a"], ["add", "b"], ["remove", "a"]] {
        printed(command(&repo, &args));
    }
    let mut terminal = Terminal::start(command(&repo, &["trash", "--empty"]));
    terminal.expect("[y/N]");
    printed(command(&repo, &["remove", "b"]));
    terminal.press("y\n");
    assert!(!terminal.wait().success());
    assert_eq!(listed(&repo, "trash").as_array().unwrap().len(), 2);
}
