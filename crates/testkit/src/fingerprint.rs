//! Notices any change to a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

#[derive(Debug, PartialEq, Eq)]
struct Entry {
    content: u64,
    permissions: Permissions,
    /// A folder's time also gives away a lock file that came and went.
    modified: SystemTime,
}

/// The names, bytes, link targets, permissions and modification times of all that a folder holds.
#[derive(Debug, PartialEq, Eq)]
pub struct Fingerprint {
    folder: PathBuf,
    entries: BTreeMap<PathBuf, Entry>,
}

impl Fingerprint {
    /// Reads `folder`, following no symlink.
    pub fn of(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        let entries = WalkDir::new(&folder)
            .into_iter()
            .map(|found| {
                let path = found.unwrap().into_path();
                let entry = Entry::read(&path);
                (path, entry)
            })
            .collect();
        Self { folder, entries }
    }

    /// The paths that have been added, removed or changed since.
    pub fn changes(&self) -> BTreeSet<PathBuf> {
        let now = Self::of(&self.folder);
        let paths = self.entries.keys().chain(now.entries.keys());
        paths
            .filter(|path| self.entries.get(*path) != now.entries.get(*path))
            .cloned()
            .collect()
    }

    /// Panics, naming the paths, if anything has changed since.
    #[track_caller]
    pub fn assert_unchanged(&self) {
        let changes = self.changes();
        assert!(changes.is_empty(), "these changed: {changes:#?}");
    }
}

impl Entry {
    fn read(path: &Path) -> Self {
        let metadata = path.symlink_metadata().unwrap();
        let mut content = DefaultHasher::new();
        if metadata.is_file() {
            content.write(&fs::read(path).unwrap());
        } else if let Ok(target) = path.read_link() {
            content.write(target.as_os_str().as_encoded_bytes());
        }
        Self {
            content: content.finish(),
            permissions: metadata.permissions(),
            modified: metadata.modified().unwrap(),
        }
    }
}
