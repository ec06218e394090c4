//! What can go wrong while reading a repository.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a read.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed read. [`code`](Self::code) is stable, and [`hint`](Self::hint) is the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The repository is outside the allowed folders. Nothing more is said about it.
    #[error("that path is not in a repository that this server may read")]
    NotAllowed,
    /// No repository was found at or above the path.
    #[error("{} is not inside a git repository", .0.display())]
    NotARepository(PathBuf),
    /// The question is about files on disk, and the repository is bare.
    #[error("this repository is bare, so it has no work tree")]
    Bare,
    /// An argument has a value that cannot be used.
    #[error("`{name}` {problem}")]
    InvalidArgument {
        /// The argument's name.
        name: &'static str,
        /// What is wrong, worded to follow the name.
        problem: String,
    },
    /// A file argument leaves the worktree or enters `.git`.
    #[error("the path {path:?} {problem}")]
    InvalidPath {
        /// The path as it was given.
        path: String,
        /// What is wrong, worded to follow the path.
        problem: &'static str,
    },
    /// A revision names nothing, or not the right kind of thing.
    #[error("the revision {revision:?} cannot be used: {problem}")]
    UnknownRevision {
        /// The revision as it was given.
        revision: String,
        /// Why it cannot be used.
        problem: String,
    },
    /// There is no such file where the question looks for it.
    #[error("there is no file {path} in {place}")]
    PathNotFound {
        /// The path that was looked for.
        path: crate::RepoPath,
        /// The commit or work tree that lacks it.
        place: String,
    },
    /// A version of the file is over [`LARGEST_COMPARED_FILE`](crate::LARGEST_COMPARED_FILE).
    #[error("a version of this file has {0} bytes, and at most 64 MiB are compared line by line")]
    FileTooLarge(u64),
    /// An object is not on this machine, as is usual in a partial clone.
    #[error("object {0} is missing from this repository")]
    MissingObject(gix::ObjectId),
    /// Part of the repository cannot be decoded.
    #[error("cannot read {what}: {cause}")]
    Corrupt {
        /// The part that was being read.
        what: String,
        /// What the decoder said.
        cause: String,
    },
    /// The configuration cannot be parsed. It may include outside files, so nothing is quoted.
    #[error("this repository's git configuration cannot be read")]
    BadConfig,
    /// One of the repository's configuration files, with those that it includes, is too large.
    #[error("this repository's git configuration, with what it includes, is larger than 4 MiB")]
    ConfigTooLarge,
    /// A list of commits for blame to ignore holds something else.
    #[error("line {line} of the file that blame.ignoreRevsFile names is not a full commit id")]
    BadIgnoreList {
        /// The line, counted from 1.
        line: usize,
    },
    /// The operating system refused a read.
    #[error("cannot read {}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The caller gave up.
    #[error("the read was cancelled")]
    Cancelled,
}

impl Error {
    /// A snake_case word for programs to match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotAllowed => "not_allowed",
            Self::NotARepository(_) => "not_a_repository",
            Self::Bare => "bare_repository",
            Self::InvalidArgument { .. } | Self::InvalidPath { .. } => "invalid_argument",
            Self::UnknownRevision { .. } => "unknown_revision",
            Self::PathNotFound { .. } => "path_not_found",
            Self::FileTooLarge(_) => "too_large",
            Self::MissingObject(_) => "missing_object",
            Self::Corrupt { .. } => "corrupt_repository",
            Self::BadConfig | Self::ConfigTooLarge | Self::BadIgnoreList { .. } => "bad_config",
            Self::Io { .. } => "io_error",
            Self::Cancelled => "cancelled",
        }
    }

    /// What to do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NotAllowed => {
                "Use a repository in an allowed folder, or ask the user to add its folder, and any that it borrows objects from, with --allow."
            }
            Self::NotARepository(_) => "Give a path inside a worktree, or a bare repository.",
            Self::Bare => "Name a commit to read, or use one of the repository's worktrees.",
            Self::InvalidArgument { .. } => "Correct that argument and call again.",
            Self::InvalidPath { .. } => "Give a path relative to the worktree's root.",
            Self::UnknownRevision { .. } => {
                "Give a branch, a tag, a commit id or a form such as HEAD~2."
            }
            Self::PathNotFound { .. } => {
                "Give the path of a tracked file, relative to the worktree's root, as it is named at that revision."
            }
            Self::FileTooLarge(_) => "List the commits that changed it with a log by path.",
            Self::MissingObject(_) => {
                "Reads never fetch. In a partial clone, `git cat-file -e ID` fetches the object; otherwise run `git fsck`."
            }
            Self::Corrupt { .. } => "Run `git fsck` to see what is damaged.",
            Self::BadConfig => "Run `git config --list` there to see the faulty line.",
            Self::ConfigTooLarge => "Shorten it with `git config --local --edit`.",
            Self::BadIgnoreList { .. } => "Write the whole id there, or start the line with #.",
            Self::Io { .. } => "Check that it exists and that this user may read it.",
            Self::Cancelled => "Call again, with a narrower question if this one took too long.",
        }
    }

    pub(crate) fn invalid(name: &'static str, problem: impl Into<String>) -> Self {
        Self::InvalidArgument {
            name,
            problem: problem.into(),
        }
    }

    pub(crate) fn corrupt(what: impl ToString, cause: impl ToString) -> Self {
        Self::Corrupt {
            what: what.to_string(),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn io(path: &Path, source: io::Error) -> Self {
        Self::Io {
            path: path.to_owned(),
            source,
        }
    }
}
