//! JSON-RPC messages on their way in, and errors on their way out.

use std::fmt;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientRequest, ErrorCode, ErrorData, InitializeRequest,
    JsonRpcRequest,
};
use serde::de::{self, DeserializeOwned, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Handler;
use crate::ToolError;
use crate::fault::{self, Fault};

/// The longest id that the refusal of an oversized message repeats.
const LONGEST_ID: usize = 4096;

/// What one line or one HTTP body held.
pub enum Incoming {
    /// A single message.
    One(Message),
    /// A batch, whose answers go back together in one array.
    Batch(Vec<Message>),
}

/// What a transport has to do about one message.
pub enum Message {
    /// Have rmcp dispatch it.
    Request(Box<Request>),
    /// Send this JSON-RPC error back.
    Refused(Value),
    /// Nothing: it needs no answer.
    Noted,
}

/// A request that may go ahead.
pub struct Request {
    /// The request in rmcp's terms.
    pub message: JsonRpcRequest<ClientRequest>,
    /// What answers it.
    pub handler: Handler,
}

/// The request in rmcp's terms. The two that matter are read directly: left to itself, rmcp tries
/// each kind of request in turn, and takes one with bad params for an unknown method.
pub(super) fn typed_request(method: &str, mut message: Value) -> Result<ClientRequest, Fault> {
    if let Some(Value::Object(params)) = message.get_mut("params") {
        params.retain(|_, value| !value.is_null());
    }
    match method {
        "initialize" => params(message["params"].take())
            .map(|params| ClientRequest::InitializeRequest(InitializeRequest::new(params))),
        "tools/call" => {
            let mut params: CallToolRequestParams = params(message["params"].take())?;
            let meta = params.meta.take();
            let mut request = CallToolRequest::new(params);
            request.extensions.insert(meta.unwrap_or_default());
            Ok(ClientRequest::CallToolRequest(request))
        }
        _ => params(message),
    }
}

fn params<T: DeserializeOwned>(value: Value) -> Result<T, Fault> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let name = format!("params.{}", error.path());
        let fault = Fault::new(&fault::BAD_VALUE).with("name", name.trim_end_matches('.'));
        fault.with("reason", error.inner())
    })
}

/// The id of a message that was cut off, if it came before the cut.
pub(super) fn leading_id(start: &[u8]) -> Value {
    struct FindId<'a>(&'a mut Value);

    impl<'de> de::Visitor<'de> for FindId<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a request")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while map.next_key::<String>()?.is_some_and(|key| key != "id") {
                map.next_value::<de::IgnoredAny>()?;
            }
            // Left as text until it is known to be short: it could be what made the message too large.
            let id: &RawValue = map.next_value()?;
            if id.get().len() <= LONGEST_ID {
                *self.0 = serde_json::from_str(id.get()).unwrap_or_default();
            }
            Ok(())
        }
    }

    let mut id = Value::Null;
    let mut reader = serde_json::Deserializer::from_slice(start);
    // This always ends in an error, since the text is incomplete.
    let _ = reader.deserialize_map(FindId(&mut id));
    id
}

pub(super) fn rpc_error(code: ErrorCode, error: &ToolError) -> ErrorData {
    let data = json!({"code": error.code(), "hint": error.hint()});
    ErrorData::new(code, error.to_string(), Some(data))
}

pub(super) fn error_reply(id: &Value, error: &ErrorData) -> Value {
    let id = Some(id).filter(|id| id.is_string() || id.is_number());
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}
