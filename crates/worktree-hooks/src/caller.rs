//! Who is asking, and so how long a call may take.

use std::time::{Duration, Instant};

/// MCP clients give up on a call after about a minute.
const AGENT_PATIENCE: Duration = Duration::from_secs(45);

/// Who asked for a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// A tool call. It is answered within 45 seconds, and slow work goes on afterwards.
    Agent,
    /// A command. It waits until everything has finished.
    Person,
}

impl Caller {
    /// When a call that starts now must answer, if ever.
    pub fn deadline(self) -> Option<Instant> {
        (self == Self::Agent).then(|| Instant::now() + AGENT_PATIENCE)
    }
}
