use gitward_mcp_protocol::serve::MAX_MESSAGE_BYTES;
use gitward_testkit::Opening;
use serde_json::{Value, json};

use crate::{raw_call, start};

fn id_and_code(reply: &Value) -> Value {
    json!([reply["id"], reply["error"]["code"]])
}

#[test]
fn each_bad_line_gets_an_error_and_the_next_is_served() {
    let client = start(Opening::Handshake);
    let too_long = raw_call(
        "long",
        "who",
        json!({"x": "x".repeat(2 * MAX_MESSAGE_BYTES)}),
    );
    for (line, expected) in [
        (b"not json".as_slice(), json!([null, -32700])),
        (b"\xff\xfe", json!([null, -32700])),
        ("[".repeat(100_000).as_bytes(), json!([null, -32700])),
        (b"42", json!([null, -32600])),
        (br#"{"jsonrpc": "2.0", "id": "a"}"#, json!(["a", -32600])),
        (br#"{"id": "b", "method": "ping"}"#, json!(["b", -32600])),
        (
            br#"{"jsonrpc": "2.0", "id": {}, "method": "ping"}"#,
            json!([null, -32600]),
        ),
        (too_long.to_string().as_bytes(), json!(["long", -32600])),
    ] {
        client.send_raw([line, b"\n"].concat());
        assert_eq!(id_and_code(&client.next_message()), expected);
        client.call("who", json!({})).unwrap();
    }
}

#[test]
fn blank_lines_crlf_a_byte_order_mark_and_a_missing_last_newline_are_fine() {
    let client = start(Opening::Manual);
    let ping = |id| json!({"jsonrpc": "2.0", "id": id, "method": "ping"});
    client.send_raw(format!("\u{feff}{}\r\n\n  \r\n{}", ping("a"), ping("b")));
    assert!(client.close().success());
    for id in ["a", "b"] {
        assert_eq!(
            client.next_message(),
            json!({"jsonrpc": "2.0", "id": id, "result": {}})
        );
    }
}

#[test]
fn a_batch_is_answered_in_one_array_on_the_revisions_that_have_batches() {
    let batch = json!([
        raw_call("slow", "work", json!({"milliseconds": 30})),
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        7,
        raw_call("quick", "who", json!({})),
    ]);
    let client = start(Opening::Manual);
    client
        .initialize(json!({"protocolVersion": "2025-03-26"}))
        .unwrap();
    client.send_raw(format!("[{}]\n{batch}\n", batch[1]));
    let replies = client.next_message();
    let replies: Value = replies
        .as_array()
        .unwrap()
        .iter()
        .map(id_and_code)
        .collect();
    assert_eq!(
        replies,
        json!([["slow", null], [null, -32600], ["quick", null]])
    );
    client.send_raw("[]\n");
    assert_eq!(id_and_code(&client.next_message()), json!([null, -32600]));

    let newer = start(Opening::Handshake);
    newer.send_raw(format!("{batch}\n"));
    assert_eq!(id_and_code(&newer.next_message()), json!([null, -32600]));
}

#[test]
fn each_request_logs_one_line_whatever_it_holds() {
    let client = start(Opening::Handshake);
    client.call("work", json!({"milliseconds": 0})).unwrap();
    client
        .request("tools/call", json!({"name": "a\n\u{1b}[2J"}))
        .unwrap_err();
    client.close();
    let stderr = client.stderr();
    let requests: Vec<&str> = (stderr.lines())
        .filter_map(|line| Some(line.strip_suffix("ms")?.rsplit_once(' ')?.0))
        .collect();
    assert_eq!(
        requests,
        ["initialize", "tools/call work", r"tools/call a\n\u001b[2J"]
    );
}
