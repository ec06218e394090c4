//! Taking a linked worktree out of a repository, and putting it back.
//!
//! [`Repo::unsaved_work`] says what a removal would put at risk. [`Repo::prepare_removal`] saves
//! the objects that only the worktree names, and gives a [`Registration`], which can move its git
//! folder out of git's sight and back. Moving the files is the caller's job.

mod branch;
mod branch_turn;
mod merged;
mod registration;
mod submodules;
mod unsaved;

pub use branch::BranchFate;
pub use registration::{Registration, Tracked};
pub use unsaved::UnsavedWork;

use crate::change::{ChangeError, PRIVATE_FOLDER};
use crate::{Location, Repo, Worktree};

type Result<T, E = ChangeError> = std::result::Result<T, E>;

impl Repo {
    /// Opens a worktree by way of its git folder, so that its `HEAD` and index can be read even if
    /// its files are gone.
    pub fn open_registered(&self, worktree: &Worktree) -> crate::Result<Self> {
        self.open_related(Location {
            root: Some(worktree.path.clone()),
            git_dir: worktree.git_dir.clone(),
            common_dir: self.location.common_dir.clone(),
        })
    }

    /// Where removed worktrees are kept: inside the git folder, which `git clean` never enters.
    pub fn trash_folder(&self) -> std::path::PathBuf {
        self.location.common_dir.join(PRIVATE_FOLDER).join("trash")
    }
}
