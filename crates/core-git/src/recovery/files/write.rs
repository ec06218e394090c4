//! Writing and removing one saved file.

use std::fs;
use std::io;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use super::super::manifest::Bytes;
use super::super::vault::Vault;
use super::super::{ChangeError, Result};
use super::{Disk, File};
use crate::RepoPath;
use crate::path::folders_above;

/// Puts `file` in place of whatever file or symlink is at `path`, in one step.
pub(in crate::recovery) fn write(
    root: &Path,
    path: &Bytes,
    file: &File,
    vault: &Vault,
) -> Result<()> {
    if file.content().is_none() {
        return Ok(());
    }
    let target = checked(root, path)?;
    let failed = |error| ChangeError::writing(&target)(error);
    let folder = target.parent().unwrap_or(root);
    fs::create_dir_all(folder).map_err(failed)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".gitward-");
    let draft = match *file {
        File::Regular { id, mode, .. } => {
            let draft = builder.make_in(folder, |at| create(at, mode));
            let mut draft = draft.map_err(failed)?;
            vault.read_to(id.0, draft.as_file_mut())?;
            draft.into_temp_path()
        }
        File::Link(id) => {
            let points_to = id.read(vault)?;
            let link = |at: &Path| symlink(points_to.to_path_lossy(), at);
            (builder.make_in(folder, link).map_err(failed)?).into_temp_path()
        }
        _ => return Ok(()),
    };
    draft.persist(&target).map_err(|error| failed(error.error))
}

/// Removes a file or symlink, and as git does, the folders that this leaves empty.
pub(in crate::recovery) fn remove(root: &Path, path: &Bytes) -> Result<()> {
    let target = checked(root, path)?;
    fs::remove_file(&target).map_err(ChangeError::writing(&target))?;
    let mut above = folders_above(&path.0).rev();
    above.all(|folder| fs::remove_dir(RepoPath::from_git(folder).on_disk(root)).is_ok());
    Ok(())
}

/// Where `path` is, provided that it stays below `root` and out of `.git`.
fn checked(root: &Path, path: &Bytes) -> Result<PathBuf> {
    let repo_path = path.to_path();
    let target = repo_path.on_disk(root);
    let is_plain = RepoPath::parse(&repo_path.to_string(), None)? == repo_path;
    if !is_plain || Disk::new(root).obstacle_above(&path.0)?.is_some() {
        let reason = io::Error::other("it is not reached through folders alone");
        return Err(ChangeError::writing(&target)(reason));
    }
    Ok(target)
}

#[cfg(unix)]
fn create(path: &Path, mode: Option<u32>) -> io::Result<fs::File> {
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
    let mut options = fs::File::options();
    options.write(true).create_new(true);
    let file = options.mode(mode.unwrap_or(0o666)).open(path)?;
    if let Some(mode) = mode {
        file.set_permissions(fs::Permissions::from_mode(mode))?;
    }
    Ok(file)
}

#[cfg(not(unix))]
fn create(path: &Path, _mode: Option<u32>) -> io::Result<fs::File> {
    fs::File::create_new(path)
}
