//! Whether somebody has worked in a worktree whose set-up was killed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use gix::bstr::ByteSlice;

use crate::{Error, Location, Repo, RepoPath, Result, Worktree};

/// git writes the index once every file is checked out.
pub(super) fn has_index(worktree: &Worktree) -> bool {
    worktree.git_dir.join("index").exists()
}

/// What cannot be read counts as work.
pub(super) fn may_hold_work(repo: &Repo, worktree: &Worktree) -> bool {
    has_index(worktree) && !worktree.missing && holds_work(repo, &worktree.path).unwrap_or(true)
}

fn holds_work(repo: &Repo, root: &Path) -> Result<bool> {
    let location = Location::of_worktree(root).ok_or_else(|| Error::NotARepository(root.into()))?;
    let added = repo.open_related(location)?;
    let (refs, index) = (added.refs(), added.index()?);
    let moves = refs.log("HEAD".into())?;
    if (moves.iter()).any(|entry| !entry.old.is_null() && entry.old != entry.new)
        || !added.pending(refs.head()?.id, false)?.staged.is_empty()
        || !added.addable(&RepoPath::default())?.tracked.is_empty()
    {
        return Ok(true);
    }
    for entry in walkdir::WalkDir::new(root) {
        let entry = entry.map_err(|error| Error::io(root, error.into()))?;
        let name = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let in_git =
            gix::path::to_unix_separators_on_windows(name.as_os_str().as_encoded_bytes().as_bstr());
        let is_gits = in_git.as_ref() == ".git" || index.find(in_git.as_ref()).is_some();
        let is_a_copy = || is_copy(entry.path(), &repo.location.top().join(name)).unwrap_or(false);
        if !entry.file_type().is_dir() && !is_gits && !is_a_copy() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `file` has nothing that `original` lacks, as when copying it was cut short.
fn is_copy(file: &Path, original: &Path) -> io::Result<bool> {
    let (ours, theirs) = (file.symlink_metadata()?, original.symlink_metadata()?);
    if !ours.is_file() || !theirs.is_file() {
        return Ok(file.read_link()? == original.read_link()?);
    }
    if ours.len() == theirs.len() && ours.modified()? == theirs.modified()? {
        return Ok(true);
    }
    let mut start = Vec::new();
    (File::open(original)?.take(ours.len())).read_to_end(&mut start)?;
    Ok(fs::read(file)? == start)
}
