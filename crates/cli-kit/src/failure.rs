//! How a command ends.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use gitward_host::without_logins;
use gitward_mcp_protocol::ToolError;

use crate::print_note;

const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;

/// Why a command did not do its job.
///
/// `?` makes one from any error that converts into a [`ToolError`], keeping its hint. For an
/// [`io::Error`], use [`Failure::io`] to say what was being done.
#[derive(Debug)]
#[must_use]
pub struct Failure {
    message: Option<String>,
    hint: Option<String>,
    exit_code: u8,
}

impl Failure {
    /// The command failed: exit code 1.
    pub fn new(message: impl Display) -> Self {
        Self {
            message: Some(message.to_string()),
            ..Self::already_reported()
        }
    }

    /// The command was typed wrongly: exit code 2.
    pub fn usage(message: impl Display) -> Self {
        Self {
            exit_code: WRONG_USAGE,
            ..Self::new(message)
        }
    }

    /// For `map_err`: the command could not do `action`, such as "serve on stdio".
    pub fn io(action: impl Display) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::new(format!("cannot {action}: {error}"))
    }

    /// The command failed, and its output has already said so: exit code 1.
    pub fn already_reported() -> Self {
        Self {
            message: None,
            hint: None,
            exit_code: FAILED,
        }
    }

    /// Adds the next step.
    pub fn hint(mut self, hint: impl Display) -> Self {
        self.hint = Some(hint.to_string()).filter(|hint| !hint.is_empty());
        self
    }

    /// The message and the hint.
    pub(crate) fn into_words(self) -> (Option<String>, Option<String>) {
        (self.message, self.hint)
    }
}

impl<E: Into<ToolError>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        Self::new(&error).hint(error.hint())
    }
}

/// Prints a failure and its hint to stderr, and gives the exit code for `main` to return.
pub fn finish(outcome: Result<(), Failure>) -> ExitCode {
    let Err(failure) = outcome else {
        return ExitCode::SUCCESS;
    };
    if let Some(message) = failure.message {
        print_note(format_args!("error: {}", without_logins(&message)));
    }
    if let Some(hint) = failure.hint {
        print_note(format_args!("hint: {}", without_logins(&hint)));
    }
    ExitCode::from(failure.exit_code)
}
