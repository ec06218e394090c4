//! Bad messages on the app's socket.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use gitward_testkit::{garbled, trials};
use serde_json::{Value, json};

use crate::{Scene, WAIT, ask, proposal, stage, staged};

#[test]
fn a_garbled_message_gets_a_reply_or_a_goodbye_and_changes_nothing() {
    let scene = Scene::new(None);
    let proposal = json!(proposal(&scene.repo, stage("f")));
    let now = json!({"secs": 0, "nanos": 0});
    let never = json!({"secs": u64::MAX, "nanos": 999_999_999});
    let calls = [
        json!({"ask": {"proposal": proposal, "wait": now}}),
        json!({"follow": {"id": "語", "folders": proposal["folders"], "wait": never}}),
        json!({"approve": {"id": "0123456789"}}),
        json!({"decline": {"id": "", "reason": "no"}}),
        json!("pending"),
    ];
    let mut answered = 0;
    for (seed, mut rng) in trials(300) {
        let sound = json!({"version": 1, "number": seed, "call": calls[rng.usize(..calls.len())]});
        let mut line = sound.to_string().into_bytes();
        for _ in 0..rng.usize(..3) {
            line = garbled(&line, &mut rng);
        }
        line.push(b'\n');
        let mut socket = UnixStream::connect(scene.state.path().join("approval/app.sock")).unwrap();
        socket.set_read_timeout(Some(WAIT)).unwrap();
        socket.write_all(&line).unwrap();
        if let Some(reply) = BufReader::new(socket).lines().next() {
            let reply: Value = serde_json::from_str(&reply.unwrap()).unwrap();
            let code = reply["answer"]["Err"]["code"].as_str().unwrap_or_default();
            assert!(!code.contains("internal"), "seed {seed}: {reply}");
            answered += usize::from(reply["answer"].get("Ok").is_some());
        }
    }
    assert!(answered > 0);
    assert_eq!(staged(&scene.repo), "");
    let client = scene.connect();
    for request in client.pending().unwrap() {
        let _ = client.decline(&request.id, None);
    }
    client
        .approve(&ask(&client, &scene.repo, stage("f")))
        .unwrap();
    assert_eq!(staged(&scene.repo), "f");
}
