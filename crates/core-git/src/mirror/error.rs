//! What can go wrong while mirroring.

use std::path::PathBuf;

use crate::git_program::GitError;

/// Why some text is not a [`RemoteUrl`](super::RemoteUrl). It never quotes the text, which may hold
/// a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    /// It is of no kind that is accepted.
    #[error("not an https, http, ssh, scp-style, git or file URL, or a local path")]
    Unsupported,
    /// Its host, port or path is wrong.
    #[error("not a well-formed URL")]
    Malformed,
    /// It has a password that its protocol cannot use.
    #[error("only an http or https URL can carry a password")]
    UnusablePassword,
}

/// Why a mirroring step failed. It never holds credentials.
#[derive(Debug, thiserror::Error)]
pub enum MirrorError {
    /// Nothing is at a local path, only an empty folder, or a target that we did not finish creating.
    #[error("there is no repository at {}", .0.display())]
    Missing(PathBuf),
    /// Something else is at a local path.
    #[error("{} is not a git repository", .0.display())]
    NotARepository(PathBuf),
    /// The git program failed.
    #[error(transparent)]
    Git(#[from] GitError),
    /// LFS content could not be moved.
    #[error(transparent)]
    Lfs(#[from] super::LfsError),
    /// A local repository could not be read.
    #[error(transparent)]
    Read(#[from] crate::Error),
    /// The relay could not be read or written.
    #[error("{0}")]
    Relay(String),
    /// A folder could not be written to.
    #[error("cannot write to {}: {source}", folder.display())]
    Write {
        /// A relay or a local target.
        folder: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// The file system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl MirrorError {
    /// A stable word for this kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Missing(_) => "not_found",
            Self::NotARepository(_) => "not_a_repository",
            Self::Git(error) => error.code(),
            Self::Lfs(error) => error.code(),
            Self::Read(error) => error.code(),
            Self::Relay(_) | Self::Write { .. } | Self::Io(_) => "io",
        }
    }

    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Missing(_) | Self::NotARepository(_) => {
                "Check the path, and that its disk is mounted."
            }
            Self::Git(error) => error.hint(),
            Self::Lfs(error) => error.hint(),
            Self::Read(error) => error.hint(),
            _ => "Check permissions and free space, and run `git fsck` in the repository.",
        }
    }

    /// For `map_err`.
    pub(super) fn writing(folder: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Write {
            folder: folder.into(),
            source,
        }
    }

    pub(super) fn relay(error: impl std::fmt::Display) -> Self {
        Self::Relay(error.to_string())
    }
}
