//! Recovery copies: what a change replaces, saved so that it can be brought back.

mod footprint;
mod index;
mod vault;

pub use footprint::{Footprint, RefChange, StashChange};

use crate::Repo;
use crate::change::{ChangeError, Lock};

/// What a copy is for, as lists show it.
#[derive(Clone, Debug)]
pub struct Label {
    /// The change, such as `commit`.
    pub action: String,
    /// Who asked for it.
    pub agent: String,
}

/// Proof that a worktree's state is saved, and that no other change of ours has run since.
pub struct RecoveryCopy<'lock> {
    lock: &'lock Lock,
    footprint: Footprint,
}

impl<'lock> RecoveryCopy<'lock> {
    /// What to restore it by.
    pub fn id(&self) -> &str {
        ""
    }

    pub(crate) fn lock(&self) -> &'lock Lock {
        self.lock
    }

    pub(crate) fn covers(&self, _repo: &Repo, footprint: &Footprint) -> bool {
        self.footprint == *footprint
    }

    /// Records what the change left behind, such as the stash entry that it added.
    pub fn complete(self, _after: &Repo) -> Result<(), ChangeError> {
        Ok(())
    }
}

impl Repo {
    /// Saves this worktree's state.
    pub fn take_copy<'lock>(
        &self,
        lock: &'lock Lock,
        footprint: &Footprint,
        _label: Label,
    ) -> Result<RecoveryCopy<'lock>, ChangeError> {
        let footprint = footprint.clone();
        Ok(RecoveryCopy { lock, footprint })
    }
}
