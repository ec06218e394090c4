//! Reads git repositories in process, with git's own answers.

mod cache;
mod diff;
mod error;
mod history;
mod libgit2;
mod objects;
mod path;
mod refs;
mod repo;
mod text;
#[cfg(feature = "mcp")]
pub mod tools;
mod worktree;

pub use error::{Error, Result};
pub use gitward_host::Cancel;
pub use gix::ObjectId;
pub use history::{Branch, Branches, CommitSummary, Log, LogRequest, Tracking};
pub use path::RepoPath;
pub use refs::{Head, Ref, Refs};
pub use repo::{Access, Engine, EngineOptions, Location, Repo};
