//! Answering the socket: a thread for each connection, and one for each call.

use std::collections::HashMap;
use std::io::{self, BufReader, Write};
use std::net::Shutdown;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use gitward_core_git::Cancel;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::value::RawValue;
use socket2::Socket;

use super::board::Caller;
use super::desk::{Desk, Waiter};
use crate::error::contained;
use crate::link::socket::{Listener, remove_traces};
use crate::link::{self, Call, LONGEST_CALL, Reply, Sent, VERSION};
use crate::{Error, MOST_OPEN_REQUESTS, Result, Scope};

const MOST_CALLS_PER_CONNECTION: usize = 2 * MOST_OPEN_REQUESTS;
/// Accepting fails while the process is out of file descriptors.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

pub(super) struct Server {
    folder: PathBuf,
    door: Arc<Door>,
    thread: JoinHandle<()>,
}

struct Door {
    listener: Listener,
    closed: AtomicBool,
    desk: Arc<Desk>,
}

struct Connection<'a> {
    id: u64,
    socket: &'a Socket,
    desk: &'a Arc<Desk>,
    writing: Mutex<()>,
    in_flight: Mutex<HashMap<u64, Cancel>>,
}

impl Server {
    pub fn start(folder: &Path, desk: &Arc<Desk>) -> io::Result<Self> {
        let door = Arc::new(Door {
            listener: Listener::bind(folder)?,
            closed: AtomicBool::new(false),
            desk: Arc::clone(desk),
        });
        let open_door = Arc::clone(&door);
        let thread = thread::Builder::new().spawn(move || open_door.accept_all())?;
        let folder = folder.to_owned();
        Ok(Self {
            folder,
            door,
            thread,
        })
    }

    /// Call this once the desk is closed. Calls in flight still get their answers.
    pub fn stop(self) {
        self.door.closed.store(true, Ordering::SeqCst);
        if self.door.listener.wake() {
            let _ = self.thread.join();
        }
        remove_traces(&self.folder);
    }
}

impl Door {
    fn accept_all(&self) {
        let sockets = &Mutex::new(HashMap::new());
        thread::scope(|threads| {
            threads.spawn(|| self.desk.keep_time());
            for id in 0.. {
                let accepted = self.listener.accept();
                if self.closed.load(Ordering::SeqCst) {
                    break;
                }
                let Ok(socket) = accepted.map(Arc::new) else {
                    thread::sleep(ACCEPT_RETRY);
                    continue;
                };
                sockets.lock().insert(id, Arc::clone(&socket));
                let serve = move || {
                    Connection::serve(id, &socket, &self.desk);
                    sockets.lock().remove(&id);
                };
                if thread::Builder::new().spawn_scoped(threads, serve).is_err() {
                    sockets.lock().remove(&id);
                }
            }
            for socket in sockets.lock().values() {
                let _ = socket.shutdown(Shutdown::Read);
            }
        });
    }
}

impl Connection<'_> {
    fn serve(id: u64, socket: &Socket, desk: &Arc<Desk>) {
        let connection = Connection {
            id,
            socket,
            desk,
            writing: Mutex::default(),
            in_flight: Mutex::default(),
        };
        let mut lines = BufReader::new(socket);
        thread::scope(|threads| {
            while let Some(line) = link::read_line(&mut lines, LONGEST_CALL)
                && let Ok(sent) = serde_json::from_slice::<Sent<&RawValue>>(&line)
            {
                if let Err(error) = connection.take(&sent, threads) {
                    connection.reply(sent.number, Err(error));
                }
            }
            connection
                .in_flight
                .lock()
                .values()
                .for_each(Cancel::cancel);
            desk.board().depart(id);
        });
        desk.board().departed.remove(&id);
        let _ = socket.shutdown(Shutdown::Both);
    }

    fn take<'s>(
        &'s self,
        sent: &Sent<&RawValue>,
        threads: &'s thread::Scope<'s, '_>,
    ) -> Result<()> {
        let call = (sent.version == VERSION).then(|| serde_json::from_str(sent.call.get()).ok());
        let call = call.flatten().ok_or(Error::OtherRelease)?;
        match call {
            Call::Cancel(number) => self.cancel(number),
            Call::Leave => self.desk.board().depart(self.id),
            call => self.start(sent.number, call, threads)?,
        }
        Ok(())
    }

    fn start<'s>(
        &'s self,
        number: u64,
        call: Call,
        threads: &'s thread::Scope<'s, '_>,
    ) -> Result<()> {
        let cancel = Cancel::default();
        let mut in_flight = self.in_flight.lock();
        if in_flight.len() >= MOST_CALLS_PER_CONNECTION {
            return Err(Error::TooManyRequests);
        }
        let cancelled = cancel.clone();
        let answer = move || {
            let answer = contained(|| self.answer(number, call, &cancelled));
            self.in_flight.lock().remove(&number);
            self.reply(number, answer);
        };
        (thread::Builder::new().spawn_scoped(threads, answer)).map_err(Error::Socket)?;
        in_flight.insert(number, cancel);
        Ok(())
    }

    /// The flag stops a request that is still being planned, and the board knows the others.
    fn cancel(&self, number: u64) {
        if let Some(cancel) = self.in_flight.lock().get(&number) {
            cancel.cancel();
        }
        self.desk.board().cancel(self.caller(number));
    }

    fn answer(&self, number: u64, call: Call, cancel: &Cancel) -> Result<Box<RawValue>> {
        let desk = self.desk;
        let waiter = |wait| Waiter {
            caller: self.caller(number),
            until: Instant::now().checked_add(wait),
            cancel,
        };
        match call {
            Call::Ask { proposal, wait } => json(desk.ask(proposal, &waiter(wait))?),
            Call::Follow { id, folders, wait } => {
                json(desk.follow(&id, &folders, &waiter(wait))?)
            }
            Call::Cancel(_) | Call::Leave => json(()),
            Call::Pending => json(desk.pending()),
            Call::Approve { id } => {
                desk.approve(&id, None)?;
                json(desk.wait(&id, &waiter(Duration::MAX))?)
            }
            Call::Decline { id, reason } => json(desk.decline(&id, reason.as_deref())?),
            Call::ApplyPolicy => json(desk.apply_policy()?),
            Call::OverallPolicy => json(desk.policy(&Scope::Overall)?),
        }
    }

    fn caller(&self, call: u64) -> Caller {
        Caller {
            connection: self.id,
            call,
        }
    }

    fn reply(&self, number: u64, answer: Result<Box<RawValue>>) {
        let answer = answer.map_err(Into::into);
        let written = link::to_line(&Reply { number, answer }).and_then(|line| {
            let _turn = self.writing.lock();
            (&mut &*self.socket).write_all(&line)
        });
        if written.is_err() {
            let _ = self.socket.shutdown(Shutdown::Both);
        }
    }
}

fn json(answer: impl Serialize) -> Result<Box<RawValue>> {
    serde_json::value::to_raw_value(&answer).map_err(|error| Error::Socket(error.into()))
}
