//! Finding a workspace, and the worktrees that belong to it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gitward_core_git::git_program::GitProgram;
use gitward_core_git::{self as git, Engine, Repo, Worktree, printed_folder};
use gitward_host::{Cancel, resolve_folder, resolve_path};
use gitward_store::StateDir;
use sha2::{Digest, Sha256};

use crate::hooks::run::HookThreads;
use crate::{Error, Result};

/// Where a workspace with no main checkout keeps its bare repository.
const BARE_ROOT: &str = ".sproutgit/root";
pub(crate) const OWN_FOLDER: &str = ".sproutgit";

/// A repository with all its worktrees. Clones share what has been read.
#[derive(Clone)]
pub struct Workspace {
    pub(crate) engine: Engine,
    pub(crate) git: GitProgram,
    pub(crate) state: StateDir,
    /// Granted for this run, besides what is stored.
    pub(crate) permitted: Vec<crate::Permission>,
    path: PathBuf,
    /// The main checkout, or the bare repository.
    main: PathBuf,
    pub(crate) cancel: Cancel,
    pub(crate) hook_threads: HookThreads,
}

impl Workspace {
    /// Like [`discover`](Self::discover), with the user's own git configuration and state folder.
    pub fn from_env(folder: impl AsRef<Path>) -> Result<Self> {
        Self::discover(Engine::default(), StateDir::from_env()?, folder)
    }

    /// Finds the workspace from any folder in it or in one of its worktrees. Writes nothing.
    pub fn discover(engine: Engine, state: StateDir, folder: impl AsRef<Path>) -> Result<Self> {
        let typed = folder.as_ref();
        let folder = resolve_folder(typed).map_err(|_| Error::NoWorkspace(typed.to_owned()))?;
        let main = nearest_repository(&engine, &folder)?.main_location();
        let main = main.top().to_owned();
        let around_bare_root = main
            .ancestors()
            .nth(2)
            .filter(|_| main.ends_with(BARE_ROOT));
        Ok(Self {
            engine,
            git: GitProgram::default(),
            state,
            permitted: Vec::new(),
            path: around_bare_root.unwrap_or(&main).to_owned(),
            main,
            cancel: Cancel::default(),
            hook_threads: HookThreads::default(),
        })
    }

    /// The same workspace, with calls that stop soon after `cancel` is set.
    #[must_use]
    pub fn with_cancel(&self, cancel: &Cancel) -> Self {
        Self {
            cancel: cancel.clone(),
            ..self.clone()
        }
    }

    /// The same workspace, making its changes with this git.
    #[must_use]
    pub fn with_git(self, git: GitProgram) -> Self {
        Self { git, ..self }
    }

    /// The workspace's folder, with symlinks resolved. It is the same from every worktree.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The state folder that it uses.
    pub fn state(&self) -> &StateDir {
        &self.state
    }

    /// The name, within the state folder, of one of this workspace's files.
    pub(crate) fn state_name(&self, file: &str) -> PathBuf {
        let id = hex::encode(&digest(&self.path)[..16]);
        ["workspaces", &id, file].iter().collect()
    }

    /// Where each other workspace would have its state file of this name.
    pub(crate) fn state_files_of_others(&self, file: &str) -> impl Iterator<Item = PathBuf> {
        let own = self.state.path().join(self.state_name(file));
        let workspaces = own.ancestors().nth(2).map(Path::read_dir);
        (workspaces.into_iter().flatten().flatten().flatten())
            .map(move |workspace| workspace.path().join(file))
            .filter(move |other| *other != own)
    }

    /// Opens the main checkout, or the bare repository.
    pub(crate) fn repo(&self) -> Result<Repo> {
        let repo = self.open_folder(&self.main)?;
        // If this repository has been deleted, the search goes on to one around it.
        if repo.location().top() != self.main {
            return Err(Error::NoWorkspace(self.path.clone()));
        }
        Ok(repo)
    }

    /// The worktree whose root is `typed`, which may be relative to the workspace.
    pub(crate) fn find_worktree(&self, typed: &str) -> Result<Worktree> {
        let typed_path = Path::new(typed);
        let absolute = if typed_path.starts_with("~") {
            typed_path.to_owned()
        } else {
            self.path.join(typed_path)
        };
        let resolved = resolve_path(&absolute).ok().filter(|_| !typed.is_empty());
        let mut worktrees = checkouts(&self.repo()?)?;
        let as_listed = (worktrees.iter()).position(|known| printed_folder(&known.path) == typed);
        let position = as_listed.or_else(|| {
            let resolved = resolved?;
            (worktrees.iter())
                .position(|known| resolve_path(&known.path).is_ok_and(|p| p == resolved))
        });
        (position.map(|position| worktrees.swap_remove(position)))
            .ok_or_else(|| Error::UnknownWorktree(typed.to_owned()))
    }

    /// Opens a worktree, provided that its folder still leads back to this repository.
    pub(crate) fn open(&self, worktree: &Worktree) -> Result<Repo> {
        match self.open_folder(&worktree.path) {
            Ok(repo) if !worktree.missing && repo.location().git_dir == worktree.git_dir => {
                Ok(repo)
            }
            Ok(_) | Err(git::Error::NotARepository(_)) => {
                Err(Error::MissingWorktree(worktree.path.clone()))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn open_folder(&self, folder: &Path) -> git::Result<Repo> {
        Ok(self.engine.open(folder)?.with_cancel(self.cancel.clone()))
    }
}

/// The worktrees that have files. git also lists a bare repository itself.
pub(crate) fn checkouts(repo: &Repo) -> Result<Vec<Worktree>> {
    let mut worktrees = repo.worktrees()?;
    worktrees.retain(|worktree| !worktree.bare);
    Ok(worktrees)
}

/// git writes a linked worktree's `commondir` once, when it makes it.
pub(crate) fn made_at(worktree: &Worktree) -> Option<SystemTime> {
    let file = worktree.git_dir.join("commondir");
    file.metadata().ok()?.modified().ok()
}

/// The SHA-256 of a workspace's path, from which its port and its state's name follow.
pub(crate) fn digest(workspace: &Path) -> [u8; 32] {
    Sha256::digest(workspace.as_os_str().as_encoded_bytes()).into()
}

/// The repository that git finds from `folder`, unless a folder on the way has a [`BARE_ROOT`].
fn nearest_repository(engine: &Engine, folder: &Path) -> Result<Repo> {
    let around = match engine.open(folder) {
        Err(git::Error::NotARepository(_)) => None,
        opened => Some(opened?),
    };
    let top = around.as_ref().map(|repo| repo.location().top());
    let bare_root = (folder.ancestors().take_while(|above| Some(*above) != top))
        .map(|above| above.join(BARE_ROOT))
        .find(|root| root.join("HEAD").is_file());
    match bare_root {
        Some(root) => Ok(engine.open(root)?),
        None => around.ok_or_else(|| Error::NoWorkspace(folder.to_owned())),
    }
}
