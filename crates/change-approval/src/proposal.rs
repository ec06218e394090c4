//! What an agent asks for.

use std::ffi::OsString;
use std::path::Path;

use gitward_core_git::change::Action;
use gitward_core_git::{Access, Engine, Repo};
use serde::{Deserialize, Serialize};

use crate::Result;

/// A change that an agent wants. The app takes none of it on trust.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    /// The name that the agent gives itself.
    pub agent: String,
    /// Why it says that it wants the change.
    pub reason: Option<String>,
    pub(crate) action: Action,
    pub(crate) folders: Folders,
    pub(crate) root: OsString,
}

impl Proposal {
    /// Proposes `action` in the worktree `repo`, which the app will open under the same `access`.
    pub fn new(access: &Access, repo: &Repo, action: Action) -> Result<Self> {
        Ok(Self {
            agent: "unnamed agent".to_owned(),
            reason: None,
            action,
            folders: Folders::of(access),
            root: repo.root()?.into(),
        })
    }
}

/// The folders that the asking server may read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Folders(Vec<OsString>);

impl Folders {
    pub fn of(access: &Access) -> Self {
        Self(access.folders().iter().map(OsString::from).collect())
    }

    /// Opens the worktree at exactly `root`, and never a repository further up.
    pub fn open(&self, engine: &Engine, root: &Path) -> Result<Repo> {
        let remaining: Vec<_> = self.0.iter().filter(|it| Path::new(it).exists()).collect();
        let repo = Access::new(engine.clone(), &remaining)?.open(Some(root))?;
        if repo.root()? != root {
            return Err(gitward_core_git::Error::NotARepository(root.to_owned()).into());
        }
        Ok(repo)
    }
}
