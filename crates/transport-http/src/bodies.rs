//! Reads the bodies of requests, within a bound on each and one on all together.

use gitward_mcp_protocol::serve::{MAX_MESSAGE_BYTES, Session};
use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::{Body as _, Incoming};
use hyper::header::{HeaderValue, RETRY_AFTER};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::reply::{self, Reply};

/// This much of a body is always taken, so that large requests never crowd out the usual ones.
const OWN_BYTES: usize = 64 << 10;
const SHARED_BYTES: usize = 64 << 20;

/// The bytes that are free for large bodies.
pub(crate) struct Bodies(Semaphore);

/// A whole body. Its share is free again when it is dropped.
pub(crate) struct Body<'a> {
    pub bytes: Vec<u8>,
    _share: Vec<SemaphorePermit<'a>>,
}

impl Default for Bodies {
    fn default() -> Self {
        Self(Semaphore::new(SHARED_BYTES))
    }
}

impl Bodies {
    /// Refuses rather than waits: half-read bodies would otherwise wait for each other.
    pub async fn read(
        &self,
        mut body: Incoming,
        session: &Session,
    ) -> Result<Body<'_>, Box<Reply>> {
        let (mut bytes, mut share) = (Vec::new(), Vec::new());
        loop {
            if body.size_hint().lower().saturating_add(bytes.len() as u64)
                > MAX_MESSAGE_BYTES as u64
            {
                let error = session.too_long(b"").to_string();
                return Err(reply::json(StatusCode::PAYLOAD_TOO_LARGE, error).into());
            }
            let Some(frame) = body.frame().await else {
                return Ok(Body {
                    bytes,
                    _share: share,
                });
            };
            let frame = frame.map_err(|error| {
                let message = format!("The body could not be read: {error}.");
                reply::refusal(StatusCode::BAD_REQUEST, &message)
            })?;
            bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
            while bytes.len() > (1 + share.len()) * OWN_BYTES {
                share.push(
                    self.0
                        .try_acquire_many(OWN_BYTES as u32)
                        .map_err(|_| crowded())?,
                );
            }
        }
    }
}

fn crowded() -> Reply {
    let message = "Too many large requests are under way. Send this one again in a moment.";
    let mut refusal = reply::refusal(StatusCode::SERVICE_UNAVAILABLE, message);
    (refusal.headers_mut()).insert(RETRY_AFTER, HeaderValue::from_static("1"));
    refusal
}
