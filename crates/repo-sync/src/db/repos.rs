//! Repositories and their targets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gitward_core_git::mirror::{Relay, RemoteUrl};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{all, execute, now, parsed};
use crate::message::{Message, Report, say};
use crate::{Error, Result, Status};

pub(crate) struct RepoRow {
    pub id: String,
    pub name: String,
    pub source: Option<RemoteUrl>,
    pub relay: Option<PathBuf>,
    /// Where a rename has yet to move the relay, or to record that it has.
    pub relay_moving_to: Option<PathBuf>,
    pub hidden: bool,
    /// The state of its job, if it has one.
    pub job: Option<Status>,
    pub last: LastRun,
    pub targets: Vec<TargetRow>,
    pub suggested: Vec<(String, RemoteUrl)>,
}

impl RepoRow {
    /// Those of its targets, and that of its source.
    pub fn urls(&self) -> impl Iterator<Item = &RemoteUrl> {
        (self.targets.iter().map(|target| &target.url)).chain(&self.source)
    }

    /// What keeps it from being synced, if anything.
    pub fn lack(&self) -> Option<Message> {
        (self.source.is_none() || self.targets.is_empty())
            .then(|| say("nothing_to_sync").with("name", &self.name))
    }

    /// Whether it, or one of its targets, has had no success in the last `days` days.
    pub fn is_due(&self, days: u32) -> bool {
        let since = now() - i64::from(days) * 86_400_000;
        let mut runs = self
            .targets
            .iter()
            .map(|target| &target.last)
            .chain([&self.last]);
        days == 0 || runs.any(|run| run.synced.is_none_or(|at| at < since))
    }
}

pub(crate) struct TargetRow {
    pub id: i64,
    pub remote: String,
    pub url: RemoteUrl,
    pub used: bool,
    pub paired: bool,
    pub last: LastRun,
}

pub(crate) struct LastRun {
    pub status: Status,
    pub report: Report,
    pub synced: Option<i64>,
}

/// How a run ended, for a repository or for one target.
#[derive(Clone)]
pub(crate) struct Outcome {
    pub status: Status,
    pub report: Report,
}

impl Outcome {
    pub fn failed(report: impl Into<Report>) -> Self {
        Self {
            status: Status::Failed,
            report: report.into(),
        }
    }

    fn synced_at(&self) -> Option<i64> {
        (self.status == Status::Success).then(now)
    }
}

/// Every repository by name, hidden ones included.
pub(crate) fn list(db: &Connection) -> Result<Vec<RepoRow>> {
    load(db, None)
}

pub(crate) fn visible(db: &Connection) -> Result<Vec<RepoRow>> {
    Ok(list(db)?.into_iter().filter(|repo| !repo.hidden).collect())
}

/// The visible repository with this id or, failing that, this name.
pub(crate) fn find(db: &Connection, id_or_name: &str) -> Result<RepoRow> {
    let sql = "SELECT id FROM repos WHERE (id = ?1 OR folded_name = ?2) AND NOT hidden ORDER BY id = ?1 DESC";
    first(db, sql, [id_or_name, &id_or_name.to_lowercase()])?.ok_or_else(|| unknown(id_or_name))
}

pub(crate) fn unknown(id_or_name: &str) -> Error {
    Error::NotFound(say("unknown_repo").with("id", id_or_name))
}

/// The repositories with these ids or names, each once, by name.
pub(crate) fn find_each(db: &Connection, ids: &[String]) -> Result<Vec<RepoRow>> {
    let mut rows = ids
        .iter()
        .map(|id| find(db, id))
        .collect::<Result<Vec<_>>>()?;
    rows.sort_by_cached_key(|row| row.name.to_lowercase());
    rows.dedup_by(|a, b| a.id == b.id);
    Ok(rows)
}

/// The repository with this name in any case, even a hidden one.
pub(crate) fn named(db: &Connection, name: &str) -> Result<Option<RepoRow>> {
    first(
        db,
        "SELECT id FROM repos WHERE folded_name = ?",
        [name.to_lowercase()],
    )
}

/// The repository that was discovered from this git folder, even a hidden one.
pub(crate) fn found_at(db: &Connection, git_dir: &str) -> Result<Option<RepoRow>> {
    first(db, "SELECT id FROM repos WHERE found_at = ?", [git_dir])
}

fn first(db: &Connection, sql: &str, params: impl rusqlite::Params) -> Result<Option<RepoRow>> {
    let id: Option<String> = db
        .prepare_cached(sql)?
        .query_row(params, |row| row.get(0))
        .optional()?;
    id.map_or(Ok(None), |id| Ok(load(db, Some(&id))?.pop()))
}

fn load(db: &Connection, only: Option<&str>) -> Result<Vec<RepoRow>> {
    // Spelled two ways, so that the lookup of one repository uses the indexes.
    let filter = |column| only.map_or("?1 IS NULL".to_owned(), |_| format!("{column} = ?1"));
    let sql = format!(
        "SELECT repos.*, jobs.status AS job FROM repos LEFT JOIN jobs ON repo_id = repos.id
         WHERE {} ORDER BY folded_name",
        filter("repos.id")
    );
    let mut repos = all(db, &sql, [only], read_repo)?;
    let mut by_id: HashMap<_, _> = repos
        .iter_mut()
        .map(|repo| (repo.id.clone(), repo))
        .collect();

    let sql = format!(
        "SELECT * FROM targets WHERE {} ORDER BY position",
        filter("repo_id")
    );
    for (id, target) in all(db, &sql, [only], |row| {
        Ok((row.get("repo_id")?, read_target(row)?))
    })? {
        by_id.entry(id).and_modify(|repo| repo.targets.push(target));
    }
    let sql = format!(
        "SELECT * FROM suggested_targets WHERE {}",
        filter("repo_id")
    );
    let read = |row: &Row<'_>| {
        Ok((
            row.get("repo_id")?,
            row.get("remote")?,
            url(row.get("url")?)?,
        ))
    };
    for (id, remote, url) in all(db, &sql, [only], read)? {
        by_id
            .entry(id)
            .and_modify(|repo| repo.suggested.push((remote, url)));
    }
    Ok(repos)
}

fn read_repo(row: &Row<'_>) -> rusqlite::Result<RepoRow> {
    let path =
        |column| Ok::<_, rusqlite::Error>(row.get::<_, Option<String>>(column)?.map(PathBuf::from));
    let relay_moving_to = path("relay_moving_to")?;
    let arrived = relay_moving_to.clone().filter(|to| Relay::is_at(to));
    Ok(RepoRow {
        id: row.get("id")?,
        name: row.get("name")?,
        source: row
            .get::<_, Option<String>>("source")?
            .map(url)
            .transpose()?,
        relay: arrived.or(path("relay")?),
        relay_moving_to,
        hidden: row.get("hidden")?,
        job: row
            .get::<_, Option<String>>("job")?
            .map(status)
            .transpose()?,
        last: read_last_run(row)?,
        targets: Vec::new(),
        suggested: Vec::new(),
    })
}

fn read_target(row: &Row<'_>) -> rusqlite::Result<TargetRow> {
    Ok(TargetRow {
        id: row.get("id")?,
        remote: row.get("remote")?,
        url: url(row.get("url")?)?,
        used: row.get("used")?,
        paired: row.get("paired")?,
        last: read_last_run(row)?,
    })
}

fn read_last_run(row: &Row<'_>) -> rusqlite::Result<LastRun> {
    let message: Option<String> = row.get("message")?;
    Ok(LastRun {
        status: status(row.get("status")?)?,
        report: parsed(serde_json::from_str(message.as_deref().unwrap_or("[]")))?,
        synced: row.get("last_synced")?,
    })
}

fn url(stored: String) -> rusqlite::Result<RemoteUrl> {
    parsed(RemoteUrl::parse(&stored))
}

fn status(stored: String) -> rusqlite::Result<Status> {
    parsed(serde_json::from_value(stored.into()))
}

/// Records where the relay is, and where it is about to be moved.
pub(crate) fn set_relay(
    db: &Connection,
    id: &str,
    relay: &Path,
    next: Option<&Path>,
) -> Result<()> {
    db.execute(
        "UPDATE repos SET relay = ?, relay_moving_to = ? WHERE id = ?",
        params![relay.to_str(), next.and_then(Path::to_str), id],
    )?;
    Ok(())
}

const RECORD: &str =
    "SET status = ?, message = ?, last_synced = coalesce(?, last_synced) WHERE id = ?";

pub(crate) fn record(db: &Connection, id: &str, outcome: &Outcome) -> Result<()> {
    let values = params![
        outcome.status.as_str(),
        outcome.report.to_json(),
        outcome.synced_at(),
        id
    ];
    execute(db, &format!("UPDATE repos {RECORD}"), values)?;
    if outcome.status == Status::Success {
        execute(
            db,
            "UPDATE repos SET notified = 0 WHERE id = ? AND notified",
            [id],
        )?;
    }
    Ok(())
}

pub(crate) fn record_target(db: &Connection, id: i64, outcome: &Outcome) -> Result<()> {
    let values = params![
        outcome.status.as_str(),
        outcome.report.to_json(),
        outcome.synced_at(),
        id
    ];
    execute(db, &format!("UPDATE targets {RECORD}"), values)?;
    Ok(())
}

/// False if its failure has been announced already.
pub(crate) fn mark_notified(db: &Connection, id: &str) -> Result<bool> {
    Ok(execute(
        db,
        "UPDATE repos SET notified = 1 WHERE id = ? AND NOT notified",
        [id],
    )? == 1)
}
