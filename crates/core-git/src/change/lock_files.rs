//! git's lock files, and the programs that could own them.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::Repo;

/// The folders of a git folder in which a change takes locks, besides its top.
const FOLDERS: [&str; 6] = [
    "logs",
    "rebase-apply",
    "rebase-merge",
    "refs",
    "reftable",
    "sequencer",
];
/// What all worktrees share, in the common git folder.
const SHARED: [&str; 7] = [
    "config.lock",
    "logs/refs",
    "objects/maintenance.lock",
    "packed-refs.lock",
    PACKED_REFS_DRAFT,
    "refs",
    "reftable",
];
/// It blocks git as a lock does.
const PACKED_REFS_DRAFT: &str = "packed-refs.new";

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LockFile {
    path: PathBuf,
    pub made: SystemTime,
}

impl LockFile {
    /// Those that a change could have taken in the main worktree, or in the `linked` one.
    pub fn all(common_dir: &Path, linked: Option<&str>) -> Vec<Self> {
        let inside = |folder: &Path| {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            entries.map(|entry| entry.path())
        };
        let git_dir = match linked {
            None => Some(common_dir.to_owned()),
            Some(name) => inside(&common_dir.join("worktrees")).find(|it| it.ends_with(name)),
        };
        let is_searched = |it: &PathBuf| !it.is_dir() || FOLDERS.iter().any(|f| it.ends_with(f));
        let mut places = Vec::from(SHARED.map(|name| common_dir.join(name)));
        places.extend(git_dir.iter().flat_map(|it| inside(it)).filter(is_searched));
        let mut found = Vec::new();
        while let Some(path) = places.pop() {
            if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                places.extend(inside(&path));
            } else if path.extension().is_some_and(|ending| ending == "lock")
                || path == common_dir.join(PACKED_REFS_DRAFT)
            {
                found.extend(made_at(&path).map(|made| Self { path, made }));
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// Whether the same user made this and `other`.
    #[cfg(unix)]
    pub fn has_user_of(&self, other: &Metadata) -> bool {
        use std::os::unix::fs::MetadataExt;
        (self.path.symlink_metadata()).is_ok_and(|own| own.uid() == other.uid())
    }

    #[cfg(not(unix))]
    pub fn has_user_of(&self, _: &Metadata) -> bool {
        false
    }

    /// Removes it, unless another has taken its place.
    pub fn remove(&self) -> io::Result<()> {
        match made_at(&self.path) == Some(self.made) {
            true => fs::remove_file(&self.path),
            false => Ok(()),
        }
    }
}

fn made_at(path: &Path) -> Option<SystemTime> {
    let metadata = path.symlink_metadata().ok()?;
    metadata.created().or_else(|_| metadata.modified()).ok()
}

/// Whether a program has one of `locks` open, or a git runs in the repository: git closes a lock
/// that it keeps, as while an editor is open. Only Linux tells, so elsewhere there always may be.
pub(super) fn may_have_owner(repo: &Repo, locks: &[LockFile]) -> bool {
    let (Ok(processes), Ok(worktrees), true) = (
        fs::read_dir("/proc"),
        repo.worktrees(),
        cfg!(target_os = "linux"),
    ) else {
        return true;
    };
    let mut folders: Vec<_> = worktrees.into_iter().map(|it| it.path).collect();
    folders.push(repo.location.common_dir.clone());
    let is_git_here = |process: &Path| {
        let is_git = fs::read(process.join("comm")).is_ok_and(|name| name.starts_with(b"git"));
        let is_here = |at: PathBuf| folders.iter().any(|folder| at.starts_with(folder));
        is_git && process.join("cwd").read_link().is_ok_and(is_here) && !only_watches(process)
    };
    let has_one_open = |process: &Path| {
        let open = process.join("fd").read_dir().into_iter().flatten();
        let mut files = open.filter_map(|link| link.ok()?.path().read_link().ok());
        files.any(|file| locks.iter().any(|lock| lock.path == file))
    };
    let mut processes = processes.flatten().map(|entry| entry.path());
    processes.any(|process| is_git_here(&process) || has_one_open(&process))
}

/// Editors keep these running for hours, and they lock nothing.
fn only_watches(git: &Path) -> bool {
    let arguments = fs::read(git.join("cmdline")).unwrap_or_default();
    let command = arguments.split(|byte| *byte == 0).nth(1);
    matches!(command, Some(b"cat-file" | b"fsmonitor--daemon"))
}
