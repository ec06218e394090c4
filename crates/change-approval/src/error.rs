//! Why a change was not asked for, decided on or made.

use std::io;
use std::path::PathBuf;

use gitward_core_git::change::ChangeError;
use serde::{Deserialize, Serialize};

use crate::MOST_OPEN_REQUESTS;
use crate::link::LONGEST_CALL;

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error in words, as it is stored and sent between processes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// A snake_case word for programs to match on.
    pub code: String,
    /// The cause.
    pub message: String,
    /// The next step.
    pub hint: String,
}

/// What went wrong. [`code`](Self::code) is stable, and [`hint`](Self::hint) is the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing listens for this state folder, or the app is stopping.
    #[error("the approval app is not running, so nothing can be changed")]
    NotRunning,
    /// The connection ended with a call unanswered.
    #[error("the approval app stopped before it answered")]
    Disconnected,
    /// The app is there, and silent.
    #[error("the approval app does not answer")]
    NoAnswer,
    /// Another app has this state folder.
    #[error("the approval app is already running for {}", .0.display())]
    AlreadyRunning(PathBuf),
    /// The two ends do not speak the same protocol.
    #[error("the approval app is from another release than this program")]
    OtherRelease,
    /// The socket could not be set up or used.
    #[error("cannot use the approval app's socket: {0}")]
    Socket(#[source] io::Error),
    /// The request is longer than the app accepts.
    #[error("a request may hold at most {} MiB", LONGEST_CALL >> 20)]
    TooLarge,
    /// [`MOST_OPEN_REQUESTS`] are waiting or running.
    #[error("{MOST_OPEN_REQUESTS} requests are already waiting or running")]
    TooManyRequests,
    /// Earlier changes kept the worktree for too long.
    #[error("another change is still running in this worktree")]
    WorktreeBusy,
    /// There is no such request, or none that the caller may know of.
    #[error("there is no request {0:?}")]
    UnknownRequest(String),
    /// The request has been decided on, or has ended otherwise.
    #[error("request {id} is no longer waiting: its state is {state}")]
    NotPending {
        /// The request.
        id: String,
        /// The name of its state.
        state: &'static str,
    },
    /// A bug, which ended one request and nothing else.
    #[error("the approval app failed unexpectedly")]
    Panicked,
    /// What the app reported, or how a request ended.
    #[error(transparent)]
    Reported(#[from] Failure),
    /// The change was refused, or failed.
    #[error(transparent)]
    Change(#[from] ChangeError),
    /// The state folder could not be used.
    #[error(transparent)]
    State(#[from] gitward_store::Error),
    /// The policy or the history could not be read or written.
    #[error("cannot use the approval database: {0}")]
    Database(#[from] rusqlite::Error),
}

impl Error {
    /// A snake_case word for programs to match on.
    pub fn code(&self) -> &str {
        match self {
            Self::NotRunning | Self::Disconnected | Self::NoAnswer => "app_not_running",
            Self::AlreadyRunning(_) => "already_running",
            Self::OtherRelease => "version_mismatch",
            Self::Socket(_) => "io_error",
            Self::TooLarge => "too_large",
            Self::TooManyRequests | Self::WorktreeBusy => "busy",
            Self::UnknownRequest(_) => "unknown_request",
            Self::NotPending { .. } => "not_pending",
            Self::Panicked => "internal_error",
            Self::Reported(failure) => &failure.code,
            Self::Change(error) => error.code(),
            Self::State(error) => error.code(),
            Self::Database(_) => "state_unavailable",
        }
    }

    /// What to do next.
    pub fn hint(&self) -> &str {
        match self {
            Self::NotRunning => "The user can start it with `approval-mcp app`.",
            Self::Disconnected => {
                "The user can start it with `approval-mcp app`. Check the repository's status before asking again."
            }
            Self::NoAnswer => "The user can resume or restart `approval-mcp app`.",
            Self::AlreadyRunning(_) => "Use that one, or stop it first.",
            Self::OtherRelease => "Restart `approval-mcp app`, and the agent's MCP server.",
            Self::Socket(_) => "Check the state folder's permissions, or set GITWARD_HOME.",
            Self::TooLarge => {
                "Ask for less at once. To resolve a large file, edit it and take `working`."
            }
            Self::TooManyRequests => "Ask again once the user has answered some.",
            Self::WorktreeBusy => "Ask again once it has finished.",
            Self::UnknownRequest(_) => "Give the id that came back when the change was asked for.",
            Self::NotPending { .. } => "`approval-mcp history` shows what became of it.",
            Self::Panicked => "Check the repository's status, and report this as a bug.",
            Self::Reported(failure) => &failure.hint,
            Self::Change(error) => error.hint(),
            Self::State(error) => error.hint(),
            Self::Database(_) => gitward_store::DATABASE_HINT,
        }
    }
}

impl From<gitward_core_git::Error> for Error {
    fn from(error: gitward_core_git::Error) -> Self {
        Self::Change(error.into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            code: error.code().to_owned(),
            message: error.to_string(),
            hint: error.hint().to_owned(),
        }
    }
}

/// Runs `work`, and turns a panic into an error.
pub(crate) fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or(Err(Error::Panicked))
}
