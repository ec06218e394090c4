//! What the command line and the console both say to a person.

use crate::hooks::HookReport;
use crate::{ListedWorktree, PredictedConflict, Removed, Trashed};

/// What a person is told before trusting a hook.
pub const TRUST_WARNING: &str = "\
    A trusted script runs as you, in every worktree, until its definition changes.\n\
    It runs the worktree's own files, which an agent or a checkout can change.";

const DETACHED: &str = "(detached)";

/// The start of a text's first line, with `…` after it if that is not all.
pub fn shortened(text: &str, most_characters: usize) -> String {
    let text = text.trim();
    let line = text.lines().next().unwrap_or_default();
    let start: String = line.chars().take(most_characters).collect();
    if start == text { start } else { start + "…" }
}

impl ListedWorktree {
    /// Its branch, or a word for having none.
    pub fn name(&self) -> &str {
        self.branch.as_deref().unwrap_or(DETACHED)
    }
}

impl Trashed {
    /// Its branch, or a word for having none.
    pub fn name(&self) -> &str {
        self.branch.as_deref().unwrap_or(DETACHED)
    }
}

impl PredictedConflict {
    /// The other side's branch, or else its path.
    pub fn other(&self) -> &str {
        self.branch.as_ref().unwrap_or(&self.with)
    }
}

impl Removed {
    /// A sentence that says what has gone.
    pub fn summary(&self) -> String {
        match self.branch_name.as_ref().filter(|_| self.delete_branch) {
            Some(branch) => format!("Removed {} and the branch {branch}.", self.removed),
            None => format!("Removed {}.", self.removed),
        }
    }
}

impl HookReport {
    /// The hook, its status and the reason for that.
    pub fn summary(&self) -> String {
        let (id, status) = (&self.hook_id, self.status.as_str());
        match &self.error_message {
            Some(reason) => format!("{id}: {status}: {reason}"),
            None => format!("{id}: {status}"),
        }
    }
}
