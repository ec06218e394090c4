use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use gitward_testkit::Opening;
use serde_json::json;

use crate::{demo, raw_call, start};

fn spawn() -> Child {
    let mut server = demo();
    server
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    server.spawn().unwrap()
}

#[test]
fn at_the_end_of_input_the_client_has_left_but_is_still_answered() {
    let client = start(Opening::Handshake);
    client.call("who", json!({})).unwrap();
    let slow = client.start_call("work", json!({"milliseconds": 300}));
    assert!(client.close().success());
    assert_eq!(slow.tool_result(), Ok(json!({"slept": 300})));
    assert!(client.stderr().contains("client left"));
    assert!(client.stderr().ends_with("finished\n"));
}

#[test]
fn no_input_at_all_is_a_clean_end() {
    assert!(start(Opening::Manual).close().success());
}

#[cfg(unix)]
#[test]
fn sigterm_stops_the_calls_and_returns_to_main() {
    let client = start(Opening::Handshake);
    crate::start_endless_call(&client, "slow");
    let mut kill = std::process::Command::new("sh");
    kill.args(["-c", &format!("kill -TERM {}", client.process_id())]);
    assert!(kill.status().unwrap().success());
    let mut messages = std::iter::repeat_with(|| client.next_message());
    let reply = messages.find(|message| message["id"] == "slow").unwrap();
    assert_eq!(reply["result"]["isError"], true);
    assert!(client.close().success());
    assert!(client.stderr().contains("sleep stopped"));
    assert!(client.stderr().ends_with("finished\n"));
}

#[test]
fn a_closed_stdout_ends_the_server_without_a_panic() {
    let mut server = spawn();
    drop(server.stdout.take());
    let mut stdin = server.stdin.take().unwrap();
    // Another test's child may briefly hold a copy of the reading end.
    while writeln!(stdin, "{}", raw_call(1, "work", json!({"milliseconds": 0}))).is_ok() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(server.wait_with_output().unwrap().status.success());
}

#[test]
fn a_client_that_never_reads_stderr_is_still_served() {
    let mut server = spawn();
    let mut stdin = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    for id in 0..2000 {
        writeln!(stdin, "{}", raw_call(id, &"x".repeat(200), json!({}))).unwrap();
        assert!(replies.next().unwrap().unwrap().contains("unknown tool"));
    }
    drop(stdin);
    assert!(server.wait_with_output().unwrap().status.success());
}
