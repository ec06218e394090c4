//! Reads git repositories in process, with git's own answers.
//!
//! Make one [`Engine`] for the process. It keeps repositories open, and what it learns about them
//! within one memory budget. [`Engine::open`] gives a [`Repo`], and each read is a method of that,
//! such as [`Repo::status`], [`Repo::log`], [`Repo::diff`] or [`Repo::blame`]. To confine callers
//! to some folders, open through an [`Access`] instead.
//!
//! Reads block, may use all cores, and can run from many threads at once. They change no byte, take
//! no lock, use no network and start no program. The modules [`change`], [`recovery`] and [`mirror`]
//! write, and run the git program.
//!
//! The `mcp` feature adds the reads as tools. The `client-config` feature adds `GitFacts`, which
//! tells `gitward-client-config` what git tracks.
//!
//! ```
//! use gitward_core_git::{Engine, EngineOptions, LogRequest};
//! # let example = gitward_testkit::TestRepo::fork();
//! # let folder = example.path();
//!
//! let engine = Engine::new(EngineOptions { user_config: false, ..EngineOptions::default() });
//! let request = LogRequest { message: Some("on main".into()), ..LogRequest::default() };
//! let log = engine.open(folder)?.log(&request)?;
//! assert_eq!(log.commits[0].subject, "on main");
//! # Ok::<(), gitward_core_git::Error>(())
//! ```

mod branch_use;
mod cache;
pub mod change;
mod committed_file;
mod conflicts;
mod default_branch;
mod diff;
mod error;
pub mod git_program;
mod grep;
mod history;
mod lfs;
mod libgit2;
mod lock_note;
mod merge;
pub mod mirror;
pub mod new_worktree;
mod objects;
mod operation;
mod path;
pub mod recovery;
mod refs;
pub mod removal;
mod repo;
mod state_folder;
mod status;
mod text;
#[cfg(feature = "mcp")]
pub mod tools;
mod worktree;
mod worktrees;

pub use committed_file::CommittedFile;
pub use conflicts::{
    ConflictBlock, ConflictKind, ConflictRename, ConflictedFile, Conflicts, ConflictsRequest,
};
pub use diff::{
    Change, ChangeStatus, CommitDetails, Diff, DiffRequest, FileChange, LARGEST_COMPARED_FILE,
    ShowRequest,
};
pub use error::{Error, Result};
pub use gitward_host::Cancel;
pub use gix::ObjectId;
pub use grep::{Grep, GrepMatch, GrepRequest};
pub use history::{
    Blame, BlameHunk, BlameRequest, Branch, Branches, CommitSummary, LineChange, LineHistory,
    LineHistoryRequest, Log, LogRequest, Tracking,
};
pub use merge::MergeSide;
pub use operation::{Operation, OperationKind};
pub use path::RepoPath;
pub use refs::{Head, Ref, Refs};
pub use repo::{Access, Engine, EngineOptions, Location, Repo};
pub use status::{PorcelainEntry, Status};
#[cfg(feature = "client-config")]
pub use worktree::GitFacts;
pub use worktree::Included;
pub use worktrees::{Worktree, printed_folder};
