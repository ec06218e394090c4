//! Taking turns at changing a worktree.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gitward_host::{Ending, FileLock, Output, Program};

use super::presence::{Presence, clear_up_after_the_dead};
use super::{ChangeError, Result};
use crate::Repo;
use crate::git_program::GitError;

/// The name of our own folder inside a git folder.
pub(crate) const PRIVATE_FOLDER: &str = "gitward";
/// What a git reads on stdin. Like the worktree's turn, it is locked for as long as that git lives.
const INPUT: &str = "input";
/// How long to wait for another change of ours, whose hooks may be slow.
const TURN_PATIENCE: Duration = Duration::from_secs(30);
/// How long to wait for somebody else's git, which mostly holds the index for an instant.
const INDEX_PATIENCE: Duration = Duration::from_secs(2);
const INDEX_RETRY: Duration = Duration::from_millis(20);

/// What a change needs to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockScope {
    /// One worktree, with its index and `HEAD`.
    Worktree,
    /// That, and the stash list which all worktrees share.
    WorktreeAndStash,
}

/// Keeps gitward's other threads and processes from changing a worktree. The system releases it
/// when its holder dies, so it is never stale. Plain git takes no notice of it.
#[derive(Debug)]
pub struct Lock {
    presence: Presence,
    worktree: FileLock,
    _stash: Option<FileLock>,
    input: PathBuf,
}

impl Lock {
    /// Runs git so that the next change waits for it, even if this process is killed.
    pub(crate) fn run(&self, git: Program<'_>, input: Option<&[u8]>) -> Result<Output> {
        let fill = |bytes| {
            std::fs::write(&self.input, bytes)?;
            FileLock::acquire(&self.input)
        };
        let input = (input.map(fill).transpose()).map_err(ChangeError::writing(&self.input))?;
        let ran = git.holding(input.as_ref().unwrap_or(&self.worktree)).run();
        let output = ran.map_err(GitError::from)?;
        // Above 128, git reports the signal that ended a git of its own.
        if !matches!(output.ending, Ending::Exited(it) if matches!(it.code(), Some(..=128))) {
            self.presence.note_killed_git();
        }
        Ok(output)
    }
}

impl Repo {
    /// Waits for this worktree's turn, and then briefly for anyone who holds its index. Removes
    /// the lock files that the git of a killed change has left.
    pub fn lock(&self, scope: LockScope) -> Result<Lock> {
        let worktree = self.take_turn(&self.location.git_dir, "worktree-turn")?;
        let stash = (scope == LockScope::WorktreeAndStash)
            .then(|| self.take_turn(&self.location.common_dir, "stash-turn"));
        let _stash = stash.transpose()?;
        drop(self.take_turn(&self.location.git_dir, INPUT)?);
        clear_up_after_the_dead(self);
        self.wait_for_index()?;
        Ok(Lock {
            presence: Presence::announce(self)?,
            worktree,
            _stash,
            input: private_folder(&self.location.git_dir)?.join(INPUT),
        })
    }

    /// Somebody else's lock file is never removed, since nothing says that its owner is gone.
    pub(crate) fn wait_for_index(&self) -> Result<()> {
        let index_lock = self.location.git_dir.join("index.lock");
        let started = Instant::now();
        while index_lock.symlink_metadata().is_ok() {
            if started.elapsed() > INDEX_PATIENCE {
                return Err(ChangeError::Busy(index_lock));
            }
            std::thread::sleep(INDEX_RETRY);
        }
        Ok(())
    }

    fn take_turn(&self, git_dir: &Path, name: &str) -> Result<FileLock> {
        let path = private_folder(git_dir)?.join(name);
        let taken = FileLock::acquire_within(&path, TURN_PATIENCE, &self.cancel);
        (taken.map_err(ChangeError::writing(&path))?).ok_or(ChangeError::Busy(path))
    }
}

/// gitward's own folder inside a git folder, created if need be. Only its owner can enter it.
pub(crate) fn private_folder(git_dir: &Path) -> Result<PathBuf> {
    let folder = git_dir.join(PRIVATE_FOLDER);
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(&folder);
    created.map_err(ChangeError::writing(&folder))?;
    Ok(folder)
}
