//! Tokens and keys, each in a private file.

use std::path::PathBuf;
use std::{fs, io};

use gitward_host::{Access, FileLock, write_atomic};
use subtle::ConstantTimeEq;

use crate::{Error, Result};

/// A random token or key in a file that only its owner can read.
///
/// The value is never held in memory between calls, so one that another process has regenerated
/// applies at once.
#[derive(Clone, Debug)]
pub struct Secret {
    path: PathBuf,
    prefix: &'static str,
    random_bytes: usize,
}

impl Secret {
    pub(crate) fn new(path: PathBuf, prefix: &'static str, random_bytes: usize) -> Self {
        Self {
            path,
            prefix,
            random_bytes,
        }
    }

    /// The value, made on first use. Processes that race to make it all get the same one.
    pub fn reveal(&self) -> Result<String> {
        if let Some(value) = self.read()? {
            return Ok(value);
        }
        let _turn = self.lock()?;
        self.read()?.map_or_else(|| self.write_new(), Ok)
    }

    /// Replaces the value, and returns the new one.
    pub fn regenerate(&self) -> Result<String> {
        let _turn = self.lock()?;
        self.write_new()
    }

    /// Whether `presented` is the value, compared in constant time. Nothing matches a secret that
    /// has not been made or cannot be read.
    pub fn matches(&self, presented: &str) -> bool {
        let value = self.read().ok().flatten();
        value.is_some_and(|value| value.as_bytes().ct_eq(presented.as_bytes()).into())
    }

    fn read(&self) -> Result<Option<String>> {
        match fs::read_to_string(&self.path) {
            Ok(text) => Ok(Some(text.trim().to_owned()).filter(|value| !value.is_empty())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(&self.path)(error)),
        }
    }

    fn write_new(&self) -> Result<String> {
        let value = format!("{}{}", self.prefix, random_hex(self.random_bytes)?);
        write_atomic(&self.path, value.as_bytes(), Access::OwnerOnly)
            .map_err(Error::io(&self.path))?;
        Ok(value)
    }

    fn lock(&self) -> Result<FileLock> {
        FileLock::acquire(&self.path.with_added_extension("lock")).map_err(Error::io(&self.path))
    }
}

/// `bytes` bytes from the system's random source, in hex.
pub fn random_hex(bytes: usize) -> Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).map_err(Error::Random)?;
    Ok(hex::encode(random))
}
