//! Listing copies, and reaching those of a worktree that is gone.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::files::{self, FileList};
use super::manifest::Heading;
use super::shelf::Shelf;
use super::vault::Vault;
use super::{ChangeError, Result};
use crate::Repo;

/// A recovery copy, as lists show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Backup {
    /// What to restore it by.
    pub id: String,
    /// When it was taken, in ISO 8601.
    pub date: String,
    /// The change that it was taken before.
    pub action: String,
    /// Who asked for that change.
    pub agent: String,
}

/// The recovery copies of one worktree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Backups {
    /// Newest first.
    pub backups: Vec<Backup>,
}

impl Backup {
    pub(super) fn new(id: &str, heading: Heading) -> Self {
        Self {
            id: id.to_owned(),
            date: heading.date,
            action: heading.action,
            agent: heading.agent,
        }
    }
}

impl Repo {
    /// Lists this worktree's recovery copies. One that cannot be read is left out.
    pub fn backups(&self) -> crate::Result<Backups> {
        let Some(shelf) = Shelf::of(self) else {
            return Ok(Backups::default());
        };
        let read = |id: &String| {
            let heading = serde_json::from_slice(&shelf.json(id).ok()?).ok()?;
            Some(Backup::new(id, heading))
        };
        let backups = shelf.ids()?.iter().filter_map(read).collect();
        Ok(Backups { backups })
    }

    /// Writes the files that a copy saved into `folder`, which must be new or empty. It needs none
    /// of the repository's history, and the copy may be of any worktree, even a removed one.
    pub fn export_copy(&self, id: &str, folder: &Path) -> Result<()> {
        let manifest = Shelf::holding(self, id)?.read(id)?;
        let vault = Vault::open(self)?;
        let list = FileList::load(manifest.files, &vault)?;
        if folder.read_dir().is_ok_and(|mut all| all.next().is_some()) {
            let message = format!("{} is not empty", folder.display());
            let hint = "Name a new or empty folder.";
            return Err(ChangeError::refused("folder_not_empty", message, hint));
        }
        std::fs::create_dir_all(folder).map_err(ChangeError::writing(folder))?;
        (list.files.iter()).try_for_each(|(path, file)| files::write(folder, path, file, &vault))
    }

    /// Hands the copies of a removed worktree, among them `id`, to this newly added linked one, so
    /// that they can be restored here.
    pub fn adopt_copies(&self, id: &str) -> Result<()> {
        let (shelf, own) = (Shelf::holding(self, id)?, Shelf::of(self));
        if own.as_ref() == Some(&shelf) {
            return Ok(());
        }
        let worktrees = self.worktrees()?;
        let mut owned = (worktrees.iter()).filter_map(|it| Shelf::of_git_dir(self, &it.git_dir));
        if own.is_some() || !self.location.is_linked() || owned.any(|owned| owned == shelf) {
            return Err(ChangeError::refused(
                "other_worktree",
                format!("the copy {id} cannot be moved to this worktree"),
                "Only the copies of a removed worktree can move, to a linked one that has none.",
            ));
        }
        shelf.give_to(self)
    }
}
