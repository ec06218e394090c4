//! Changing a repository, in three steps that the types keep in order.
//!
//! 1. [`Repo::plan`] turns an [`Action`] into a [`Plan`]. It only reads, and refuses what cannot
//!    succeed or would do nothing.
//! 2. [`Repo::take_copy`] saves what the plan could replace, under a [`Lock`].
//! 3. [`Repo::apply`] takes the plan and that copy, and has the git program do the work, so that
//!    the user's hooks, filters and signing apply.

mod action;
mod apply;
mod branch;
mod carried;
mod checkout;
mod comments;
mod commit;
mod error;
mod give_up;
mod hooks;
mod kept_message;
mod lock;
mod lock_files;
mod message;
mod plan;
mod presence;
mod preview;
mod proceed;
mod remaining;
mod resolution;
mod resolve;
mod selection;
mod stage;
mod stash;
mod stash_list;
mod step;
mod todo;
mod uncommitted;
mod unfinished;
mod unstage;
mod write_file;

pub use action::{
    Action, BranchRequest, CommitRequest, PathsRequest, Resolution, ResolveRequest, Side,
    StashAction, StashRequest,
};
pub use apply::Outcome;
pub(crate) use branch::branch_full_name;
pub use error::ChangeError;
pub use lock::{Lock, LockScope};
pub(crate) use lock::{PRIVATE_FOLDER, private_folder};
pub use plan::{Digest, Plan, Preview};
pub(crate) use stash_list::stashed_on;

#[cfg(doc)]
use crate::Repo;

type Result<T, E = ChangeError> = std::result::Result<T, E>;
