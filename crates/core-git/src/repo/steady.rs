//! Reading a worktree in which somebody else is using git.
//!
//! A read takes no lock, and looks at `HEAD`, the index and the files one after another. If git
//! moves on in between, the parts add up to a state that never was, so the read starts again.

use std::io::ErrorKind;
use std::thread::sleep;
use std::time::Duration;

use gix::ObjectId;

use crate::cache::Identity;
use crate::{Error, Repo, Result};

/// A worktree that never rests gets the last answer, which is no worse than git's own.
const ATTEMPTS: u32 = 5;
/// A checkout deletes each file before it writes it. The wait for it doubles from this.
const FIRST_PAUSE: Duration = Duration::from_millis(20);
/// An older lock is waiting for a person, or was left behind.
const LIVE_LOCK: Duration = Duration::from_secs(5);

impl Repo {
    /// Runs `read`, and again if `HEAD` or the index changed meanwhile. It is for an answer that is
    /// put together from several reads, and also waits briefly for a git that is still writing.
    pub fn at_one_moment<T>(&self, read: impl Fn() -> T) -> T {
        self.repeat(read, |_| self.git_is_writing())
    }

    /// The same for one read, which waits only if it missed a file that git may be replacing.
    pub(crate) fn read_steadily<T>(&self, read: impl Fn() -> Result<T>) -> Result<T> {
        self.repeat(read, |outcome| match outcome {
            Err(Error::Io { source, .. }) => source.kind() == ErrorKind::NotFound,
            Err(Error::PathNotFound { .. }) => self.git_is_writing(),
            _ => false,
        })
    }

    fn repeat<T>(&self, read: impl Fn() -> T, is_premature: impl Fn(&T) -> bool) -> T {
        for attempt in 0..ATTEMPTS - 1 {
            let before = self.position();
            let outcome = read();
            if self.cancel.is_cancelled() {
                return outcome;
            } else if is_premature(&outcome) {
                sleep(FIRST_PAUSE * (1 << attempt));
            } else if self.position() == before {
                return outcome;
            }
        }
        read()
    }

    fn git_is_writing(&self) -> bool {
        let lock = self.location.git_dir.join("index.lock").metadata();
        (lock.and_then(|lock| lock.modified()))
            .is_ok_and(|taken| taken.elapsed().is_ok_and(|age| age < LIVE_LOCK))
    }

    fn position(&self) -> (Option<ObjectId>, Option<Identity>) {
        let head = self.refs().head().ok().and_then(|head| head.id);
        (head, Identity::of(&self.location.git_dir.join("index")))
    }
}
