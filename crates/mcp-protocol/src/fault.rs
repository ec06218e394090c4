//! This crate's own errors, kept as templates so that they can be translated.

use gitward_host::{without_logins, without_secrets};

use crate::{ToolError, json_text};

/// Enough of a quoted name or value to recognise it.
const QUOTE_BYTES: usize = 1000;

/// One kind of error. `{name}` in a template stands for a value.
pub(crate) struct Kind {
    key: &'static str,
    code: &'static str,
    message: &'static str,
    hint: &'static str,
}

macro_rules! kinds {
    ($($name:ident: $key:literal, $code:literal, $message:literal, $hint:literal;)*) => {
        $(pub(crate) const $name: Kind =
            Kind { key: $key, code: $code, message: $message, hint: $hint };)*
        pub(crate) const ALL: &[Kind] = &[$($name),*];
    };
}

kinds! {
    UNKNOWN_ARGUMENT: "unknown_argument", "invalid_argument",
        "unknown argument `{name}`", "Leave it out. Known here: [{known}].";
    MISSING_ARGUMENT: "missing_argument", "invalid_argument",
        "argument `{name}` is required", "Call again with `{name}`.";
    WRONG_TYPE: "wrong_type", "invalid_argument",
        "argument `{name}` must be of type {expected}, not {found}",
        "Call again with `{name}` as a JSON {expected}.";
    NOT_A_CHOICE: "not_a_choice", "invalid_argument",
        "argument `{name}` cannot be {value}", "Use one of {choices}.";
    TOO_SMALL: "too_small", "invalid_argument",
        "argument `{name}` must be at least {limit}, not {value}", "Call again with a larger `{name}`.";
    TOO_LARGE: "too_large", "invalid_argument",
        "argument `{name}` must be at most {limit}, not {value}", "Call again with a smaller `{name}`.";
    BAD_VALUE: "bad_value", "invalid_argument",
        "argument `{name}` is not valid: {reason}", "Correct `{name}` and call again.";
    BAD_CURSOR: "bad_cursor", "invalid_argument",
        "argument `cursor` is not one that this server gave out",
        "Pass `next_cursor` unchanged, or leave `cursor` out to start from the first page.";
    STALE_CURSOR: "stale_cursor", "stale_cursor",
        "the answer or the arguments have changed since the previous page",
        "Call again without `cursor` to start from the first page.";
    PAGE_TOO_SMALL: "page_too_small", "invalid_argument",
        "nothing more of this answer fits in a `max_bytes` of {value}", "Call again with a larger `max_bytes`.";
    UNKNOWN_TOOL: "unknown_tool", "unknown_tool",
        "unknown tool `{name}`", "Use one of [{known}].";
    UNKNOWN_METHOD: "unknown_method", "unknown_method",
        "unknown method `{name}`", "This server offers tools: use `tools/list` and `tools/call`.";
    TIMED_OUT: "timed_out", "timed_out",
        "`{name}` did not finish within {seconds} seconds and was told to stop",
        "Ask for less at once. If the call changes something, check what was done before repeating it.";
    CANCELLED: "cancelled", "cancelled",
        "the call was cancelled", "Call again if the answer is still needed.";
    INTERNAL: "internal", "internal",
        "internal error: {reason}", "This is a bug in the server. Please report it; other calls still work.";
    NOT_JSON: "not_json", "parse_error",
        "the message is not JSON: {reason}", "Send one JSON-RPC message at a time, in UTF-8.";
    NOT_A_REQUEST: "not_a_request", "invalid_request",
        "the message is not a valid JSON-RPC 2.0 request",
        "Send an object with `jsonrpc`, `method`, a string or integer `id`, and an object as `params`.";
    BAD_BATCH: "bad_batch", "invalid_request",
        "a batch needs MCP revision 2025-03-26 or older, and from 1 to {limit} messages",
        "Send the messages one by one.";
    TOO_MANY_VALUES: "too_many_values", "invalid_request",
        "the message holds more than {limit} values", "Send less at once.";
    TOO_LONG: "too_long", "invalid_request",
        "the message is longer than {limit} bytes", "Send less at once.";
}

impl Kind {
    /// The translation keys of the message and the hint, with their English templates.
    pub(crate) fn phrases(&self) -> [(String, &'static str); 2] {
        [("message", self.message), ("hint", self.hint)]
            .map(|(part, english)| (format!("protocol.{}.{part}", self.key), english))
    }
}

/// An error that has not been put into words yet.
pub(crate) struct Fault {
    kind: &'static Kind,
    values: Vec<(&'static str, String)>,
}

impl Fault {
    pub(crate) fn new(kind: &'static Kind) -> Self {
        Self {
            kind,
            values: Vec::new(),
        }
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        // Blanked first: the start of a secret could no longer be recognised.
        let value = match name {
            "name" | "value" => without_secrets(&value.to_string()),
            _ => without_logins(&value.to_string()),
        };
        let value = json_text::shorten(&value, QUOTE_BYTES);
        self.values.push((name, value));
        self
    }

    pub(crate) fn render(&self, translate: impl Fn(&str) -> Option<String>) -> ToolError {
        let [message, hint] = self
            .kind
            .phrases()
            .map(|(key, english)| self.fill(translate(&key).as_deref().unwrap_or(english)));
        ToolError::new(self.kind.code, message, hint)
    }

    /// Works in one pass, so that braces inside a value stay as they are.
    fn fill(&self, template: &str) -> String {
        let mut parts = template.split('{');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let filled = self.values.iter().find_map(|(name, value)| {
                Some([value, part.strip_prefix(name)?.strip_prefix('}')?])
            });
            text.extend(filled.unwrap_or(["{", part]));
        }
        text
    }
}
