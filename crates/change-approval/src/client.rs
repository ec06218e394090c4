//! Reaching the app from another process.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::net::Shutdown;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use gitward_core_git::change::Outcome;
use gitward_core_git::{Access, Cancel};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use socket2::Socket;

use crate::link::{self, Call, LONGEST_CALL, LONGEST_REPLY, Reply, Sent, VERSION};
use crate::proposal::Folders;
use crate::{Error, FOLDER, Policy, Progress, Proposal, Request, Result, State};

/// How long the app may take, beyond the time that it is asked to wait.
const PATIENCE: Duration = Duration::from_secs(30);
/// A [`Cancel`] cannot be waited on. A reply is seen at once, whatever this is.
const CANCEL_CHECK: Duration = Duration::from_millis(20);

/// Who waits for which reply; `None` once the connection has ended.
type Waiting = Mutex<Option<HashMap<u64, Sender<Reply>>>>;

/// One connection to the app, which many threads can use at once. It writes no file.
///
/// When it is dropped, or its process dies, the requests that only it wanted are
/// withdrawn.
pub struct AppClient {
    socket: Arc<Socket>,
    writing: Mutex<()>,
    waiting: Arc<Waiting>,
    next_number: AtomicU64,
}

impl AppClient {
    /// Connects to the app of the state folder `state`, or fails with [`Error::NotRunning`].
    pub fn connect(state: &Path) -> Result<Self> {
        let socket = Arc::new(link::socket::connect(&state.join(FOLDER))?);
        let waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let (from, to) = (Arc::clone(&socket), Arc::clone(&waiting));
        (std::thread::Builder::new().spawn(move || hand_out_replies(&from, &to)))
            .map_err(Error::Socket)?;
        Ok(Self {
            socket,
            writing: Mutex::default(),
            waiting,
            next_number: AtomicU64::default(),
        })
    }

    /// Whether the app is still at the other end.
    pub fn is_connected(&self) -> bool {
        self.waiting.lock().is_some()
    }

    /// Withdraws whatever this connection has asked, or still asks, of a person. Calls for changes
    /// that need no approval are answered as usual.
    pub fn leave(&self) {
        let _ = self.send(
            self.next_number.fetch_add(1, Ordering::Relaxed),
            Call::Leave,
        );
    }

    fn close(&self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    /// Asks for a change, and waits up to `wait` for it to end. `cancel` withdraws it, unless it
    /// has begun to run.
    pub fn ask(&self, proposal: Proposal, wait: Duration, cancel: &Cancel) -> Result<Progress> {
        self.call(Call::Ask { proposal, wait }, wait, cancel)
    }

    /// Waits up to `wait` for a request to end. One outside `access` is unknown.
    pub fn follow(
        &self,
        id: &str,
        access: &Access,
        wait: Duration,
        cancel: &Cancel,
    ) -> Result<Progress> {
        let (id, folders) = (id.to_owned(), Folders::of(access));
        self.call(Call::Follow { id, folders, wait }, wait, cancel)
    }

    /// The requests that wait for a person, oldest first.
    pub fn pending(&self) -> Result<Vec<Request>> {
        self.quick(Call::Pending)
    }

    /// Approves a request and waits for its end. Any end but done, such as stale, is an error.
    pub fn approve(&self, id: &str) -> Result<Outcome> {
        let approve = Call::Approve { id: id.to_owned() };
        let ended: Progress = self.call(approve, Duration::MAX, &Cancel::default())?;
        match ended.state {
            State::Done { outcome } => Ok(*outcome),
            _ => Err(ended.failure().map_or(Error::Disconnected, Error::from)),
        }
    }

    /// Declines a request. The agent is told `reason`.
    pub fn decline(&self, id: &str, reason: Option<&str>) -> Result<()> {
        let (id, reason) = (id.to_owned(), reason.map(str::to_owned));
        self.quick(Call::Decline { id, reason })
    }

    /// The overall policy of this run, which need not be the stored one.
    pub fn overall_policy(&self) -> Result<Policy> {
        self.quick(Call::OverallPolicy)
    }

    pub(crate) fn apply_policy(&self) -> Result<()> {
        self.quick(Call::ApplyPolicy)
    }

    fn quick<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        self.call(call, Duration::ZERO, &Cancel::default())
    }

    fn call<T: DeserializeOwned>(&self, call: Call, wait: Duration, cancel: &Cancel) -> Result<T> {
        let number = self.next_number.fetch_add(1, Ordering::Relaxed);
        let (sender, replies) = mpsc::channel();
        (self.waiting.lock().as_mut().ok_or(Error::NotRunning)?).insert(number, sender);
        let reply = self.send(number, call).and_then(|()| {
            let started = Instant::now();
            let why = loop {
                match replies.recv_timeout(CANCEL_CHECK) {
                    _ if cancel.is_cancelled() => break gitward_core_git::Error::Cancelled.into(),
                    Ok(reply) => return Ok(reply),
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Disconnected),
                    _ if started.elapsed() > wait.saturating_add(PATIENCE) => {
                        break Error::NoAnswer;
                    }
                    _ => {}
                }
            };
            self.send(number, Call::Cancel(number)).and(Err(why))
        });
        if let Some(waiting) = self.waiting.lock().as_mut() {
            waiting.remove(&number);
        }
        serde_json::from_str(reply?.answer?.get()).map_err(|_| Error::OtherRelease)
    }

    fn send(&self, number: u64, call: Call) -> Result<()> {
        let sent = Sent {
            version: VERSION,
            number,
            call,
        };
        let line = link::to_line(&sent).map_err(Error::Socket)?;
        if line.len() > LONGEST_CALL {
            return Err(Error::TooLarge);
        }
        let _turn = self.writing.lock();
        (&*self.socket).write_all(&line).map_err(|_| {
            // Nothing can follow half a line.
            self.close();
            Error::NotRunning
        })
    }
}

impl Drop for AppClient {
    fn drop(&mut self) {
        self.close();
    }
}

fn hand_out_replies(socket: &Socket, waiting: &Waiting) {
    let mut lines = BufReader::new(socket);
    while let Some(line) = link::read_line(&mut lines, LONGEST_REPLY)
        && let Ok(reply) = serde_json::from_slice::<Reply>(&line)
    {
        if let Some(caller) = waiting
            .lock()
            .as_ref()
            .and_then(|all| all.get(&reply.number))
        {
            let _ = caller.send(reply);
        }
    }
    let _ = socket.shutdown(Shutdown::Both);
    *waiting.lock() = None;
}
