//! Taking turns with other processes.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::Cancel;

const RETRY: Duration = Duration::from_millis(10);

/// An exclusive advisory lock on an empty file, held until it is dropped.
///
/// The system releases it when its holder dies, so it is never stale. If the holder is killed
/// while a [`Program`](crate::Program) that is [`holding`](crate::Program::holding) it still runs,
/// it lasts until that program is gone too.
#[derive(Debug)]
pub struct FileLock(File);

impl FileLock {
    /// Takes the lock, waiting for as long as someone else has it.
    pub fn acquire(path: &Path) -> io::Result<Self> {
        let file = open(path)?;
        file.lock()?;
        Ok(Self(file))
    }

    /// Like [`acquire`](Self::acquire), but any number of holders can have it this way at once.
    pub fn acquire_shared(path: &Path) -> io::Result<Self> {
        let file = open(path)?;
        file.lock_shared()?;
        Ok(Self(file))
    }

    /// Takes the lock, or returns `None` if someone else has it.
    pub fn try_acquire(path: &Path) -> io::Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Takes the lock, or returns `None` once `patience` runs out or `cancel` is set.
    pub fn acquire_within(
        path: &Path,
        patience: Duration,
        cancel: &Cancel,
    ) -> io::Result<Option<Self>> {
        let start = Instant::now();
        loop {
            let lock = Self::try_acquire(path)?;
            if lock.is_some() || cancel.is_cancelled() || start.elapsed() >= patience {
                return Ok(lock);
            }
            std::thread::sleep(RETRY);
        }
    }

    /// Another handle to the same open file, and so to the same lock.
    pub(crate) fn share(&self) -> io::Result<File> {
        self.0.try_clone()
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread is just starting has a copy of
        // every open file.
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
}
