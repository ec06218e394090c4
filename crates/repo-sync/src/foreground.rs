//! Syncing for someone who waits for the result.

use gitward_host::Cancel;

use crate::db::repos;
use crate::{
    Error, Language, Message, Mirrors, Operator, Progress, Repo, Result, Skip, StatusQuery,
    StopSyncs, SyncRepos,
};

/// The repositories that a request comes to.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// Those that can be synced.
    pub names: Vec<String>,
    /// Why each of the others cannot.
    pub skipped: Vec<Message>,
    overwrite: bool,
}

impl Mirrors {
    /// Syncs one repository, and returns when that has ended. A failed sync is no error here: see
    /// the result's [`last`](Repo::last).
    pub fn sync_now<'a>(
        &self,
        id_or_name: &str,
        operator: impl Into<Operator<'a>>,
        language: Language,
    ) -> Result<Repo> {
        let choice = self.choose(&SyncRepos {
            ids: Some(vec![id_or_name.to_owned()]),
            ..SyncRepos::default()
        })?;
        let never = Cancel::default();
        let mut repos = self.sync_and_wait(&choice, operator.into(), language, &never, |_| {})?;
        // It may have been removed meanwhile.
        (repos.pop()).ok_or_else(|| repos::unknown(id_or_name))
    }

    /// Starts nothing. A repository that was asked for by name, and cannot be synced, is an error.
    pub fn choose(&self, request: &SyncRepos) -> Result<Choice> {
        let named = request.ids.as_deref();
        let mut rows = (self.shared.db)
            .read(|db| named.map_or_else(|| repos::visible(db), |ids| repos::find_each(db, ids)))?;
        rows.retain(|repo| repo.is_due(request.days.unwrap_or(0)));
        let mut choice = Choice {
            overwrite: request.overwrite,
            ..Choice::default()
        };
        for repo in rows {
            match repo.lack() {
                Some(lack) if named.is_some() => return Err(Error::NotReady(lack)),
                Some(lack) => choice.skipped.push(lack),
                None => choice.names.push(repo.name),
            }
        }
        Ok(choice)
    }

    /// Syncs `choice` and returns how each ended. Cancelling stops the syncs that this call started.
    pub fn sync_and_wait(
        &self,
        choice: &Choice,
        operator: Operator<'_>,
        language: Language,
        cancel: &Cancel,
        mut on_progress: impl FnMut(&[Progress]),
    ) -> Result<Vec<Repo>> {
        if choice.names.is_empty() {
            return Ok(Vec::new());
        }
        let (mut pending, mut is_retry) = (choice.names.clone(), false);
        loop {
            let request = SyncRepos {
                ids: Some(pending),
                days: None,
                overwrite: choice.overwrite,
            };
            let results = self.start_syncs(&request, operator, language)?.results;
            let ids_with = |skip| {
                let matching = results.iter().filter(|result| result.skip == skip);
                matching.map(|result| result.id.clone()).collect::<Vec<_>>()
            };
            let repos = self.follow(&choice.names, language, cancel, &mut on_progress)?;
            if cancel.is_cancelled() {
                self.stop(
                    &StopSyncs {
                        ids: Some(ids_with(None)),
                    },
                    operator,
                )?;
                let ids = choice.names.clone();
                return self.status(
                    &StatusQuery {
                        ids,
                        ..StatusQuery::default()
                    },
                    language,
                    cancel,
                );
            }
            // A run that was under way may have read the source too early, and does not overwrite.
            pending = ids_with(Some(Skip::UnderWay));
            if pending.is_empty() || (is_retry && !choice.overwrite) {
                return Ok(repos);
            }
            is_retry = true;
        }
    }
}
