//! Removing what no copy needs any more.
//!
//! A copy that is being taken has no record yet, so young files are spared. Putting an object again
//! makes it young. That and removing it exclude each other by a lock on the object's file.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use gix::ObjectId;

use super::{Result, Vault};
use crate::change::ChangeError;

/// Longer than any change runs, hooks included.
const YOUTH: Duration = Duration::from_secs(24 * 60 * 60);

impl Vault {
    /// Removes the old objects that `roots` do not need, and what crashes have left behind.
    pub fn retain(&self, roots: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let mut pending: Vec<_> = roots.into_iter().collect();
        let mut live = HashSet::new();
        while let Some(id) = pending.pop() {
            if live.insert(id)
                && let Some(links) = self.links(id)?
            {
                pending.extend(links.history.into_iter().chain(links.content));
            }
        }
        let live: HashSet<_> = live.into_iter().map(|id| self.store.path(id)).collect();
        sweep(&self.store.folder, &live).map_err(ChangeError::writing(&self.store.folder))
    }

    /// Makes an object young, and says whether it is here.
    pub fn renew(&self, id: ObjectId) -> bool {
        let path = self.store.path(id);
        let touch = || -> io::Result<bool> {
            let file = open_to_lock(&path)?;
            file.lock_shared()?;
            file.set_modified(SystemTime::now())?;
            // By name, in case it was removed before the lock. A power cut can leave it empty.
            Ok(path.metadata()?.len() > 0)
        };
        touch().unwrap_or(false)
    }
}

fn sweep(folder: &Path, live: &HashSet<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            sweep(&path, live)?;
        } else if !live.contains(&path) {
            remove_if_old(&path).or_else(|error| match error.kind() {
                io::ErrorKind::NotFound => Ok(()),
                _ => Err(error),
            })?;
        }
    }
    Ok(())
}

fn remove_if_old(path: &Path) -> io::Result<()> {
    let is_old = || -> io::Result<bool> {
        let age = path.metadata()?.modified()?.elapsed();
        Ok(age.is_ok_and(|age| age > YOUTH))
    };
    if is_old()? {
        let file = open_to_lock(path)?;
        if file.try_lock().is_ok() && is_old()? {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn open_to_lock(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).open(path)
}
