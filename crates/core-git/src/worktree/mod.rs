//! The index and the files on disk.

/// What is kept about a worktree's index and files.
#[derive(Default)]
pub(crate) struct Cache {}
