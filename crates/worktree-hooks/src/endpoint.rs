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
/// Held by the workspace's one server for as long as it runs.
const SERVER_LOCK: &str = "serve.lock";

/// The right to serve a workspace over HTTP. While this lives, no other server starts for it.
pub struct ServerClaim {
    workspace: Workspace,
    _only_server: FileLock,
}

/// A bound port.
#[derive(Debug)]
pub struct Endpoint {
    /// Tells other processes that the port is ours. Drop it before the listener.
    pub proof: FileLock,
    /// Listens on 127.0.0.1.
    pub listener: TcpListener,
    /// The port that it listens on.
    pub port: u16,
    /// The workspace's usual port, if something else holds it.
    pub instead_of: Option<u16>,
    /// Checks what clients present against the token as it is at that moment.
    pub token: Secret,
}

/// Whether agents can reach a workspace over HTTP at this moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ServerState {
    /// No `serve` runs for it.
    Stopped,
    /// `serve` runs, and a person has switched its endpoint off.
    SwitchedOff,
    /// This workspace's own server listens.
    Listening {
        /// Where clients send MCP requests.
        url: String,
        /// The bearer token.
        token: String,
    },
}

/// Where clients send MCP requests to a server on `port`.
pub fn endpoint_url(port: u16) -> String {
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

    /// Replaces the token and returns the new one. A running server honours it at once, and client
    /// entries follow; [`connections`](Self::connections) shows any that could not.
    pub fn rotate_token(&self) -> Result<String> {
        let token = self.token_file()?.regenerate()?;
        self.update_entries();
        Ok(token)
    }

    fn token_file(&self) -> Result<Secret> {
        Ok(self
            .state
            .secret(self.state_name("token"), "", TOKEN_BYTES)?)
    }

    /// The port that the server has, or will ask for. The first call chooses and remembers it.
    pub fn port(&self) -> Result<u16> {
        let _turn = self.endpoint_turn()?;
        match self.remembered_port() {
            Some(port) => Ok(port),
            None => Ok(self.bind_and_remember(None)?.port),
        }
    }

    pub(crate) fn remembered_port(&self) -> Option<u16> {
        read_port(&self.state.path().join(self.state_name(PORT_FILE)))
    }

    /// Makes this process the workspace's one server.
    pub fn claim_server(&self) -> Result<ServerClaim> {
        let _turn = self.endpoint_turn()?;
        let taken = || Error::AlreadyServing(self.remembered_port().map(endpoint_url));
        Ok(ServerClaim {
            workspace: self.clone(),
            _only_server: self.try_lock(SERVER_LOCK)?.ok_or_else(taken)?,
        })
    }

    /// Whether this workspace's server runs. Locks tell, not the port: whatever else may listen
    /// there must not be sent the token.
    pub fn server_state(&self) -> Result<ServerState> {
        // Asking about a workspace that has never been served leaves no state behind.
        if self.remembered_port().is_none() {
            return Ok(ServerState::Stopped);
        }
        let _turn = self.endpoint_turn()?;
        if self.try_lock(SERVER_LOCK)?.is_some() {
            return Ok(ServerState::Stopped);
        }
        Ok(match self.remembered_port() {
            Some(port) if self.try_lock(&port_lock(port))?.is_none() => ServerState::Listening {
                url: endpoint_url(port),
                token: self.token()?,
            },
            _ => ServerState::SwitchedOff,
        })
    }

    /// Looking at a lock takes it for a moment, which no other process may mistake for a server.
    fn endpoint_turn(&self) -> Result<FileLock> {
        let file = self.state.file(self.state_name("endpoint.lock"))?;
        Ok(FileLock::acquire(&file).map_err(unusable(&file))?)
    }

    fn try_lock(&self, name: &str) -> Result<Option<FileLock>> {
        let file = self.state.file(self.state_name(name))?;
        Ok(FileLock::try_acquire(&file).map_err(unusable(&file))?)
    }

    fn bind_and_remember(&self, port: Option<u16>) -> Result<Endpoint> {
        let port_file = self.state.file(self.state_name(PORT_FILE))?;
        let remembered = read_port(&port_file);
        let wanted = (port.or(remembered)).unwrap_or_else(|| default_port(self.path()));
        let bound = match port {
            Some(port) => bind(port),
            None => bind_from(wanted, &self.ports_of_others(), remembered),
        };
        let (listener, bound) = bound.map_err(|source| Error::Port {
            port: wanted,
            source,
        })?;
        let proof = self.try_lock(&port_lock(bound))?;
        let endpoint = Endpoint {
            proof: proof.ok_or(Error::AlreadyServing(None))?,
            listener,
            port: bound,
            instead_of: (port.is_none() && bound != wanted).then_some(wanted),
            token: self.token_file()?,
        };
        if remembered != Some(bound) {
            let text = format!("{bound}\n");
            write_atomic(&port_file, text.as_bytes(), Access::OwnerOnly)
                .map_err(unusable(&port_file))?;
        }
        Ok(endpoint)
    }

    /// Other workspaces keep their ports while stopped, because their clients still name them.
    fn ports_of_others(&self) -> Vec<u16> {
        (self.state_files_of_others(PORT_FILE))
            .filter_map(|file| read_port(&file))
            .collect()
    }
}

impl ServerClaim {
    /// Binds `port`, or with none the workspace's usual port or the next free one, and remembers it
    /// for next time. Port 0 lets the system choose. Client entries follow.
    pub fn listen(&self, port: Option<u16>) -> Result<Endpoint> {
        let turn = self.workspace.endpoint_turn()?;
        let endpoint = self.workspace.bind_and_remember(port)?;
        drop(turn);
        self.workspace.update_entries();
        Ok(endpoint)
    }
}

/// Held by the server for as long as it listens on `port`.
fn port_lock(port: u16) -> String {
    format!("listening-{port}.lock")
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
