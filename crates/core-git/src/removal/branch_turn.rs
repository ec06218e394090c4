//! Taking turns at deleting branches and bringing them back.

use std::path::PathBuf;
use std::time::Duration;

use gitward_host::{FileLock, Program};

use super::branch::full;
use super::{ChangeError, Result};
use crate::Repo;
use crate::change::{PRIVATE_FOLDER, private_folder};
use crate::git_program::{GitProgram, run};
use crate::lock_note::{LockNote, locks_for};

const TURN: &str = "branch-turn";
/// git gives up at once if another program is writing the configuration.
const CONFIG_ATTEMPTS: usize = 20;
const CONFIG_RETRY: Duration = Duration::from_millis(15);

/// The turn. If its process is killed, it lasts for as long as the git that was started with it.
pub(super) struct BranchTurn<'a> {
    repo: &'a Repo,
    git: &'a GitProgram,
    lock: FileLock,
}

impl<'a> BranchTurn<'a> {
    pub fn take(repo: &'a Repo, git: &'a GitProgram) -> Result<Self> {
        let path = private_folder(&repo.location.common_dir)?.join(TURN);
        let lock = FileLock::acquire(&path).map_err(ChangeError::writing(&path))?;
        repo.branch_lock_note().clear();
        Ok(Self { repo, git, lock })
    }

    /// Runs a git that changes `branch`.
    pub fn run(&self, branch: &str, command: Program<'_>) -> Result<()> {
        self.run_locking(&full(branch), command)
    }

    /// Runs `git config` on the repository's own file.
    pub fn configure(&self, args: &[&str]) -> Result<()> {
        let attempt = || {
            let git = self.git.command(self.repo.location.top())?;
            self.run_locking("config", git.args(["config", "--local"]).args(args))
        };
        for _ in 1..CONFIG_ATTEMPTS {
            if attempt().is_ok() {
                return Ok(());
            }
            std::thread::sleep(CONFIG_RETRY);
        }
        attempt()
    }

    fn run_locking(&self, file: &str, command: Program<'_>) -> Result<()> {
        let note = self.repo.branch_lock_note();
        let locks = locks_for(&self.repo.location.common_dir, [file]);
        let outcome = note.during(&locks, || run(command.holding(&self.lock)));
        outcome.map_err(ChangeError::writing(&note.0))??;
        Ok(())
    }
}

impl Repo {
    /// Removes the locks that a killed turn's git left, unless somebody has the turn.
    pub(crate) fn clear_branch_locks(&self) {
        let note = self.branch_lock_note();
        if note.0.exists()
            && let Ok(Some(_turn)) = FileLock::try_acquire(&self.private_file(TURN))
        {
            note.clear();
        }
    }

    fn branch_lock_note(&self) -> LockNote {
        LockNote(self.private_file("branch-locks"))
    }

    fn private_file(&self, name: &str) -> PathBuf {
        self.location.common_dir.join(PRIVATE_FOLDER).join(name)
    }
}
