use std::fs;

use gitward_testkit::{McpClient, Opening, Sandbox};
use serde_json::{Value, json};

use crate::{FOREVER, demo, raw_call, start, start_endless_call};

#[test]
fn each_revision_with_a_handshake_is_served() {
    for (asked, agreed) in [
        ("2024-11-05", "2024-11-05"),
        ("2025-03-26", "2025-03-26"),
        ("2025-06-18", "2025-06-18"),
        ("2025-11-25", "2025-11-25"),
        ("2099-01-01", "2025-11-25"),
    ] {
        let client = start(Opening::Manual);
        let opened = client
            .initialize(json!({"protocolVersion": asked}))
            .unwrap();
        assert_eq!(opened["protocolVersion"], agreed);
        assert_eq!(opened["serverInfo"]["name"], "demo");
        assert_eq!(client.request("ping", json!({})), Ok(json!({})));
        let text = r#"{"client":"gitward-testkit","locale":null}"#;
        assert_eq!(
            client.request("tools/call", json!({"name": "who", "arguments": null})),
            Ok(json!({"content": [{"type": "text", "text": text}], "isError": false}))
        );
    }
}

#[test]
fn the_stateless_revision_is_served() {
    let client = start(Opening::Stateless);
    let discovered = client.request("server/discover", json!({})).unwrap();
    assert_eq!(discovered["supportedVersions"].as_array().unwrap().len(), 5);
    let listing = client.request("tools/list", json!({})).unwrap();
    assert_eq!(
        (&listing["resultType"], &listing["ttlMs"]),
        (&json!("complete"), &json!(0))
    );
    assert_eq!(
        client.call("who", json!({})).unwrap()["client"],
        "gitward-testkit"
    );

    let unknown = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}});
    let refused = start(Opening::Manual).request("tools/list", unknown);
    assert_eq!(refused.unwrap_err().code, -32022);
}

#[test]
fn the_server_outlives_every_kind_of_failure() {
    let client = start(Opening::Handshake);
    let code = |method, params| client.request(method, params).unwrap_err().code;
    assert_eq!(code("tools/call", json!({"name": "crash"})), -32603);
    assert_eq!(code("tools/call", json!({"name": "missing"})), -32602);
    assert_eq!(
        code("tools/call", json!({"name": "who", "arguments": []})),
        -32602
    );
    assert_eq!(code("tools/call", json!(7)), -32602);
    assert_eq!(code("initialize", json!({})), -32602);
    assert_eq!(code("tools/dance", json!({})), -32601);
    assert_eq!(
        client.call("who", json!({"x": 1})).unwrap_err().code,
        "invalid_argument"
    );
    client.call("who", json!({})).unwrap();
}

#[test]
fn slow_and_waiting_calls_hold_up_no_quick_one() {
    let client = start(Opening::Handshake);
    let endless = |tool| client.start_call(tool, json!({"milliseconds": FOREVER}));
    let _working: Vec<_> = (0..20).map(|_| endless("work")).collect();
    let _more_than_can_wait: Vec<_> = (0..300).map(|_| endless("wait")).collect();
    client.call("who", json!({})).unwrap();
}

#[test]
fn a_cancelled_call_stops_and_is_not_answered() {
    let client = start(Opening::Handshake);
    start_endless_call(&client, "slow");
    client.notify("notifications/cancelled", json!({"requestId": "slow"}));
    client.send_raw(format!(
        "{}\n",
        raw_call("next", "work", json!({"milliseconds": 100}))
    ));
    let mut replies = std::iter::repeat_with(|| client.next_message()["id"].take());
    assert_eq!(replies.find(|id| !id.is_null()).unwrap(), "next");
    assert!(client.close().success());
    assert!(client.stderr().contains("sleep stopped"));
}

#[test]
fn a_call_past_its_deadline_is_stopped_and_told_so() {
    let mut server = demo();
    server.arg("200");
    let client = McpClient::stdio(server, Opening::Handshake);
    let failure = client.call("work", json!({"milliseconds": FOREVER}));
    assert_eq!(failure.unwrap_err().code, "timed_out");
    client.close();
    assert!(client.stderr().contains("sleep stopped"));
}

#[test]
fn progress_rises_and_comes_before_the_answer() {
    let client = start(Opening::Handshake);
    let mut call = raw_call("c", "work", json!({"milliseconds": 50}));
    call["params"]["_meta"] = json!({"progressToken": 9});
    client.send_raw(format!("{call}\n"));
    let reports: Vec<Value> = std::iter::repeat_with(|| client.next_message())
        .take_while(|message| message["id"] != "c")
        .map(|mut message| message["params"].take())
        .collect();
    assert!(reports.is_sorted_by(|a, b| a["progress"].as_f64() < b["progress"].as_f64()));
    let last = json!({"progressToken": 9, "progress": 40.0, "total": 50.0, "message": "sleeping"});
    assert_eq!(reports.last(), Some(&last));
}

#[test]
fn the_locale_of_the_handshake_reaches_listings_errors_and_handlers() {
    let client = start(Opening::Manual);
    client.initialize(json!({"locale": "fr"})).unwrap();
    assert_eq!(client.tools()[0]["title"], "Qui");
    assert_eq!(client.call("who", json!({})).unwrap()["locale"], "fr");
    let unknown = client.request("tools/call", json!({"name": "x"}));
    assert_eq!(unknown.unwrap_err().message, "outil inconnu : x");
}

#[test]
fn the_gate_is_asked_before_every_request() {
    let sandbox = Sandbox::new();
    let key = sandbox.root().join("key");
    let mut server = demo();
    server.env("DEMO_KEY_FILE", &key);
    let client = McpClient::stdio(server, Opening::Manual);
    let refusal = client.initialize(json!({"locale": "fr"})).unwrap_err();
    assert_eq!(
        (refusal.code, refusal.message.as_str()),
        (-32001, "pas de clé")
    );

    fs::write(&key, "").unwrap();
    client.initialize(json!({})).unwrap();
    client.call("who", json!({})).unwrap();

    fs::remove_file(&key).unwrap();
    for method in [
        "ping",
        "tools/list",
        "tools/call",
        "server/discover",
        "other",
    ] {
        assert_eq!(client.request(method, json!({})).unwrap_err().code, -32001);
    }
}
