use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::{Running, request};

const SESSIONS: usize = 4096;

pub fn ping() -> String {
    request("ping", json!({})).to_string()
}

#[test]
fn the_longest_unused_session_makes_room() {
    let server = Running::start();
    let client = json!({"name": "n", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let open = |_| {
        let opened = server.post(&[], &request("initialize", params.clone()));
        opened.header("mcp-session-id").unwrap().to_owned()
    };
    let status = |id: &str| {
        server
            .exchange("POST /mcp", &[("Mcp-Session-Id", id)], &ping())
            .status
    };
    let sessions: Vec<_> = (0..SESSIONS).map(open).collect();
    assert_eq!(status(&sessions[0]), 200);
    open(SESSIONS);
    assert_eq!(
        [0, 1, 2].map(|number| status(&sessions[number])),
        [200, 404, 200]
    );
}

#[test]
fn a_quiet_call_keeps_giving_signs_of_life() {
    let server = Running::start();
    let params = json!({"name": "endless", "_meta": {"progressToken": "t"}});
    let stream = server.send("POST /mcp", &[], &request("tools/call", params).to_string());
    let progress = |line: String| {
        let event: Value = serde_json::from_str(line.strip_prefix("data:")?).ok()?;
        assert_eq!(event["params"]["progressToken"], "t");
        event["params"]["progress"].as_f64()
    };
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let signs: Vec<_> = lines.filter_map(progress).take(2).collect();
    assert!(signs[0] < signs[1], "{signs:?}");
}

#[test]
fn large_bodies_share_one_bound_and_leave_room_for_small_ones() {
    let server = Running::start();
    let padded = |message: String, bytes: usize| message + &" ".repeat(bytes);
    let endless = request("tools/call", json!({"name": "endless"})).to_string();
    let hold = |_| {
        let stream = server.send(
            "POST /mcp",
            &[],
            &padded(endless.clone(), (16 << 20) - 1000),
        );
        assert_eq!(server.next_event(), "started");
        stream
    };
    let mut held: Vec<_> = (0..4).map(hold).collect();
    // Each has left 64 KiB of the shared room, so only the last byte of this one does not fit.
    let large = padded(ping(), (5 << 16) + 1 - ping().len());
    let refused = server.exchange("POST /mcp", &[], &large);
    assert_eq!(
        (refused.status, refused.header("retry-after")),
        (503, Some("1"))
    );
    assert_eq!(server.exchange("POST /mcp", &[], &ping()).status, 200);

    held.pop();
    assert_eq!(server.next_event(), "stopped");
    assert_eq!(server.exchange("POST /mcp", &[], &large).status, 200);
}
