//! Knowing which of git's lock files a killed change left behind.
//!
//! A lock file does not name its owner. So a change keeps a record of when it began, and renews it
//! for as long as it lives. If the record outlasts the change, a lock counts as left behind if it
//! appeared between those two times, and no running program can be its owner.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::lock::PRIVATE_FOLDER;
use super::lock_files::{LockFile, may_have_owner};
use super::{ChangeError, Result, private_folder};
use crate::Repo;

const FOLDER: &str = "running";
const PULSE: Duration = Duration::from_millis(50);
/// How long after the last pulse a lock may still have been taken by the change's git.
const SLACK: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
struct Record {
    /// By the file system's clock, as the times of lock files are.
    began: SystemTime,
    /// The name of the git folder, if the worktree is a linked one.
    linked: Option<String>,
}

/// The record of a change that is running. Its file is locked, and modified at each pulse.
#[derive(Debug)]
pub(super) struct Presence {
    path: PathBuf,
    has_lost_git: AtomicBool,
    file: File,
    _ends_the_pulse: Sender<()>,
}

impl Presence {
    pub fn announce(repo: &Repo) -> Result<Self> {
        let folder = private_folder(&repo.location.common_dir)?.join(FOLDER);
        Self::start(repo, &folder).map_err(ChangeError::writing(&folder))
    }

    fn start(repo: &Repo, folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().prefix("").tempfile_in(folder)?;
        draft.as_file().lock()?;
        let name = (repo.location.git_dir.file_name()).filter(|_| repo.location.is_linked());
        let record = serde_json::to_vec(&Record {
            began: draft.as_file().metadata()?.modified()?,
            linked: name.map(|name| name.to_string_lossy().into_owned()),
        })?;
        draft.write_all(&record)?;
        let (mut pulsing, (sender, ended)) = (draft.as_file().try_clone()?, mpsc::channel());
        thread::Builder::new().spawn(move || {
            while ended.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout) {
                let _ = pulsing.rewind().and_then(|()| pulsing.write_all(&record));
            }
        })?;
        let (file, path) = draft.keep()?;
        Ok(Self {
            path,
            has_lost_git: AtomicBool::new(false),
            file,
            _ends_the_pulse: sender,
        })
    }

    /// Leaves the record for the next change to find, since a git was killed.
    pub fn note_killed_git(&self) {
        self.has_lost_git.store(true, Ordering::Relaxed);
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        if !*self.has_lost_git.get_mut() {
            let _ = fs::remove_file(&self.path);
        }
        let _ = self.file.unlock();
    }
}

/// Removes the lock files that killed changes have left, in any worktree. One that stays is
/// reported by whatever it blocks, and looked at again next time.
pub(super) fn clear_up_after_the_dead(repo: &Repo) {
    let folder = (repo.location.common_dir.join(PRIVATE_FOLDER)).join(FOLDER);
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_file()) {
            let _ = clear_up(repo, &entry.path());
        }
    }
}

fn clear_up(repo: &Repo, path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    file.try_lock()?;
    let record: Record = serde_json::from_reader(io::BufReader::new(&file))?;
    let own = file.metadata()?;
    let lifetime = record.began..=own.modified()? + SLACK;
    let suspects = || {
        let mut locks = LockFile::all(&repo.location.common_dir, record.linked.as_deref());
        locks.retain(|lock| lifetime.contains(&lock.made) && lock.has_user_of(&own));
        locks
    };
    if !suspects().is_empty() {
        // An owner that cannot be seen from here, as in a container, gets time to finish.
        let age = lifetime.end().elapsed().unwrap_or_default();
        thread::sleep(SLACK.saturating_sub(age));
        let left = suspects();
        if may_have_owner(repo, &left) {
            return Ok(());
        }
        left.iter().try_for_each(LockFile::remove)?;
    }
    fs::remove_file(path)
}
