//! Which file gets an entry, and what git must be told first.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Client, ConfigFile, Entry, Error, Home, Result};

/// Why [`Git`] has no answer.
pub type GitFault = Box<dyn std::error::Error + Send + Sync>;

/// What must be known about the repository around a file.
///
/// Each path is absolute, has no symlink among its folders, and need not exist or be in a repository.
pub trait Git: Send + Sync {
    /// Whether the index of the repository around `file` lists it.
    fn tracks(&self, file: &Path) -> Result<bool, GitFault>;

    /// Makes the repository around `file`, if there is one, ignore it.
    fn exclude(&self, file: &Path) -> Result<(), GitFault>;
}

/// Where a file counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// In one folder.
    Project,
    /// Everywhere, for this user.
    User,
}

/// A file that may be edited, because git does not track it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file.
    pub file: ConfigFile,
    /// Where it counts.
    pub scope: Scope,
    /// The project's file, if that was wanted and git tracks it. Tell the person.
    pub instead_of: Option<PathBuf>,
}

/// What connecting did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Connected {
    /// Where the entry is now.
    pub place: Place,
    /// False if it was already there, as it should be.
    pub changed: bool,
}

/// One user's clients. All changes to their files go through here.
#[derive(Clone)]
pub struct Clients {
    home: Home,
    git: Arc<dyn Git>,
}

impl Clients {
    /// The clients whose user-level files are in `home`.
    pub fn new(home: Home, git: impl Git + 'static) -> Self {
        Self {
            home,
            git: Arc::new(git),
        }
    }

    /// Where the user-level files are.
    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The file of `project`; or the user's, if there is no project or git tracks its file.
    pub fn place(&self, client: Client, project: Option<&Path>) -> Result<Place> {
        let user_file = client.user_file(&self.home);
        let mut instead_of = None;
        let wanted = project.map(|project| client.project_file(project));
        if let Some(file) = wanted.filter(|file| *file != user_file) {
            if self.tracked(&file)?.is_none() {
                return Ok(Place {
                    file,
                    scope: Scope::Project,
                    instead_of,
                });
            }
            instead_of = Some(file.path().to_owned());
        }
        self.refuse_tracked(&user_file)?;
        Ok(Place {
            file: user_file,
            scope: Scope::User,
            instead_of,
        })
    }

    /// Adds or updates `entry` at the [`place`](Self::place) for `project`.
    pub fn connect(
        &self,
        client: Client,
        project: Option<&Path>,
        entry: &Entry,
    ) -> Result<Connected> {
        let place = self.place(client, project)?;
        let changed = self.put(&place.file, entry)?;
        Ok(Connected { place, changed })
    }

    /// Adds or updates `entry` in exactly this file, and says whether that changed it.
    pub fn put(&self, file: &ConfigFile, entry: &Entry) -> Result<bool> {
        self.refuse_tracked(file)?;
        file.put(entry, || {
            (file.names()?.iter()).try_for_each(|name| self.git.exclude(name).map_err(fault(name)))
        })
    }

    /// Removes the entry `name` from exactly this file, and says whether it was there.
    ///
    /// A file that held nothing else is deleted.
    pub fn remove(&self, file: &ConfigFile, name: &str) -> Result<bool> {
        if !file.has(name)? {
            return Ok(false);
        }
        self.refuse_tracked(file)?;
        file.remove(name)?;
        Ok(true)
    }

    /// The files that `client` reads when it runs in `project`, the one that wins first.
    pub fn files(&self, client: Client, project: Option<&Path>) -> Vec<ConfigFile> {
        let project_file = project.map(|project| client.project_file(project));
        let mut files = Vec::from_iter(project_file);
        files.push(client.user_file(&self.home));
        files.dedup();
        files
    }

    /// The entry `name` as `client` sees it when it runs in `project`, and the file that holds it.
    pub fn find(
        &self,
        client: Client,
        project: Option<&Path>,
        name: &str,
    ) -> Result<Option<(ConfigFile, Entry)>> {
        for file in self.files(client, project) {
            if let Some(entry) = file.read(name)? {
                return Ok(Some((file, entry)));
            }
        }
        Ok(None)
    }

    /// The name under which git tracks `file`: its own, or one that its symlinks lead to.
    pub fn tracked(&self, file: &ConfigFile) -> Result<Option<PathBuf>> {
        for name in file.names()? {
            if self.git.tracks(&name).map_err(fault(&name))? {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    fn refuse_tracked(&self, file: &ConfigFile) -> Result<()> {
        self.tracked(file)?
            .map_or(Ok(()), |name| Err(Error::Tracked(name)))
    }
}

impl fmt::Debug for Clients {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Clients").field(&self.home).finish()
    }
}

fn fault(path: &Path) -> impl FnOnce(GitFault) -> Error {
    move |source| Error::Git {
        path: path.to_owned(),
        source,
    }
}
