//! The policy switch.

use gitward_testkit::TestRepo;
use serde_json::json;

use super::in_console;
use crate::changes::{agent, ask, change, ending, printed};

#[test]
fn only_a_wider_policy_asks_first_and_each_applies_at_once() {
    let repo = TestRepo::base();
    repo.git(&["worktree", "add", "--quiet", "../linked"]);
    let stored = |args: &[&str]| printed(&repo, &[&["policy"], args].concat());
    in_console(&repo, &[], |browser| {
        browser.click("Policy");
        browser.sees("All follow the overall policy");
        browser.review("approval-policy-empty");
        let client = agent(&repo, "codex");
        let branch = |name| json!({"name": name, "repo_path": repo.path()});
        let id = ask(&client, "ffgit_create_branch", branch("a"));
        browser.sees("A repository that follows the overall policy");
        browser.click_near("Overall", "Off");
        assert_eq!(ending(&client, &id), "changes_off");
        browser.sees("The policy is now off");

        browser.click_near("Overall", "Ask");
        browser.sees("Agents will be able to ask you for changes in every repository");
        browser.click("Cancel");
        assert_eq!(stored(&[]), "off\n");

        browser.click_near("A repository that follows", "Allow");
        browser.sees("hooks and filters included, in");
        browser.review("approval-widen");
        assert_eq!(stored(&["--repo", "."]), "off\n");
        browser.click("Allow that");
        browser.sees("A repository with a policy of its own");
        change(&client, "ffgit_create_branch", branch("b"));

        browser.fill("folder", " ");
        browser.click("Set");
        browser.sees("`folder` is empty");
        browser.fill(
            "folder",
            repo.sandbox().root().join("linked").to_str().unwrap(),
        );
        browser.click("Set");
        browser.sees("A linked worktree with a policy of its own");
        browser.review("approval-policy");
        assert_eq!(stored(&["--repo", "../linked"]), "ask\n");
        assert_eq!(stored(&[]), "off\n");

        browser.click_near("A linked worktree with", "Unset");
        browser.click("Allow that");
        browser.sees("Repositories and worktrees");
        assert_eq!(stored(&["--repo", "../linked"]), "allow\n");
        browser.click_near("A repository with a policy", "Unset");
        browser.sees("A repository that follows the overall policy");
        assert_eq!(stored(&["--repo", "."]), "off\n");
    });
}
