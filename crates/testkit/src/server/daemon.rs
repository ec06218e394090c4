//! The `git://` protocol.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::process::Stdio;
use std::thread;

use super::Port;
use crate::Sandbox;

/// `git daemon`, serving every repository in a sandbox for fetch and push until it is dropped.
pub struct GitDaemon(Port);

impl GitDaemon {
    /// Starts it on a free loopback port.
    pub fn start(sandbox: &Sandbox) -> Self {
        let sandbox = sandbox.clone();
        Self(Port::open(move |stream| serve(&sandbox, &stream)))
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.0.address
    }

    /// The URL of the repository at `path` in the sandbox.
    pub fn url(&self, path: &str) -> String {
        format!("git://{}/{path}", self.address())
    }
}

/// Hides the types from `io::copy`, whose `splice` on Linux locks a pipe while it waits for data.
fn pump(from: &mut dyn Read, to: &mut dyn Write) -> io::Result<u64> {
    io::copy(from, to)
}

fn serve(sandbox: &Sandbox, mut stream: &TcpStream) {
    let mut daemon = (sandbox.command("git"))
        .args(["daemon", "--inetd", "--export-all", "--enable=receive-pack"])
        .arg("--log-destination=none")
        .arg(format!("--base-path={}", sandbox.root().display()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) = (daemon.stdin.take().unwrap(), daemon.stdout.take().unwrap());
    thread::scope(|scope| {
        scope.spawn(move || pump(&mut stream, &mut input));
        let _ = pump(&mut output, &mut stream);
        let _ = stream.shutdown(Shutdown::Both);
    });
    daemon.wait().unwrap();
}
