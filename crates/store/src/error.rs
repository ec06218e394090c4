//! What can go wrong with the state folder.

use std::io;
use std::path::{Path, PathBuf};

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The next step when a query fails.
pub const DATABASE_HINT: &str =
    "Check the free space in the state folder. `doctor` finds a damaged database.";

/// Why state could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The platform names no data folder.
    #[error("there is no home folder to keep state in")]
    NoHome,
    /// A file or folder could not be used.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A database could not be opened or brought up to date.
    #[error("cannot open the database {}: {source}", path.display())]
    Database {
        /// The database.
        path: PathBuf,
        /// SQLite's reason.
        source: rusqlite::Error,
    },
    /// A database was written by a newer release.
    #[error(
        "{} is from a newer release (schema {found}; this release knows {known})",
        path.display()
    )]
    NewerDatabase {
        /// The database.
        path: PathBuf,
        /// Its schema version.
        found: usize,
        /// The newest version that this release can read.
        known: usize,
    },
    /// The system gave no random bytes.
    #[error("the system gave no random bytes: {0}")]
    Random(getrandom::Error),
}

impl Error {
    /// A stable word for this kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NewerDatabase { .. } => "newer_database",
            _ => "state_unavailable",
        }
    }

    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NoHome => "Set GITWARD_HOME to a folder of your own.",
            Self::Io { .. } => "Check its permissions and the free space, or set GITWARD_HOME.",
            Self::Database { .. } => "Try again. If the file is damaged, move it aside.",
            Self::NewerDatabase { .. } => "Upgrade gitward. The database has not been touched.",
            Self::Random(_) => "Try again.",
        }
    }

    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io {
            path: path.to_owned(),
            source,
        }
    }
}
