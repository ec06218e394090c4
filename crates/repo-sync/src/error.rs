//! Why a request was not carried out, in any language.

use gitward_client_config::Error as ClientError;
use gitward_core_git::git_program::GitError;
use gitward_core_git::mirror::{LfsError, MirrorError};

use crate::{Language, Message, say};

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request was not carried out. `Display` is in English; [`Error::message`] is in any language.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message().render(Language::English))]
pub enum Error {
    /// An argument breaks a rule.
    Invalid(Message),
    /// No such repository is registered.
    NotFound(Message),
    /// The repository is in no state to be synced.
    NotReady(Message),
    /// A source, a target or the relay failed.
    Mirror(#[from] MirrorError),
    /// A client's configuration could not be read or changed.
    Client(#[from] ClientError),
    /// The state folder failed.
    Store(#[from] gitward_store::Error),
    /// The database failed.
    Database(#[from] rusqlite::Error),
    /// The system refused.
    Io(#[from] std::io::Error),
}

impl Error {
    /// A stable word for this kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "invalid_argument",
            Self::NotFound(_) => "not_found",
            Self::NotReady(_) => "not_ready",
            Self::Mirror(error) => error.code(),
            Self::Client(error) => error.code(),
            Self::Store(error) => error.code(),
            Self::Database(_) | Self::Io(_) => "state_unavailable",
        }
    }

    /// The cause.
    pub fn message(&self) -> Message {
        match self {
            Self::Invalid(message) | Self::NotFound(message) | Self::NotReady(message) => {
                message.clone()
            }
            Self::Mirror(error) => describe(error),
            Self::Client(error) => describe_client(error),
            Self::Store(gitward_store::Error::NewerDatabase { path, .. }) => {
                say("newer_database").with("path", path.display())
            }
            Self::Store(error) => say("state_failed").with("reason", error),
            Self::Database(error) => say("state_failed").with("reason", error),
            Self::Io(error) => say("state_failed").with("reason", error),
        }
    }

    /// The next step.
    pub fn hint(&self, language: Language) -> String {
        self.message().hint(language).unwrap_or_default()
    }
}

fn describe(error: &MirrorError) -> Message {
    match error {
        MirrorError::Missing(path) => say("missing").with("path", path.display()),
        MirrorError::NotARepository(path) => say("not_a_repository").with("path", path.display()),
        MirrorError::Git(GitError::Missing | GitError::TooOld(_)) => say("no_git"),
        MirrorError::Git(GitError::TimedOut) => say("timed_out"),
        MirrorError::Lfs(LfsError::ProgramMissing) => say("lfs_no_program"),
        MirrorError::Lfs(LfsError::NotOffered(url)) => say("lfs_not_offered").with("url", url),
        MirrorError::Lfs(LfsError::Damaged(oid)) => say("lfs_damaged").with("oid", oid),
        other => say("git_failed").with("reason", other.to_string().trim_end_matches('.')),
    }
}

fn describe_client(error: &ClientError) -> Message {
    match error {
        ClientError::Unparsable {
            path,
            line,
            problem,
        } => say("client_file_unparsable")
            .with("path", path.display())
            .with("line", line)
            .with("reason", problem),
        ClientError::Tracked(path) => say("client_file_tracked").with("path", path.display()),
        other => say("client_file_failed").with("reason", other),
    }
}
