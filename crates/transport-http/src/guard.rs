//! Decides from a request's head alone whether it may go on.

use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{HeaderMap, StatusCode};

use crate::PATH;
use crate::reply::{self, Reply};

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Keeps out the web pages of other origins.
pub(crate) struct OwnOrigins([String; 3]);

impl OwnOrigins {
    pub(crate) fn new(port: u16) -> Self {
        Self(LOOPBACK_NAMES.map(|name| format!("http://{name}:{port}")))
    }

    /// Why the request is forbidden, if it is.
    pub(crate) fn objection(&self, head: &Parts) -> Option<&'static str> {
        let headers = &head.headers;
        // A web page that has pointed its own name at 127.0.0.1 still sends that name.
        let host = sole(headers, header::HOST).and_then(|host| host.parse().ok());
        if !host.as_ref().is_some_and(is_loopback) || !head.uri.authority().is_none_or(is_loopback)
        {
            return Some("The Host header must be 127.0.0.1 or localhost.");
        }
        let is_own = |origin: &str| self.0.iter().any(|own| own.eq_ignore_ascii_case(origin));
        (headers.contains_key(header::ORIGIN) && !sole(headers, header::ORIGIN).is_some_and(is_own))
            .then_some("Requests from other origins are not served.")
    }
}

pub(crate) struct Guard {
    own_origins: OwnOrigins,
    accepts_token: Box<dyn Fn(&str) -> bool + Send + Sync>,
}

impl Guard {
    pub(crate) fn new(
        port: u16,
        accepts_token: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            own_origins: OwnOrigins::new(port),
            accepts_token: Box::new(accepts_token),
        }
    }

    pub(crate) fn refusal(&self, head: &Parts) -> Option<Reply> {
        if let Some(message) = self.own_origins.objection(head) {
            return Some(reply::refusal(StatusCode::FORBIDDEN, message));
        }
        if head.uri.path() != PATH {
            let message = format!("MCP is served at {PATH}.");
            return Some(reply::refusal(StatusCode::NOT_FOUND, &message));
        }
        if !bearer_token(&head.headers).is_some_and(&self.accepts_token) {
            let message = "Send this server's current token as `Authorization: Bearer TOKEN`.";
            let mut refusal = reply::refusal(StatusCode::UNAUTHORIZED, message);
            let challenge = HeaderValue::from_static("Bearer");
            (refusal.headers_mut()).insert(header::WWW_AUTHENTICATE, challenge);
            return Some(refusal);
        }
        None
    }
}

fn is_loopback(authority: &Authority) -> bool {
    !authority.as_str().contains('@')
        && (LOOPBACK_NAMES.iter()).any(|name| name.eq_ignore_ascii_case(authority.host()))
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = sole(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// A header's text, if it was sent exactly once.
fn sole(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).into_iter();
    let first = values.next()?.to_str().ok()?;
    values.next().is_none().then_some(first)
}
