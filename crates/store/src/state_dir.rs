//! Finding the state folder, and the files in it.

use std::fs::DirBuilder;
use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use rusqlite::Connection;

use crate::{Error, Result, Secret, database};

/// The folder that holds all of gitward's state. It exists, and only its owner can enter it.
#[derive(Clone, Debug)]
pub struct StateDir(PathBuf);

impl StateDir {
    /// Opens `GITWARD_HOME`, or else `gitward` in the platform's data folder.
    pub fn from_env() -> Result<Self> {
        Self::at(Self::locate()?)
    }

    /// Where [`from_env`](Self::from_env) would open it. This creates and changes nothing.
    pub fn locate() -> Result<PathBuf> {
        if let Some(home) = std::env::var_os("GITWARD_HOME").filter(|home| !home.is_empty()) {
            let home = Path::new(&home);
            return gitward_host::expand_home(home).map_err(Error::io(home));
        }
        let platform =
            etcetera::base_strategy::choose_native_strategy().map_err(|_| Error::NoHome)?;
        Ok(platform.data_dir().join("gitward"))
    }

    /// Opens the state folder at `path`, creating it if need be.
    pub fn at(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let resolved = gitward_host::resolve_path(path).map_err(Error::io(path))?;
        create_private(&resolved).map_err(Error::io(path))?;
        Ok(Self(resolved))
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Fails unless a file can be written in it.
    pub fn check_writable(&self) -> Result<()> {
        let probe = self.0.join(format!("probe-{}", std::process::id()));
        let written = std::fs::write(&probe, "probe");
        (written.and(std::fs::remove_file(&probe))).map_err(Error::io(&self.0))
    }

    /// A folder inside it, created if need be.
    pub fn folder(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let path = self.0.join(name);
        create_private(&path).map_err(Error::io(&path))?;
        Ok(path)
    }

    /// The path of a file inside it. The folders above the file are created; the file is not.
    pub fn file(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        if let Some(folder) = name.as_ref().parent() {
            self.folder(folder)?;
        }
        Ok(self.0.join(name))
    }

    /// Opens the SQLite database `name` in WAL mode, with foreign keys, a busy timeout of five
    /// seconds, and transactions that take the write lock as they begin.
    ///
    /// `migrations[n]` is the SQL that takes the schema from version `n` to `n + 1`; a released
    /// one must never change. A database with a higher version is refused, untouched.
    pub fn database(&self, name: impl AsRef<Path>, migrations: &[&str]) -> Result<Connection> {
        database::open(&self.file(name)?, migrations)
    }

    /// Reads all of the [`database`](Self::database) `name`, if there is one, and fails if it is
    /// damaged or from a newer release. It is neither created nor migrated.
    pub fn check_database(&self, name: impl AsRef<Path>, migrations: &[&str]) -> Result<()> {
        database::check(&self.0.join(name), migrations)
    }

    /// The secret in the file `name`: `prefix`, then `random_bytes` bytes in hex.
    pub fn secret(
        &self,
        name: impl AsRef<Path>,
        prefix: &'static str,
        random_bytes: usize,
    ) -> Result<Secret> {
        Ok(Secret::new(self.file(name)?, prefix, random_bytes))
    }
}

#[cfg(unix)]
fn create_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, PermissionsExt};

    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    if path.metadata()?.permissions().mode() & 0o077 != 0 {
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o700))?;
    }
    Ok(())
}

/// A folder under the user's profile inherits access for its owner alone.
#[cfg(not(unix))]
fn create_private(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(path)
}
