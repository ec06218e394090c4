//! The record of an attempt to add a worktree, by which it can be taken back even after a kill.
//!
//! An attempt signs what it makes: the branch in its reflog, and the worktree in the reason for its
//! lock. Only what bears the signature is ever deleted.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gitward_host::{Access, FileLock, write_atomic};
use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::leftover::{has_index, may_hold_work};
use super::{Result, WorktreePlan, half_registered};
use crate::change::{ChangeError, PRIVATE_FOLDER, private_folder};
use crate::git_program::GitProgram;
use crate::lock_note::{LockNote, locks_for};
use crate::{Location, Repo, Worktree};

const CLAIMS: &str = "adding";
const RECORD: &str = "record.json";
const LOCK: &str = "alive";
const GIT_LOCKS: &str = "git-locks";

#[derive(Serialize, Deserialize)]
struct Record {
    branch: String,
    /// An `OsString` is stored exactly, whatever its encoding.
    path: std::ffi::OsString,
    /// How many folders, from `path` upwards, did not exist.
    new_folders: usize,
}

/// One attempt. It is alive while its lock is held.
pub(super) struct Claim {
    folder: PathBuf,
    record: Record,
    pub lock: FileLock,
}

impl Claim {
    /// Records a plan, before anything is made. The caller has the turn.
    pub fn stake(repo: &Repo, plan: &WorktreePlan) -> Result<Self> {
        let all = claims_folder(repo)?;
        let missing = |folder: &&Path| !folder.exists();
        let record = Record {
            branch: plan.branch.clone(),
            path: plan.path.clone().into(),
            new_folders: plan.path.ancestors().take_while(missing).count(),
        };
        let write = || {
            fs::create_dir_all(&all)?;
            let folder = tempfile::Builder::new().prefix("").tempdir_in(&all)?.keep();
            let lock = FileLock::acquire(&folder.join(LOCK))?;
            let json = serde_json::to_vec(&record)?;
            write_atomic(&folder.join(RECORD), &json, Access::Unchanged)?;
            io::Result::Ok((folder, lock))
        };
        let (folder, lock) = write().map_err(ChangeError::writing(&all))?;
        Ok(Self {
            folder,
            record,
            lock,
        })
    }

    /// Whether there is any attempt, alive or not.
    pub fn any_in(repo: &Repo) -> bool {
        let all = repo.location.common_dir.join(PRIVATE_FOLDER).join(CLAIMS);
        all.read_dir().is_ok_and(|mut all| all.next().is_some())
    }

    /// Runs `git`, with the locks noted that it may take: for the branch, the configuration and,
    /// if it runs in the new worktree, that one's own files.
    pub fn noting_locks<T>(&self, place: &Location, git: impl FnOnce() -> T) -> Result<T> {
        let branch = format!("refs/heads/{}", self.record.branch);
        let mut locks = locks_for(&place.common_dir, [&branch, "config"]);
        if place.top() == self.record.path {
            locks.extend(locks_for(
                &place.git_dir,
                ["index", "HEAD", "ORIG_HEAD", "AUTO_MERGE"],
            ));
        }
        (self.lock_note().during(&locks, git)).map_err(ChangeError::writing(&self.folder))
    }

    fn lock_note(&self) -> LockNote {
        LockNote(self.folder.join(GIT_LOCKS))
    }

    /// Takes back the attempts whose processes are gone, but keeps a worktree that has been worked
    /// in since. The caller has the turn.
    pub fn clear_abandoned(repo: &Repo, git: &GitProgram) -> Result<()> {
        let entries = claims_folder(repo)?.read_dir().into_iter().flatten();
        for claim in entries
            .flatten()
            .filter_map(|at| Self::abandoned(at.path()))
        {
            claim.lock_note().clear();
            // One that cannot be cleared must not stop every other worktree from being made.
            let _ = match claim.worktree(repo)? {
                Some(worktree) if worktree.head.is_some() && may_hold_work(repo, &worktree) => {
                    claim.release(repo)
                }
                _ => claim.take_back(repo, git),
            };
        }
        Ok(())
    }

    fn abandoned(folder: PathBuf) -> Option<Self> {
        let lock = FileLock::try_acquire(&folder.join(LOCK)).ok()??;
        let Ok(json) = fs::read(folder.join(RECORD)) else {
            let _ = fs::remove_dir_all(&folder);
            return None;
        };
        Some(Self {
            record: serde_json::from_slice(&json).ok()?,
            folder,
            lock,
        })
    }

    pub fn signature(&self) -> String {
        let id = self.folder.file_name().unwrap_or_default();
        format!("(gitward {})", id.display())
    }

    pub fn lock_reason(&self) -> String {
        format!("still being set up {}", self.signature())
    }

    /// Ends the attempt, and leaves what it made.
    pub fn release(&self, repo: &Repo) -> Result<()> {
        if let Some(worktree) = self.worktree(repo)? {
            let lock = worktree.git_dir.join("locked");
            fs::remove_file(&lock).map_err(ChangeError::writing(&lock))?;
        }
        // A record that stays has no signed worktree any more, and its branch is in use.
        let _ = fs::remove_dir_all(&self.folder);
        Ok(())
    }

    /// Deletes what the attempt made. The caller has the turn.
    pub fn take_back(&self, repo: &Repo, git: &GitProgram) -> Result<()> {
        let path = Path::new(&self.record.path);
        for git_dir in half_registered::find(repo, path) {
            let _ = fs::remove_file(path.join(".git"));
            self.discard(&git_dir)?;
        }
        if let Some(worktree) = self.worktree(repo)? {
            // If this is killed too, the files that are gone must not look like somebody's change.
            let _ = fs::remove_file(worktree.git_dir.join("index"));
            remove_all(path)?;
            self.discard(&worktree.git_dir)?;
            if self.record.new_folders == 0 {
                fs::create_dir(path).map_err(ChangeError::writing(path))?;
            }
        }
        for folder in path.ancestors().take(self.record.new_folders) {
            // It stays if somebody else has put something in it.
            let _ = fs::remove_dir(folder);
        }
        self.delete_branch(repo, git)?;
        remove_all(&self.folder)
    }

    /// Deletes a worktree's git folder. It leaves git's sight in one step, unless the disk is too
    /// full even for that.
    fn discard(&self, git_dir: &Path) -> Result<()> {
        let rubbish = self.folder.join("rubbish");
        remove_all(&rubbish)?;
        remove_all(fs::rename(git_dir, &rubbish).map_or(git_dir, |()| &rubbish))
    }

    /// The worktree that this attempt registered. Until it is signed, it holds nothing but `.git`.
    fn worktree(&self, repo: &Repo) -> Result<Option<Worktree>> {
        let is_ours = |worktree: &Worktree| {
            let is_unfilled = || worktree.path.read_dir().is_ok_and(|all| all.count() == 1);
            worktree.path == self.record.path
                && (worktree.lock_reason == Some(self.lock_reason())
                    || (worktree.locked && !has_index(worktree) && is_unfilled()))
        };
        Ok(repo.worktrees()?.into_iter().find(is_ours))
    }

    /// Deletes the branch if this attempt made it, and nobody has moved it or is using it.
    fn delete_branch(&self, repo: &Repo, git: &GitProgram) -> Result<()> {
        let name = &self.record.branch;
        let full_name = format!("refs/heads/{name}");
        let log = repo.refs().log(full_name.as_str().into())?;
        let Some(made) = (log.iter()).find(|entry| entry.message.contains_str(self.signature()))
        else {
            return Ok(());
        };
        if repo.refs().find(&full_name)? != Some(made.new) || repo.worktree_using(name)?.is_some() {
            return Ok(());
        }
        repo.run_patiently(git, self, |command| {
            command.args(["update-ref", "-d", &full_name, &made.new.to_string()])
        })?;
        repo.forget_branch_settings(git, name, self)
    }
}

fn claims_folder(repo: &Repo) -> Result<PathBuf> {
    Ok(private_folder(&repo.location.common_dir)?.join(CLAIMS))
}

fn remove_all(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.map_err(ChangeError::writing(folder)),
    }
}
