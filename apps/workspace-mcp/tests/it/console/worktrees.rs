use gitward_testkit::{McpClient, Opening, TestRepo};
use serde_json::json;

use super::{HOSTILE, Scene};
use crate::{column, command, listed};

const PERMITTED: &[&str] = &["--permit", "worktrees"];

#[test]
fn an_agents_work_shows_as_text_and_its_report_as_a_toast() {
    let Some(scene) = Scene::start(TestRepo::base(), PERMITTED) else {
        return;
    };
    let Scene { browser, repo, .. } = &scene;
    browser.sees("No agent has a worktree yet");
    browser.review("workspace-worktrees-empty");
    browser.click("Reports");
    browser.sees("No agent has reported yet");
    browser.review("workspace-reports-empty");
    browser.click("Worktrees");

    let branch = format!("fix{HOSTILE}");
    let (ours, theirs) = (scene.create(&branch), scene.create("rival"));
    ours.commit_file("f", "ours\n", &format!("Say {HOSTILE}"));
    ours.write(format!("added{HOSTILE}"), format!("line {HOSTILE}\n"));
    ours.git(&["add", "."]);
    ours.write(format!("new{HOSTILE}"), "");
    theirs.write("f", "theirs\n");
    let elsewhere = McpClient::stdio(command(repo, &["stdio"]), Opening::Handshake);
    let report = json!({"worktreePath": ours.path(), "summary": format!("Did {HOSTILE}")});
    elsewhere.call("report_session_done", report).unwrap();
    scene.sees_as_text("Done: fix", "");
    browser.sees("2 changed files");
    browser.review("workspace-worktrees");

    browser.click(&branch);
    browser.sees("With rival, in 1 file");
    for before in ["Say ", "added", "new", "Did "] {
        scene.sees_as_text(before, "");
    }
    browser.review("workspace-worktree");
    browser.click("Show the diff");
    scene.sees_as_text("+line ", "");
    assert!(!browser.text().contains("+ours"));
    browser.click(&format!("← {branch}"));
    browser.click("Show all work since main");
    browser.sees("-base\n+ours");
    browser.review("workspace-diff");
    browser.click("Reports");
    scene.sees_as_text("Did ", "");
    browser.review("workspace-reports");

    browser.click("Worktrees");
    std::fs::remove_dir_all(theirs.path()).unwrap();
    browser.sees("missing");
    browser.review("workspace-worktrees-failing");
    browser.click("rival");
    browser.sees("git worktree repair");
    browser.review("workspace-worktree-failing");
}

#[test]
fn a_person_creates_removes_and_restores() {
    let Some(scene) = Scene::start(TestRepo::base(), &[]) else {
        return;
    };
    let Scene { browser, repo, .. } = &scene;
    let create = |branch| {
        browser.click("Create worktree");
        browser.fill("branch", branch);
        browser.review("workspace-create");
        browser.click("Create worktree");
    };
    let branches = || {
        column(
            &scene.agent.call("list_worktrees", json!({})).unwrap(),
            "branch",
        )
    };
    create("two words");
    browser.sees("two words");
    create("topic");
    browser.sees("Created a worktree for topic.");
    assert_eq!(branches(), json!(["main", "topic"]));

    let draft = ".sproutgit/worktrees/topic/draft";
    repo.write(draft, "precious");
    browser.click("topic");
    browser.click("Remove");
    browser.sees("Not safe to remove");
    assert!(browser.text().contains("draft"));
    browser.review("workspace-remove-refused");
    browser.click("Force removal");
    browser.review("workspace-remove-force");
    assert_eq!(branches(), json!(["main", "topic"]));
    browser.click("Force removal");
    browser.sees("No agent has a worktree yet");

    browser.click("Trash");
    browser.sees("Restore");
    browser.review("workspace-trash");
    browser.click("Restore");
    browser.sees("untracked");
    assert_eq!(repo.read(draft), b"precious");
    browser.click("Trash");
    browser.sees("The trash is empty");
    browser.review("workspace-trash-empty");

    std::fs::remove_file(repo.path().join(draft)).unwrap();
    browser.click("Worktrees");
    browser.click("topic");
    browser.click("Remove");
    browser.click("Delete the branch topic too, if another branch has its work");
    browser.review("workspace-remove");
    browser.click("Remove");
    browser.sees("and the branch topic.");
    assert_eq!(repo.git(&["branch", "--list", "topic"]), "");
    assert_eq!(column(&listed(repo, "trash"), "branch"), json!(["topic"]));
}

#[test]
fn a_huge_diff_comes_in_parts_that_leave_no_line_out() {
    let repo = TestRepo::base();
    let lines: String = (0..5000).map(|number| format!("n{number}\n")).collect();
    repo.write("f", format!("{lines}{}\n", "x".repeat(1_000_000)));
    let Some(Scene { browser, .. }) = &Scene::start(repo, &[]) else {
        return;
    };
    let numbers = || {
        let text = browser.text();
        let numbers = text.lines().filter_map(|line| line.strip_prefix("+n"));
        Vec::from_iter(numbers.map(|number| number.parse::<u32>().unwrap()))
    };
    browser.click("main");
    browser.click("Show the diff");
    browser.sees("Lines 1 to 3000 of 5007");
    let mut shown = numbers();
    browser.click("Next part");
    browser.sees("995001 more bytes of this line are not shown");
    shown.extend(numbers());
    assert_eq!(shown, Vec::from_iter(0..5000));
    browser.review("workspace-diff-huge");
}
