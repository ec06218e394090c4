//! The queue.

use rusqlite::{Connection, OptionalExtension, Row};

use super::all;
use crate::Result;

pub(crate) struct Job {
    pub repo_id: String,
    pub operator: String,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Job> {
    Ok(Job {
        repo_id: row.get("repo_id")?,
        operator: row.get("operator")?,
    })
}

/// False if the repository has a job already.
pub(crate) fn add(db: &Connection, job: &Job, runner: &str) -> Result<bool> {
    let sql = "INSERT OR IGNORE INTO jobs (repo_id, operator, runner) VALUES (?, ?, ?)";
    Ok(db.execute(sql, [&job.repo_id, &job.operator, runner])? == 1)
}

/// Marks the runner's oldest waiting job as running.
pub(crate) fn claim(db: &Connection, runner: &str) -> Result<Option<Job>> {
    let sql = "UPDATE jobs SET status = 'running'
               WHERE id = (SELECT min(id) FROM jobs WHERE runner = ? AND status = 'queued')
               RETURNING *";
    Ok(db.query_row(sql, [runner], read).optional()?)
}

pub(crate) fn remove(db: &Connection, job: &Job) -> Result<()> {
    db.execute("DELETE FROM jobs WHERE repo_id = ?", [&job.repo_id])?;
    Ok(())
}

pub(crate) fn other_runners(db: &Connection, runner: &str) -> Result<Vec<String>> {
    all(
        db,
        "SELECT DISTINCT runner FROM jobs WHERE runner != ?",
        [runner],
        |row| row.get(0),
    )
}

pub(crate) fn running(db: &Connection, runner: &str) -> Result<Vec<Job>> {
    all(
        db,
        "SELECT * FROM jobs WHERE runner = ? AND status = 'running'",
        [runner],
        read,
    )
}

/// Returns how many jobs changed hands.
pub(crate) fn hand_over(db: &Connection, from: &str, to: &str) -> Result<usize> {
    Ok(db.execute("UPDATE jobs SET runner = ? WHERE runner = ?", [to, from])?)
}
