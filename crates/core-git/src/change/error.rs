//! Why a change was not made.

use std::io;
use std::path::{Path, PathBuf};

use crate::git_program::GitError;

/// A change that was refused or failed. [`code`](Self::code) is stable, and [`hint`](Self::hint) is
/// the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ChangeError {
    /// The repository could not be read, or an argument is unusable.
    #[error(transparent)]
    Read(#[from] crate::Error),
    /// It cannot succeed, or would do nothing. Nothing was touched.
    #[error("{message}")]
    Refused {
        /// A stable word for the cause, such as `nothing_to_do`.
        code: &'static str,
        /// The cause.
        message: String,
        /// The next step.
        hint: &'static str,
    },
    /// Someone else holds this lock. It was left alone.
    #[error("another program is changing this repository, and holds {}", .0.display())]
    Busy(PathBuf),
    /// git, or a hook that it ran, said no.
    #[error("git {command} failed:\n{output}")]
    Failed {
        /// The git command, such as `commit`.
        command: String,
        /// The end of what it and its hooks printed.
        output: String,
    },
    /// git could not be run to its end.
    #[error(transparent)]
    Git(#[from] GitError),
    /// The recovery copy could not be taken, for this reason, so the change did not run.
    #[error("nothing was changed, because no recovery copy could be taken: {0}")]
    NoCopy(Box<Self>),
    /// A file could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
}

impl ChangeError {
    /// A snake_case word for programs to match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Read(error) => error.code(),
            Self::Refused { code, .. } => code,
            Self::Busy(_) => "busy",
            Self::Failed { .. } => "git_failed",
            Self::Git(error) => error.code(),
            Self::NoCopy(cause) => cause.code(),
            Self::Write { .. } => "io_error",
        }
    }

    /// What to do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Read(error) => error.hint(),
            Self::Refused { hint, .. } => hint,
            Self::Busy(_) => {
                "Try again shortly. If no git is running, the user can delete that lock file."
            }
            Self::Failed { .. } => "Mend what git or the hook reports, and ask again.",
            Self::Git(error) => error.hint(),
            Self::NoCopy(cause) => cause.hint(),
            Self::Write { .. } => "Check the free space and the permissions there.",
        }
    }

    pub(crate) fn refused(
        code: &'static str,
        message: impl Into<String>,
        hint: &'static str,
    ) -> Self {
        Self::Refused {
            code,
            message: message.into(),
            hint,
        }
    }

    /// For `map_err`.
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self + use<'_> {
        |source| Self::Write {
            path: path.to_owned(),
            source,
        }
    }
}
