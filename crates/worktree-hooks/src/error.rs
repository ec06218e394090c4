//! What can go wrong in a workspace.

use std::io;
use std::path::{Path, PathBuf};

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed call. [`code`](Self::code) is stable, and [`hint`](Self::hint) is the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no repository at or above the folder.
    #[error("{} is not a folder in a git repository", .0.display())]
    NoWorkspace(PathBuf),
    /// The path is not the root of one of the workspace's worktrees.
    #[error("{0:?} is not a worktree of this workspace")]
    UnknownWorktree(String),
    /// git lists the worktree, but its folder is gone or now holds something else.
    #[error("the worktree {} has been moved or deleted", .0.display())]
    MissingWorktree(PathBuf),
    /// The worktree's history and this revision's have no commit in common.
    #[error("this worktree has no commit in common with {0:?}")]
    NoMergeBase(String),
    /// Another process serves this workspace, at this URL if it is known.
    #[error("this workspace is already being served{}", .0.iter().map(|url| format!(" at {url}")).collect::<String>())]
    AlreadyServing(Option<String>),
    /// New worktrees cannot go in this folder.
    #[error("worktrees cannot go in {}: {problem}", folder.display())]
    UnusableFolder {
        /// The folder.
        folder: PathBuf,
        /// Why not.
        problem: &'static str,
    },
    /// No person has granted what an agent asked for in the workspace at this path.
    #[error("a person must first run `workspace-mcp permit {}` in {}", .0, .1.display())]
    NotPermitted(crate::Permission, PathBuf),
    /// There is no permission of this name.
    #[error("{0:?} is not a permission: choose worktrees, edit-hooks or run-hooks")]
    UnknownPermission(String),
    /// A report's summary has this many bytes, which is too many.
    #[error("`summary` has {} bytes, and the limit is {}", .0, crate::reports::MAX_SUMMARY_BYTES)]
    SummaryTooLong(usize),
    /// The reports' database failed.
    #[error("cannot use the stored reports: {0}")]
    Reports(#[source] rusqlite::Error),
    /// A port could not be had.
    #[error("cannot listen on port {port}: {source}")]
    Port {
        /// The port.
        port: u16,
        /// The system's reason.
        source: io::Error,
    },
    /// A file or folder could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A client's file could not be used.
    #[error(transparent)]
    Client(#[from] gitward_client_config::Error),
    /// A hook or its file is at fault.
    #[error(transparent)]
    Hook(#[from] crate::hooks::HookError),
    /// A worktree may not be removed, or is not in the trash.
    #[error(transparent)]
    Removal(#[from] crate::RemovalError),
    /// The repository could not be changed.
    #[error(transparent)]
    Change(#[from] gitward_core_git::change::ChangeError),
    /// The repository could not be read.
    #[error(transparent)]
    Git(#[from] gitward_core_git::Error),
    /// The state folder could not be used.
    #[error(transparent)]
    State(#[from] gitward_store::Error),
}

impl Error {
    /// For `map_err`.
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self + use<'_> {
        |source| Self::Write {
            path: path.to_owned(),
            source,
        }
    }

    /// A snake_case word for programs to match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoWorkspace(_) => "not_a_repository",
            Self::UnknownWorktree(_) => "unknown_worktree",
            Self::MissingWorktree(_) => "missing_worktree",
            Self::NoMergeBase(_) => "no_merge_base",
            Self::AlreadyServing(_) => "already_serving",
            Self::UnusableFolder { .. } => "invalid_argument",
            Self::NotPermitted(..) => "not_permitted",
            Self::UnknownPermission(_) | Self::SummaryTooLong(_) => "invalid_argument",
            Self::Reports(_) => "state_unavailable",
            Self::Port { .. } => "port_unavailable",
            Self::Write { .. } => "io_error",
            Self::Client(error) => error.code(),
            Self::Hook(error) => error.code(),
            Self::Removal(error) => error.code(),
            Self::Change(error) => error.code(),
            Self::Git(error) => error.code(),
            Self::State(error) => error.code(),
        }
    }

    /// What to do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NoWorkspace(_) => "Run this inside a repository, or name one with -C DIR.",
            Self::UnknownWorktree(_) => "Give a path from list_worktrees or `workspace-mcp list`.",
            Self::MissingWorktree(_) => {
                "If it was moved, run `git worktree repair` in its new place; if it is gone, run `git worktree prune`."
            }
            Self::NoMergeBase(_) => "Give the branch that this work started from, or no `base`.",
            Self::AlreadyServing(_) => "Use that server, or stop it first.",
            Self::UnusableFolder { .. } => "Choose a new or empty folder.",
            Self::NotPermitted(..) => "Ask the user to run that in a terminal, then call again.",
            Self::UnknownPermission(_) => "Check the spelling.",
            Self::SummaryTooLong(_) => "Send a shorter summary.",
            Self::Reports(_) => gitward_store::DATABASE_HINT,
            Self::Port { .. } => "Stop the program that holds it, or choose another with --port.",
            Self::Write { .. } => "Check the free space and the permissions there.",
            Self::Client(error) => error.hint(),
            Self::Hook(error) => error.hint(),
            Self::Removal(error) => error.hint(),
            Self::Change(error) => error.hint(),
            Self::Git(error) => error.hint(),
            Self::State(error) => error.hint(),
        }
    }
}
