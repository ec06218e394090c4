//! Writing one file of a worktree without ever following a symlink.

use std::io::{self, Write};
use std::path::Path;

use super::{ChangeError, Result};
use crate::RepoPath;

/// Replaces whatever file or symlink is at `path` in one step.
pub(super) fn write_file(
    root: &Path,
    path: &RepoPath,
    content: &[u8],
    executable: bool,
) -> Result<()> {
    let file = path.on_disk(root);
    replace(root, &file, content, executable).map_err(ChangeError::writing(&file))
}

fn replace(root: &Path, file: &Path, content: &[u8], executable: bool) -> io::Result<()> {
    let folder = file.parent().unwrap_or(root);
    if (folder.ancestors().take_while(|above| *above != root)).any(Path::is_symlink) {
        return Err(io::Error::other("a folder above it is a symlink"));
    }
    std::fs::create_dir_all(folder)?;
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(
        match executable {
            true => 0o777,
            false => 0o666,
        },
    ));
    #[cfg(not(unix))]
    let _ = executable;
    let mut new = builder.tempfile_in(folder)?;
    new.write_all(content)?;
    new.persist(file)?;
    Ok(())
}
