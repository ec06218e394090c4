//! Listing repositories, and waiting for their syncs.

use std::time::{Duration, Instant};

use gitward_host::Cancel;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::db::repos::{self, RepoRow};
use crate::{Language, Mirrors, Repo, Result, Status};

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
        loop {
            self.resume()?;
            let (rows, consent) = self
                .shared
                .db
                .read(|db| Ok((select(db, &query.ids)?, self.shared.consent(db)?)))?;
            let settled = rows.iter().all(|row| row.job.is_none());
            if settled || cancel.is_cancelled() || Instant::now() >= deadline {
                let repos = rows.iter().map(|row| Repo::of(row, &consent, language));
                let wanted =
                    |repo: &Repo| query.status.is_none_or(|status| status == repo.last.status);
                return Ok(repos.filter(wanted).collect());
            }
            self.shared.runner.wait_a_moment();
        }
    }
}

fn select(db: &Connection, ids: &[String]) -> Result<Vec<RepoRow>> {
    if ids.is_empty() {
        return Ok(repos::list(db)?
            .into_iter()
            .filter(|repo| !repo.hidden)
            .collect());
    }
    let mut rows = ids
        .iter()
        .map(|id| repos::find(db, id))
        .collect::<Result<Vec<_>>>()?;
    rows.sort_by_cached_key(|row| row.name.to_lowercase());
    rows.dedup_by(|a, b| a.id == b.id);
    Ok(rows)
}
