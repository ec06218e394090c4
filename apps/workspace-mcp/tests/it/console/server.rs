use std::net::{TcpListener, TcpStream};

use gitward_testkit::{McpClient, Opening, TestRepo};
use serde_json::{Value, json};

use super::{Scene, token};

/// Calls a tool with what Claude Code's entry says, and returns its address and token.
fn reach(repo: &TestRepo) -> (String, String) {
    let file: Value = serde_json::from_slice(&repo.read(".mcp.json")).unwrap();
    let entry = &file["mcpServers"]["sproutgit"];
    let bearer = entry["headers"]["Authorization"].as_str().unwrap();
    let (url, token) = (entry["url"].as_str().unwrap(), &bearer["Bearer ".len()..]);
    let client = McpClient::http(url, token, Opening::Handshake);
    client.call("list_worktrees", json!({})).unwrap();
    (url.to_owned(), token.to_owned())
}

#[test]
fn a_permission_is_granted_only_once_it_is_confirmed() {
    let Some(scene) = Scene::start(TestRepo::base(), &["--permit", "run-hooks"]) else {
        return;
    };
    let Scene { browser, agent, .. } = &scene;
    let create = |branch| agent.call("create_worktree", json!({"newBranch": branch}));
    browser.click("Server");
    browser.sees("By --permit, until this server stops");
    browser.review("workspace-server-empty");
    browser.click_near("create and remove", "Permit");
    browser.sees("this lets agents create and remove managed worktrees");
    browser.review("workspace-permit");
    assert_eq!(create("a").unwrap_err().code, "not_permitted");
    browser.click("Permit");
    browser.sees("Permitted worktrees.");
    create("a").unwrap();
    browser.click("Revoke");
    browser.sees("Revoked worktrees.");
    assert_eq!(create("b").unwrap_err().code, "not_permitted");
}

#[test]
fn a_connected_client_follows_the_token_the_switch_and_the_port() {
    let Some(scene) = Scene::start(TestRepo::base(), &[]) else {
        return;
    };
    let Scene { browser, repo, .. } = &scene;
    browser.click("Server");
    browser.click_near("Claude Code", "Connect");
    browser.sees("Connected Claude Code.");
    let (url, old_token) = reach(repo);
    assert_eq!(url, scene.served.url);

    scene.confirm("", "Rotate token");
    browser.sees("The token has been replaced.");
    assert_ne!(reach(repo).1, old_token);
    browser.click("Turn off");
    browser.sees("Turn on");
    assert!(TcpStream::connect(&url["http://".len()..url.len() - "/mcp".len()]).is_err());
    let copied =
        browser.eval("return [...document.querySelectorAll('[data-copy]')][1].dataset.copy");
    assert!(copied.as_str().unwrap().contains(&token(repo)));
    assert!(!browser.text().contains(&token(repo)));
    browser.click("Turn on");
    browser.sees("Listening on port");
    reach(repo);
    browser.review("workspace-server");

    let busy = TcpListener::bind("127.0.0.1:0").unwrap();
    let change_port = |port: u16| {
        browser.click("Change port");
        browser.fill("port", &port.to_string());
        browser.click("Change port");
    };
    change_port(0);
    browser.sees("The port is now");
    assert_ne!(reach(repo).0, url);
    let entry = String::from_utf8(repo.read(".mcp.json")).unwrap();
    change_port(busy.local_addr().unwrap().port());
    browser.sees("cannot listen on port");
    repo.write(".mcp.json", entry.replace(&token(repo), &old_token));
    browser.sees("has an old token");
    browser.review("workspace-server-failing");
    browser.click("Reconnect");
    browser.stops_seeing("has an old token");
    reach(repo);
    browser.click("Disconnect");
    browser.sees("Disconnected Claude Code.");
    let left = std::fs::read_to_string(repo.path().join(".mcp.json")).unwrap_or_default();
    assert!(!left.contains("sproutgit"), "{left}");
}
