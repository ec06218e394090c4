//! One client's messages, before rmcp sees them: bad JSON, batches, the gate, the locale,
//! cancellation and the log. rmcp has no place for these, and both transports need them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use gitward_host::{visible, without_secrets};
use rmcp::model::{ErrorCode, JsonRpcRequest, ProtocolVersion, RequestId};
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::census::{MAX_VALUES, has_too_many_values};
use super::message::{error_reply, leading_id, rpc_error, typed_request};
use super::{Handler, Incoming, MAX_MESSAGE_BYTES, Message, Request, Server, log};
use crate::fault::{self, Fault};
use crate::{CallContext, Connection, ToolError, json_text};

const REFUSED_BY_GATE: ErrorCode = ErrorCode(-32001);
const MAX_BATCH: usize = 1000;
/// The most that is kept or logged of a name that a client chose.
const NAME_BYTES: usize = 200;
/// Where in `_meta` a request without a handshake names its revision.
const STATELESS_REVISION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// One client's dealings with a server. Clones share them.
#[derive(Clone)]
pub struct Session {
    server: Arc<Server>,
    connection: Connection,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct Handshake {
    client_name: Option<String>,
    locale: Option<String>,
    refuses_batches: bool,
}

#[derive(Default)]
struct State {
    handshake: Handshake,
    requests_seen: u64,
    /// By serial number, as a careless client may use one id twice.
    in_flight: HashMap<u64, (Value, CancellationToken)>,
}

impl Session {
    /// Starts with a new client.
    pub fn new(server: &Arc<Server>) -> Self {
        Self {
            server: Arc::clone(server),
            connection: Connection::default(),
            state: Arc::default(),
        }
    }

    /// Moves what the handshake said to a new session, with a connection of its own. It is for a
    /// transport on which a session outlives the link that opened it.
    #[must_use]
    pub fn hand_over(&self) -> Self {
        let session = Self::new(&self.server);
        let handshake = std::mem::take(&mut self.state().handshake);
        session.state().handshake = handshake;
        session
    }

    /// Says that the client has left. Calls under way go on.
    pub fn close(&self) {
        self.connection.close();
    }

    /// Takes in one line or one HTTP body.
    pub fn receive(&self, bytes: &[u8]) -> Incoming {
        let refuse = |code, fault| Incoming::One(self.refuse(&Value::Null, code, &fault));
        if has_too_many_values(bytes) {
            let fault = Fault::new(&fault::TOO_MANY_VALUES).with("limit", MAX_VALUES);
            return Incoming::One(self.refuse(
                &leading_id(bytes),
                ErrorCode::INVALID_REQUEST,
                &fault,
            ));
        }
        match serde_json::from_slice(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)) {
            Err(error) => refuse(
                ErrorCode::PARSE_ERROR,
                Fault::new(&fault::NOT_JSON).with("reason", error),
            ),
            Ok(Value::Array(batch)) => {
                if self.state().handshake.refuses_batches || !(1..=MAX_BATCH).contains(&batch.len())
                {
                    let fault = Fault::new(&fault::BAD_BATCH).with("limit", MAX_BATCH);
                    return refuse(ErrorCode::INVALID_REQUEST, fault);
                }
                Incoming::Batch(batch.into_iter().map(|one| self.admit(one)).collect())
            }
            Ok(message) => Incoming::One(self.admit(message)),
        }
    }

    /// The answer to a message longer than [`MAX_MESSAGE_BYTES`], of which `start` was read.
    pub fn too_long(&self, start: &[u8]) -> Value {
        let fault = Fault::new(&fault::TOO_LONG).with("limit", MAX_MESSAGE_BYTES);
        let error = rpc_error(ErrorCode::INVALID_REQUEST, &self.render(&fault));
        error_reply(&leading_id(start), &error)
    }

    fn admit(&self, message: Value) -> Message {
        let id = message["id"].clone();
        let Some(method) = message["method"].as_str().map(str::to_owned) else {
            let is_response = message.get("result").or(message.get("error")).is_some();
            return if is_response {
                Message::Noted
            } else {
                self.refuse_malformed(&id)
            };
        };
        if message.get("id").is_none() {
            if method == "notifications/cancelled" {
                self.withdraw(&message["params"]["requestId"]);
            }
            return Message::Noted;
        }

        let handler = Handler(Arc::new(self.ticket(&id, &method, &message["params"])));
        if method == "initialize" {
            self.note_handshake(&message["params"]);
        }
        if let Some(gate) = &self.server.gate
            && let Err(refusal) = gate(self.locale().as_deref())
        {
            return Message::Refused(error_reply(&id, &rpc_error(REFUSED_BY_GATE, &refusal)));
        }
        let (Ok(typed_id), true) = (RequestId::deserialize(&id), message["jsonrpc"] == "2.0")
        else {
            return self.refuse_malformed(&id);
        };
        let is_stateless = message["params"]["_meta"][STATELESS_REVISION_KEY].is_string();
        let request = match typed_request(&method, message) {
            Ok(request) => request,
            // The revisions without a handshake have no such method.
            Err(_) if is_stateless && method == "initialize" => {
                let fault = Fault::new(&fault::UNKNOWN_METHOD).with("name", method);
                return self.refuse(&id, ErrorCode::METHOD_NOT_FOUND, &fault);
            }
            Err(fault) => return self.refuse(&id, ErrorCode::INVALID_PARAMS, &fault),
        };
        let message = JsonRpcRequest::new(typed_id, request);
        Message::Request(Box::new(Request { message, handler }))
    }

    fn note_handshake(&self, params: &Value) {
        let name = |value: &Value| Some(json_text::shorten(value.as_str()?, NAME_BYTES));
        let with_batches = [ProtocolVersion::V_2024_11_05, ProtocolVersion::V_2025_03_26];
        let asked = &params["protocolVersion"];
        self.state().handshake = Handshake {
            client_name: name(&params["clientInfo"]["name"]),
            locale: name(&params["locale"]),
            refuses_batches: !with_batches.iter().any(|one| asked == one.as_str()),
        };
    }

    fn ticket(&self, id: &Value, method: &str, params: &Value) -> Ticket {
        let tool = params["name"].as_str().filter(|_| method == "tools/call");
        let withdrawn = CancellationToken::new();
        let mut state = self.state();
        state.requests_seen += 1;
        let serial = state.requests_seen;
        let entry = (id.clone(), withdrawn.clone());
        state.in_flight.insert(serial, entry);
        let words = [method].into_iter().chain(tool);
        Ticket {
            session: self.clone(),
            withdrawn,
            serial,
            label: words.map(without_secrets).collect::<Vec<_>>().join(" "),
            started: Instant::now(),
        }
    }

    fn withdraw(&self, wanted: &Value) {
        for (id, withdrawn) in self.state().in_flight.values() {
            if id == wanted {
                withdrawn.cancel();
            }
        }
    }

    fn refuse_malformed(&self, id: &Value) -> Message {
        let fault = Fault::new(&fault::NOT_A_REQUEST);
        self.refuse(id, ErrorCode::INVALID_REQUEST, &fault)
    }

    fn refuse(&self, id: &Value, code: ErrorCode, fault: &Fault) -> Message {
        Message::Refused(error_reply(id, &rpc_error(code, &self.render(fault))))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn server(&self) -> &Arc<Server> {
        &self.server
    }

    pub(super) fn locale(&self) -> Option<String> {
        self.state().handshake.locale.clone()
    }

    pub(super) fn render(&self, fault: &Fault) -> ToolError {
        self.server.tools.render(fault, self.locale().as_deref())
    }

    pub(super) fn call_context(&self) -> CallContext {
        let state = self.state();
        CallContext {
            cancel: Default::default(),
            connection: self.connection.clone(),
            client_name: state.handshake.client_name.clone(),
            locale: state.handshake.locale.clone(),
            progress: None,
        }
    }
}

/// A request in flight. Dropping it writes the request's line to stderr.
pub(super) struct Ticket {
    pub(super) session: Session,
    pub(super) withdrawn: CancellationToken,
    serial: u64,
    label: String,
    started: Instant,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.session.state().in_flight.remove(&self.serial);
        let milliseconds = self.started.elapsed().as_secs_f64() * 1000.0;
        let label = json_text::shorten(&self.label, NAME_BYTES);
        log::write(format!("{} {milliseconds:.2}ms\n", visible(&label)));
    }
}
