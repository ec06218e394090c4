//! Changing a registered repository.

use std::time::Duration;

use gitward_core_git::mirror::Relay;
use gitward_host::{Cancel, FileLock};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Deserialize;

use super::rules::{check_name, parse_targets, parse_url};
use crate::db::edits;
use crate::db::repos::{self, RepoRow};
use crate::{Error, Language, Mirrors, NamedUrl, Operator, Repo, Result, Status, placement, say};

/// Long enough for the programs of a sync that has just ended to let go of the relay.
const RELAY_PATIENCE: Duration = Duration::from_millis(500);

/// Changes to a repository. What is left out stays as it is.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct UpdateRepo {
    /// The repository's id or name.
    pub id: String,
    /// A new name.
    pub name: Option<String>,
    /// A new git URL or local path to copy from.
    pub source: Option<String>,
    /// The whole new list of targets. Those not in it are no longer synced.
    pub targets: Option<Vec<NamedUrl>>,
}

impl Mirrors {
    /// Changes a repository. Renaming moves its relay, and is refused while a sync is running.
    pub fn update<'a>(
        &self,
        request: &UpdateRepo,
        operator: impl Into<Operator<'a>>,
        language: Language,
    ) -> Result<Repo> {
        let name = (request.name.as_ref().map(|name| check_name("name", name))).transpose()?;
        let source = (request.source.as_ref().map(|url| parse_url("source", url))).transpose()?;
        let targets = request.targets.as_deref().map(parse_targets).transpose()?;
        let mut moving = None;
        let updated = self.shared.edit(operator.into(), |editor| {
            let old = repos::find(editor.db, &request.id)?;
            let name = name.filter(|name| *name != old.name);
            if let Some(name) = name {
                rename(editor.db, &old, name)?;
            }
            if let Some(source) = &source {
                editor.set_source(&old, source)?;
            }
            if let Some(targets) = &targets {
                editor.replace_targets(&old.id, targets)?;
            }
            let repo = editor.checked(&old.id)?;
            if name.is_some() {
                moving = self.begin_move(editor.db, &repo)?;
            }
            editor.log(say("log_updated").with("name", &repo.name))?;
            Ok(Repo::of(&repo, &self.shared.consent(editor.db)?, language))
        })?;
        if let Some((mut repo, lock)) = moving {
            // The rename stands either way, and the next sync finishes the move.
            let _ = placement::finish_move(&self.shared, &mut repo, &lock);
        }
        Ok(updated)
    }

    /// Records where the relay goes. It must not move before that has been committed.
    fn begin_move(&self, db: &Connection, repo: &RepoRow) -> Result<Option<(RepoRow, FileLock)>> {
        let Some(from) = repo.relay.clone().filter(|folder| Relay::is_at(folder)) else {
            return Ok(None);
        };
        let lock_file = self.shared.relay_lock_file(&repo.id)?;
        let lock = FileLock::acquire_within(&lock_file, RELAY_PATIENCE, &Cancel::default())?
            .ok_or_else(|| Error::NotReady(say("rename_busy")))?;
        let to = placement::after_rename(repo, &from, &repos::list(db)?);
        repos::set_relay(db, &repo.id, &from, Some(&to))?;
        Ok(Some((repos::find(db, &repo.id)?, lock)))
    }
}

fn rename(db: &Connection, repo: &RepoRow, name: &str) -> Result<()> {
    if repo.job == Some(Status::Running) {
        return Err(Error::NotReady(say("rename_busy")));
    }
    match repos::named(db, name)?.filter(|other| other.id != repo.id) {
        Some(other) if other.hidden => {
            Err(Error::Invalid(say("name_hidden").with("name", other.name)))
        }
        Some(other) => Err(Error::Invalid(say("name_taken").with("name", other.name))),
        None => edits::rename(db, &repo.id, name),
    }
}
