//! History with Undo, and recovery copies with Restore.

use gitward_testkit::{McpClient, TestRepo};
use serde_json::json;

use super::{in_console, subjects};
use crate::changes::{agent, change};

const ALLOWING: [&str; 2] = ["--policy", "allow"];

fn commit(repo: &TestRepo, client: &McpClient, message: &str) {
    repo.write("f", message);
    change(
        client,
        "ffgit_commit",
        json!({"message": message, "paths": ["f"]}),
    );
}

#[test]
fn undo_steps_further_back_each_time_and_holds_only_for_what_it_showed() {
    let repo = TestRepo::base();
    in_console(&repo, &ALLOWING, |browser| {
        browser.click("History");
        browser.sees("Nothing has been asked for yet");
        browser.review("approval-history-empty");
        let client = agent(&repo, "codex");
        commit(&repo, &client, "first try");
        commit(&repo, &client, "second try");
        browser.sees("second try");
        browser.review("approval-history");
        browser.click("Undo");
        browser.sees("\"second try\"");

        repo.write("notes", "written since");
        browser.click("Undo");
        browser.sees("would now also set aside the untracked file notes");
        browser.review("approval-undo-stale");
        assert_eq!(subjects(&repo), "second try\nfirst try\nbase");

        for left in ["first try\nbase", "base"] {
            browser.click("History");
            browser.click("Undo");
            browser.sees("Undo the latest change?");
            browser.click("Undo");
            browser.sees("The worktree is restored");
            assert_eq!(subjects(&repo), left);
        }
        browser.click("History");
        browser.sees("second try");
        assert!(!browser.text().contains("Undo…"));
    });
}

#[test]
fn a_copy_is_written_out_or_restored_and_that_can_be_reversed() {
    let repo = TestRepo::base();
    in_console(&repo, &ALLOWING, |browser| {
        browser.click("Recovery copies");
        browser.sees("No recovery copy yet");
        browser.fill("folder", "~/nowhere");
        browser.click("Show its copies");
        browser.sees("nowhere");
        browser.review("approval-copies-empty");

        let client = agent(&repo, "codex");
        repo.write("f", "saved\n");
        change(&client, "ffgit_stash", json!({}));
        commit(&repo, &client, "later work");
        browser.click("Recovery copies");
        browser.sees("Before stash");
        browser.review("approval-copies");
        browser.click_near("Before stash", "Restore");
        browser.sees("\"later work\"");
        browser.review("approval-restore");
        browser.fill("to", "~/out");
        browser.click("Write them out");
        browser.sees("The files are in");
        assert_eq!(repo.read(repo.sandbox().home().join("out/f")), b"saved\n");

        browser.click("Restore");
        browser.sees("The worktree is restored");
        browser.review("approval-restored");
        assert_eq!(subjects(&repo), "base");
        assert_eq!(repo.read("f"), b"saved\n");
        browser.click("Reverse this");
        browser.sees("Restore this copy?");
        browser.click("Restore");
        browser.sees("The worktree is restored");
        assert_eq!(subjects(&repo), "later work\nbase");

        browser.eval("location.assign('request?id=none')");
        browser.sees("there is no request");
        browser.review("approval-unknown");
    });
}
