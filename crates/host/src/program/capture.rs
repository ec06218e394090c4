//! Collecting what a child prints.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::thread;

use super::supervise::Event;

const CHUNK: usize = 64 * 1024;

/// One of a child's two output streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// The last bytes of a stream, up to a limit.
#[derive(Clone, Debug)]
pub struct Captured {
    buffer: Vec<u8>,
    limit: usize,
    total: usize,
}

impl Captured {
    /// An empty tail that keeps `limit` bytes.
    pub fn with_limit(limit: usize) -> Self {
        Self {
            buffer: Vec::new(),
            limit,
            total: 0,
        }
    }

    /// Appends bytes, dropping the oldest beyond the limit.
    pub fn push(&mut self, bytes: &[u8]) {
        self.total = self.total.saturating_add(bytes.len());
        self.buffer.extend_from_slice(bytes);
        // Trimming only at twice the limit keeps the copying linear.
        if self.buffer.len() / 2 > self.limit {
            self.buffer.drain(..self.buffer.len() - self.limit);
        }
    }

    /// What was kept.
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.buffer.len().saturating_sub(self.limit)..]
    }

    /// What was kept, as text.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }

    /// Whether the start of the stream was dropped.
    pub fn is_truncated(&self) -> bool {
        self.total > self.limit
    }
}

/// A pipe from a child, read by a thread.
///
/// End of file cannot tell when the child's output is complete, because a background process may
/// keep the pipe open. So once the child has exited we write a random mark into the pipe
/// ourselves: all that the child printed comes before it.
pub(super) struct Tap {
    writer: PipeWriter,
    mark: Arc<Mark>,
}

struct Mark {
    bytes: [u8; 8],
    sent: AtomicBool,
}

impl Tap {
    /// Returns the tap, and the end of the pipe to give to the child.
    pub(super) fn open(
        stream: Stream,
        events: SyncSender<Event>,
    ) -> io::Result<(Self, PipeWriter)> {
        let (mut reader, writer) = io::pipe()?;
        let for_child = writer.try_clone()?;
        let mark = Arc::new(Mark {
            bytes: RandomState::new().hash_one(0).to_le_bytes(),
            sent: AtomicBool::new(false),
        });
        let awaited = Arc::clone(&mark);
        thread::Builder::new().spawn(move || {
            read_to_mark(&mut reader, &awaited, |bytes| {
                let _ = events.send(Event::Output(stream, bytes));
            });
            drop(events);
            // A background process would die of SIGPIPE if nobody read on.
            let _ = io::copy(&mut reader, &mut io::sink());
        })?;
        Ok((Self { writer, mark }, for_child))
    }

    /// Marks the end of the output. Blocks while the pipe is full.
    pub(super) fn finish(mut self) {
        self.mark.sent.store(true, Ordering::SeqCst);
        let _ = self.writer.write_all(&self.mark.bytes);
    }
}

fn read_to_mark(reader: &mut PipeReader, mark: &Mark, mut deliver: impl FnMut(Vec<u8>)) {
    let mut chunk = vec![0; CHUNK];
    let mut pending = Vec::new();
    loop {
        match reader.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => break,
            Ok(length) => pending.extend_from_slice(&chunk[..length]),
        }
        if !mark.sent.load(Ordering::SeqCst) {
            deliver(std::mem::take(&mut pending));
        } else if let Some(end) = pending.array_windows().position(|w| *w == mark.bytes) {
            pending.truncate(end);
            break;
        }
    }
    if !pending.is_empty() {
        deliver(pending);
    }
}
