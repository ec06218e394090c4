//! The commands to copy.

use gitward_testkit::{McpClient, Opening, TestRepo};
use serde_json::{Value, json};

use super::in_console;

#[test]
fn the_entry_to_copy_starts_a_server_for_the_chosen_folder() {
    let repo = TestRepo::base();
    let other = TestRepo::init(repo.sandbox(), "other project", &[]);
    in_console(&repo, &[], |browser| {
        browser.click("Set-up");
        browser.sees("claude mcp add ffgit");
        browser.sees(&format!("--allow {}", repo.path().display()));
        browser.review("approval-setup");
        browser.fill("folder", "~/nowhere");
        browser.click("Show the commands");
        browser.sees("~/nowhere is not a folder");
        browser.fill("folder", other.path().to_str().unwrap());
        browser.click("Show the commands");
        browser.sees(&format!("--allow '{}'", other.path().display()));

        let last = "return [...document.querySelectorAll('[data-copy]')].at(-1).dataset.copy";
        let copied: Value = serde_json::from_str(browser.eval(last).as_str().unwrap()).unwrap();
        let entry = &copied["mcpServers"]["ffgit"];
        let mut server = repo.sandbox().command(entry["command"].as_str().unwrap());
        let args = entry["args"].as_array().unwrap();
        server.args(args.iter().map(|arg| arg.as_str().unwrap()));
        let client = McpClient::stdio(server, Opening::Handshake);
        let status = |of: &TestRepo| client.call("ffgit_status", json!({"repo_path": of.path()}));
        assert_eq!(status(&other).unwrap()["branch"], "main");
        assert_eq!(status(&repo).unwrap_err().code, "not_allowed");
    });
}
