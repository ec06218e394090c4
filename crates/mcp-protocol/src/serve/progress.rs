//! Forwards a handler's progress to a client that asked for it.

use std::time::Duration;

use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};
use tokio::sync::watch;

use crate::context::Progress;

/// A quiet call still shows this often that it is alive.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// MCP wants each notification's number above the last, even when no more work is done.
const NUDGE: f64 = 1.0 / 1024.0;

/// Returns once the handler has ended and its last report is sent.
pub(super) async fn forward(
    mut reports: watch::Receiver<Progress>,
    token: ProgressToken,
    peer: &Peer<RoleServer>,
) {
    let mut sent = -NUDGE;
    while !matches!(
        tokio::time::timeout(HEARTBEAT, reports.changed()).await,
        Ok(Err(_))
    ) {
        let report = reports.borrow_and_update().clone();
        sent = (report.done as f64).max(sent + NUDGE);
        let mut notification = ProgressNotificationParam::new(token.clone(), sent);
        notification.total = report.total.map(|total| total as f64);
        notification.message = report.message;
        if peer.notify_progress(notification).await.is_err() {
            return;
        }
    }
}
