//! Repositories and their targets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gitward_core_git::mirror::RemoteUrl;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{all, now, parsed};
use crate::message::{Report, say};
use crate::{Error, Result, Status};

pub(crate) struct RepoRow {
    pub id: String,
    pub name: String,
    pub source: Option<RemoteUrl>,
    pub relay: Option<PathBuf>,
    pub hidden: bool,
    /// The state of its job, if it has one.
    pub job: Option<Status>,
    pub last: LastRun,
    pub targets: Vec<TargetRow>,
    pub suggested: Vec<(String, RemoteUrl)>,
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

/// The visible repository with this id or, failing that, this name.
pub(crate) fn find(db: &Connection, id_or_name: &str) -> Result<RepoRow> {
    let sql = "SELECT id FROM repos WHERE (id = ?1 OR folded_name = ?2) AND NOT hidden ORDER BY id = ?1 DESC";
    let id: Option<String> = db
        .query_row(sql, [id_or_name, &id_or_name.to_lowercase()], |row| {
            row.get(0)
        })
        .optional()?;
    let found = id
        .map(|id| load(db, Some(&id)))
        .transpose()?
        .and_then(|mut rows| rows.pop());
    found.ok_or_else(|| {
        Error::NotFound(say("unknown_repo").with("id", crate::without_secrets(id_or_name)))
    })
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
    Ok(RepoRow {
        id: row.get("id")?,
        name: row.get("name")?,
        source: row
            .get::<_, Option<String>>("source")?
            .map(url)
            .transpose()?,
        relay: row.get::<_, Option<String>>("relay")?.map(PathBuf::from),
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

/// Creates a repository, or shows a known one again with this source.
pub(crate) fn save(db: &Connection, id: &str, name: &str, source: &RemoteUrl) -> Result<()> {
    db.execute(
        "INSERT INTO repos (id, name, folded_name, source) VALUES (?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET source = excluded.source, hidden = 0",
        params![id, name, name.to_lowercase(), source.with_credentials()],
    )?;
    Ok(())
}

/// Forgets all that was known about the previous source.
pub(crate) fn forget_source(db: &Connection, repo: &RepoRow) -> Result<()> {
    let sql = "UPDATE repos SET status = 'idle', message = NULL, last_synced = NULL WHERE id = ?";
    db.execute(sql, [&repo.id])?;
    db.execute("DELETE FROM targets WHERE repo_id = ?", [&repo.id])?;
    let mut targets = repo.targets.iter();
    targets
        .try_for_each(|target| put_target(db, &repo.id, &target.remote, &target.url, target.used))
}

/// Appends a target, or puts it in the place of the one with that remote name.
pub(crate) fn put_target(
    db: &Connection,
    repo_id: &str,
    remote: &str,
    url: &RemoteUrl,
    used: bool,
) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO targets (repo_id, remote, url, used, position)
         SELECT ?1, ?2, ?3, ?4, coalesce(max(iif(remote = ?2, position, NULL)), max(position) + 1, 0)
         FROM targets WHERE repo_id = ?1",
        params![repo_id, remote, url.with_credentials(), used],
    )?;
    Ok(())
}

/// Stores another spelling of a target's URL, such as one with a new password.
pub(crate) fn respell_target(db: &Connection, id: i64, url: &RemoteUrl) -> Result<()> {
    db.execute(
        "UPDATE targets SET url = ? WHERE id = ?",
        params![url.with_credentials(), id],
    )?;
    Ok(())
}

pub(crate) fn set_relay(db: &Connection, id: &str, relay: &Path) -> Result<()> {
    db.execute(
        "UPDATE repos SET relay = ? WHERE id = ?",
        params![relay.to_str(), id],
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
    db.execute(&format!("UPDATE repos {RECORD}"), values)?;
    Ok(())
}

pub(crate) fn record_target(db: &Connection, id: i64, outcome: &Outcome) -> Result<()> {
    let values = params![
        outcome.status.as_str(),
        outcome.report.to_json(),
        outcome.synced_at(),
        id
    ];
    db.execute(&format!("UPDATE targets {RECORD}"), values)?;
    Ok(())
}
