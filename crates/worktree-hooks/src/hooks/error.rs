//! What can be wrong with a hook or its file.

use super::Source;

/// A hook that cannot be read, found or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HookError {
    /// A hook file cannot be used. The text names the file and, where there is one, the line.
    #[error("{0}")]
    BrokenFile(String),
    /// No hook has this id.
    #[error("there is no hook with the id {0:?}")]
    Unknown(String),
    /// The id is a repository hook's.
    #[error("{0:?} is a repository hook, and only local hooks can be edited here")]
    ReadOnly(String),
    /// The edit would have left the file broken, and was not made.
    #[error("{0}")]
    Invalid(String),
    /// The hook with this id is no longer what a person was shown.
    #[error("the hook {0:?} has changed since it was shown")]
    Changed(String),
    /// The hook with this id is switched off.
    #[error("the hook {0:?} is disabled")]
    Disabled(String),
    /// The hook with this id may not run. The text names the command that trusts it.
    #[error("cannot run {0:?}: {1}")]
    Untrusted(String, String),
    /// Critical `before_` hooks did not succeed. The text has their reasons and their output.
    #[error("stopped by a critical hook: {0}")]
    Failed(String),
    /// The audit log cannot be read or written.
    #[error("cannot use the log of hook runs: {0}")]
    Log(#[from] rusqlite::Error),
    /// The system has no thread to spare.
    #[error("cannot start the hooks: {0}")]
    NoThread(#[source] std::io::Error),
    /// There is no switching function for a shell of this name.
    #[error("{0:?} is not a supported shell")]
    UnknownShell(String),
}

impl HookError {
    /// A snake_case word for programs to match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::BrokenFile(_) => "broken_hook_file",
            Self::Unknown(_) => "unknown_hook",
            Self::ReadOnly(_) => "read_only_hook",
            Self::Invalid(_) => "invalid_hook",
            Self::Changed(_) => "changed_hook",
            Self::Disabled(_) => "disabled_hook",
            Self::Untrusted(..) => "untrusted_hook",
            Self::Failed(_) => "hook_failed",
            Self::Log(_) => "state_unavailable",
            Self::NoThread(_) => "io_error",
            Self::UnknownShell(_) => "invalid_argument",
        }
    }

    /// What to do next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::BrokenFile(_) => "Correct that file by hand; it has not been changed.",
            Self::Unknown(_) => "Give an `id` that list_hooks returns, such as `local:deps`.",
            Self::ReadOnly(_) => "Edit sproutgit.hooks.json in the worktree, and commit it.",
            Self::Invalid(_) => "Correct that and try again; nothing was changed.",
            Self::Changed(_) => "Reload the page and read it again; nothing was done.",
            Self::Disabled(_) => "Set its `enabled` field to true.",
            Self::Untrusted(..) => "Ask the user to run that command in the worktree.",
            Self::Failed(_) => "Put that right and try again; the action was not carried out.",
            Self::Log(_) => gitward_store::DATABASE_HINT,
            Self::NoThread(_) => "Check the system's limits, and try again.",
            Self::UnknownShell(_) => "Name bash, zsh, fish or powershell.",
        }
    }
}

/// Something wrong in the text of a hook file.
#[derive(Debug)]
pub(super) struct Fault {
    line: Option<usize>,
    pub problem: String,
}

impl Fault {
    /// A fault at the byte `offset` of `text`.
    pub fn at(text: &str, offset: usize, problem: impl Into<String>) -> Self {
        let breaks = text.bytes().take(offset).filter(|byte| *byte == b'\n');
        Self {
            line: Some(breaks.count() + 1),
            problem: problem.into(),
        }
    }

    /// A fault of the file as a whole.
    pub fn whole(problem: impl Into<String>) -> Self {
        Self {
            line: None,
            problem: problem.into(),
        }
    }

    pub fn describe(&self, source: Source) -> String {
        let line = self.line.map(|line| format!(", line {line}"));
        let problem = gitward_host::visible(&self.problem);
        format!("{}{}: {problem}", source.file(), line.unwrap_or_default())
    }

    pub fn in_file(self, source: Source) -> HookError {
        HookError::BrokenFile(self.describe(source))
    }
}
