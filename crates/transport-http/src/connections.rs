//! Accepts loopback connections and speaks HTTP/1 on them, until told to stop.

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gitward_mcp_protocol::serve;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio_util::sync::CancellationToken;

use crate::places::{Place, Places};
use crate::reply::Reply;

/// A connection that sends no request for this long gives up its place. Clients drop idle ones
/// sooner, so none of them sends a request into a connection that is just being closed.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// Accepting fails while the process is out of file descriptors; do not spin on that.
const ACCEPT_RETRY: Duration = Duration::from_millis(50);
/// How long the last answers get to reach their clients.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// Makes [`serve()`](crate::serve()) return. Clones share one request.
#[derive(Clone, Debug, Default)]
pub struct Shutdown(CancellationToken);

impl Shutdown {
    /// Stops accepting, cancels the calls under way and closes every connection.
    pub fn request(&self) {
        self.0.cancel();
    }
}

/// What answers the requests on a listener.
pub(crate) trait Site: Send + Sync + 'static {
    /// What is kept for as long as one connection lasts.
    type Connection: Send + Sync;

    fn connect(&self) -> Self::Connection;

    fn disconnect(&self, _connection: Self::Connection) {}

    fn answer(
        &self,
        request: hyper::Request<Incoming>,
        connection: &Self::Connection,
        place: &Place,
    ) -> impl Future<Output = Reply> + Send;

    /// Ends the work under way.
    async fn stop(&self) {}
}

/// A server on a thread of its own. Dropping it stops the server as a [`Shutdown`] does, and waits
/// for that.
#[must_use]
pub struct Serving {
    shutdown: Shutdown,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.shutdown.request();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Blocks, and brings its own runtime.
pub(crate) fn serve(site: impl Site, listener: TcpListener, shutdown: &Shutdown) -> io::Result<()> {
    prepare(site, listener, shutdown.clone()).map(|run| run())
}

pub(crate) fn spawn(site: impl Site, listener: TcpListener) -> io::Result<Serving> {
    let shutdown = Shutdown::default();
    let run = prepare(site, listener, shutdown.clone())?;
    let thread = Some(thread::Builder::new().name("http".into()).spawn(run)?);
    Ok(Serving { shutdown, thread })
}

/// Does all that can fail, and returns the rest.
fn prepare(
    site: impl Site,
    listener: TcpListener,
    shutdown: Shutdown,
) -> io::Result<impl FnOnce() + Send + 'static> {
    let address = listener.local_addr()?;
    if !address.ip().is_loopback() {
        let message = format!("{address} is not a loopback address; bind 127.0.0.1");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    listener.set_nonblocking(true)?;
    let runtime = serve::runtime()?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    Ok(move || {
        runtime.block_on(accept_all(listener, Arc::new(site), &shutdown));
        runtime.shutdown_background();
    })
}

async fn accept_all(listener: tokio::net::TcpListener, site: Arc<impl Site>, shutdown: &Shutdown) {
    let places = Places::new();
    let accepting = async {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                places.make_room();
                tokio::time::sleep(ACCEPT_RETRY).await;
                continue;
            };
            let place = places.take().await;
            tokio::spawn(converse(stream, place, Arc::clone(&site), shutdown.clone()));
        }
    };
    shutdown.0.run_until_cancelled(accepting).await;
    drop(listener);
    site.stop().await;
    let _ = tokio::time::timeout(FLUSH_TIMEOUT, places.all_free()).await;
}

async fn converse(stream: TcpStream, place: Place, site: Arc<impl Site>, shutdown: Shutdown) {
    // Without this a small answer can wait 40 ms. Failing to set it costs only that.
    let _ = stream.set_nodelay(true);
    let kept = site.connect();
    let service = service_fn(|request| async {
        Ok::<_, Infallible>(site.answer(request, &kept, &place).await)
    });
    let mut connection = Box::pin(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE_TIMEOUT)
            .serve_connection(TokioIo::new(stream), service),
    );
    let is_stopping = tokio::select! {
        ended = shutdown.0.run_until_cancelled(connection.as_mut()) => ended.is_none(),
        () = place.lost() => false,
    };
    if is_stopping {
        connection.as_mut().graceful_shutdown();
        // A connection's failure concerns only its client.
        let _ = connection.as_mut().await;
    }
    drop(connection);
    site.disconnect(kept);
}
