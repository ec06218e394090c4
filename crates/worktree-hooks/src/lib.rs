//! A workspace: one repository, in which each agent has a worktree of its own.
//!
//! Start from [`Workspace::discover`]. Every call blocks, and none needs a runtime.
//!
//! - [`Workspace::list_worktrees`] and [`Workspace::info`] give the overview.
//! - [`Workspace::worktree_status`] and [`Workspace::worktree_diff`] show the work in one worktree.
//! - [`Workspace::create_worktree`], [`Workspace::remove_worktree`] and [`Workspace::restore`] are a
//!   worktree's life, and [`hooks`] run around it.
//! - [`Workspace::predict_conflicts`] tells who will collide with whom.
//! - [`Workspace::permit`] and [`Workspace::require`] govern what agents may do.
//! - [`Workspace::report_session_done`] stores a report, and [`Workspace::follow_reports`] awaits them.
//! - [`Workspace::claim_server`] and [`Workspace::token`] are what an HTTP server for it needs.
//! - [`Workspace::connect`] gives an MCP client an entry for that server, and keeps it current.
//! - With the `mcp` feature, `tools::all` offers the same calls as MCP tools.
//!
//! ```
//! use gitward_core_git::Engine;
//! use gitward_worktree_hooks::{ListRequest, StateDir, Workspace};
//!
//! # let repo = gitward_testkit::TestRepo::base();
//! # let (folder, state_folder) = (repo.path(), repo.sandbox().state());
//! let workspace = Workspace::discover(Engine::default(), StateDir::at(state_folder)?, folder)?;
//! let worktrees = workspace.list_worktrees(&ListRequest::default())?;
//! assert_eq!(worktrees[0].branch.as_deref(), Some("main"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caller;
mod changes;
mod clients;
mod create;
mod endpoint;
mod error;
mod glance;
pub mod hooks;
mod include;
mod json_file;
mod managed;
mod naming;
mod overview;
mod parallel;
mod permissions;
mod predict;
mod prune;
mod remove;
mod reports;
mod shell;
mod switch;
#[cfg(feature = "mcp")]
pub mod tools;
mod trash;
mod wording;
mod workspace;

pub use caller::Caller;
pub use changes::{DiffRequest, FileStatus, StatusRequest, WorktreeDiff, WorktreeStatus};
pub use clients::{Connected, Connection, ENTRY_NAME, EntryState, Route};
pub use create::{CreateRequest, Created};
pub use endpoint::{Endpoint, ServerClaim, ServerState, default_port, endpoint_url};
pub use error::{Error, Result};
pub use gitward_store::StateDir;
pub use glance::Glance;
pub use overview::{ChangeCounts, Distance, ListRequest, ListedWorktree, WorkspaceInfo};
pub use permissions::{Permission, Permissions};
pub use predict::{PredictRequest, PredictedConflict, Predictions, WorktreePredictions};
pub use prune::{Kept, Pruned};
pub use remove::{RemovalError, RemoveRequest, Removed};
pub use reports::{Report, ReportFeed, ReportRequest};
pub use shell::{InteractiveShell, SESSION_VARIABLE, shell_init};
pub use switch::{SwitchCause, Switched};
pub use trash::{Restored, Trashed};
pub use wording::{TRUST_WARNING, shortened};
pub use workspace::Workspace;
