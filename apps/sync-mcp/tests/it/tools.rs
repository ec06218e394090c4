use std::cell::RefCell;
use std::collections::BTreeSet;

use gitward_testkit::{McpClient, Opening, TestRepo, sdk};
use serde_json::{Value, json};

use crate::{assert_mirrored, bare, connect, server};

fn calls_every_tool(open: impl Fn(&TestRepo) -> McpClient) {
    let source = TestRepo::fork();
    let client = open(&source);
    let called = RefCell::new(BTreeSet::new());
    let call = |tool: &str, arguments: Value| {
        called.borrow_mut().insert(tool.to_owned());
        client.call(tool, arguments).unwrap()
    };
    let outcome = || call("get_sync_status", json!({"ids": ["r"], "wait_seconds": 45}))[0].take();

    let found = TestRepo::init(source.sandbox(), "base/found", &[]);
    let base = json!({"base_dir": found.path().parent()});
    assert_eq!(call("set_base_dir", base.clone()), base);
    assert_eq!(call("get_base_dir", json!({})), base);
    assert_eq!(call("discover_repos", json!({}))[0]["name"], "found");

    let target = bare(&source, "target");
    let request = json!({"name": "old", "source": source.path(), "target": target.path()});
    let id = call("add_repo", request)["id"].take();
    assert_eq!(
        call("update_repo", json!({"id": id, "name": "r"}))["name"],
        "r"
    );
    let plan = call("plan_sync", json!({"id": "r"})).to_string();
    assert!(plan.contains("refs/heads/main"), "{plan}");
    assert_eq!(target.git(&["for-each-ref"]), "");

    assert_eq!(
        call("sync_repo", json!({"id": id})),
        json!({"started": true})
    );
    let repo = outcome();
    assert_eq!(repo["lastStatus"], "success", "{repo}");
    assert!(repo["lastSynced"].is_i64() && repo["targets"][0]["remote"] == "backup");
    assert_mirrored(&source, &target);

    source.git(&["tag", "later"]);
    let batch = call("sync_repos", json!({"days": 0}));
    assert_eq!(
        (&batch["requested"], &batch["started"]),
        (&json!(2), &json!(1))
    );
    assert_eq!(outcome()["lastStatus"], "success");
    assert_mirrored(&source, &target);
    assert_eq!(call("stop_syncs", json!({}))["stopped"], 0);

    let removed = json!({"deleted": true, "id": id, "name": "r"});
    assert_eq!(call("remove_repo", json!({"id": "r"})), removed);
    assert_eq!(call("list_repos", json!({"summary": true}))["total"], 1);
    let logs = call("list_logs", json!({"limit": 2}));
    assert!(logs[1]["createdAt"].is_i64() && logs[2].is_null(), "{logs}");

    assert_eq!(called.take(), BTreeSet::from_iter(client.tool_names()));
}

#[test]
fn a_client_calls_every_tool() {
    calls_every_tool(connect);
}

#[test]
#[ignore = "needs the SDKs: cargo xtask test"]
fn the_official_client_calls_every_tool() {
    for sdk in sdk::clients() {
        calls_every_tool(|source| sdk.stdio(server(source)));
    }
}

#[test]
fn the_listing_is_small_in_both_languages() {
    let source = TestRepo::empty();
    for language in ["en", "zh"] {
        let mut server = server(&source);
        server.env("GIT_REPO_SYNC_LANG", language);
        let tools = McpClient::stdio(server, Opening::Handshake).tools();
        let bytes = json!(tools).to_string().len();
        assert!(!tools.is_empty() && bytes < 16_000, "{bytes} bytes");
    }
}
