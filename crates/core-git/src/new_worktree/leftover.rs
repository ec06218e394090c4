//! Whether somebody has worked in a worktree whose set-up was killed.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::{Error, Location, Repo, RepoPath, Result, Worktree};

/// git writes the index once every file is checked out.
pub(super) fn has_index(worktree: &Worktree) -> bool {
    worktree.git_dir.join("index").exists()
}

/// What cannot be read counts as work.
pub(super) fn may_hold_work(repo: &Repo, worktree: &Worktree) -> bool {
    !worktree.missing && holds_work(repo, worktree).unwrap_or(true)
}

fn holds_work(repo: &Repo, worktree: &Worktree) -> Result<bool> {
    let root = &worktree.path;
    let location = Location::of_worktree(root).ok_or_else(|| Error::NotARepository(root.into()))?;
    let added = repo.open_related(location)?;
    let (refs, index) = (added.refs(), added.index()?);
    let head = refs.head()?.id;
    let moves = refs.log("HEAD".into())?;
    if (moves.iter()).any(|entry| !entry.old.is_null() && entry.old != entry.new)
        || (has_index(worktree)
            && (!added.pending(head, false)?.staged.is_empty()
                || !added.addable(&RepoPath::default())?.tracked.is_empty()))
    {
        return Ok(true);
    }
    let reader = added.worktree_reader()?;
    let tree = head.map(|id| added.objects.commit(id)).transpose()?;
    // Without an index, a file is git's if it is what the commit has, or the start of that.
    let is_checked_out = |path: &RepoPath, file: &Path| -> Result<bool> {
        let committed = tree
            .as_ref()
            .map(|commit| added.objects.entry_at(commit.tree, path));
        let Some(committed) = committed.transpose()?.flatten() else {
            return Ok(false);
        };
        let blob = added.objects.blob(committed.id)?;
        let is_start = |content: &[u8]| blob.0.starts_with(content);
        Ok(fs::read(file).is_ok_and(|content| is_start(&content))
            || (reader.converted(path)?).is_some_and(|file| is_start(&file.content)))
    };
    for entry in walkdir::WalkDir::new(root) {
        let entry = entry.map_err(|error| Error::io(root, error.into()))?;
        let name = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let path = RepoPath::from_disk(name);
        let is_gits = path.as_bstr() == ".git" || index.find(&path).is_some();
        let is_a_copy = || is_copy(entry.path(), &repo.location.top().join(name)).unwrap_or(false);
        if !entry.file_type().is_dir()
            && !is_gits
            && !is_a_copy()
            && !is_checked_out(&path, entry.path())?
        {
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
