//! Comparing two versions: which files changed, and how.

mod change;
mod content;
pub(crate) mod lines;
mod parallel;
mod renames;

pub(crate) use change::Pair;
pub use change::{Change, ChangeStatus};
pub(crate) use content::{Place, is_binary};
pub(crate) use renames::Renames;
