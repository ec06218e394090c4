//! Deleting old copies, and the content that only they needed.

use std::fs::{self, File};
use std::time::Duration;

use gitward_host::FileLock;
use jiff::Timestamp;

use super::files::FileList;
use super::manifest::refuse_newer;
use super::shelf::{Shelf, taken_at};
use super::vault::Vault;
use super::{ChangeError, Result};
use crate::Repo;
use crate::change::{PRIVATE_FOLDER, private_folder};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const KEPT_DAYS: i64 = 30;
const ALWAYS_KEPT: usize = 50;
const LOCK_FILE: &str = "expiry";

/// Keeps every process from expiring anything while content is being saved or read back. The
/// file's modification time says when copies last expired.
pub(super) struct InUse {
    _shared_lock: FileLock,
}

impl InUse {
    pub fn hold(repo: &Repo) -> Result<Self> {
        let path = private_folder(&repo.location.common_dir)?.join(LOCK_FILE);
        let _shared_lock = FileLock::acquire_shared(&path).map_err(ChangeError::writing(&path))?;
        Ok(Self { _shared_lock })
    }
}

/// Expires copies at most once a day, and only while none is in use. A failure merely keeps them
/// for longer, which is no reason to refuse a change.
pub(super) fn expire_if_due(repo: &Repo) {
    let path = (repo.location.common_dir.join(PRIVATE_FOLDER)).join(LOCK_FILE);
    let Ok(file) = File::options().read(true).write(true).open(path) else {
        return;
    };
    let last = file.metadata().and_then(|file| file.modified());
    let is_due = last.is_ok_and(|last| !last.elapsed().is_ok_and(|since| since < DAY));
    if is_due && file.try_lock().is_ok() {
        let _ = file.set_modified(std::time::SystemTime::now());
        let _ = expire(repo);
        let _ = file.unlock();
    }
}

fn expire(repo: &Repo) -> Result<()> {
    let oldest = Timestamp::now().as_millisecond() - KEPT_DAYS * DAY.as_millis() as i64;
    let (mut kept, mut expired) = (Vec::new(), Vec::new());
    for shelf in Shelf::all(repo)? {
        for (newer, id) in shelf.ids()?.into_iter().enumerate() {
            if newer < ALWAYS_KEPT || taken_at(&id) >= Some(oldest) {
                kept.push(shelf.read(&id)?);
            } else {
                refuse_newer(&id, &shelf.json(&id)?)?;
                expired.push(shelf.file(&id));
            }
        }
    }
    if expired.is_empty() {
        return Ok(());
    }
    let vault = Vault::open(repo)?;
    let mut live = std::collections::HashSet::new();
    for manifest in kept {
        if live.insert(manifest.files.0) {
            live.extend(FileList::load(manifest.files, &vault)?.contents());
        }
        live.extend(manifest.tips().into_iter().map(|(id, _)| id));
        live.extend(manifest.index.objects());
        live.extend(manifest.operation.contents());
    }
    for file in expired {
        fs::remove_file(&file).map_err(ChangeError::writing(&file))?;
    }
    vault.retain(live)?;
    Ok(())
}
