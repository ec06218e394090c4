//! Real git servers on loopback.

mod daemon;
mod http;
mod wire;

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

pub use daemon::GitDaemon;
pub use http::GitHttp;
pub use wire::{Request, Response};

/// A free loopback port that gives each connection a thread, until it is dropped.
struct Port {
    address: SocketAddr,
    closed: Arc<AtomicBool>,
}

impl Port {
    fn open(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = Self {
            address: listener.local_addr().unwrap(),
            closed: Arc::default(),
        };
        let (closed, serve) = (port.closed.clone(), Arc::new(serve));
        thread::spawn(move || {
            let streams = listener.incoming().flatten();
            for stream in streams.take_while(|_| !closed.load(Ordering::SeqCst)) {
                let serve = serve.clone();
                let _ = stream.set_nodelay(true);
                thread::spawn(move || serve(stream));
            }
        });
        port
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.closed.store(true, Ordering::SeqCst);
        // Wakes the thread that waits for a connection.
        let _ = TcpStream::connect(self.address);
    }
}
