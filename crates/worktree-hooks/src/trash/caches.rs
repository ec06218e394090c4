//! Finding the folders that are not worth keeping.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gitward_core_git::removal::Tracked;

const TAG: &str = "CACHEDIR.TAG";
/// What the Cache Directory Tagging Specification has a tag begin with.
const SIGNATURE: &[u8; 43] = b"Signature: 8a477f597d28d172789f06886806bc55";

/// What one folder holds.
#[derive(Default)]
struct Listing {
    folders: Vec<PathBuf>,
    is_repository: bool,
    is_tagged: bool,
}

/// The `node_modules` and tagged folders below `root`. One with a tracked file, a repository or
/// something unreadable in it is left out, as is all that is in another repository.
pub(super) fn find(root: &Path, tracked: &Tracked) -> Vec<PathBuf> {
    let mut pending = list(root).unwrap_or_default().folders;
    let mut caches = Vec::new();
    while let Some(folder) = pending.pop() {
        let Some(listing) = list(&folder).ok().filter(|it| !it.is_repository) else {
            continue;
        };
        if !listing.is_tagged && !folder.ends_with("node_modules") {
            pending.extend(listing.folders);
        } else if (folder.strip_prefix(root)).is_ok_and(|relative| !tracked.has_any_in(relative))
            && are_free_of_repositories(listing.folders)
        {
            caches.push(folder);
        }
    }
    caches
}

fn are_free_of_repositories(mut pending: Vec<PathBuf>) -> bool {
    while let Some(folder) = pending.pop() {
        match list(&folder) {
            Ok(listing) if !listing.is_repository => pending.extend(listing.folders),
            _ => return false,
        }
    }
    true
}

fn list(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::default();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        listing.is_repository |=
            name == ".git" || (name == "HEAD" && folder.join("objects").is_dir());
        listing.is_tagged |= name == TAG && kind.is_file() && has_signature(&entry.path());
        listing.folders.extend(kind.is_dir().then(|| entry.path()));
    }
    Ok(listing)
}

fn has_signature(tag: &Path) -> bool {
    let mut start = [0; SIGNATURE.len()];
    let read = File::open(tag).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *SIGNATURE
}
