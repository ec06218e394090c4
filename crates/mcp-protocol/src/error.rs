//! How a call fails.

use std::borrow::Cow;

use gitward_host::without_logins;
use serde_json::{Value, json};

use crate::json_text;

/// A failure that the calling model can act on. It is sent as a result with `isError: true`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    code: Cow<'static, str>,
    message: String,
    hint: String,
}

impl ToolError {
    /// `code` is a stable snake_case word, `message` the cause and `hint` the next step. Logins
    /// and keys that they quote are blanked.
    pub fn new(
        code: impl Into<Cow<'static, str>>,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self {
            code: code.into(),
            message: without_logins(&message.into()),
            hint: without_logins(&hint.into()),
        }
    }

    /// The stable word that programs match on.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The next step.
    pub fn hint(&self) -> &str {
        &self.hint
    }

    /// The result text: `{"error": {"code", "message", "hint"}}`.
    pub fn to_json(&self) -> String {
        json!({"error": {"code": self.code, "message": self.message, "hint": self.hint}})
            .to_string()
    }

    /// Shortens the message and hint, which may quote huge input, until the result text fits.
    pub(crate) fn within(self, max_bytes: usize) -> Self {
        if self.to_json().len() <= max_bytes {
            return self;
        }
        let room = max_bytes.saturating_sub(Self::new(self.code.clone(), "", "").to_json().len());
        let hint = json_text::shorten(&self.hint, room / 3);
        let hint_bytes = Value::from(hint.as_str()).to_string().len();
        let message = json_text::shorten(&self.message, room.saturating_sub(hint_bytes));
        Self::new(self.code, message, hint)
    }
}

/// Why [`ToolSet::call`](crate::ToolSet::call) has no result.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// The arguments were refused, or the tool ran and failed.
    #[error(transparent)]
    Failed(ToolError),
    /// There is no tool of that name. On the wire this is JSON-RPC error -32602.
    #[error(transparent)]
    UnknownTool(ToolError),
    /// The handler panicked. On the wire this is JSON-RPC error -32603.
    #[error(transparent)]
    Panicked(ToolError),
}

impl CallError {
    /// The code, message and hint.
    pub fn details(&self) -> &ToolError {
        let (Self::Failed(error) | Self::UnknownTool(error) | Self::Panicked(error)) = self;
        error
    }
}
