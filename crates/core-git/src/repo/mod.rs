//! Opening a repository: finding it, checking that it may be read, and keeping it open.

mod access;
mod config;
mod engine;
mod fence;
mod includes;
mod location;
mod steady;

use std::path::Path;
use std::sync::Arc;

use gitward_host::Cancel;

pub use access::Access;
pub(crate) use config::Config;
pub use engine::{Engine, EngineOptions};
pub(crate) use fence::Fence;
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

    /// Fails unless the worktree's `.git` leads back here. A bare repository that was committed as
    /// plain files can claim a worktree; git, started there, would change the repository around it,
    /// or run the programs that those files name.
    pub(crate) fn check_owns_root(&self) -> Result<()> {
        match self.root()?.ancestors().find_map(Location::of_worktree) {
            Some(owner) if owner.git_dir == self.location.git_dir => Ok(()),
            _ => Err(Error::Bare),
        }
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
        self.refs_at(&self.location)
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

    /// Where files that the repository names or links to may be.
    pub(crate) fn fence(&self) -> Fence<'_> {
        Fence {
            allowed: self.allowed.as_ref(),
            location: &self.location,
        }
    }
}

impl Drop for Repo {
    fn drop(&mut self) {
        self.engine.trim(self);
    }
}
