//! A small server that uses everything a handler is offered. The tests talk to it.
//!
//! With `DEMO_KEY_FILE` set, it refuses every request while that file is missing.

use std::path::Path;
use std::time::Duration;
use std::{env, io, thread};

use gitward_mcp_protocol::{
    Annotations, CallContext, NoArguments, Server, Tool, ToolError, ToolSet,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
struct Sleep {
    /// How long to take.
    milliseconds: u64,
}

fn sleep(Sleep { milliseconds }: Sleep, call: &CallContext) -> Result<Value, ToolError> {
    const STEP: u64 = 10;
    for done in (0..milliseconds).step_by(STEP as usize) {
        if call.cancel().is_cancelled() {
            eprintln!("sleep stopped");
            return Err(ToolError::new("cancelled", "woken", "Sleep again."));
        }
        call.progress(done, Some(milliseconds), "sleeping");
        thread::sleep(Duration::from_millis(STEP));
    }
    Ok(json!({"slept": milliseconds}))
}

fn who(_: NoArguments, call: &CallContext) -> Result<Value, ToolError> {
    call.connection().on_close(|| eprintln!("client left"));
    Ok(json!({"client": call.client_name(), "locale": call.locale()}))
}

fn crash(_: NoArguments, _: &CallContext) -> Result<(), ToolError> {
    panic!("as asked")
}

fn check_key(locale: Option<&str>) -> Result<(), ToolError> {
    match env::var_os("DEMO_KEY_FILE") {
        Some(file) if !Path::new(&file).exists() => {
            let message = if locale == Some("fr") {
                "pas de clé"
            } else {
                "no key"
            };
            Err(ToolError::new(
                "unauthorized",
                message,
                "Create the key file.",
            ))
        }
        _ => Ok(()),
    }
}

fn french(locale: Option<&str>, key: &str) -> Option<String> {
    match (locale?, key) {
        ("fr", "tool.who.title") => Some("Qui".into()),
        ("fr", "protocol.unknown_tool.message") => Some("outil inconnu : {name}".into()),
        _ => None,
    }
}

fn main() -> io::Result<()> {
    let read =
        |name, title, description| Tool::declare(name, title, description, Annotations::READ);
    let tools = ToolSet::from_iter([
        read("who", "Who", "Says who is calling.").handler(who),
        read("work", "Work", "Takes its time.").handler(sleep),
        read("wait", "Wait", "Waits.").waits().handler(sleep),
        read("crash", "Crash", "Panics.").handler(crash),
    ]);
    let mut server = Server::new("demo", "1.0.0", tools.translated(french)).gate(check_key);
    if let Some(milliseconds) = env::args().nth(1).and_then(|text| text.parse().ok()) {
        server = server.deadline(Duration::from_millis(milliseconds));
    }
    gitward_transport_stdio::serve(server)?;
    eprintln!("finished");
    Ok(())
}
