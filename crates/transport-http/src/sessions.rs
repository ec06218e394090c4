//! The sessions of clients that shook hands.
//!
//! rmcp's own sessions answer only with event streams and expire after five quiet minutes. These
//! hold no more than a client's name, locale and calls, so they can last as long as the server.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use gitward_mcp_protocol::serve::Session;
use hyper::header::HeaderValue;

/// Clients often leave without saying so. Beyond this, the longest unused session is ended.
const MAX_SESSIONS: usize = 4096;

type ById = HashMap<HeaderValue, (Session, Instant)>;

#[derive(Default)]
pub(crate) struct Sessions(Mutex<ById>);

impl Sessions {
    /// Keeps `session` and gives its id, unless the system has no randomness to make one from.
    pub(crate) fn add(&self, session: Session) -> Option<HeaderValue> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).ok()?;
        let id = HeaderValue::try_from(format!("{:032x}", u128::from_le_bytes(random))).ok()?;
        if let Some(oldest) = self.oldest_if_full() {
            self.end(&oldest);
        }
        self.lock().insert(id.clone(), (session, Instant::now()));
        Some(id)
    }

    pub(crate) fn get(&self, id: &HeaderValue) -> Option<Session> {
        let mut sessions = self.lock();
        let (session, last_used) = sessions.get_mut(id)?;
        *last_used = Instant::now();
        Some(session.clone())
    }

    pub(crate) fn end(&self, id: &HeaderValue) {
        let ended = self.lock().remove(id);
        if let Some((session, _)) = ended {
            session.close();
        }
    }

    pub(crate) fn end_all(&self) {
        let ended = std::mem::take(&mut *self.lock());
        ended.values().for_each(|(session, _)| session.close());
    }

    fn oldest_if_full(&self) -> Option<HeaderValue> {
        let sessions = Some(self.lock()).filter(|sessions| sessions.len() >= MAX_SESSIONS)?;
        let (id, _) = sessions
            .iter()
            .min_by_key(|(_, (_, last_used))| last_used)?;
        Some(id.clone())
    }

    fn lock(&self) -> MutexGuard<'_, ById> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
