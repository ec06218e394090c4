//! Why a client's file could not be read or changed.

use std::io;
use std::path::{Path, PathBuf};

use crate::{GitFault, LARGEST_FILE};

/// The result of reading or changing a client's file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, after which the file is as it was. [`code`](Self::code) is stable, and
/// [`hint`](Self::hint) is the next step.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No client has this name.
    #[error("{0:?} is not a known client")]
    UnknownClient(String),
    /// There is no home folder to look in.
    #[error("the home folder is not known")]
    NoHome,
    /// The running program cannot tell where it is installed.
    #[error("cannot find this program's own path: {0}")]
    UnknownProgram(#[source] io::Error),
    /// JSON and TOML cannot hold this path.
    #[error("{} is not valid Unicode, so no client's file can name it", .0.display())]
    NotUnicode(PathBuf),
    /// The file is not what the client itself could read.
    #[error("{}, line {line}: {problem}", .path.display())]
    Unparsable {
        /// The file.
        path: PathBuf,
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
    /// The file is past [`LARGEST_FILE`].
    #[error("{} is larger than {} MiB", .0.display(), LARGEST_FILE >> 20)]
    TooLarge(PathBuf),
    /// Git tracks the file, and there is no other to use.
    #[error("git tracks {}, so it is not edited", .0.display())]
    Tracked(PathBuf),
    /// Git could not say whether it tracks the file, or could not be made to ignore it.
    #[error("cannot keep {} out of git: {source}", .path.display())]
    Git {
        /// The file.
        path: PathBuf,
        /// Why not.
        source: GitFault,
    },
    /// The file could not be read or written.
    #[error("cannot use {}: {source}", .path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// Why not.
        source: io::Error,
    },
}

impl Error {
    /// A stable word for this kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnknownClient(_) => "unknown_client",
            Self::NoHome => "no_home",
            Self::NotUnicode(_) => "not_unicode",
            Self::Unparsable { .. } => "unparsable_config",
            Self::TooLarge(_) => "config_too_large",
            Self::Tracked(_) => "tracked_config",
            Self::Git { .. } => "exposed_config",
            Self::UnknownProgram(_) | Self::Io { .. } => "io",
        }
    }

    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::UnknownClient(_) => {
                "Name claude, cursor, kiro, gemini, codex or vscode. For any other client, `config` prints the entry."
            }
            Self::NoHome => "Set HOME, and try again.",
            Self::UnknownProgram(_) => "Start the program from where it is installed.",
            Self::NotUnicode(_) => "Rename that folder, and try again.",
            Self::Unparsable { .. } => "The file is untouched. Mend that line, and try again.",
            Self::TooLarge(_) => {
                "The file is untouched. `config` prints the entry, to add by hand."
            }
            Self::Tracked(_) => {
                "Edit it by hand (`config` prints the entry; commit no key or token), or untrack it with `git rm --cached`."
            }
            Self::Git { .. } => {
                "The file is untouched. Mend that in its repository, and try again."
            }
            Self::Io { .. } => "Check that it is a file which you may read and write.",
        }
    }

    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            path: path.to_owned(),
            source,
        }
    }
}

/// A place in a file's text that makes no sense.
#[derive(Debug)]
pub(crate) struct Flaw {
    line: usize,
    problem: String,
}

impl Flaw {
    pub fn at(text: impl AsRef<[u8]>, offset: usize, problem: impl Into<String>) -> Self {
        let before = text.as_ref().iter().take(offset);
        Self {
            line: 1 + before.filter(|byte| **byte == b'\n').count(),
            problem: problem.into(),
        }
    }

    pub fn within(self, path: &Path) -> Error {
        Error::Unparsable {
            path: path.to_owned(),
            line: self.line,
            problem: self.problem,
        }
    }
}
