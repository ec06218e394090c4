//! Knowing that a relay is as a sync left it, without reading it.
//!
//! The seal is the content of the marker file: a digest of the name, size and time of each of git's
//! files, then a digest of the source's refs. One that is torn or missing only costs a closer look.

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::relay::MARKER;
use super::{RefMap, Relay, Result};

impl Relay<'_> {
    /// Notes that the relay is sound, and holds and pins `source`.
    pub fn seal(&self, source: &RefMap) -> Result<()> {
        let seal = seal_for(&self.folder, source);
        Ok(fs::write(self.folder.join(MARKER), seal)?)
    }

    /// Whether it was sealed for these refs, and no file has changed since.
    pub fn is_sealed_for(&self, source: &RefMap) -> bool {
        self.stored_seal() == seal_for(&self.folder, source)
    }

    /// Whether no file has changed since it was sealed, for whatever refs.
    pub(super) fn is_untouched(&self) -> bool {
        self.stored_seal().starts_with(&files_digest(&self.folder))
    }

    fn stored_seal(&self) -> String {
        fs::read_to_string(self.folder.join(MARKER)).unwrap_or_default()
    }
}

fn seal_for(folder: &Path, source: &RefMap) -> String {
    let mut refs = Sha256::new();
    for (name, id) in source {
        refs.update(id.as_bytes());
        refs.update(name);
        refs.update(b"\n");
    }
    format!(
        "{} {}\n",
        files_digest(folder),
        hex::encode(refs.finalize())
    )
}

fn files_digest(folder: &Path) -> String {
    let mut digest = Sha256::new();
    for entry in git_files(folder).flatten() {
        if entry.file_type().is_dir() {
            digest.update(if entry.depth() == 1 { &b"/"[..] } else { b"" });
        } else if let Ok(found) = entry.metadata() {
            let time = found.modified().unwrap_or(UNIX_EPOCH);
            let time = time.duration_since(UNIX_EPOCH).unwrap_or_default();
            digest.update(entry.file_name().as_encoded_bytes());
            digest.update(found.len().to_le_bytes());
            digest.update(time.as_nanos().to_le_bytes());
        }
    }
    hex::encode(digest.finalize())
}

/// The files and folders of a relay that a fetch or a push depends on, in a fixed order.
pub(super) fn git_files(folder: &Path) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> {
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    walk.into_iter().filter_entry(|entry| {
        let name = entry.file_name();
        match entry.depth() {
            1 if entry.file_type().is_dir() => name == "objects" || name == "refs",
            1 => name != MARKER,
            _ => true,
        }
    })
}
