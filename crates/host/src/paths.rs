//! Finding what a path, as it was typed, really names.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// As many symlinks as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Turns a folder as a person types it into the one absolute path that names it.
///
/// A leading `~`, a trailing slash, `..` and symlinks are all resolved, so two results can be
/// compared by whole components. The path must exist.
pub fn resolve_folder(typed: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(expand_home(typed)?)
}

/// Like [`resolve_folder`], for a path whose last components may not exist yet. A URL is refused:
/// as a folder's name, its password would be shown wherever the folder is.
pub fn resolve_path(typed: &Path) -> io::Result<PathBuf> {
    if typed.to_string_lossy().contains("://") {
        return Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            "it is a URL, not a path",
        ));
    }
    let absolute = std::path::absolute(expand_home(typed)?)?;
    if let Ok(real) = dunce::canonicalize(&absolute) {
        return Ok(real);
    }
    let mut resolved = PathBuf::new();
    for component in absolute.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
        if resolved.has_root() {
            resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
        }
    }
    Ok(resolved)
}

/// The executable file that `program` names: by its path, or else by its name on `PATH`. On Windows
/// that includes the batch files that npm installs.
pub fn find_program(program: &str) -> Option<PathBuf> {
    which::which(program).ok()
}

/// Replaces a leading `~` component with the user's home folder. The path need not exist.
pub fn expand_home(typed: &Path) -> io::Result<PathBuf> {
    let Ok(rest) = typed.strip_prefix("~") else {
        return Ok(typed.to_owned());
    };
    std::env::home_dir()
        .map(|home| home.join(rest))
        .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the home folder is not known"))
}

/// `path` made absolute, then each path that its symlinks lead to. The last need not exist.
pub fn symlink_chain(path: &Path) -> io::Result<Vec<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    let mut chain = Vec::new();
    while chain.len() < MAX_LINKS {
        chain.push(path.clone());
        if !path.is_symlink() {
            return Ok(chain);
        }
        let target = fs::read_link(&path)?;
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
