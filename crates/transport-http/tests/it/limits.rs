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
