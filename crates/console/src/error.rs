//! Why a console could not start or be found.

use std::io;

use gitward_mcp_protocol::ToolError;

/// Why a console could not start or be found.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The state folder could not be used.
    #[error(transparent)]
    State(#[from] gitward_store::Error),
    /// Its port or its record could not be opened.
    #[error("cannot set up the console: {0}")]
    Io(#[from] io::Error),
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        match &error {
            Error::State(cause) => Self::new(cause.code(), error.to_string(), cause.hint()),
            Error::Io(_) => Self::new(
                "console_unavailable",
                error.to_string(),
                "Check that 127.0.0.1 is up and that the state folder can be written to.",
            ),
        }
    }
}
