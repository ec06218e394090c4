//! A value that is loaded from files, and loaded again when any of them changes.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Charge, Memory, Stamp};
use crate::{Error, Result};

/// The files and folders that a value depends on, whether they exist or not.
#[derive(Default)]
pub(crate) struct Sources {
    stamps: Vec<(PathBuf, Stamp)>,
    charge: Option<Charge>,
}

impl Sources {
    /// Records a dependency. Call it before reading `path`, so that a write in between is noticed.
    pub fn add(&mut self, path: impl Into<PathBuf>) {
        let path = path.into();
        let stamp = Stamp::of(&path);
        self.stamps.push((path, stamp));
    }

    /// Records a dependency and reads it. `None` if it is not a regular file.
    pub fn read(&mut self, path: &Path) -> Result<Option<Vec<u8>>> {
        self.add(path);
        read_if_file(path)
    }

    /// Records a dependency and has `map` map it. A mapping shows every later write by itself, so
    /// if that succeeds, the file's times do not count.
    pub fn map<T>(&mut self, path: PathBuf, map: impl FnOnce(&Path) -> Option<T>) -> Option<T> {
        let (whole, extent) = (Stamp::of(&path), Stamp::of_extent(&path));
        let mapped = map(&path);
        let stamp = if mapped.is_some() { extent } else { whole };
        self.stamps.push((path, stamp));
        mapped
    }

    /// Records a folder and everything below it.
    pub fn add_tree(&mut self, folder: &Path) {
        self.add(folder);
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.add_tree(&entry.path());
            } else {
                self.add(entry.path());
            }
        }
    }

    /// Counts a value of `bytes`, and the dependencies recorded so far, against the budget for as
    /// long as the value is cached.
    pub fn charge(&mut self, memory: &Arc<Memory>, bytes: usize) {
        let paths: usize = self.stamps.iter().map(|(path, _)| path.capacity()).sum();
        let stamps = self.stamps.capacity() * size_of::<(PathBuf, Stamp)>();
        self.charge = Some(memory.charge(bytes + paths + stamps));
    }

    pub fn unchanged(&self) -> bool {
        self.stamps
            .iter()
            .all(|(path, stamp)| stamp.still_holds(path))
    }
}

/// A cached value that is checked against its [`Sources`] each time it is asked for.
pub(crate) struct Fresh<T>(Mutex<Option<(Arc<T>, Sources)>>);

impl<T> Fresh<T> {
    /// Returns the cached value if its sources are unchanged, and otherwise calls `load`.
    pub fn get(&self, load: impl FnOnce(&mut Sources) -> Result<T>) -> Result<Arc<T>> {
        self.get_or_renew(|sources, _| load(sources).map(Arc::new))
    }

    /// Whether a value was loaded, and its sources may have changed since.
    pub fn is_outdated(&self) -> bool {
        (self.0.lock().as_ref()).is_some_and(|(_, sources)| !sources.unchanged())
    }

    /// Like [`get`](Self::get), but `renew` sees the outdated value and may keep it or its parts.
    pub fn get_or_renew(
        &self,
        renew: impl FnOnce(&mut Sources, Option<&Arc<T>>) -> Result<Arc<T>>,
    ) -> Result<Arc<T>> {
        let mut slot = self.0.lock();
        if let Some((value, sources)) = &*slot
            && sources.unchanged()
        {
            return Ok(Arc::clone(value));
        }
        let mut sources = Sources::default();
        let value = renew(&mut sources, slot.as_ref().map(|(value, _)| value))?;
        *slot = Some((Arc::clone(&value), sources));
        Ok(value)
    }
}

impl<T> Default for Fresh<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

/// The content of `path`, following symlinks. `None` if it is not a regular file.
pub(crate) fn read_if_file(path: &Path) -> Result<Option<Vec<u8>>> {
    // Opening a FIFO would wait for a writer.
    if !path.is_file() {
        return Ok(None);
    }
    match std::fs::read(path) {
        Ok(content) => Ok(Some(content)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io(path, error)),
    }
}
