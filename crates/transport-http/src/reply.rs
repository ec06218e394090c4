//! The responses that this crate writes itself.

use std::convert::Infallible;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Response, StatusCode};
use serde_json::json;

/// JSON-RPC leaves this code to the server; here it means that HTTP itself refused.
const REFUSED: i32 = -32000;

pub(crate) type Reply = Response<BoxBody<Bytes, Infallible>>;

pub(crate) fn empty(status: StatusCode) -> Reply {
    let mut reply = Reply::default();
    *reply.status_mut() = status;
    reply
}

pub(crate) fn json(status: StatusCode, text: String) -> Reply {
    typed(status, "application/json", text)
}

pub(crate) fn text(status: StatusCode, text: String) -> Reply {
    typed(status, "text/plain; charset=utf-8", text)
}

fn typed(status: StatusCode, kind: &'static str, text: String) -> Reply {
    let mut reply = empty(status).map(|_| Full::from(text).boxed());
    (reply.headers_mut()).insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    reply
}

pub(crate) fn refusal(status: StatusCode, message: &str) -> Reply {
    let error = json!({"code": REFUSED, "message": message});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error});
    json(status, body.to_string())
}
