//! Agents' reports that their work is done.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use gitward_core_git::printed_folder;
use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Workspace};

pub(crate) const MAX_SUMMARY_BYTES: usize = 16_000;
const KEPT_REPORTS: i64 = 1000;
/// A report from another process rings no bell here, so a feed looks this often.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
const MIGRATIONS: &[&str] = &["CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    worktree_path TEXT NOT NULL,
    branch TEXT,
    summary TEXT,
    reported_at TEXT NOT NULL
)"];

/// How many reports this process has stored, and the bell that wakes its feeds.
static STORED: (Mutex<u64>, Condvar) = (Mutex::new(0), Condvar::new());

/// An agent's word that it has finished.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReportRequest {
    /// A path from list_worktrees.
    pub worktree_path: String,
    /// What was done, in a few sentences.
    pub summary: Option<String>,
}

/// A stored report. Its summary is an agent's text: escape it wherever it is shown.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Later reports have higher numbers.
    pub id: i64,
    /// The worktree's root.
    pub worktree_path: String,
    /// Its branch at the time; null if detached.
    pub branch: Option<String>,
    /// What the agent says that it did.
    pub summary: Option<String>,
    /// When, in RFC 3339 and UTC.
    pub reported_at: String,
}

impl Report {
    /// The branch, or else the path.
    pub fn subject(&self) -> &str {
        self.branch.as_deref().unwrap_or(&self.worktree_path)
    }

    pub(crate) fn is_older_than(&self, time: SystemTime) -> bool {
        (self.reported_at.parse::<Timestamp>())
            .is_ok_and(|at| Timestamp::try_from(time).is_ok_and(|time| at < time))
    }

    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            worktree_path: row.get("worktree_path")?,
            branch: row.get("branch")?,
            summary: row.get("summary")?,
            reported_at: row.get("reported_at")?,
        })
    }
}

/// The reports that arrive after [`Workspace::follow_reports`], through any process.
pub struct ReportFeed {
    db: Connection,
    last_id: i64,
}

impl ReportFeed {
    /// The new reports, oldest first. With none, it waits up to a second and may return none.
    pub fn wait(&mut self) -> Result<Vec<Report>> {
        let stored = || STORED.0.lock().unwrap_or_else(PoisonError::into_inner);
        let before = *stored();
        let mut reports = after(&self.db, self.last_id)?;
        if reports.is_empty() {
            drop((STORED.1).wait_timeout_while(stored(), LOOK_INTERVAL, |now| *now == before));
            reports = after(&self.db, self.last_id)?;
        }
        self.last_id = reports.last().map_or(self.last_id, |report| report.id);
        Ok(reports)
    }
}

impl Workspace {
    /// Stores a report. The oldest give way once there are a thousand.
    pub fn report_session_done(&self, request: &ReportRequest) -> Result<Report> {
        let worktree = self.find_worktree(&request.worktree_path)?;
        let summary = request.summary.as_deref();
        if let Some(bytes) = summary.map(str::len).filter(|n| *n > MAX_SUMMARY_BYTES) {
            return Err(Error::SummaryTooLong(bytes));
        }
        let (path, now) = (printed_folder(&worktree.path), Timestamp::now());
        let values = params![path, worktree.branch, summary, format!("{now:.6}")];
        let report = store(&mut self.reports_db()?, values).map_err(Error::Reports)?;
        *STORED.0.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        STORED.1.notify_all();
        Ok(report)
    }

    /// The stored reports, newest first.
    pub fn reports(&self) -> Result<Vec<Report>> {
        let mut reports = after(&self.reports_db()?, 0)?;
        reports.reverse();
        Ok(reports)
    }

    /// Subscribes to the reports that arrive from now on.
    pub fn follow_reports(&self) -> Result<ReportFeed> {
        let db = self.reports_db()?;
        let newest = "SELECT coalesce(max(id), 0) FROM reports";
        let last_id = (db.query_row(newest, [], |row| row.get(0))).map_err(Error::Reports)?;
        Ok(ReportFeed { db, last_id })
    }

    fn reports_db(&self) -> Result<Connection> {
        Ok((self.state).database(self.state_name("reports.db"), MIGRATIONS)?)
    }
}

fn store(db: &mut Connection, values: impl rusqlite::Params) -> rusqlite::Result<Report> {
    let change = db.transaction()?;
    let insert = "INSERT INTO reports VALUES (NULL, ?, ?, ?, ?) RETURNING *";
    let report = change.query_row(insert, values, Report::from_row)?;
    change.execute(
        "DELETE FROM reports WHERE id <= ?",
        [report.id - KEPT_REPORTS],
    )?;
    change.commit()?;
    Ok(report)
}

fn after(db: &Connection, id: i64) -> Result<Vec<Report>> {
    (db.prepare("SELECT * FROM reports WHERE id > ? ORDER BY id"))
        .and_then(|mut query| query.query_map([id], Report::from_row)?.collect())
        .map_err(Error::Reports)
}
