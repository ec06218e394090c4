//! Telling a passing fault from a refusal, and trying again. git reports both in words alone.

use std::thread;
use std::time::{Duration, Instant};

use super::{MirrorError, Remotes, Result};
use crate::git_program::GitError;

const RETRIES: u32 = 3;
const CANCEL_CHECK: Duration = Duration::from_millis(25);

const PASSING_STATUSES: [&str; 6] = ["408", "429", "500", "502", "503", "504"];
/// What precedes an HTTP status in the words of curl, git and git-lfs.
const BEFORE_STATUS: [&str; 3] = ["returned error: ", "failed; http ", "from http "];
const BROKEN_CONNECTION: [&str; 20] = [
    "broken pipe",
    "connection closed",
    "connection refused",
    "connection reset",
    "connection timed out",
    "could not resolve",
    "early eof",
    "empty reply from server",
    "failed to connect",
    "gnutls_handshake() failed",
    "hung up unexpectedly",
    "network is unreachable",
    "no route to host",
    "non-properly terminated",
    "not closed cleanly",
    "server error: ",
    "ssl_error_syscall",
    "transfer closed",
    "unexpected disconnect",
    "unexpected eof",
];
/// A remote that refuses often hangs up too.
const REFUSAL: [&str; 5] = [
    "authentication fail",
    "declined",
    "denied",
    "host key verification",
    "not found",
];
const TOO_LARGE: [&str; 7] = [
    "entity too large",
    "exceeds maximum allowed size",
    "maximum pack size",
    "pack too large",
    "push is too large",
    "push size limit",
    "push was rejected because it is larger",
];

fn mentions(said: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| said.contains(phrase))
}

fn http_status(said: &str) -> Option<&str> {
    let after = |words| said.rsplit_once(words)?.1.get(..3);
    BEFORE_STATUS.into_iter().find_map(after)
}

/// Whether a smaller push might be taken.
pub(super) fn is_too_large(said: &str) -> bool {
    let said = said.to_lowercase();
    http_status(&said) == Some("413") || mentions(&said, &TOO_LARGE)
}

/// A timeout is not passing: it has had its time already.
fn is_passing(error: &MirrorError) -> bool {
    let MirrorError::Git(GitError::Failed(said)) = error else {
        return false;
    };
    let said = said.to_lowercase();
    match http_status(&said) {
        Some(status) => PASSING_STATUSES.contains(&status),
        None => {
            mentions(&said, &BROKEN_CONNECTION)
                && !mentions(&said, &REFUSAL)
                && !is_too_large(&said)
        }
    }
}

impl Remotes {
    /// Repeats `attempt` while it meets passing faults, pausing three times as long each time.
    pub(super) fn retrying<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        for retry in 0..RETRIES {
            match attempt() {
                Err(error) if is_passing(&error) => {
                    self.pause(self.timeouts.backoff * 3_u32.pow(retry))?;
                }
                outcome => return outcome,
            }
        }
        attempt()
    }

    fn pause(&self, length: Duration) -> Result<()> {
        let start = Instant::now();
        while let Some(left) = length.checked_sub(start.elapsed()) {
            if self.cancel.is_cancelled() {
                return Err(GitError::Cancelled.into());
            }
            thread::sleep(left.min(CANCEL_CHECK));
        }
        Ok(())
    }
}
