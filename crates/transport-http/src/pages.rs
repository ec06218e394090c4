//! Serves web pages from a blocking function.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use http_body_util::{BodyExt, Full, Limited};
use hyper::StatusCode;
use hyper::body::{Bytes, Incoming};
pub use hyper::http;

use crate::Shutdown;
use crate::connections::{self, Site};
use crate::guard::OwnOrigins;
use crate::places::Place;
use crate::reply::{self, Reply};

/// A longer body is refused.
pub const MAX_BODY_BYTES: usize = 1 << 20;

/// A request that has passed the Host and Origin checks, with its whole body.
pub type Request = http::Request<Bytes>;
/// A whole response.
pub type Response = http::Response<String>;

/// Serves on `listener`, which must be bound to a loopback address, until `shutdown` is requested.
/// Each call of `respond` gets a thread of its own.
pub fn serve(
    listener: TcpListener,
    respond: impl Fn(Request) -> Response + Send + Sync + 'static,
    shutdown: &Shutdown,
) -> io::Result<()> {
    let pages = Pages {
        own_origins: OwnOrigins::new(listener.local_addr()?.port()),
        respond: Arc::new(respond),
    };
    connections::serve(pages, listener, shutdown)
}

struct Pages {
    own_origins: OwnOrigins,
    respond: Arc<dyn Fn(Request) -> Response + Send + Sync>,
}

impl Site for Pages {
    type Connection = ();

    fn connect(&self) {}

    /// No place is kept: a browser opens a new connection when it finds one closed.
    async fn answer(&self, request: http::Request<Incoming>, (): &(), _: &Place) -> Reply {
        let (head, body) = request.into_parts();
        if let Some(message) = self.own_origins.objection(&head) {
            return reply::text(StatusCode::FORBIDDEN, message.into());
        }
        let Ok(body) = Limited::new(body, MAX_BODY_BYTES).collect().await else {
            let message = format!("Send a complete body of at most {MAX_BODY_BYTES} bytes.");
            return reply::text(StatusCode::PAYLOAD_TOO_LARGE, message);
        };
        let request = Request::from_parts(head, body.to_bytes());
        let respond = Arc::clone(&self.respond);
        match tokio::task::spawn_blocking(move || respond(request)).await {
            Ok(response) => response.map(|body| Full::from(body).boxed()),
            Err(panic) => reply::text(StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()),
        }
    }
}
