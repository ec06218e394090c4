//! Removing the lock files that a killed git of ours has left.
//!
//! A lock file does not name its owner. So before git starts, the files that it may lock are noted.
//! A note that is still there once that git is gone tells of a kill. Only then is a lock removed:
//! one that the note lists, that is no older than the note, and that nobody is finishing with.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use gix::bstr::ByteSlice;

/// What any change to a ref may lock, besides the ref.
const SHARED_BY_REFS: [&str; 3] = [
    "packed-refs.lock",
    "packed-refs.new",
    "reftable/tables.list.lock",
];
/// A living git is done with a lock well within this: its rivals wait one second at most.
const GRACE: Duration = Duration::from_secs(2);

/// The file that holds a note. Whoever uses it has a lock that the noted git is
/// [holding](gitward_host::Program::holding) too.
pub(crate) struct LockNote(pub PathBuf);

/// The locks for changing `files` in `git_dir`: refs by their full names, `HEAD` or `config`.
pub(crate) fn locks_for(
    git_dir: &Path,
    files: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Vec<PathBuf> {
    let lock = |file: &[u8]| git_dir.join([file, b".lock"].concat().to_path_lossy());
    let own = files.into_iter().map(|file| lock(file.as_ref()));
    own.chain(SHARED_BY_REFS.map(|name| git_dir.join(name)))
        .collect()
}

impl LockNote {
    /// Adds `locks` to the note.
    pub fn add(&self, locks: &[PathBuf]) -> io::Result<()> {
        let ended = |lock: &PathBuf| [lock.as_os_str().as_encoded_bytes(), b"\0"].concat();
        let entries: Vec<u8> = locks.iter().flat_map(ended).collect();
        self.0.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = fs::File::options()
            .append(true)
            .create(true)
            .open(&self.0)?;
        io::Write::write_all(&mut file, &entries)
    }

    /// Has `locks` noted for as long as `work` runs.
    pub fn during<T>(&self, locks: &[PathBuf], work: impl FnOnce() -> T) -> io::Result<T> {
        let outcome = self.add(locks).map(|()| work());
        let _ = fs::remove_file(&self.0);
        outcome
    }

    /// Removes the note, if there is one, and the locks that its git left. If one of them cannot be
    /// removed, the note stays, and the next git names the file that is in its way.
    pub fn clear(&self) {
        let (Some(noted), Ok(entries)) = (modified(&self.0), fs::read(&self.0)) else {
            return;
        };
        // An entry that was cut short has no end, and could name another file.
        let whole = (entries.split_inclusive(|byte| *byte == 0))
            .filter_map(|entry| entry.strip_suffix(b"\0"));
        let left: Vec<_> = (whole.map(ByteSlice::to_path_lossy))
            .filter(|lock| is_lock_name(lock))
            .filter_map(|lock| Some((modified(&lock).filter(|at| *at >= noted)?, lock)))
            .collect();
        if let Some(latest) = left.iter().map(|(at, _)| at).max() {
            thread::sleep(GRACE.saturating_sub(latest.elapsed().unwrap_or_default()));
        }
        let mut stale = left.iter().filter(|(at, lock)| modified(lock) == Some(*at));
        if stale
            .try_for_each(|(_, lock)| fs::remove_file(lock))
            .is_ok()
        {
            let _ = fs::remove_file(&self.0);
        }
    }
}

fn is_lock_name(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "lock") || path.ends_with("packed-refs.new")
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().ok()?.modified().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listed_lock_that_is_newer_than_the_note_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        let dated = |name: &str, seconds_ago| {
            let path = folder.path().join(name);
            let file = fs::File::options().append(true).create(true).open(&path);
            let then = SystemTime::now() - Duration::from_secs(seconds_ago);
            file.unwrap().set_modified(then).unwrap();
            path
        };
        let note = LockNote(folder.path().join("note"));
        (note.add(&locks_for(folder.path(), ["HEAD", "config"]))).unwrap();
        let files = [
            ("note", 20),
            ("HEAD.lock", 10),
            ("config.lock", 30),
            ("index.lock", 10),
        ];
        let files = files.map(|(name, age)| dated(name, age));
        note.clear();
        assert_eq!(files.map(|file| file.exists()), [false, false, true, true]);
    }
}
