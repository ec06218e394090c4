//! Serves any tool set over loopback HTTP, at `/mcp`.
//!
//! Bind a listener, say how to check a bearer token, and call [`serve()`]. It blocks, and brings its
//! own runtime. Host, Origin, path and token are checked before a body is read. [`pages`]
//! serves plain web pages behind the same Host and Origin checks.
//!
//! ```
//! use std::net::TcpListener;
//!
//! use gitward_mcp_protocol::{Server, ToolSet};
//! use gitward_transport_http::{Shutdown, serve};
//!
//! let server = Server::new("example", "1.0.0", ToolSet::default());
//! let listener = TcpListener::bind("127.0.0.1:0")?;
//! let shutdown = Shutdown::default();
//! shutdown.request(); // Usually from another thread, later.
//! serve(server, listener, |_token| false, &shutdown)?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod bodies;
mod connections;
mod endpoint;
mod guard;
pub mod pages;
mod places;
mod reply;
mod sessions;

use std::io;
use std::net::TcpListener;

use gitward_mcp_protocol::Server;

pub use crate::connections::{Serving, Shutdown};
use crate::endpoint::Endpoint;
use crate::guard::Guard;

/// The path that MCP is served at.
pub const PATH: &str = "/mcp";

/// Serves on `listener`, which must be bound to a loopback address, until `shutdown` is requested.
///
/// `accepts_token` gets the bearer token of every request, so a new token can apply at once. It
/// should compare in constant time, and be quick: it runs on the thread that moves messages.
pub fn serve(
    server: Server,
    listener: TcpListener,
    accepts_token: impl Fn(&str) -> bool + Send + Sync + 'static,
    shutdown: &Shutdown,
) -> io::Result<()> {
    let guard = Guard::new(listener.local_addr()?.port(), accepts_token);
    connections::serve(Endpoint::new(server, guard), listener, shutdown)
}

/// Like [`serve()`], on a thread of its own, until the result is dropped.
pub fn spawn(
    server: Server,
    listener: TcpListener,
    accepts_token: impl Fn(&str) -> bool + Send + Sync + 'static,
) -> io::Result<Serving> {
    let guard = Guard::new(listener.local_addr()?.port(), accepts_token);
    connections::spawn(Endpoint::new(server, guard), listener)
}
