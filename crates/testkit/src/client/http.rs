//! JSON-RPC over Streamable HTTP.

use std::io::Read;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::Agent;

use super::{Arrival, PATIENCE};

#[derive(Clone)]
pub(super) struct HttpLink {
    agent: Agent,
    url: String,
    authorization: String,
    session: Arc<OnceLock<String>>,
    agreed_revision: Arc<OnceLock<String>>,
}

impl HttpLink {
    pub fn new(url: &str, token: &str) -> Self {
        let config = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            // A limit on the whole call would have ureq start a thread for each one.
            .timeout_recv_response(Some(PATIENCE))
            .timeout_recv_body(Some(PATIENCE));
        Self {
            agent: config.build().into(),
            url: url.to_owned(),
            authorization: format!("Bearer {token}"),
            session: Arc::default(),
            agreed_revision: Arc::default(),
        }
    }

    pub fn request(&self, request: Value) -> Receiver<Arrival> {
        let (sender, receiver) = channel();
        let link = self.clone();
        thread::spawn(move || {
            let (status, body, took) = link.post(&request);
            let reply = reply_in(&body).unwrap_or_else(|| panic!("HTTP {status}: {body}"));
            if let Some(revision) = reply["result"]["protocolVersion"].as_str() {
                link.agreed_revision.get_or_init(|| revision.to_owned());
            }
            sender.send((reply, took)).ok();
        });
        receiver
    }

    pub fn notify(&self, message: &Value) {
        let (status, body, _) = self.post(message);
        assert_eq!(status, 202, "{body}");
    }

    /// The status, the body, and the time from sending to its last byte.
    fn post(&self, message: &Value) -> (u16, String, Duration) {
        let params = &message["params"];
        let revision = params["_meta"]["io.modelcontextprotocol/protocolVersion"]
            .as_str()
            .or(self.agreed_revision.get().map(String::as_str));
        let headers = [
            ("Authorization", Some(self.authorization.as_str())),
            ("Content-Type", Some("application/json")),
            ("Accept", Some("application/json, text/event-stream")),
            ("MCP-Protocol-Version", revision),
            ("Mcp-Session-Id", self.session.get().map(String::as_str)),
            ("Mcp-Method", message["method"].as_str()),
            ("Mcp-Name", params["name"].as_str()),
        ];
        let mut request = self.agent.post(&self.url);
        for (name, value) in headers {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        let text = message.to_string();
        let sent = Instant::now();
        let mut response = request.send(text).unwrap();
        if let Some(session) = response.headers().get("Mcp-Session-Id") {
            self.session
                .get_or_init(|| session.to_str().unwrap().to_owned());
        }
        let mut body = String::new();
        let mut reader = response.body_mut().as_reader();
        reader.read_to_string(&mut body).unwrap();
        let took = sent.elapsed();
        drop(reader);
        (response.status().as_u16(), body, took)
    }
}

/// The reply in a body that is one JSON message or a stream of events.
fn reply_in(body: &str) -> Option<Value> {
    let events = body.lines().filter_map(|line| line.strip_prefix("data:"));
    std::iter::once(body)
        .chain(events)
        .filter_map(|text| serde_json::from_str::<Value>(text).ok())
        .find(|message| message.get("jsonrpc").is_some() && message.get("method").is_none())
}
