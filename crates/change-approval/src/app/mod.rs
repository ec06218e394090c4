//! The one process that asks a person and changes repositories.
//!
//! `serve` takes calls from the socket, `desk` decides what becomes of each, `board` holds the open
//! requests, and `execute` carries out the approved ones.

mod board;
mod desk;
mod excerpt;
mod execute;
mod serve;

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use gitward_core_git::Engine;
use gitward_core_git::git_program::GitProgram;
use gitward_host::FileLock;
use gitward_store::StateDir;
use parking_lot::Mutex;

use self::desk::Desk;
use self::serve::Server;
use crate::{Error, FOLDER, Policy, Progress, Records, Request, Result, Scope};

/// How many requests may wait or run at once. One more is refused as `busy`.
pub const MOST_OPEN_REQUESTS: usize = 128;

const HOUR: Duration = Duration::from_secs(60 * 60);

/// How an [`App`] is set up.
#[derive(Clone)]
pub struct AppOptions {
    /// A policy for this run only. It gives way to a stored `off` or `ask` of one repository or
    /// worktree, and to any policy that is stored while the app runs.
    pub policy: Option<Policy>,
    /// Reads the repositories, and stays warm between requests.
    pub engine: Engine,
    /// Changes them.
    pub git: GitProgram,
    /// How long a request waits for a person. The default is an hour.
    pub expire_after: Duration,
}

impl Default for AppOptions {
    fn default() -> Self {
        Self {
            policy: None,
            engine: Engine::default(),
            git: GitProgram::default(),
            expire_after: HOUR,
        }
    }
}

/// Serves requests on its own threads until it is shut down or dropped. Share it in an `Arc`.
pub struct App {
    desk: Arc<Desk>,
    /// The lock makes it the only app of its state folder.
    serving: Mutex<Option<(Server, FileLock)>>,
}

impl App {
    /// Starts listening, or fails with [`Error::AlreadyRunning`].
    pub fn start(state: &StateDir, options: AppOptions) -> Result<Self> {
        let folder = state.folder(FOLDER)?;
        let lock = (FileLock::try_acquire(&folder.join("app.lock")).map_err(Error::Socket)?)
            .ok_or_else(|| Error::AlreadyRunning(state.path().to_owned()))?;
        let records = Records::open(state)?;
        records.interrupt_open()?;
        let desk = Arc::new(Desk::new(records, options)?);
        let server = Server::start(&folder, &desk).map_err(Error::Socket)?;
        Ok(Self {
            desk,
            serving: Mutex::new(Some((server, lock))),
        })
    }

    /// The requests that wait for a person, oldest first.
    pub fn pending(&self) -> Vec<Request> {
        self.desk.pending()
    }

    /// How far each waiting or running request has come. The waiting ones are in the order of asking.
    pub fn open_requests(&self) -> Vec<Progress> {
        let board = self.desk.board();
        (board.open.iter().map(|entry| entry.request.progress())).collect()
    }

    /// The latest requests, newest first, those that are still open among them.
    pub fn history(&self, limit: usize) -> Result<Vec<Request>> {
        self.desk.records.latest(limit)
    }

    /// Any request, open or past, as it stands now.
    pub fn request(&self, id: &str) -> Result<Request> {
        self.desk.board().find(id)
    }

    /// Starts a waiting request and returns at once. [`wait`](Self::wait) gives its end.
    pub fn approve(&self, id: &str) -> Result<()> {
        self.desk.approve(id, None)
    }

    /// Approves a request, and for an hour every change that destroys nothing and comes from the
    /// same connection for the same worktree. Storing any policy ends that early.
    pub fn approve_for_an_hour(&self, id: &str) -> Result<()> {
        self.desk.approve(id, Some(HOUR))
    }

    /// Declines a waiting request. The agent is told `reason`.
    pub fn decline(&self, id: &str, reason: Option<&str>) -> Result<()> {
        self.desk.decline(id, reason)
    }

    /// Blocks until a request has ended.
    pub fn wait(&self, id: &str) -> Result<Request> {
        self.desk.wait_for_end(id)
    }

    /// Gives each request whenever it comes to a new state, beginning with those that are open now.
    /// The channel ends when the app has shut down.
    pub fn subscribe(&self) -> Receiver<Request> {
        self.desk.board().subscribe()
    }

    /// The policy that holds in `scope` in this run.
    pub fn policy(&self, scope: &Scope) -> Result<Policy> {
        self.desk.policy(scope)
    }

    /// The stored policy and the history.
    pub fn records(&self) -> &Records {
        &self.desk.records
    }

    /// Refuses new requests, ends the waiting ones, and returns once the running ones have finished.
    pub fn shutdown(&self) {
        let mut serving = self.serving.lock();
        if let Some((server, _lock)) = serving.take() {
            self.desk.close();
            server.stop();
        }
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.shutdown();
    }
}
