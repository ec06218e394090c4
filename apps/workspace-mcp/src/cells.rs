//! Values as they appear in a table.

const SHORT_TEXT: usize = 40;

/// An RFC 3339 time, in the user's zone.
pub fn local_time(time: &str) -> String {
    (time.parse()).map_or_else(|_| time.to_owned(), gitward_host::local_time)
}

/// The start of a text's first line.
pub fn shortened(text: &str) -> String {
    gitward_worktree_hooks::shortened(text, SHORT_TEXT)
}
