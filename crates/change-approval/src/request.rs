//! A request as people and agents see it.

use std::path::PathBuf;

use gitward_core_git::change::{Outcome, Preview};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Failure, encoding};

/// A change that was asked for. None of its text is safe to print as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// What to approve, decline or follow it by.
    pub id: String,
    /// How far it has come.
    #[serde(flatten)]
    pub state: State,
    /// The name that the agent gave itself.
    pub agent: String,
    /// One word for the change, such as `commit`.
    pub action: String,
    /// The main worktree's root, or the git folder of a bare repository.
    #[serde(with = "encoding::path")]
    pub repository: PathBuf,
    /// The root of the worktree that changes.
    #[serde(with = "encoding::path")]
    pub worktree: PathBuf,
    /// The branch that was checked out there.
    pub branch: Option<String>,
    /// The agent's own claim about why.
    pub reason: Option<String>,
    /// What the change does. Once it is decided on, the patch is dropped and long lists are cut.
    pub preview: Preview,
    /// The recovery copy, once it is taken. It undoes even a change that failed halfway.
    pub backup: Option<String>,
    /// How long the copy took.
    pub copy_microseconds: Option<u64>,
    /// When it was asked for.
    #[serde(with = "encoding::time")]
    pub asked_at: Timestamp,
    /// When it expires, if it still waits then.
    #[serde(with = "encoding::time")]
    pub expires_at: Timestamp,
    /// When it came to its state.
    #[serde(with = "encoding::time")]
    pub updated_at: Timestamp,
}

/// How far a request has come. All but the first two are final.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum State {
    /// It waits for a person.
    Pending,
    /// It is being carried out.
    Running {
        /// The end of what git and its hooks have printed so far.
        output: String,
    },
    /// It was carried out.
    Done {
        /// What is true afterwards.
        outcome: Box<Outcome>,
    },
    /// A person said no.
    Declined {
        /// Their reason.
        because: Option<String>,
    },
    /// The policy is [`Off`](crate::Policy::Off).
    ChangesOff,
    /// Everyone who asked for it has cancelled or left.
    Withdrawn,
    /// Nobody decided in time.
    Expired,
    /// The repository is no longer as it was shown.
    Stale,
    /// The app stopped first. It is never taken up again.
    Interrupted {
        /// Whether it had begun to run, and so may be half done.
        begun: bool,
    },
    /// It could not be carried out.
    Failed {
        /// Why.
        error: Failure,
    },
}

impl State {
    /// One word for it, as in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Running { .. } => "running",
            Self::Done { .. } => "done",
            Self::Declined { .. } => "declined",
            Self::ChangesOff => "changes_off",
            Self::Withdrawn => "withdrawn",
            Self::Expired => "expired",
            Self::Stale => "stale",
            Self::Interrupted { .. } => "interrupted",
            Self::Failed { .. } => "failed",
        }
    }

    /// Whether it is pending or running.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Pending | Self::Running { .. })
    }
}

/// What an agent learns of its request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The request.
    pub id: String,
    /// How far it has come.
    pub state: State,
    /// The recovery copy, once it is taken.
    pub backup: Option<String>,
}

impl Request {
    /// Its id, state and recovery copy.
    pub fn progress(&self) -> Progress {
        Progress {
            id: self.id.clone(),
            state: self.state.clone(),
            backup: self.backup.clone(),
        }
    }

    /// Ends it as its app has, if it is still open.
    pub(crate) fn interrupt(&mut self) {
        if self.state.is_open() {
            let begun = self.state != State::Pending;
            self.state = State::Interrupted { begun };
        }
    }
}

impl Progress {
    /// Why the change was not made, if it has ended in any way but done.
    pub fn failure(&self) -> Option<Failure> {
        const ASK_AGAIN: &str = "Ask again if the change is still wanted.";
        const LOOK_FIRST: &str = "Check the repository's status, then ask again.";
        let (what, hint) = match &self.state {
            State::Pending | State::Running { .. } | State::Done { .. } => return None,
            State::Failed { error } => return Some(self.naming_backup(error.clone())),
            State::Declined { .. } => (
                "was declined by the user",
                "Do not repeat it. Act on the reason, or ask the user what they want.",
            ),
            State::ChangesOff => (
                "was declined, because changes are turned off here",
                "Only the user can turn them on, with `approval-mcp policy ask`.",
            ),
            State::Withdrawn => ("was withdrawn when its client cancelled or left", ASK_AGAIN),
            State::Expired => ("expired before anyone answered", ASK_AGAIN),
            State::Stale => (
                "is stale: what it involves has changed since it was asked for, so nothing was done",
                LOOK_FIRST,
            ),
            State::Interrupted { begun: false } => (
                "was waiting when the app stopped, and did not run",
                ASK_AGAIN,
            ),
            State::Interrupted { begun: true } => (
                "was running when the app stopped, and may be half done",
                LOOK_FIRST,
            ),
        };
        let mut message = format!("request {} {what}", self.id);
        if let State::Declined {
            because: Some(reason),
        } = &self.state
        {
            message += &format!(": {reason}");
        }
        Some(self.naming_backup(Failure {
            code: self.state.name().to_owned(),
            message,
            hint: hint.to_owned(),
        }))
    }

    fn naming_backup(&self, mut failure: Failure) -> Failure {
        if let Some(backup) = &self.backup {
            failure.message += &format!("\nThe state before is saved as backup {backup}.");
        }
        failure
    }
}
