//! The `demo` example, over real pipes.

#![allow(
    clippy::disallowed_methods,
    clippy::unwrap_used,
    reason = "tests start programs directly, and fail by panicking"
)]

mod calls;
mod ending;
mod lines;

use std::env;
use std::process::Command;

use gitward_testkit::{McpClient, Opening};
use serde_json::{Value, json};

/// Longer than any test runs.
const FOREVER: u64 = 600_000;

fn demo() -> Command {
    let this = env::current_exe().unwrap();
    let example = format!("examples/demo{}", env::consts::EXE_SUFFIX);
    let mut candidates = this.ancestors().map(|folder| folder.join(&example));
    let found = candidates.find(|path| path.is_file());
    Command::new(found.expect("`cargo test` builds the example, unless told which tests to run"))
}

fn start(opening: Opening) -> McpClient {
    McpClient::stdio(demo(), opening)
}

fn raw_call(id: impl Into<Value>, tool: &str, arguments: Value) -> Value {
    let params = json!({"name": tool, "arguments": arguments});
    json!({"jsonrpc": "2.0", "id": id.into(), "method": "tools/call", "params": params})
}

/// Starts a call that never ends by itself, and returns once its handler is running.
fn start_endless_call(client: &McpClient, id: &str) {
    let mut call = raw_call(id, "work", json!({"milliseconds": FOREVER}));
    call["params"]["_meta"] = json!({"progressToken": id});
    client.send_raw(format!("{call}\n"));
    assert_eq!(client.next_message()["method"], "notifications/progress");
}
