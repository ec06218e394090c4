//! Opening a repository: finding it, checking that it may be read, and keeping it open.

mod access;
mod config;
mod engine;
mod location;

use std::path::Path;
use std::sync::Arc;

use gitward_host::Cancel;

pub use access::Access;
pub(crate) use config::Config;
pub use engine::{Engine, EngineOptions};
pub use location::Location;
pub(crate) use location::read_pointer;

use crate::objects::Objects;
use crate::refs::Refs;
use crate::{Error, RepoPath, Result};

/// A worktree or bare repository, opened for one question. Every read is a method of it.
///
/// It holds the configuration as it was on opening. Open it again for the next question, which
/// costs a few `stat` calls.
pub struct Repo {
    pub(crate) engine: Engine,
    allowed: Option<access::Allowed>,
    pub(crate) location: Location,
    pub(crate) config: Arc<Config>,
    pub(crate) objects: Arc<Objects>,
    pub(crate) resident: Arc<engine::Resident>,
    pub(crate) cancel: Cancel,
}

impl Repo {
    /// Makes reads stop with [`Error::Cancelled`] soon after `cancel` is set.
    #[must_use]
    pub fn with_cancel(mut self, cancel: Cancel) -> Self {
        self.cancel = cancel;
        self
    }

    /// Where the repository lives.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The worktree's root, or [`Error::Bare`].
    pub fn root(&self) -> Result<&Path> {
        self.location.root.as_deref().ok_or(Error::Bare)
    }

    /// Checks a file argument: relative to the worktree, or absolute inside it.
    pub fn path(&self, typed: &str) -> Result<RepoPath> {
        RepoPath::parse(typed, self.location.root.as_deref())
    }

    /// Checks an optional file argument. Leaving it out means the whole worktree.
    pub(crate) fn scope(&self, typed: Option<&str>) -> Result<RepoPath> {
        typed.map_or_else(|| Ok(RepoPath::default()), |typed| self.path(typed))
    }

    /// The repository's refs, as this worktree sees them.
    pub fn refs(&self) -> Refs<'_> {
        Refs::new(&self.location, &self.config, &self.resident.refs)
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        Ok(())
    }

    /// Opens the same worktree again, as is needed after anything has changed it.
    pub fn reopen(&self) -> Result<Self> {
        self.open_related(self.location.clone())
    }

    /// Opens a submodule or another worktree, under the same access rules and cancellation.
    pub(crate) fn open_related(&self, location: Location) -> Result<Self> {
        let related = self.engine.open_at(location, self.allowed.as_ref())?;
        Ok(related.with_cancel(self.cancel.clone()))
    }

    /// Whether a file that the repository's own configuration names may be read.
    pub(crate) fn may_read(&self, file: &Path) -> bool {
        self.allowed.as_ref().is_none_or(|allowed| {
            dunce::canonicalize(file).is_ok_and(|file| {
                allowed.contains(&file)
                    || file.starts_with(self.location.top())
                    || file.starts_with(&self.location.common_dir)
            })
        })
    }
}

impl Drop for Repo {
    fn drop(&mut self) {
        self.engine.trim(self);
    }
}
