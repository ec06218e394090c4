//! The port and the token of a workspace's HTTP server.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use gitward_host::{Access, FileLock, write_atomic};
use gitward_store::Secret;

use crate::workspace::digest;
use crate::{Error, Result, Workspace};

const FIRST_PORT: u16 = 45_000;
const PORTS: u16 = 1000;
const TOKEN_BYTES: usize = 32;
const PORT_FILE: &str = "port";

/// A bound port. While this lives, no other server starts for the workspace.
#[derive(Debug)]
pub struct Endpoint {
    /// Listens on 127.0.0.1.
    pub listener: TcpListener,
    /// The port that it listens on.
    pub port: u16,
    /// The workspace's usual port, if something else holds it.
    pub instead_of: Option<u16>,
    /// Checks what clients present against the token as it is at that moment.
    pub token: Secret,
    _only_server: FileLock,
}

impl Endpoint {
    /// Where clients send MCP requests.
    pub fn url(&self) -> String {
        url(self.port)
    }
}

fn url(port: u16) -> String {
    format!("http://127.0.0.1:{port}/mcp")
}

/// The port that a workspace at this resolved path starts with.
///
/// ```
/// assert_eq!(gitward_worktree_hooks::default_port("/home/alice/project".as_ref()), 45983);
/// ```
pub fn default_port(workspace: &Path) -> u16 {
    let [a, b, c, d, ..] = digest(workspace);
    FIRST_PORT + (u32::from_be_bytes([a, b, c, d]) % u32::from(PORTS)) as u16
}

impl Workspace {
    /// The bearer token, made on first use.
    pub fn token(&self) -> Result<String> {
        Ok(self.token_file()?.reveal()?)
    }

    /// Replaces the token and returns the new one. A running server honours it at once.
    pub fn rotate_token(&self) -> Result<String> {
        Ok(self.token_file()?.regenerate()?)
    }

    fn token_file(&self) -> Result<Secret> {
        Ok(self
            .state
            .secret(self.state_name("token"), "", TOKEN_BYTES)?)
    }

    /// Binds `port`, or with none the workspace's usual port or the next free one, and remembers it
    /// for next time. Port 0 lets the system choose.
    pub fn listen(&self, port: Option<u16>) -> Result<Endpoint> {
        let port_file = self.state.file(self.state_name(PORT_FILE))?;
        let lock_file = self.state.file(self.state_name("serve.lock"))?;
        let lock = FileLock::try_acquire(&lock_file).map_err(unusable(&lock_file))?;
        let remembered = read_port(&port_file);
        let lock = lock.ok_or_else(|| Error::AlreadyServing(remembered.map(url)))?;

        let wanted = (port.or(remembered)).unwrap_or_else(|| default_port(self.path()));
        let bound = match port {
            Some(port) => bind(port),
            None => bind_from(wanted, &self.ports_of_others(&port_file), remembered),
        };
        let (listener, bound) = bound.map_err(|source| Error::Port {
            port: wanted,
            source,
        })?;
        if remembered != Some(bound) {
            let text = format!("{bound}\n");
            write_atomic(&port_file, text.as_bytes(), Access::OwnerOnly)
                .map_err(unusable(&port_file))?;
        }
        Ok(Endpoint {
            listener,
            port: bound,
            instead_of: (port.is_none() && bound != wanted).then_some(wanted),
            token: self.token_file()?,
            _only_server: lock,
        })
    }

    /// Other workspaces keep their ports while stopped, because their clients still name them.
    fn ports_of_others(&self, own_file: &Path) -> Vec<u16> {
        let workspaces = own_file.ancestors().nth(2).map(Path::read_dir);
        (workspaces.into_iter().flatten().flatten().flatten())
            .map(|workspace| workspace.path().join(PORT_FILE))
            .filter(|file| file != own_file)
            .filter_map(|file| read_port(&file))
            .collect()
    }
}

fn read_port(file: &Path) -> Option<u16> {
    std::fs::read_to_string(file).ok()?.trim().parse().ok()
}

fn bind(port: u16) -> io::Result<(TcpListener, u16)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    let port = listener.local_addr()?.port();
    Ok((listener, port))
}

/// Binds the first port from `first` on that is free, and that is `own` or not `reserved`.
fn bind_from(first: u16, reserved: &[u16], own: Option<u16>) -> io::Result<(TcpListener, u16)> {
    let mut failure = io::ErrorKind::AddrInUse.into();
    let ports = (first..=u16::MAX).filter(|port| own == Some(*port) || !reserved.contains(port));
    for port in ports.take(PORTS.into()) {
        match bind(port) {
            Ok(bound) => return Ok(bound),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

fn unusable(file: &Path) -> impl FnOnce(io::Error) -> gitward_store::Error {
    |source| gitward_store::Error::Io {
        path: file.to_owned(),
        source,
    }
}
