//! Listing repositories, and waiting for their syncs.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use gitward_host::Cancel;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::db::{jobs, repos};
use crate::{Language, Mirrors, Repo, Result, Stage, Status};

/// Which repositories to report on.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct StatusQuery {
    /// Ids or names. Leave it out for all.
    #[serde(default)]
    pub ids: Vec<String>,
    /// Only those with this status.
    pub status: Option<Status>,
    /// Wait up to this long, until none of them is queued or running. Longer than 45 counts as 45.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub wait_seconds: f64,
}

const LONGEST_WAIT: f64 = 45.0;
/// A longer queue is listed less often, so that each second of waiting costs the same.
const LISTED_PER_MOMENT: usize = 100;

/// A sync that has not ended yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Progress {
    /// The repository's id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// How far it has come.
    pub stage: Stage,
}

impl Mirrors {
    /// The repositories that match, by name. Cancelling ends the wait early.
    pub fn status(
        &self,
        query: &StatusQuery,
        language: Language,
        cancel: &Cancel,
    ) -> Result<Vec<Repo>> {
        let patience = Duration::try_from_secs_f64(query.wait_seconds.min(LONGEST_WAIT));
        let deadline = Instant::now() + patience.unwrap_or_default();
        let mut repos = self.settled(&query.ids, Some(deadline), language, cancel, |_| {})?;
        repos.retain(|repo| query.status.is_none_or(|status| status == repo.last.status));
        Ok(repos)
    }

    /// Waits until none of these repositories (with no ids, none at all) is queued or running, in any
    /// process, and returns them by name. Meanwhile `on_progress` is shown the unfinished ones up to
    /// twenty times a second. Cancelling ends the wait, not the syncs.
    pub fn follow(
        &self,
        ids: &[String],
        language: Language,
        cancel: &Cancel,
        on_progress: impl FnMut(&[Progress]),
    ) -> Result<Vec<Repo>> {
        self.settled(ids, None, language, cancel, on_progress)
    }

    fn settled(
        &self,
        ids: &[String],
        deadline: Option<Instant>,
        language: Language,
        cancel: &Cancel,
        on_progress: impl FnMut(&[Progress]),
    ) -> Result<Vec<Repo>> {
        let db = &self.shared.db;
        // By id from here on, since a repository may be renamed or removed during the wait.
        let chosen = db.read(|db| repos::find_each(db, ids))?;
        let ids: Vec<_> = chosen.into_iter().map(|repo| repo.id).collect();
        self.wait(
            (!ids.is_empty()).then_some(&ids),
            deadline,
            cancel,
            on_progress,
        )?;
        db.read(|db| {
            let rows = if ids.is_empty() {
                repos::visible(db)?
            } else {
                let each = ids.iter().map(|id| repos::find(db, id));
                each.filter(|found| !matches!(found, Err(crate::Error::NotFound(_))))
                    .collect::<Result<_>>()?
            };
            let consent = self.shared.consent(db)?;
            Ok(rows
                .iter()
                .map(|row| Repo::of(row, &consent, language))
                .collect())
        })
    }

    /// Waits for the syncs of these repository ids, or of all.
    pub(crate) fn wait(
        &self,
        ids: Option<&[String]>,
        deadline: Option<Instant>,
        cancel: &Cancel,
        mut on_progress: impl FnMut(&[Progress]),
    ) -> Result<()> {
        let ids: Option<HashSet<_>> = ids.map(|ids| ids.iter().collect());
        loop {
            self.resume()?;
            let mut unfinished = self.progress()?;
            unfinished.retain(|one| ids.as_ref().is_none_or(|ids| ids.contains(&one.id)));
            on_progress(&unfinished);
            let goes_on = || {
                deadline.is_none_or(|deadline| Instant::now() < deadline) && !cancel.is_cancelled()
            };
            let Some(last) = unfinished.last().filter(|_| goes_on()) else {
                return Ok(());
            };
            // The wait cannot be over before this one is, so nothing else is looked up until then.
            let is_pending = || {
                self.shared
                    .db
                    .read(|db| jobs::exists(db, &last.id))
                    .unwrap_or(true)
            };
            for _ in (0..=unfinished.len() / LISTED_PER_MOMENT).take_while(|_| goes_on()) {
                self.shared.runner.wait_a_moment(is_pending);
            }
        }
    }

    /// Every sync that is queued or running, oldest first.
    pub fn progress(&self) -> Result<Vec<Progress>> {
        let (stages, unfinished) = self
            .shared
            .runner
            .stages_with(|| self.shared.db.read(jobs::unfinished));
        let progress = unfinished?.into_iter().map(|(id, name, is_running)| {
            let otherwise = if is_running {
                Stage::Elsewhere
            } else {
                Stage::Queued
            };
            Progress {
                stage: stages.get(&id).copied().unwrap_or(otherwise),
                id,
                name,
            }
        });
        Ok(progress.collect())
    }
}
