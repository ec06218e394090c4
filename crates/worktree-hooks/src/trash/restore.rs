//! Bringing a removed worktree back.

use std::fs;
use std::path::{Path, PathBuf};

use gitward_core_git::{Worktree, printed_folder};
use schemars::JsonSchema;
use serde::Serialize;

use super::entry::{Entry, Record};
use crate::{Error, RemovalError, Result, Workspace};

/// A worktree that is back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    /// Where it is now.
    pub worktree_path: String,
    /// Its branch; null if it is detached.
    pub branch: Option<String>,
    /// What could not be made as it was.
    pub notes: Vec<String>,
}

impl Workspace {
    /// Brings back the removed worktree `id` with its files, index, unfinished operation,
    /// submodules and branch. If its path or branch has been put to other use, it gets another.
    pub fn restore(&self, id: &str) -> Result<Restored> {
        self.clear_after_kills();
        let main = self.repo()?;
        let entry = Entry::all(&main)?.into_iter().find(|it| it.id() == id);
        let entry = entry.ok_or_else(|| RemovalError::UnknownBackup(id.to_owned()))?;
        let _turn = entry.lock()?;
        let mut record = entry.record()?;
        let old_path = record.registration.path();
        let branch = (record.registration).revive(&main, &entry.folder, &self.git)?;
        let has_files = self.put_files_back(&entry, &mut record, &main.worktrees()?)?;
        let registration = record.registration;
        registration.move_in(&main, &entry.folder, branch.as_deref(), &self.git)?;

        let path = registration.path();
        let mut notes = Vec::new();
        if !has_files {
            registration.check_out(&self.git)?;
            notes.push("its folder was already gone, so its files are those of its index".into());
        }
        if path != old_path {
            let (old, new) = (printed_folder(&old_path), printed_folder(&path));
            notes.push(format!("{old} is in use, so it is at {new}"));
        }
        if let Some((old, new)) = registration.branch().zip(branch.as_deref())
            && old != new
        {
            notes.push(format!(
                "the branch {old} has moved or is in use, so it is on {new}"
            ));
        }
        entry.delete_if_empty();
        notes.extend(self.update_entries_in(Some(&path)));
        Ok(Restored {
            worktree_path: printed_folder(&path),
            branch,
            notes,
        })
    }

    /// Leaves a folder at the record's path, and says whether it has the worktree's files.
    fn put_files_back(
        &self,
        entry: &Entry,
        record: &mut Record,
        others: &[Worktree],
    ) -> Result<bool> {
        let (old_path, files) = (record.registration.path(), entry.files());
        // A removal or restore that was killed leaves the files in place, with no git folder.
        if files.is_none()
            && record.annex.is_some()
            && old_path.is_dir()
            && !old_path.join(".git").is_dir()
            && others.iter().all(|other| other.path != old_path)
        {
            return Ok(true);
        }
        if old_path.starts_with(self.path().join(crate::workspace::OWN_FOLDER)) {
            self.own_folder()?;
        }
        let path = free_path(&old_path, others);
        record.registration.set_path(&path);
        entry.rewrite(record)?;
        let parent = path.parent().unwrap_or(&path);
        let placed = fs::create_dir_all(parent).and_then(|()| match &files {
            Some(files) => fs::rename(files, &path),
            None => fs::create_dir(&path),
        });
        placed.map_err(Error::writing(&path))?;
        Ok(files.is_some())
    }
}

/// `wanted` if it is free. Otherwise a new name beside whatever is in its way, which may be a
/// folder above it: `feature/a` cannot go into a worktree called `feature`.
fn free_path(wanted: &Path, others: &[Worktree]) -> PathBuf {
    let is_claimed = |path: &Path| others.iter().any(|it| !it.main && it.path == path);
    let is_taken = |path: &Path| is_claimed(path) || path.symlink_metadata().is_ok();
    let blocks = |above: &&Path| is_claimed(above) || (is_taken(above) && !above.is_dir());
    let obstacle = wanted.ancestors().skip(1).filter(blocks).last();
    let Some(obstacle) = obstacle.or(is_taken(wanted).then_some(wanted)) else {
        return wanted.to_owned();
    };
    let mut stem = obstacle.as_os_str().to_owned();
    for name in wanted.iter().skip(obstacle.iter().count()) {
        stem.extend(["-".as_ref(), name]);
    }
    stem.push("-restored");
    let (mut path, mut attempt) = (PathBuf::from(&stem), 1);
    while is_taken(&path) {
        attempt += 1;
        path = PathBuf::from(&stem);
        path.as_mut_os_string().push(format!("-{attempt}"));
    }
    path
}
