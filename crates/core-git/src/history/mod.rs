//! Questions about commits: the log, branches, blame and the history of lines.
//!
//! All of them walk one in-memory [`Graph`] per repository, which is filled as commits are first
//! met and then in the background.

mod ancestry;
mod authors;
mod blame;
mod branches;
mod dates;
mod graph;
mod line_history;
mod line_range;
mod listing;
mod log;
mod mailmap;
mod order;
mod pickaxe;
mod queue;
mod sketch;
mod spine;
mod start;
mod summary;
mod version;
mod walk;
mod warm_up;

pub use blame::{Blame, BlameHunk, BlameRequest};
pub use branches::{Branch, Branches, Tracking};
pub(crate) use graph::Graph;
pub use line_history::{LineChange, LineHistory, LineHistoryRequest};
pub use log::{Log, LogRequest};
pub(crate) use mailmap::Mailmap;
pub use summary::CommitSummary;
pub(crate) use warm_up::yield_to_other_threads;
