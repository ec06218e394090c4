//! The request log on stderr.
//!
//! A thread of its own writes it, because a client that never reads our stderr would otherwise stop
//! the server as soon as that pipe is full.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use tokio::sync::oneshot;

/// While this many lines wait, new ones are dropped.
const BACKLOG: usize = 1024;
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);

enum Entry {
    Line(String),
    /// Dropped once everything before it is written.
    Mark(oneshot::Sender<()>),
}

static ENTRIES: LazyLock<SyncSender<Entry>> = LazyLock::new(|| {
    let (sender, entries) = mpsc::sync_channel(BACKLOG);
    // Neither a missing thread nor a closed stderr is a reason to stop serving.
    let _ = thread::Builder::new().name("request-log".into()).spawn(|| {
        for entry in entries {
            match entry {
                Entry::Line(line) => drop(io::stderr().write_all(line.as_bytes())),
                Entry::Mark(mark) => drop(mark),
            }
        }
    });
    sender
});

pub(super) fn write(line: String) {
    let _ = ENTRIES.try_send(Entry::Line(line));
}

/// Waits briefly for the lines so far to be written.
pub(super) async fn flush() {
    let (mark, reached) = oneshot::channel();
    let _ = ENTRIES.try_send(Entry::Mark(mark));
    let _ = tokio::time::timeout(FLUSH_TIMEOUT, reached).await;
}
