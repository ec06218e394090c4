//! Git LFS content: finding what history points to, and moving it through the relay.
//!
//! Local repositories are read and written directly. Only a network remote needs git-lfs.

mod declared;
mod folder;
mod network;
mod pointer;
mod scan;

use std::collections::BTreeSet;

use folder::Folder;
pub use pointer::LfsObject;
pub use scan::LfsNeeds;

use super::{MirrorError, Relay, RemoteUrl, Result};
use crate::git_program::GitError;

/// Some LFS objects.
pub type LfsObjects = BTreeSet<LfsObject>;

/// Why LFS content could not be moved.
#[derive(Debug, thiserror::Error)]
pub enum LfsError {
    /// A network remote is involved, and git-lfs is not installed.
    #[error("the git-lfs program was not found")]
    ProgramMissing,
    /// The remote has no LFS service.
    #[error("{0} does not offer Git LFS")]
    NotOffered(String),
    /// The relay's copy of the object with this id was damaged, and has been discarded.
    #[error("LFS object {0} does not match its SHA-256")]
    Damaged(String),
}

impl LfsError {
    /// A stable word for this kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::ProgramMissing => "lfs_missing",
            Self::NotOffered(_) => "lfs_not_offered",
            Self::Damaged(_) => "lfs_damaged",
        }
    }

    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::ProgramMissing => "Install git-lfs, and put it on PATH.",
            Self::NotOffered(_) => "Turn on LFS for that repository, or use another.",
            Self::Damaged(_) => "Try again, which fetches it anew.",
        }
    }
}

impl Relay<'_> {
    /// Whether the relay in `folder` has ever stored LFS content.
    pub fn holds_lfs(folder: &std::path::Path) -> bool {
        Folder::inside(folder).root().join("objects").is_dir()
    }

    /// Those of `objects` that the relay does not hold.
    pub fn lacking_lfs(&self, objects: &LfsObjects) -> LfsObjects {
        let ours = self.lfs_folder();
        let lacking = objects.iter().filter(|object| !ours.has(object));
        lacking.cloned().collect()
    }

    /// Gets those of `objects` that the relay lacks and `from` has. It is no error if `from` has
    /// none, or no LFS at all: [`lacking_lfs`](Self::lacking_lfs) tells what did not arrive.
    pub fn fetch_lfs(&self, from: &RemoteUrl, objects: &LfsObjects) -> Result<()> {
        let wanted = self.lacking_lfs(objects);
        if wanted.is_empty() {
            return Ok(());
        }
        let Some(path) = from.folder() else {
            let attempt = || network::download(self, from, &wanted);
            return match self.remotes.retrying(attempt) {
                Err(MirrorError::Lfs(LfsError::NotOffered(_))) => Ok(()),
                outcome => outcome,
            };
        };
        let ours = self.lfs_folder();
        let places = Folder::readable_by(&self.remotes.engine.open(&path)?);
        for object in &wanted {
            self.check_cancelled()?;
            for theirs in places.iter().filter(|theirs| theirs.has(object)) {
                if ours.take(theirs, object)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Makes sure that `to` holds `objects`, all of which the relay must have.
    pub fn push_lfs(&self, to: &RemoteUrl, objects: &LfsObjects) -> Result<()> {
        if objects.is_empty() {
            return Ok(());
        }
        let Some(path) = to.folder() else {
            return self.remotes.retrying(|| network::upload(self, to, objects));
        };
        let ours = self.lfs_folder();
        let theirs = Folder::of(&self.remotes.engine.open(&path)?);
        for object in objects {
            self.check_cancelled()?;
            if !theirs.has_intact(object)? && !theirs.take(&ours, object)? {
                ours.discard(object)?;
                return Err(LfsError::Damaged(object.oid().into()).into());
            }
        }
        Ok(())
    }

    fn lfs_folder(&self) -> Folder {
        Folder::inside(&self.folder)
    }

    fn check_cancelled(&self) -> Result<()> {
        match self.remotes.cancel.is_cancelled() {
            true => Err(GitError::Cancelled.into()),
            false => Ok(()),
        }
    }
}
