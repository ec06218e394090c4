//! The console, as a person uses it in a browser while a real client asks for changes.

mod going_back;
mod guards;
mod policy;
mod requests;
mod setup;

use std::process::Command;

use gitward_testkit::{Browser, Terminal, TestRepo};

use crate::changes::command;

/// Starts the app, and gives the address of its console.
fn start(app: Command) -> (Terminal, String) {
    let app = Terminal::start(app);
    app.expect("Console: ");
    let url = app.expect("\n").trim().to_owned();
    app.expect("Ready");
    (app, url)
}

/// Runs `test` with a browser on the first page of `approval-mcp app ARGS`, if there is a browser.
fn in_console(repo: &TestRepo, args: &[&str], test: impl FnOnce(&Browser)) {
    let Some(browser) = Browser::start() else {
        return;
    };
    let (_app, url) = start(command(repo, &[&["app"], args].concat()));
    browser.open(&url);
    test(&browser);
}

fn subjects(repo: &TestRepo) -> String {
    repo.git(&["log", "--format=%s"])
}
