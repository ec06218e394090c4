//! Reads git repositories in process, with git's own answers.

mod cache;
mod conflicts;
mod default_branch;
mod diff;
mod error;
pub mod git_program;
mod grep;
mod history;
mod libgit2;
pub mod mirror;
mod objects;
mod operation;
mod path;
mod refs;
mod repo;
mod state_folder;
mod status;
mod text;
#[cfg(feature = "mcp")]
pub mod tools;
mod worktree;
mod worktrees;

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
pub use operation::{Operation, OperationKind};
pub use path::RepoPath;
pub use refs::{Head, Ref, Refs};
pub use repo::{Access, Engine, EngineOptions, Location, Repo};
pub use status::{PorcelainEntry, Status};
pub use worktrees::{Worktree, printed_folder};
