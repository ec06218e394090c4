//! Recovery copies: what a change replaces, saved so that it can be brought back.
//!
//! [`Repo::with_copy`] saves a worktree's state and then runs a change; [`Repo::take_copy`] is the
//! saving alone, for a caller that holds the lock. [`Repo::backups`] lists the copies. To go
//! back, get a plan from [`Repo::plan_undo`] or [`Repo::plan_restore`], show what it would
//! [set aside](RestorePlan::set_aside), and hand it to [`Repo::restore`].
//!
//! ```
//! use gitward_core_git::recovery::{Footprint, Label};
//! # use gitward_core_git::{Engine, EngineOptions, git_program::GitProgram};
//! # let example = gitward_testkit::TestRepo::base();
//! # let git = GitProgram::with_env(example.sandbox().env());
//! # let engine = Engine::new(EngineOptions { user_config: false, ..EngineOptions::default() });
//! # let repo = engine.open(example.path())?;
//!
//! example.write("notes", "an idea");
//! let label = Label { action: "clean".into(), agent: "me".into() };
//! repo.with_copy(&Footprint::default(), label, || example.git(&["clean", "--force"]))?;
//!
//! repo.restore(repo.plan_undo()?, &git, "me")?;
//! assert_eq!(example.read("notes"), b"an idea");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backups;
mod expiry;
mod files;
mod footprint;
mod index;
mod keepsake;
mod manifest;
mod operation;
mod plan;
mod plumbing;
mod refs;
mod restore;
mod settings;
mod shelf;
mod stash;
mod take;
mod vault;

pub use backups::{Backup, Backups};
pub use footprint::{Footprint, RefChange, StashChange};
pub(crate) use keepsake::Keepsake;
pub(crate) use manifest::Bytes;
pub use plan::RestorePlan;
pub use restore::Restored;
pub(crate) use settings::branch_settings;
pub use take::{Label, RecoveryCopy};

#[cfg(doc)]
use crate::Repo;
use crate::change::ChangeError;

type Result<T, E = ChangeError> = std::result::Result<T, E>;
