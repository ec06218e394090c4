//! Serves any tool set over loopback HTTP, at `/mcp`.
//!
//! Bind a listener, say how to check a bearer token, and call [`serve()`]. It blocks, and brings its
//! own runtime. Host, Origin, path and token are checked before a body is read.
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

mod endpoint;
mod guard;
mod reply;
mod sessions;

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use gitward_mcp_protocol::Server;
use gitward_mcp_protocol::serve::{self, Session};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::endpoint::Endpoint;
use crate::guard::Guard;

/// The path that MCP is served at.
pub const PATH: &str = "/mcp";

/// Further connections wait in the listener's queue.
const MAX_CONNECTIONS: u32 = 512;
/// A connection that sends no request for this long gives up its place. Clients drop idle ones
/// sooner, so none of them sends a request into a connection that is just being closed.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// Accepting fails while the process is out of file descriptors; do not spin on that.
const ACCEPT_RETRY: Duration = Duration::from_millis(50);
/// How long the last answers get to reach their clients.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// Makes [`serve()`] return. Clones share one request.
#[derive(Clone, Debug, Default)]
pub struct Shutdown(CancellationToken);

impl Shutdown {
    /// Stops accepting, cancels the calls under way and closes every connection.
    pub fn request(&self) {
        self.0.cancel();
    }
}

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
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() {
        let message = format!("{address} is not a loopback address; bind 127.0.0.1");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    listener.set_nonblocking(true)?;
    let endpoint = Endpoint::new(server, Guard::new(address.port(), accepts_token));
    let runtime = serve::runtime()?;
    let outcome = runtime.block_on(accept_all(listener, Arc::new(endpoint), shutdown));
    runtime.shutdown_background();
    outcome
}

async fn accept_all(
    listener: TcpListener,
    endpoint: Arc<Endpoint>,
    shutdown: &Shutdown,
) -> io::Result<()> {
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
    let accepting = async {
        loop {
            let place = Arc::clone(&places).acquire_owned().await;
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(ACCEPT_RETRY).await;
                continue;
            };
            let connection = converse(stream, Arc::clone(&endpoint), shutdown.clone());
            tokio::spawn(async move {
                connection.await;
                drop(place);
            });
        }
    };
    shutdown.0.run_until_cancelled(accepting).await;
    drop(listener);
    endpoint.stop().await;
    let _ = tokio::time::timeout(FLUSH_TIMEOUT, places.acquire_many(MAX_CONNECTIONS)).await;
    Ok(())
}

async fn converse(stream: TcpStream, endpoint: Arc<Endpoint>, shutdown: Shutdown) {
    // Without this a small answer can wait 40 ms. Failing to set it costs only that.
    let _ = stream.set_nodelay(true);
    // Stands in for a session when the client has none.
    let own_session = Session::new(endpoint.server());
    let service = service_fn(|request| async {
        Ok::<_, Infallible>(endpoint.answer(request, &own_session).await)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .serve_connection(TokioIo::new(stream), service);
    tokio::pin!(connection);
    let ended = shutdown.0.run_until_cancelled(connection.as_mut()).await;
    if ended.is_none() {
        connection.as_mut().graceful_shutdown();
        // A connection's failure concerns only its client.
        let _ = connection.await;
    }
    own_session.close();
}
