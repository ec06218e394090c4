//! The queue.

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{all, execute, parsed};
use crate::Result;

#[derive(Clone)]
pub(crate) struct Job {
    pub repo_id: String,
    pub operator: String,
    pub overwrite: bool,
    /// The fingerprint of the only plan that it may carry out.
    pub confirmed: Option<String>,
    /// The hosts whose limit it counts against.
    pub hosts: Vec<String>,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Job> {
    Ok(Job {
        repo_id: row.get("repo_id")?,
        operator: row.get("operator")?,
        overwrite: row.get("overwrite")?,
        confirmed: row.get("confirmed")?,
        hosts: parsed(serde_json::from_str(&row.get::<_, String>("hosts")?))?,
    })
}

/// False if the repository has a job already.
pub(crate) fn add(db: &Connection, job: &Job, runner: &str) -> Result<bool> {
    let sql = "INSERT OR IGNORE INTO jobs (repo_id, operator, runner, overwrite, confirmed, hosts)
               VALUES (?, ?, ?, ?, ?, ?)";
    let hosts = serde_json::json!(job.hosts).to_string();
    Ok(execute(
        db,
        sql,
        params![
            job.repo_id,
            job.operator,
            runner,
            job.overwrite,
            job.confirmed,
            hosts
        ],
    )? == 1)
}

/// Marks as running the runner's oldest waiting job that needs none of `full_hosts`.
pub(crate) fn claim(db: &Connection, runner: &str, full_hosts: &[&str]) -> Result<Option<Job>> {
    let sql = "UPDATE jobs SET status = 'running' WHERE id = (
                   SELECT id FROM jobs WHERE runner = ? AND status = 'queued' AND NOT EXISTS (
                       SELECT 1 FROM json_each(hosts) WHERE value IN (SELECT value FROM json_each(?)))
                   ORDER BY id LIMIT 1)
               RETURNING *";
    let full_hosts = serde_json::json!(full_hosts).to_string();
    Ok(db
        .prepare_cached(sql)?
        .query_row([runner, &full_hosts], read)
        .optional()?)
}

/// Returns whether somebody had asked for the job to stop.
pub(crate) fn remove(db: &Connection, repo_id: &str) -> Result<bool> {
    let sql = "DELETE FROM jobs WHERE repo_id = ? RETURNING stop_requested";
    Ok(all(db, sql, [repo_id], |row| row.get(0))?.contains(&true))
}

pub(crate) fn request_stop(db: &Connection, repo_id: &str) -> Result<()> {
    execute(
        db,
        "UPDATE jobs SET stop_requested = 1 WHERE repo_id = ?",
        [repo_id],
    )
    .map(drop)
}

/// The ids of the runner's repositories that are to stop.
pub(crate) fn to_stop(db: &Connection, runner: &str) -> Result<Vec<String>> {
    let sql = "SELECT repo_id FROM jobs WHERE runner = ? AND status = 'running' AND stop_requested";
    all(db, sql, [runner], |row| row.get(0))
}

/// The id and name of each repository that has a job, and whether the job is running.
pub(crate) fn unfinished(db: &Connection) -> Result<Vec<(String, String, bool)>> {
    let sql = "SELECT repo_id, name, jobs.status = 'running' FROM jobs
               JOIN repos ON repos.id = repo_id ORDER BY jobs.id";
    all(db, sql, [], |row| row.try_into())
}

pub(crate) fn other_runners(db: &Connection, runner: &str) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT runner FROM jobs WHERE runner < ?1 OR runner > ?1";
    all(db, sql, [runner], |row| row.get(0))
}

pub(crate) fn running(db: &Connection, runner: &str) -> Result<Vec<Job>> {
    all(
        db,
        "SELECT * FROM jobs WHERE runner = ? AND status = 'running'",
        [runner],
        read,
    )
}

/// Returns how many jobs changed hands. An overwrite lapses with the command that asked for it.
pub(crate) fn hand_over(db: &Connection, from: &str, to: &str) -> Result<usize> {
    execute(
        db,
        "UPDATE jobs SET runner = ?, overwrite = 0, confirmed = NULL WHERE runner = ?",
        [to, from],
    )
}

pub(crate) fn exists(db: &Connection, repo_id: &str) -> Result<bool> {
    Ok(db
        .prepare_cached("SELECT 1 FROM jobs WHERE repo_id = ?")?
        .exists([repo_id])?)
}
