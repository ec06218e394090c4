//! A workspace's MCP endpoint, which a person can switch off, on and to another port.

use std::sync::Arc;

use gitward_host::FileLock;
use gitward_mcp_protocol::Server;
use gitward_transport_http::{Serving, spawn};
use gitward_worktree_hooks::{Endpoint, Error, Result, ServerClaim, Workspace};
use parking_lot::Mutex;

/// Serves a workspace's tools over HTTP while it is on. Clones steer the same endpoint.
#[derive(Clone)]
pub struct EndpointSwitch(Arc<Shared>);

struct Shared {
    running: Mutex<Option<Running>>,
    claim: ServerClaim,
    make_server: Box<dyn Fn() -> Server + Send + Sync>,
}

/// Where the endpoint listens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listening {
    /// The port on 127.0.0.1.
    pub port: u16,
    /// The workspace's usual port, if something else had taken it.
    pub instead_of: Option<u16>,
}

impl EndpointSwitch {
    /// Becomes the workspace's one server, switched off. Each start asks `make_server` for a new
    /// [`Server`], since a stopped one stays stopped.
    pub fn new(
        workspace: &Workspace,
        make_server: impl Fn() -> Server + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            running: Mutex::default(),
            claim: workspace.claim_server()?,
            make_server: Box::new(make_server),
        })))
    }

    /// Where it listens; `None` while it is off. [`Workspace::port`] has the port either way.
    pub fn listening(&self) -> Option<Listening> {
        self.0.running.lock().as_ref().map(|it| it.listening)
    }

    /// Listens on the workspace's port or the next free one, unless it is on already.
    pub fn turn_on(&self) -> Result<Listening> {
        self.listen(None)
    }

    /// Listens on `port`, now and from now on; 0 picks a free one. If that port is busy, nothing
    /// changes.
    pub fn turn_on_at(&self, port: u16) -> Result<Listening> {
        self.listen(Some(port))
    }

    /// Like [`turn_on_at`](Self::turn_on_at), but an endpoint that is off stays off.
    pub fn set_port(&self, port: u16) -> Result<u16> {
        match self.listening() {
            Some(_) => Ok(self.turn_on_at(port)?.port),
            None => Ok(self.0.claim.listen(Some(port))?.port),
        }
    }

    /// Cancels the calls under way, and returns once the port is closed. Hooks run on.
    pub fn turn_off(&self) {
        *self.0.running.lock() = None;
    }

    fn listen(&self, port: Option<u16>) -> Result<Listening> {
        let mut running = self.0.running.lock();
        if let Some(present) = running.as_ref().map(|it| it.listening)
            && port.is_none_or(|port| port == present.port)
        {
            return Ok(present);
        }
        let started = Running::start(self.0.claim.listen(port)?, (self.0.make_server)())?;
        Ok(running.insert(started).listening)
    }
}

/// Fields are dropped in this order, so nobody takes the port for ours once it is closed.
struct Running {
    listening: Listening,
    _proof: FileLock,
    _serving: Serving,
}

impl Running {
    fn start(endpoint: Endpoint, server: Server) -> Result<Self> {
        let (port, instead_of, token) = (endpoint.port, endpoint.instead_of, endpoint.token);
        let serving = spawn(server, endpoint.listener, move |it| token.matches(it));
        Ok(Self {
            listening: Listening { port, instead_of },
            _proof: endpoint.proof,
            _serving: serving.map_err(|source| Error::Port { port, source })?,
        })
    }
}
