use std::net::TcpListener;

use gitward_testkit::{Opening, sdk};
use serde_json::{Value, json};

use crate::{Running, TOKEN, request};

fn call(tool: &str) -> Value {
    request("tools/call", json!({"name": tool}))
}

#[test]
fn all_five_revisions_are_served_and_know_their_client() {
    let server = Running::start();
    let mut clients = vec![server.client(Opening::Stateless)];
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let client = server.client(Opening::Manual);
        let opened = client
            .initialize(json!({"protocolVersion": revision}))
            .unwrap();
        assert_eq!(opened["protocolVersion"], revision);
        clients.push(client);
    }
    for client in clients {
        assert_eq!(client.tool_names(), ["who", "endless", "crash"]);
        let crashed = client.request("tools/call", json!({"name": "crash"}));
        assert_eq!(crashed.unwrap_err().code, -32603);
        assert_eq!(
            client.call("who", json!({})).unwrap()["client"],
            "gitward-testkit"
        );
    }
}

#[test]
fn a_session_spans_connections_until_it_is_deleted() {
    let server = Running::start();
    let client = json!({"name": "n", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client, "locale": "fr"});
    let opened = server.post(&[], &request("initialize", params));
    let session = [("Mcp-Session-Id", opened.header("mcp-session-id").unwrap())];
    let who = || server.post(&session, &call("who")).json()["result"]["content"][0]["text"].take();
    assert_eq!(who(), who());
    assert!(
        who()
            .as_str()
            .unwrap()
            .starts_with(r#"{"client":"n","locale":"fr""#)
    );
    assert!(server.events.try_recv().is_err());

    assert_eq!(server.exchange("DELETE /mcp", &session, "").status, 200);
    assert_eq!(server.next_event(), "closed");
    assert_eq!(server.post(&session, &call("who")).status, 404);
}

#[test]
fn a_reply_is_plain_json_unless_progress_is_asked_for() {
    let server = Running::start();
    let mut call = call("who");
    let plain = server.post(&[("Accept", "application/json")], &call);
    assert_eq!(plain.json()["result"]["isError"], false);

    call["params"]["_meta"] = json!({"progressToken": "t"});
    let stream = server.post(&[], &call);
    assert_eq!(stream.header("content-type"), Some("text/event-stream"));
    let at = |text| stream.body.find(text).unwrap();
    assert!(at("notifications/progress") < at(r#""result""#));
}

#[test]
fn batches_notifications_and_bad_bodies_get_their_answers() {
    let server = Running::start();
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    assert_eq!(server.post(&[], &notice).status, 202);
    assert_eq!(server.post(&[], &json!([notice])).status, 202);

    let mut with_progress = call("who");
    with_progress["params"]["_meta"] = json!({"progressToken": "t"});
    let replies = server
        .post(&[], &json!([with_progress, notice, call("missing")]))
        .json();
    assert_eq!(replies[0]["result"]["isError"], false);
    assert_eq!(replies[1]["error"]["code"], -32602);

    let garbled = server.exchange("POST /mcp", &[], "{");
    assert_eq!(
        (garbled.status, &garbled.json()["error"]["code"]),
        (400, &json!(-32700))
    );
    assert_eq!(
        server
            .post(&[("Content-Type", "text/plain")], &call("who"))
            .status,
        415
    );
}

#[test]
fn the_stateless_revisions_headers_must_match_the_body() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let headers = [
        ("MCP-Protocol-Version", "2026-07-28"),
        ("Mcp-Method", "tools/call"),
    ];
    let reply = Running::start().post(&headers, &request("tools/list", json!({"_meta": meta})));
    assert_eq!(reply.json()["error"]["code"], -32020);
}

#[test]
fn a_call_stops_when_its_client_cancels_or_hangs_up() {
    let server = Running::start();
    let client = server.client(Opening::Handshake);
    let endless = client.start_call("endless", json!({}));
    assert_eq!(server.next_event(), "started");
    client.call("who", json!({})).unwrap();
    endless.cancel();
    assert_eq!(server.next_event(), "stopped");

    let stream = server.send("POST /mcp", &[], &call("endless").to_string());
    assert_eq!(server.next_event(), "started");
    drop(stream);
    assert_eq!(server.next_event(), "stopped");
}

#[test]
fn shutdown_answers_the_calls_under_way_and_frees_the_port() {
    let server = Running::start();
    let client = server.client(Opening::Handshake);
    let endless = client.start_call("endless", json!({}));
    assert_eq!(server.next_event(), "started");
    server.shutdown.request();
    assert_eq!(endless.tool_result().unwrap_err().code, "cancelled");
    assert_eq!(server.next_event(), "stopped");
    let port = server.port;
    drop(server);
    assert!(TcpListener::bind(("127.0.0.1", port)).is_ok());
}

#[test]
#[ignore = "needs the SDKs: cargo xtask test"]
fn the_official_client_lists_and_calls() {
    let server = Running::start();
    for sdk in sdk::clients() {
        let client = sdk.http(&server.url(), TOKEN);
        assert_eq!(client.tool_names(), ["who", "endless", "crash"]);
        assert!(client.call("who", json!({})).unwrap()["client"].is_string());
        let failure = client.call("who", json!({"x": 1})).unwrap_err();
        assert_eq!(failure.code, "invalid_argument");
    }
}
