//! Writing files so that a crash leaves them whole.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::symlink_chain;

/// How the name of a draft begins. A kill in [`write_atomic`] leaves one beside the file.
pub const DRAFT_PREFIX: &str = ".gitward-draft-";

/// Who may read a file that [`write_atomic`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Whoever could before; for a new file, whoever the umask allows.
    Unchanged,
    /// Its owner alone (mode 0600), from the first byte on.
    OwnerOnly,
}

/// Replaces the content of `path` so that a reader, or a crash, sees all of the old or all of the
/// new. A symlink stays a symlink: the file that it names is written, even if it is new.
pub fn write_atomic(path: &Path, content: &[u8], access: Access) -> io::Result<()> {
    let path = symlink_chain(path)?.pop().unwrap_or_default();
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let kept_permissions = match access {
        Access::Unchanged => fs::metadata(&path).ok().map(|old| old.permissions()),
        Access::OwnerOnly => None,
    };

    let mut builder = tempfile::Builder::new();
    builder.prefix(DRAFT_PREFIX);
    #[cfg(unix)]
    if access == Access::Unchanged && kept_permissions.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut draft = builder.tempfile_in(folder)?;
    draft.write_all(content)?;
    if let Some(permissions) = kept_permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}

/// Makes the names in `folder` outlast a power cut, where the system has a way to ask for that.
pub fn flush_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    if cfg!(windows) {
        return Ok(());
    }
    match fs::File::open(folder)?.sync_all() {
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported) => Ok(()),
        flushed => flushed,
    }
}
