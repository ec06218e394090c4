//! Adding a linked worktree, all or nothing.
//!
//! 1. [`Repo::plan_worktree`] refuses what cannot succeed.
//! 2. [`Repo::add_worktree`] makes the branch and registers the folder, one caller at a time,
//!    because git dies on a registration that another git has half written. Then it checks the
//!    files out, side by side with other callers.
//! 3. [`PendingWorktree::keep`] ends the set-up. Until then the worktree is locked, and dropping
//!    it takes everything back. If its process is killed, [`Repo::clear_after_kills`] does that.

mod checkout;
mod claim;
mod half_registered;
mod leftover;
mod plan;
mod register;
mod vouch;

use std::time::Duration;

use gitward_host::{FileLock, Program};

use crate::change::{ChangeError, private_folder};
use crate::git_program::{self, GitProgram};
use crate::{Cancel, Location, Repo};
use claim::Claim;
pub use plan::{WorktreeBranch, WorktreePlan, WorktreeRequest};

type Result<T, E = ChangeError> = std::result::Result<T, E>;

/// A turn takes milliseconds, but many callers may be ahead.
const TURN_PATIENCE: Duration = Duration::from_secs(40);

/// A worktree that is checked out, and is removed again unless it is [kept](Self::keep).
pub struct PendingWorktree {
    repo: Repo,
    git: GitProgram,
    claim: Option<Claim>,
}

impl Repo {
    /// Waits until no other thread or process of ours is changing the list of worktrees.
    pub fn lock_worktree_list(&self) -> Result<FileLock> {
        let path = private_folder(&self.location.common_dir)?.join("worktree-list-turn");
        let taken = FileLock::acquire_within(&path, TURN_PATIENCE, &self.cancel);
        self.check_cancelled()?;
        (taken.map_err(ChangeError::writing(&path))?).ok_or(ChangeError::Busy(path))
    }

    /// Checks a request, after clearing away what killed attempts have left.
    pub fn plan_worktree(
        &self,
        git: &GitProgram,
        request: &WorktreeRequest<'_>,
    ) -> Result<WorktreePlan> {
        self.clear_after_kills(git)?;
        let _turn = self.lock_worktree_list()?;
        self.reopen()?.check_worktree_request(request)
    }

    /// Clears away what killed processes have left: half-made worktrees, and their git's locks.
    pub fn clear_after_kills(&self, git: &GitProgram) -> Result<()> {
        self.clear_branch_locks();
        if Claim::any_in(self) {
            let _turn = self.lock_worktree_list()?;
            Claim::clear_abandoned(&self.reopen()?, git)?;
        }
        Ok(())
    }

    /// Carries out a plan, unless a rival has taken its branch or folder since.
    pub fn add_worktree(&self, git: &GitProgram, plan: &WorktreePlan) -> Result<PendingWorktree> {
        // Declared before the turn, since dropping it takes a turn of its own.
        let mut pending = PendingWorktree {
            repo: self.reopen()?.with_cancel(Cancel::default()),
            git: git.clone(),
            claim: None,
        };
        let turn = self.lock_worktree_list()?;
        let repo = self.reopen()?;
        repo.refuse_taken(plan)?;
        let claim = pending.claim.insert(Claim::stake(&repo, plan)?);
        let added = repo.register(git, plan, claim)?;
        drop(turn);
        repo.check_out(git, &added, claim)?;
        Ok(pending)
    }
}

impl PendingWorktree {
    /// Unlocks the worktree and leaves it in place.
    pub fn keep(mut self) -> Result<()> {
        if let Some(claim) = &self.claim {
            claim.release(&self.repo)?;
        }
        self.claim = None;
        Ok(())
    }
}

impl Drop for PendingWorktree {
    fn drop(&mut self) {
        // If this fails, the claim stays on disk and the next plan tries again.
        if let Some(claim) = &self.claim
            && let Ok(_turn) = self.repo.lock_worktree_list()
            && let Ok(repo) = self.repo.reopen()
        {
            let _ = claim.take_back(&repo, &self.git);
        }
    }
}

/// Runs a git that must succeed, and that keeps the claim alive if this process is killed.
fn run_git(
    git: &GitProgram,
    place: &Location,
    claim: &Claim,
    complete: impl Fn(Program<'_>) -> Program<'_>,
) -> Result<()> {
    let command = complete(git.command(place.top())?.holding(&claim.lock));
    claim.noting_locks(place, || git_program::run(command))??;
    Ok(())
}
