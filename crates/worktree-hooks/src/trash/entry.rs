//! One removed worktree on disk.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use gitward_core_git::change::Lock;
use gitward_core_git::removal::{Registration, Tracked};
use gitward_core_git::{Repo, Worktree};
use gitward_host::{Access, FileLock, write_atomic};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::caches;
use crate::{Error, RemovalError, Result, json_file};

const KEPT: SignedDuration = SignedDuration::from_hours(7 * 24);
const RECORD: &str = "record.json";
const FILES: &str = "files";
const TURN: &str = "turn";
/// Holds the git folder of an entry that is being deleted.
const ABANDONED: &str = "abandoned";
/// The trash for files that are on another file system than the git folder. It is in the managed
/// folder, under a name that no branch can have.
const ANNEX: &str = ".trash";

/// A folder in the trash. Its name is the time of the removal, in hexadecimal milliseconds.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(super) folder: PathBuf,
    pub(super) removed_at: Timestamp,
}

/// Written before anything moves.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub registration: Registration,
    /// Where the files go if they cannot be renamed into the entry. `None` if there were no files.
    pub annex: Option<std::ffi::OsString>,
}

impl Entry {
    /// A new, empty entry, and the right to fill it.
    pub fn create(repo: &Repo) -> Result<(Self, FileLock)> {
        let mut millisecond = Timestamp::now().as_millisecond();
        loop {
            let claimed = repo.claim_trash_folder(&format!("{millisecond:x}"))?;
            if let Some(entry) = claimed.and_then(Self::at) {
                let turn = entry.lock()?;
                return Ok((entry, turn));
            }
            millisecond += 1;
        }
    }

    /// Newest first.
    pub(super) fn all(repo: &Repo) -> Result<Vec<Self>> {
        let trash = repo.trash_folder();
        let listing = match trash.read_dir() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing.map_err(Error::writing(&trash))?.flatten(),
        };
        let folders = listing.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
        let mut entries: Vec<_> = folders.filter_map(|it| Self::at(it.path())).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.removed_at));
        Ok(entries)
    }

    fn at(folder: PathBuf) -> Option<Self> {
        let millisecond = i64::from_str_radix(folder.file_name()?.to_str()?, 16).ok()?;
        let removed_at = Timestamp::from_millisecond(millisecond).ok()?;
        Some(Self { folder, removed_at })
    }

    pub fn id(&self) -> String {
        format!("{:x}", self.removed_at.as_millisecond())
    }

    /// Whether it is too old, or its deletion has begun.
    pub(super) fn is_due(&self) -> bool {
        Timestamp::now().duration_since(self.removed_at) > KEPT
            || self.folder.join(ABANDONED).exists()
    }

    pub(super) fn lock(&self) -> Result<FileLock> {
        FileLock::acquire(&self.folder.join(TURN)).map_err(Error::writing(&self.folder))
    }

    /// `None` if someone else is at work on it, or has deleted it.
    pub(super) fn try_lock(&self) -> Result<Option<FileLock>> {
        match FileLock::try_acquire(&self.folder.join(TURN)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            taken => taken.map_err(Error::writing(&self.folder)),
        }
    }

    /// Its record, if it can be restored.
    pub(super) fn record(&self) -> Result<Record> {
        let record = self.read_record();
        (record.filter(|_| Registration::is_out(&self.folder)))
            .ok_or_else(|| RemovalError::UnknownBackup(self.id()).into())
    }

    fn read_record(&self) -> Option<Record> {
        json_file::load(&self.folder.join(RECORD))
    }

    pub(super) fn rewrite(&self, record: &Record) -> Result<()> {
        json_file::save(&self.folder.join(RECORD), record)
    }

    /// Where the worktree's files are, if they are in the trash.
    pub fn files(&self) -> Option<PathBuf> {
        let annex = self.read_record().and_then(|record| record.annex);
        let annexed = annex.map(|annex| Path::new(&annex).join(self.id()));
        let mut homes = [self.folder.clone()].into_iter().chain(annexed);
        homes.find_map(|home| Some(home.join(FILES)).filter(|files| files.is_dir()))
    }

    /// Moves a worktree in. Its files come too if `managed`, the folder around them, is given.
    /// After an error it is still in place.
    pub fn fill(
        &self,
        main: &Repo,
        worktree: &Worktree,
        (repo, lock): (&Repo, &Lock),
        managed: Option<&Path>,
    ) -> Result<Registration> {
        let annex = managed.map(|managed| managed.join(ANNEX));
        let record = Record {
            registration: repo.prepare_removal(lock, worktree, &self.folder)?,
            annex: annex.clone().map(PathBuf::into_os_string),
        };
        // Nobody reads it until the git folder is here, so it need not appear in one step.
        let json = serde_json::to_vec(&record).map_err(io::Error::from);
        (json.and_then(|json| fs::write(self.folder.join(RECORD), json)))
            .map_err(Error::writing(&self.folder))?;
        // The other way round, a kill would leave the index for `git worktree prune` to delete.
        record.registration.move_out(main, &self.folder)?;
        if let Some(annex) = annex
            && let Err(error) = self.take_files(&worktree.path, &annex)
        {
            record.registration.move_back(main, &self.folder)?;
            return Err(Error::writing(&worktree.path)(error));
        }
        Ok(record.registration)
    }

    fn take_files(&self, root: &Path, annex: &Path) -> io::Result<()> {
        let mut files = self.folder.join(FILES);
        match fs::rename(root, &files) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                files = open_annex(annex)?.join(self.id()).join(FILES);
                fs::create_dir_all(annex.join(self.id()))?;
                fs::rename(root, &files)?;
            }
            renamed => renamed?,
        }
        // A shell that is still in there must not reach a later worktree of the same name.
        let pointer = files.join(".git");
        let _ = fs::remove_file(&pointer).and_then(|()| fs::write(&pointer, "gitdir: removed\n"));
        Ok(())
    }

    /// Deletes the folders that their tools can rebuild.
    pub fn drop_caches(&self, tracked: &Tracked) {
        let Some(files) = self.files() else { return };
        let rubbish = files.with_file_name("rubbish");
        for cache in caches::find(&files, tracked) {
            // Moved first, so that a kill cannot leave half of one to be restored.
            if fs::rename(cache, &rubbish).is_ok() && delete_folder(&rubbish).is_err() {
                return;
            }
        }
    }

    /// Deletes an entry that never got its worktree.
    pub fn delete_if_empty(&self) {
        if !Registration::is_out(&self.folder) {
            let _ = self.delete();
        }
    }

    /// Deletes it for good. The caller holds its lock.
    pub(super) fn delete(&self) -> Result<()> {
        if Registration::is_out(&self.folder) {
            Registration::abandon(&self.folder, &self.folder.join(ABANDONED))?;
        }
        if let Some(annex) = self.read_record().and_then(|record| record.annex) {
            let annexed = Path::new(&annex).join(self.id());
            delete_folder(&annexed).map_err(Error::writing(&annexed))?;
        }
        delete_folder(&self.folder).map_err(Error::writing(&self.folder))
    }
}

/// Makes the annex look like a repository, which `git clean -xdf` leaves alone.
fn open_annex(annex: &Path) -> io::Result<&Path> {
    if annex.is_symlink() {
        return Err(io::Error::other(format!(
            "{} is a symlink",
            annex.display()
        )));
    }
    let git_dir = annex.join(".git");
    fs::create_dir_all(git_dir.join("objects"))?;
    fs::create_dir_all(git_dir.join("refs"))?;
    write_atomic(
        &git_dir.join("HEAD"),
        b"ref: refs/heads/trash\n",
        Access::Unchanged,
    )?;
    Ok(annex)
}

/// Deletes a folder, even with read-only folders in it. Symlinks are not followed.
fn delete_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        #[cfg(unix)]
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            make_writable(folder)?;
            fs::remove_dir_all(folder)
        }
        deleted => deleted,
    }
}

#[cfg(unix)]
fn make_writable(top: &Path) -> io::Result<()> {
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        if folder.symlink_metadata()?.is_dir() {
            fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            pending.extend(folder.read_dir()?.flatten().map(|entry| entry.path()));
        }
    }
    Ok(())
}
