//! Deciding on requests, and learning how they ended.

use gitward_testkit::{Browser, Sandbox, TestRepo};
use serde_json::json;

use super::{in_console, subjects};
use crate::changes::{agent, ask, change, ending, install_hook, staged};

const TAB: &str = "\u{e004}";
const ENTER: &str = "\u{e007}";

const CART: &str = "\
export function total(cart: Cart): number {
  const sum = cart.items.reduce((sum, item) => sum + item.price, 0);
  return sum - cart.discount;
}
";

fn is_true(browser: &Browser, expression: &str) -> bool {
    browser.eval(&format!("return {expression}")) == true
}

#[test]
fn a_commit_is_shown_and_approved_by_keyboard_alone() {
    let repo = TestRepo::init(&Sandbox::new(), "code/shop", &[]);
    repo.commit_file("src/cart.ts", CART, "Add the cart");
    repo.git(&["switch", "--quiet", "--create", "fix-discounts"]);
    let capped = CART.replace("sum - cart.discount", "Math.max(0, sum - cart.discount)");
    repo.write("src/cart.ts", capped);
    install_hook(&repo, "pre-commit", "true");
    in_console(&repo, &[], |browser| {
        browser.sees("No request is waiting");
        browser.review("approval-requests-empty");
        let client = agent(&repo, "claude-code");
        let commit = json!({
            "message": "Never let a discount make the total negative",
            "paths": ["src/cart.ts"],
            "reason": "The cart tests pass now",
        });
        let id = ask(&client, "ffgit_commit", commit);
        for shown in [
            "claude-code",
            "code/shop",
            "Commit 1 file on fix-discounts",
            "The cart tests pass now (the agent's own claim)",
            "+  return Math.max(0,",
            "Will run\npre-commit hook",
        ] {
            browser.sees(shown);
        }
        let is_there = "document.activeElement.matches('[action^=approve] button')";
        assert!((0..20).any(|_| {
            browser.press(TAB);
            is_true(browser, is_there)
        }));
        // A button that has just appeared ignores presses for a moment.
        while is_true(
            browser,
            "document.activeElement.hasAttribute('aria-disabled')",
        ) {}
        browser.review("approval-requests-commit");
        browser.press(ENTER);
        assert_eq!(ending(&client, &id), "done");
        assert!(subjects(&repo).starts_with("Never let a discount"));
        browser.sees("on fix-discounts done");
        browser.review("approval-requests-answered");
    });
}

#[test]
fn declining_passes_on_the_reason_and_an_hours_leave_spares_the_next_request() {
    let repo = TestRepo::base();
    in_console(&repo, &[], |browser| {
        let client = agent(&repo, "codex");
        let id = ask(&client, "ffgit_create_branch", json!({"name": "x"}));
        browser.click("Decline");
        browser.fill("reason", "use a longer name");
        browser.review("approval-decline");
        browser.click("Decline");
        let declined = client.call("ffgit_change_status", json!({"id": id}));
        assert!(declined.unwrap_err().message.contains("use a longer name"));
        browser.sees("Latest answers");

        let id = ask(&client, "ffgit_create_branch", json!({"name": "longer"}));
        browser.click("Allow for an hour");
        browser.sees("without asking, hooks and filters included");
        browser.review("approval-hour");
        browser.click("Allow for an hour");
        assert_eq!(ending(&client, &id), "done");
        change(&client, "ffgit_create_branch", json!({"name": "next"}));
        let branches = repo.git(&["branch", "--format=%(refname:short)"]);
        assert_eq!(branches, "longer\nmain\nnext");
    });
}

#[test]
fn a_hooks_output_a_failure_and_a_stale_request_all_reach_the_person() {
    let repo = TestRepo::base();
    let script = "echo linting; for _ in $(seq 600); do [ -e .git/go ] && break; sleep 0.1; done
        echo 'f:1: missing semicolon'; exit 1";
    install_hook(&repo, "pre-commit", script);
    repo.write("f", "edit\n");
    in_console(&repo, &[], |browser| {
        let client = agent(&repo, "codex");
        ask(
            &client,
            "ffgit_commit",
            json!({"message": "Edit", "paths": ["f"]}),
        );
        browser.click("Approve");
        browser.sees("The latest output\nlinting");
        browser.review("approval-running");
        repo.write(".git/go", "");
        browser.sees("missing semicolon");

        repo.write("g", "shown\n");
        let id = ask(&client, "ffgit_stage", json!({"paths": ["g"]}));
        browser.sees("+shown");
        repo.write("g", "swapped\n");
        browser.click("Approve");
        browser.sees("has changed since it was shown");
        assert_eq!(ending(&client, &id), "stale");
        assert!(!staged(&repo).contains('g'));
        browser.review("approval-failed");
        browser.click_near("It failed", "Dismiss");
        browser.stops_seeing("missing semicolon");
        browser.sees("has changed since it was shown");
    });
}

#[test]
fn a_destructive_request_says_what_is_lost_and_offers_no_leave() {
    let repo = TestRepo::fork();
    repo.try_git(&["merge", "t"]);
    repo.write("f", "half resolved\n");
    in_console(&repo, &[], |browser| {
        let client = agent(&repo, "codex");
        let id = ask(&client, "ffgit_abort", json!({}));
        browser.sees("Will lose");
        assert!(!browser.text().contains("for an hour"));
        browser.review("approval-destructive");
        browser.click("Approve");
        assert_eq!(ending(&client, &id), "done");
    });
}

#[test]
fn a_huge_change_comes_in_parts_and_says_what_is_left_out() {
    let repo = TestRepo::base();
    for number in 0..40 {
        let lines: String = (0..1000)
            .map(|it| format!("line {it} of {number}\n"))
            .collect();
        repo.write(format!("data/{number:02}"), lines);
    }
    in_console(&repo, &[], |browser| {
        let client = agent(&repo, "codex");
        ask(&client, "ffgit_stage", json!({"paths": ["data"]}));
        browser.sees("This is only the first of");
        browser.sees("too long to be shown to its end");
        assert!(is_true(
            browser,
            "document.querySelectorAll('*').length < 1000"
        ));
        browser.review("approval-huge");
        browser.click("and 28 more");
        browser.sees("data/39");
        browser.click("Read the next part");
        browser.sees("data/00\n@@ continued @@");
        browser.review("approval-diff-part");
        browser.click("Last");
        browser.sees("The diff is cut here");
        browser.click("Back to the request");
        browser.click("Approve");
        browser.sees("Go back to before it");
        browser.review("approval-request-done");
        assert_eq!(staged(&repo).lines().count(), 40);
    });
}
