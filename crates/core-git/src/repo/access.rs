//! Which repositories a server may read.

use std::path::{Path, PathBuf};

use gitward_host::{expand_home, resolve_folder};

use super::{Config, Engine, Location, Repo};
use crate::{Error, Result};

/// Folders, with their symlinks resolved.
#[derive(Clone, Debug)]
pub(crate) struct Allowed(Vec<PathBuf>);

impl Allowed {
    /// `path` must be resolved. Whole components are compared, so `code` excludes `code-private`.
    pub fn contains(&self, path: &Path) -> bool {
        self.0.iter().any(|folder| path.starts_with(folder))
    }

    /// A first check, which needs nothing from the repository but its location.
    pub fn touches(&self, location: &Location) -> bool {
        self.contains(location.top()) || self.contains(&location.git_dir)
    }

    pub fn holds(&self, location: &Location) -> bool {
        [location.top(), &location.git_dir, &location.common_dir]
            .iter()
            .all(|folder| self.contains(folder))
    }

    /// Half of a worktree may be elsewhere, provided that the halves point at each other.
    pub fn admits(&self, location: &Location, config: &Config) -> bool {
        self.holds(location)
            || (self.touches(location) && location.is_mutual(config.configured_root.as_deref()))
    }
}

/// Opens only the repositories in some folders, and reveals nothing about any other.
#[derive(Clone)]
pub struct Access {
    engine: Engine,
    allowed: Allowed,
}

impl Access {
    /// Allows `folders`, which must exist. They may start with `~` or lead through symlinks.
    pub fn new(engine: Engine, folders: &[impl AsRef<Path>]) -> Result<Self> {
        let resolve = |folder: &Path| resolve_folder(folder).map_err(|e| Error::io(folder, e));
        let folders = folders.iter().map(|folder| resolve(folder.as_ref()));
        Ok(Self {
            engine,
            allowed: Allowed(folders.collect::<Result<_>>()?),
        })
    }

    /// The allowed folders, resolved.
    pub fn folders(&self) -> &[PathBuf] {
        &self.allowed.0
    }

    /// Opens the repository that holds `path`. With no path, it is the one around the working
    /// directory, or else the only allowed folder.
    pub fn open(&self, path: Option<&Path>) -> Result<Repo> {
        match path {
            Some(path) => self.open_path(path),
            None => self.open_default(),
        }
    }

    fn open_path(&self, path: &Path) -> Result<Repo> {
        let Ok(resolved) = resolve_folder(path) else {
            return self.open_missing(path);
        };
        match Location::discover(&resolved) {
            Ok(location) => self.engine.open_at(location, Some(&self.allowed)),
            Err(error) if self.allowed.contains(&resolved) => Err(error),
            Err(_) => Err(Error::NotAllowed),
        }
    }

    /// Whether a path exists is told only inside the allowed folders.
    fn open_missing(&self, path: &Path) -> Result<Repo> {
        let absolute = expand_home(path)
            .and_then(std::path::absolute)
            .map_err(|_| Error::NotAllowed)?;
        let climbs = absolute.components().any(|c| c.as_os_str() == "..");
        let nearest = (absolute.ancestors())
            .find(|above| above.symlink_metadata().is_ok())
            .and_then(|above| dunce::canonicalize(above).ok());
        if !climbs && nearest.is_some_and(|folder| self.allowed.contains(&folder)) {
            return Err(Error::NotARepository(absolute));
        }
        Err(Error::NotAllowed)
    }

    fn open_default(&self) -> Result<Repo> {
        let only_folder = match self.folders() {
            [only] => Some(only.as_path()),
            _ => None,
        };
        for candidate in [Some(Path::new(".")), only_folder].into_iter().flatten() {
            match self.open_path(candidate) {
                Err(Error::NotARepository(_)) => {}
                Err(Error::NotAllowed) if !self.is_in_repository_here(candidate) => {}
                opened => return opened,
            }
        }
        let folders: Vec<_> = self.folders().iter().map(|f| f.to_string_lossy()).collect();
        let problem = format!("is needed: name a repository in {}", folders.join(" or "));
        Err(Error::invalid("repo_path", problem))
    }

    /// Whether `path` is in a repository inside the allowed folders. If that one is refused, as for
    /// borrowing objects from outside, naming it would not help.
    fn is_in_repository_here(&self, path: &Path) -> bool {
        let found = resolve_folder(path).map(|folder| Location::discover(&folder));
        matches!(found, Ok(Ok(location)) if self.allowed.contains(location.top()))
    }
}
