//! The repositories and worktrees that pages speak of.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use gitward_change_approval::App;
use gitward_core_git::{Engine, EngineOptions, Repo, printed_folder};

use crate::{Fault, Fields};

/// The field that names one.
pub(super) const FOLDER: &str = "folder";

pub(super) struct Places {
    app: Arc<App>,
    engine: Engine,
}

impl Places {
    pub fn new(app: Arc<App>) -> Self {
        let engine = Engine::new(EngineOptions {
            warm_up: false,
            ..EngineOptions::default()
        });
        Self { app, engine }
    }

    /// Those that a request or a policy names and that still exist, in the order of their paths.
    pub fn known(&self) -> Result<Vec<Repo>, Fault> {
        let folders = self.app.records().folders()?;
        let repos = folders.iter().filter_map(|folder| self.open(folder).ok());
        let distinct: BTreeMap<_, _> = repos.map(|repo| (name(&repo), repo)).collect();
        Ok(distinct.into_values().collect())
    }

    /// The one whose [`name`] a link holds, or that holds the folder that the person typed.
    pub fn named_in(&self, fields: &Fields) -> Result<Repo, Fault> {
        let given = fields.text(FOLDER)?;
        // A name that is not UTF-8 is shown in quotes, which are no path.
        let folders = self.app.records().folders()?;
        let known = folders.iter().find(|it| printed_folder(it) == given);
        self.open(known.map_or(Path::new(given), |folder| folder))
    }

    pub fn open(&self, folder: &Path) -> Result<Repo, Fault> {
        Ok(self.engine.open(folder)?)
    }
}

pub(super) fn name(repo: &Repo) -> String {
    printed_folder(repo.location().top())
}
