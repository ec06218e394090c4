//! Moving refs between repositories, through a bare [`Relay`] of our own.
//!
//! A [`RemoteUrl`] is a checked address, whose credentials reach git through the environment alone.
//! [`Remotes`] lists and creates repositories at such addresses. The relay fetches from them, pushes
//! to them under leases, and answers questions about history. What *should* be pushed is for the
//! caller to decide.

mod bulk;
mod configured;
mod error;
mod fault;
mod history;
mod kept;
mod lfs;
mod local_fetch;
mod local_target;
mod mend;
mod push;
mod relay;
mod relay_refs;
mod remotes;
mod seal;
mod send;
mod slices;
mod small_copy;
mod url;

use std::collections::BTreeMap;

pub use configured::ConfiguredRemote;
pub use error::{MirrorError, UrlError};
pub use gix::bstr::BString;
pub use history::Ancestry;
pub use kept::Tip;
pub use lfs::{LfsError, LfsNeeds, LfsObject, LfsObjects};
pub use push::{PushReport, RefUpdate, Rejection};
pub use relay::Relay;
pub use remotes::{Listing, Remotes, Timeouts};
pub use url::{Address, RemoteUrl};

/// Full ref names and the objects that they point to.
pub type RefMap = BTreeMap<BString, gix::ObjectId>;

type Result<T> = std::result::Result<T, MirrorError>;

/// The folders under `refs/` that are mirrored. A forge's own, such as `pull`, are not.
const MIRRORED: [&str; 3] = ["heads", "tags", "notes"];

fn is_mirrored(name: &[u8]) -> bool {
    let mut parts = name.split(|byte| *byte == b'/');
    parts.next() == Some(b"refs")
        && (parts.next()).is_some_and(|kind| MIRRORED.iter().any(|ours| ours.as_bytes() == kind))
}
