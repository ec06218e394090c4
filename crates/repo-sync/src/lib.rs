//! Mirrors repositories to backups, destroying nothing.
//!
//! Start from [`Mirrors`]: it registers repositories, queues their syncs and reports on them, in a
//! database that several processes can share. A sync fetches the source into a bare relay, has the
//! pure function [`plan`] decide on each ref, and pushes under leases. What it has to say is stored as
//! [`Message`]s, and read in either [`Language`]. The `mcp` feature adds the `tools` module.
//!
//! ```
//! use gitward_repo_sync::{AddRepo, Language, Mirrors, Options, StateDir, Status};
//!
//! # let source = gitward_testkit::TestRepo::base();
//! # let folder = source.sandbox().root();
//! let mut options = Options { base_dir: folder.join("relays"), ..Options::default() };
//! # options.remotes.git = gitward_core_git::git_program::GitProgram::with_env(source.sandbox().env());
//! # options.remotes.engine = gitward_core_git::Engine::new(gitward_core_git::EngineOptions { user_config: false, ..Default::default() });
//! let mirrors = Mirrors::open(&StateDir::at(folder.join("state"))?, options)?;
//! let request = AddRepo {
//!     name: "notes".into(),
//!     source: source.path().display().to_string(),
//!     target: Some(folder.join("backup.git").display().to_string()),
//!     ..AddRepo::default()
//! };
//! mirrors.add(&request, "example", Language::English)?;
//! let repo = mirrors.sync_now("notes", "example", Language::English)?;
//! assert_eq!(repo.last.status, Status::Success);
//! mirrors.finish();
//! # Ok::<(), gitward_repo_sync::Error>(())
//! ```

mod check;
mod consent;
mod db;
mod entry;
mod error;
mod foreground;
mod health;
mod kept;
mod language;
mod logs;
mod message;
mod mirrors;
mod operator;
mod placement;
mod plan;
mod queue;
mod registry;
mod run;
mod schedule;
mod status;
mod ticket;
#[cfg(feature = "mcp")]
pub mod tools;
mod view;

pub use check::{Concern, Finding, STALE_DAYS};
pub use consent::TargetPrefix;
pub use entry::{ENTRY_NAME, KEY_VARIABLE, client_entry};
pub use error::{Error, Result};
pub use foreground::Choice;
pub use gitward_host::{Cancel, Language, without_secrets};
pub use gitward_store::StateDir;
pub use kept::{KeptTip, Restored};
pub use language::{LANGUAGE_VARIABLE, client_language, person_language};
pub use logs::{LogEntry, LogQuery};
pub use message::{Message, catalogue, say};
pub use mirrors::{Mirrors, Options, api_key};
pub use operator::Operator;
pub use plan::{Action, Hold, KeptReason, Plan, Situation, plan};
pub use queue::{Skip, StartedSync, StartedSyncs, StopSyncs, Stopped, SyncRepos};
pub use registry::{
    AddRepo, Added, Discover, Discovered, Imported, Removed, SkippedFolder, UpdateRepo,
};
pub use run::preview::{RefList, SyncPlan, TargetPlan};
pub use status::{Progress, StatusQuery};
pub use ticket::Stage;
pub use view::{FailedRepo, LastSync, NamedUrl, Overview, Repo, Status, Summary, Target};
