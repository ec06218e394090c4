//! How other processes talk to the app: one JSON object per line, on a local socket.
//!
//! Each call carries the protocol's version and a number, which its reply repeats. Calls on one
//! connection run side by side, so replies come in any order.

pub(crate) mod socket;

use std::io::{self, BufRead, Read};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::proposal::Folders;
use crate::{Failure, Proposal};

/// Goes up whenever a [`Call`] or its answer changes shape. [`Sent`] and [`Reply`] never do.
pub(crate) const VERSION: u32 = 1;
pub(crate) const LONGEST_CALL: usize = 32 << 20;
/// Room for the previews of all waiting requests.
pub(crate) const LONGEST_REPLY: usize = 512 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Sent<C> {
    pub version: u32,
    pub number: u64,
    pub call: C,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Call {
    Ask {
        proposal: Proposal,
        wait: Duration,
    },
    Follow {
        id: String,
        folders: Folders,
        wait: Duration,
    },
    /// Gives up the call with this number. It has no reply.
    Cancel(u64),
    /// Nobody is left to wait for a person, though what runs is still answered. It has no reply.
    Leave,
    Pending,
    Approve {
        id: String,
    },
    Decline {
        id: String,
        reason: Option<String>,
    },
    ApplyPolicy,
    OverallPolicy,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reply {
    pub number: u64,
    pub answer: Result<Box<RawValue>, Failure>,
}

pub(crate) fn to_line(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// `None` once the other end has gone, or has sent a line that is too long.
pub(crate) fn read_line(from: &mut impl BufRead, longest: usize) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    from.take(longest as u64)
        .read_until(b'\n', &mut line)
        .ok()?;
    line.ends_with(b"\n").then_some(line)
}
