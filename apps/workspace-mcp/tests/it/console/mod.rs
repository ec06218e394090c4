//! The console of `serve`, in real Chromium, while a real MCP client makes the requests.

mod gate;
mod hooks;
mod server;
mod worktrees;

use gitward_testkit::{Browser, McpClient, Opening, TestRepo};
use serde_json::json;

use crate::http::Served;
use crate::{command, printed};

/// Valid in a branch's name and in a file's.
const HOSTILE: &str = "<marquee>&amp;";

/// A person in front of a served workspace, and an agent connected to it.
struct Scene {
    repo: TestRepo,
    browser: Browser,
    agent: McpClient,
    served: Served,
}

impl Scene {
    /// `None` if there is no browser.
    fn start(repo: TestRepo, options: &[&str]) -> Option<Self> {
        let browser = Browser::start()?;
        let served = Served::start(&repo, &[&["--port", "0"], options].concat());
        browser.open(&served.console);
        Some(Self {
            agent: McpClient::http(&served.url, &token(&repo), Opening::Stateless),
            repo,
            browser,
            served,
        })
    }

    /// Has the agent make a worktree.
    fn create(&self, branch: &str) -> TestRepo {
        let request = json!({"newBranch": branch});
        let created = self.agent.call("create_worktree", request).unwrap();
        TestRepo::at(
            self.repo.sandbox(),
            created["worktreePath"].as_str().unwrap(),
        )
    }

    /// Waits for [`HOSTILE`] between two texts, and checks that nothing made it an element.
    fn sees_as_text(&self, before: &str, after: &str) {
        self.browser.sees(&format!("{before}{HOSTILE}{after}"));
        let element = "return document.querySelector('marquee') !== null";
        assert_eq!(self.browser.eval(element), false);
    }

    /// Opens a button's dialog, and confirms it.
    fn confirm(&self, near: &str, label: &str) {
        self.browser.click_near(near, label);
        self.browser.click(label);
    }
}

fn token(repo: &TestRepo) -> String {
    printed(command(repo, &["token"]))
}
