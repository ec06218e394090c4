//! What the queue hands to one run, and how the run says where it is.

use gitward_host::Cancel;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Message, say};

/// How far a sync has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Waiting for its turn.
    Queued,
    /// Asking the source and the targets for their refs.
    #[default]
    Comparing,
    /// Copying the source into the relay.
    Fetching,
    /// Copying the relay to the targets.
    Pushing,
    /// Running in another process.
    Elsewhere,
}

impl Stage {
    /// The same in words.
    pub fn message(self) -> Message {
        match self {
            Self::Queued => say("stage_queued"),
            Self::Comparing => say("stage_comparing"),
            Self::Fetching => say("stage_fetching"),
            Self::Pushing => say("stage_pushing"),
            Self::Elsewhere => say("stage_elsewhere"),
        }
    }
}

/// One run of one repository.
#[derive(Default)]
pub(crate) struct Ticket {
    pub repo_id: String,
    /// A person has asked to override holds and refused deletions.
    pub overwrite: bool,
    /// The fingerprint of the only plan that it may carry out.
    pub confirmed: Option<String>,
    /// Cancelled when this run alone is to stop. The queue then records it as stopped.
    pub cancel: Cancel,
    pub stage: Mutex<Stage>,
}

impl Ticket {
    pub fn reach(&self, stage: Stage) {
        *self.stage.lock() = stage;
    }
}
