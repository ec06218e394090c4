//! The bound on open connections, and who has to leave when it is reached.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

const MAX_CONNECTIONS: u32 = 512;
/// How long a new connection has to show its token, however many are waiting.
const GRACE: Duration = Duration::from_secs(1);

pub(crate) struct Places {
    free: Arc<Semaphore>,
    wanted: Arc<Notify>,
}

/// One connection's place. Until it is kept, a newcomer can take it.
pub(crate) struct Place {
    _permit: Option<OwnedSemaphorePermit>,
    wanted: Arc<Notify>,
    kept: CancellationToken,
}

impl Places {
    pub(crate) fn new() -> Self {
        Self {
            free: Arc::new(Semaphore::new(MAX_CONNECTIONS as usize)),
            wanted: Arc::default(),
        }
    }

    pub(crate) async fn take(&self) -> Place {
        if self.free.available_permits() == 0 {
            self.make_room();
        }
        Place {
            _permit: Arc::clone(&self.free).acquire_owned().await.ok(),
            wanted: Arc::clone(&self.wanted),
            kept: CancellationToken::new(),
        }
    }

    /// Has the oldest connection leave whose place is not kept.
    pub(crate) fn make_room(&self) {
        self.wanted.notify_one();
    }

    pub(crate) async fn all_free(&self) {
        let _ = self.free.acquire_many(MAX_CONNECTIONS).await;
    }
}

impl Place {
    /// Says that the connection is a real client's.
    pub(crate) fn keep(&self) {
        self.kept.cancel();
    }

    /// Ends when the connection has to make room.
    pub(crate) async fn lost(&self) {
        let wanted = async {
            tokio::time::sleep(GRACE).await;
            self.wanted.notified().await;
        };
        tokio::select! {
            biased;
            () = self.kept.cancelled() => {}
            () = wanted => return,
        }
        std::future::pending().await
    }
}
