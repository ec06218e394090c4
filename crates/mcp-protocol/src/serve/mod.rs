//! What a transport needs. Programs that only declare tools use [`Server`] and nothing else here.
//!
//! A transport opens a [`Session`] per client and gives it each message as bytes. The session
//! answers what it must refuse, and turns the rest into [`Request`]s that rmcp dispatches.

mod census;
mod handler;
mod log;
mod message;
mod progress;
mod session;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

pub use self::handler::Handler;
pub use self::message::{Incoming, Message, Request};
pub use self::session::Session;
use crate::{ToolError, ToolSet};

/// The longest message that a transport reads.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// Clients give up at 60 s. The promise is an answer within 50, so stop a little before that.
const DEADLINE: Duration = Duration::from_secs(49);
const WORKING_CALLS: u32 = 64;
const WAITING_CALLS: u32 = 256;
/// How long a stopping server waits for handlers that have been told to stop.
const GRACE: Duration = Duration::from_secs(5);
/// Handlers get as much stack as a main thread, where the `call` command runs them.
const STACK_BYTES: usize = 8 << 20;

type Gate = dyn Fn(Option<&str>) -> Result<(), ToolError> + Send + Sync;

/// A tool set under a name, ready for any transport.
#[must_use]
pub struct Server {
    name: String,
    version: String,
    instructions: Option<String>,
    tools: ToolSet,
    gate: Option<Box<Gate>>,
    deadline: Duration,
    working: Arc<Semaphore>,
    waiting: Arc<Semaphore>,
    stopping: CancellationToken,
}

impl Server {
    /// `name` and `version` are what clients are told.
    pub fn new(name: impl Into<String>, version: impl Into<String>, tools: ToolSet) -> Self {
        Self {
            name: name.into(),
            version: version.into(),
            instructions: None,
            tools,
            gate: None,
            deadline: DEADLINE,
            working: Arc::new(Semaphore::new(WORKING_CALLS as usize)),
            waiting: Arc::new(Semaphore::new(WAITING_CALLS as usize)),
            stopping: CancellationToken::new(),
        }
    }

    /// Advice to the model on how the tools fit together.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = Some(instructions.into());
        self
    }

    /// Asks `gate(locale)` before every request, `initialize` included. A refusal is JSON-RPC error
    /// -32001. Keep it quick: it runs on the thread that moves messages.
    pub fn gate(
        mut self,
        gate: impl Fn(Option<&str>) -> Result<(), ToolError> + Send + Sync + 'static,
    ) -> Self {
        self.gate = Some(Box::new(gate));
        self
    }

    /// Changes how long a call may take before it is cancelled and answered with `timed_out`.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.deadline = deadline;
        self
    }

    /// For transports: cancels every call, and gives the handlers a few seconds to end cleanly.
    pub async fn stop(&self) {
        self.stopping.cancel();
        let idle = async {
            let _working = self.working.acquire_many(WORKING_CALLS).await;
            let _waiting = self.waiting.acquire_many(WAITING_CALLS).await;
        };
        // A handler that ignores its cancellation must not keep the process alive.
        let _ = tokio::time::timeout(GRACE, idle).await;
        log::flush().await;
    }
}

/// The runtime for a transport: one thread moves messages, and handlers get threads on demand.
pub fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()
}

/// Runs the messages of a batch side by side, and joins the answers, if any, into a JSON array.
pub async fn answer_batch(
    answers: Vec<impl Future<Output = Option<String>> + Send + 'static>,
) -> Option<String> {
    let mut texts = Vec::new();
    let mut running: JoinSet<_> = (answers.into_iter().enumerate())
        .map(|(index, answer)| async move { Some((index, answer.await?)) })
        .collect();
    while let Some(answer) = running.join_next().await {
        texts.extend(answer.ok().flatten());
    }
    texts.sort_unstable_by_key(|&(index, _)| index);
    let texts: Vec<String> = texts.into_iter().map(|(_, text)| text).collect();
    (!texts.is_empty()).then(|| format!("[{}]", texts.join(",")))
}
