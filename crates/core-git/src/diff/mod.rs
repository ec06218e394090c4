//! Comparing two versions: which files changed, and how.
//!
//! A request names two sides (`sides`). The files that differ are paired up (`changed`, `renames`),
//! each pair is compared (`compare`, `lines`), and the results are written out (`patch`).

mod change;
mod changed;
mod compare;
mod content;
mod driver;
mod headings;
pub(crate) mod lines;
mod listed;
mod parallel;
mod patch;
mod renames;
mod request;
mod show;
mod sides;
mod texts;
mod unstored;

pub use change::{Change, ChangeStatus};
pub(crate) use change::{Pair, is_regular, is_same_type};
pub use compare::FileChange;
pub use content::LARGEST_COMPARED_FILE;
pub(crate) use content::{Contents, Place, Version, is_binary};
pub(crate) use driver::Drivers;
pub(crate) use patch::write_lines;
pub(crate) use renames::Renames;
pub use request::{Diff, DiffRequest};
pub use show::{CommitDetails, ShowRequest};
pub(crate) use unstored::Unstored;
