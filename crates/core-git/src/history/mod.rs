//! Questions about commits: the log, branches, blame and the history of lines.
//!
//! All of them walk one in-memory [`Graph`] per repository, which is filled as commits are first
//! met and then in the background.

mod ancestry;
mod branches;
mod dates;
mod graph;
mod log;
mod mailmap;
mod queue;
mod sketch;
mod summary;
mod walk;
mod warm_up;

pub use branches::{Branch, Branches, Tracking};
pub(crate) use graph::Graph;
pub use log::{Log, LogRequest};
pub(crate) use mailmap::Mailmap;
pub use summary::CommitSummary;
