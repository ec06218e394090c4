//! JSON-RPC lines to and from a child process.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use serde_json::Value;

use super::{Arrival, PATIENCE};

/// Who waits for which request id, since when. `None` once stdout has ended, so that nobody waits in vain.
type Waiting = Mutex<Option<HashMap<u64, (Sender<Arrival>, Instant)>>>;

pub(super) struct StdioLink {
    child: Mutex<Child>,
    stdin: Mutex<Option<ChildStdin>>,
    waiting: Arc<Waiting>,
    unclaimed: Mutex<Receiver<Value>>,
    stderr: Arc<Mutex<String>>,
    stderr_reader: Mutex<Option<JoinHandle<()>>>,
}

impl StdioLink {
    pub fn start(mut server: Command) -> Self {
        server
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = server
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {:?}: {error}", server.get_program()));
        let (stdout, errors) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());

        let stderr = Arc::<Mutex<String>>::default();
        let log = stderr.clone();
        let stderr_reader = thread::spawn(move || {
            for line in lines(errors) {
                *log.lock().unwrap() += &format!("{line}\n");
            }
        });

        let waiting = Arc::new(Mutex::new(Some(HashMap::new())));
        let (others, unclaimed) = channel();
        let (routes, log) = (waiting.clone(), stderr.clone());
        thread::spawn(move || {
            if let Err(stray) = deliver(stdout, &routes, &others) {
                *log.lock().unwrap() += &format!("(stdout held a line that is not JSON: {stray})");
            }
            routes.lock().unwrap().take();
        });

        Self {
            stdin: Mutex::new(child.stdin.take()),
            child: Mutex::new(child),
            waiting,
            unclaimed: Mutex::new(unclaimed),
            stderr,
            stderr_reader: Mutex::new(Some(stderr_reader)),
        }
    }

    pub fn request(&self, id: u64, request: &Value) -> Receiver<Arrival> {
        let (sender, reply) = channel();
        let line = format!("{request}\n");
        if let Some(waiting) = self.waiting.lock().unwrap().as_mut() {
            waiting.insert(id, (sender, Instant::now()));
        }
        self.write(line.as_bytes());
        reply
    }

    pub fn write(&self, bytes: &[u8]) {
        let mut stdin = self.stdin.lock().unwrap();
        // A server that has gone shows as a missing reply, which reports its stderr.
        stdin.as_mut().expect("closed").write_all(bytes).ok();
    }

    pub fn next_unclaimed(&self) -> Option<Value> {
        self.unclaimed.lock().unwrap().recv_timeout(PATIENCE).ok()
    }

    pub fn stderr(&self) -> String {
        self.stderr.lock().unwrap().clone()
    }

    pub fn process_id(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    pub fn close(&self) -> ExitStatus {
        self.stdin.lock().unwrap().take();
        let status = self.child.lock().unwrap().wait().unwrap();
        if let Some(reader) = self.stderr_reader.lock().unwrap().take() {
            reader.join().unwrap();
        }
        status
    }
}

impl Drop for StdioLink {
    fn drop(&mut self) {
        if let Ok(child) = self.child.get_mut() {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

fn lines(pipe: impl Read) -> impl Iterator<Item = String> {
    BufReader::with_capacity(1 << 16, pipe)
        .split(b'\n')
        .map_while(Result::ok)
        .map(|line| String::from_utf8_lossy(&line).into_owned())
}

/// Hands each message to whoever waits for it. Stops at a line that is not JSON, and returns it.
fn deliver(stdout: impl Read, waiting: &Waiting, others: &Sender<Value>) -> Result<(), String> {
    for line in lines(stdout) {
        let arrived = Instant::now();
        let message: Value = serde_json::from_str(&line).map_err(|_| line)?;
        let claimant = message["id"]
            .as_u64()
            .filter(|_| message.get("method").is_none())
            .and_then(|id| waiting.lock().unwrap().as_mut()?.remove(&id));
        match claimant {
            Some((claimant, sent)) => claimant.send((message, arrived - sent)).ok(),
            None => others.send(message).ok(),
        };
    }
    Ok(())
}
