//! What the terminal and the console both tell a person. None of it is safe to print as it is.

use std::path::Path;

use gitward_core_git::change::Outcome;
use gitward_core_git::printed_folder;
use gitward_core_git::recovery::Backup;
use gitward_host::local_time;

use crate::{Request, State};

/// Goes with a request's reason, which nothing has checked.
pub const CLAIM: &str = "the agent's own claim";
/// What a restore sets aside, if that is nothing.
pub const NO_WORK: &str = "no commit and no edit";

const SHORT_ID: usize = 12;

/// A label and its value.
pub type Fact = (&'static str, String);

/// Who asks, and where.
pub fn origin(request: &Request) -> [Fact; 4] {
    [
        ("Agent", request.agent.clone()),
        ("Repository", printed_folder(&request.repository)),
        ("Worktree", printed_folder(&request.worktree)),
        branch(request.branch.as_deref()),
    ]
}

/// The ids that a change has left behind.
pub fn ids(outcome: &Outcome) -> Vec<Fact> {
    let head = outcome.head.as_ref().and_then(|id| id.get(..SHORT_ID));
    let facts = [
        head.map(|id| ("HEAD", id.to_owned())),
        outcome.stash.clone().map(|id| ("Stash", id)),
        Some(("Backup", outcome.backup.clone())),
    ];
    facts.into_iter().flatten().collect()
}

/// What a person who approved a change would not expect of its outcome.
pub fn surprises(outcome: &Outcome) -> Vec<String> {
    let conflicts = (outcome.conflicted.iter()).map(|path| format!("{path} has conflicts"));
    outcome.notes.iter().cloned().chain(conflicts).collect()
}

/// What there is to say of a state beyond its name, line by line.
pub fn remarks(state: &State) -> Vec<String> {
    let remark = match state {
        State::Done { outcome } => return surprises(outcome),
        State::Failed { error } => return error.message.lines().map(str::to_owned).collect(),
        State::Pending | State::Running { .. } | State::Declined { .. } => return Vec::new(),
        State::Stale => "What it involves has changed since it was shown, so nothing was done.",
        State::ChangesOff => "Changes are turned off there, so nothing was done.",
        State::Withdrawn => "The agent cancelled it or left.",
        State::Expired => "Nobody answered in time.",
        State::Interrupted { begun: false } => "The app stopped before it ran.",
        State::Interrupted { begun: true } => "The app stopped while it ran. It may be half done.",
    };
    vec![remark.to_owned()]
}

/// Where restoring `backup` takes the worktree at `root`.
pub fn destination(root: &Path, backup: &Backup) -> [Fact; 3] {
    [
        ("Worktree", printed_folder(root)),
        ("Back to", format!("{}, of {}", backup.id, taken(backup))),
        ("Before", format!("{}, by {}", backup.action, backup.agent)),
    ]
}

/// When a copy was taken, in the person's zone.
pub fn taken(backup: &Backup) -> String {
    (backup.date.parse()).map_or_else(|_| backup.date.clone(), local_time)
}

/// The branch that is checked out, if any is.
pub fn branch(name: Option<&str>) -> Fact {
    ("Branch", name.unwrap_or("(detached HEAD)").to_owned())
}
