//! Serves any tool set on stdin and stdout, one JSON-RPC message per line.
//!
//! [`serve()`] is the whole API. It blocks, and brings its own runtime.
//!
//! ```no_run
//! use gitward_mcp_protocol::{Server, ToolSet};
//!
//! gitward_transport_stdio::serve(Server::new("example", "1.0.0", ToolSet::default()))?;
//! // The client has gone. Finish any background work here.
//! # Ok::<(), std::io::Error>(())
//! ```

mod input;
mod output;

use std::io;
use std::sync::Arc;

use gitward_mcp_protocol::Server;
use gitward_mcp_protocol::serve::{self, Incoming, Message, Request, Session};
use rmcp::model::{GetMeta, ServerJsonRpcMessage};
use rmcp::service::{RequestContext, serve_directly};
use rmcp::{Peer, RoleServer, ServerHandler, Service};
use tokio::sync::Semaphore;

use crate::input::{Input, Line};
use crate::output::Output;

/// With this many lines unanswered, reading pauses.
const MAX_UNANSWERED: u32 = 4096;
/// A line counts once more for each of these that it holds, which bounds their bytes too.
const BYTES_PER_PLACE: usize = 16 << 10;

/// Serves until the client leaves or the process is told to end.
///
/// At the end of stdin, the requests already read are still answered. On SIGTERM, or when stdout is
/// closed, they are cancelled. After this returns SIGTERM has no effect, so that the caller can
/// finish its own work.
pub fn serve(server: Server) -> io::Result<()> {
    let runtime = serve::runtime()?;
    let outcome = runtime.block_on(run(Arc::new(server)));
    // Dropping it would wait for a read of stdin that may never end.
    runtime.shutdown_background();
    outcome
}

async fn run(server: Arc<Server>) -> io::Result<()> {
    let terminated = termination()?;
    let (reader, writer) = rmcp::transport::io::stdio_pipes();
    let output = Output::new(writer);
    let notifier = serve_directly(Notifier, output.clone(), None);
    let link = Link {
        session: Session::new(&server),
        peer: notifier.peer().clone(),
        output,
    };
    let outcome = tokio::select! {
        outcome = link.answer_all(Input::new(reader)) => outcome,
        () = link.output.closed() => Ok(()),
        () = terminated => Ok(()),
    };
    link.session.close();
    server.stop().await;
    outcome
}

#[cfg(unix)]
fn termination() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut signal = signal(SignalKind::terminate())?;
    Ok(async move {
        signal.recv().await;
    })
}

#[cfg(not(unix))]
fn termination() -> io::Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}

/// rmcp's own loop only carries notifications out. It has no batches, and it abandons calls five
/// seconds after the end of input, so requests go to rmcp's dispatch from [`Link`] instead.
struct Notifier;

impl ServerHandler for Notifier {}

#[derive(Clone)]
struct Link {
    session: Session,
    peer: Peer<RoleServer>,
    output: Output,
}

impl Link {
    async fn answer_all(&self, mut input: Input) -> io::Result<()> {
        let unanswered = Arc::new(Semaphore::new(MAX_UNANSWERED as usize));
        while let Some(line) = input.next_line().await? {
            let (Line::Whole(bytes) | Line::TooLong(bytes)) = &line;
            let places = 1 + (bytes.len() / BYTES_PER_PLACE) as u32;
            let place = Arc::clone(&unanswered).acquire_many_owned(places).await;
            let incoming = match line {
                Line::Whole(bytes) => self.session.receive(&bytes),
                Line::TooLong(start) => {
                    Incoming::One(Message::Refused(self.session.too_long(&start)))
                }
            };
            let link = self.clone();
            tokio::spawn(async move {
                link.answer(incoming).await;
                drop(place);
            });
        }
        self.session.close();
        let _all_answered = unanswered.acquire_many(MAX_UNANSWERED).await;
        Ok(())
    }

    async fn answer(&self, incoming: Incoming) {
        match incoming {
            Incoming::One(message) => {
                // A request is logged when its handler is dropped. The answer need not wait for that.
                let _logged_afterwards = match &message {
                    Message::Request(request) => Some(request.handler.clone()),
                    _ => None,
                };
                if let Some(reply) = self.clone().reply_to(message).await {
                    self.output.send_line(reply).await;
                }
            }
            Incoming::Batch(messages) => {
                let replies = messages.into_iter().map(|one| self.clone().reply_to(one));
                if let Some(replies) = serve::answer_batch(replies.collect()).await {
                    self.output.send_line(replies).await;
                }
            }
        }
    }

    async fn reply_to(self, message: Message) -> Option<String> {
        let Request { message, handler } = match message {
            Message::Request(request) => *request,
            Message::Refused(reply) => return Some(reply.to_string()),
            Message::Noted => return None,
        };
        let mut context = RequestContext::new(message.id.clone(), self.peer);
        context.meta = message.request.get_meta().clone();
        let reply = match handler.handle_request(message.request, context).await {
            _ if handler.is_withdrawn() => return None,
            Ok(result) => ServerJsonRpcMessage::response(result, message.id),
            Err(error) => ServerJsonRpcMessage::error(error, Some(message.id)),
        };
        serde_json::to_string(&reply).ok()
    }
}
