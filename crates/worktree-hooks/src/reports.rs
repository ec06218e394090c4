//! Agents' reports that their work is done.

use std::ops::Not;
use std::path::Path;
use std::time::{Duration, SystemTime};

use gitward_core_git::printed_folder;
use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};
use rusqlite::{Connection, Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Workspace};

pub(crate) const MAX_SUMMARY_BYTES: usize = 16_000;
const KEPT_REPORTS: u32 = 1000;
/// A report from another process rings no bell here, so a feed looks this often.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
const DATABASE: &str = "reports.db";
const MIGRATIONS: &[&str] = &[
    "CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    worktree_path TEXT NOT NULL,
    branch TEXT,
    summary TEXT,
    reported_at TEXT NOT NULL
)",
    "ALTER TABLE reports ADD COLUMN failed INTEGER NOT NULL DEFAULT 0",
];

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
    /// Set if this is no agent's word: a creation or removal failed after its call was answered.
    #[serde(skip_serializing_if = "Not::not")]
    pub failed: bool,
}

impl Report {
    /// The branch, or else the path.
    pub fn subject(&self) -> &str {
        self.branch.as_deref().unwrap_or(&self.worktree_path)
    }

    /// What happened, and where.
    pub fn headline(&self) -> String {
        let outcome = if self.failed { "Failed" } else { "Done" };
        format!("{outcome}: {}", self.subject())
    }

    /// Whether it was made before `time`.
    pub fn is_older_than(&self, time: SystemTime) -> bool {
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
            failed: row.get("failed")?,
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
        let (count, bell) = &STORED;
        let before = *count.lock();
        let mut reports = after(&self.db, self.last_id)?;
        if reports.is_empty() {
            bell.wait_while_for(&mut count.lock(), |now| *now == before, LOOK_INTERVAL);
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
        self.add_report(&worktree.path, worktree.branch.as_deref(), summary, false)
    }

    /// For an `action`, such as `Creating`, whose caller has stopped listening.
    pub(crate) fn report_late_failure(
        &self,
        action: &str,
        worktree: &Path,
        branch: Option<&str>,
        error: &Error,
    ) {
        if !self.cancel.is_cancelled() {
            let summary = format!("{action} the worktree failed: {error}");
            let _ = self.add_report(worktree, branch, Some(&summary), true);
        }
    }

    fn add_report(
        &self,
        worktree: &Path,
        branch: Option<&str>,
        summary: Option<&str>,
        failed: bool,
    ) -> Result<Report> {
        let (path, now) = (printed_folder(worktree), Timestamp::now());
        let values = params![path, branch, summary, format!("{now:.6}"), failed];
        let report = store(&mut self.reports_db()?, values).map_err(Error::Reports)?;
        let (count, bell) = &STORED;
        *count.lock() += 1;
        bell.notify_all();
        Ok(report)
    }

    /// The stored reports, newest first.
    pub fn reports(&self) -> Result<Vec<Report>> {
        self.reports_before(i64::MAX, KEPT_REPORTS)
    }

    /// Up to `limit` of the reports whose number is below `id`, newest first.
    pub fn reports_before(&self, id: i64, limit: u32) -> Result<Vec<Report>> {
        let condition = "id < ? ORDER BY id DESC LIMIT ?";
        select(&self.reports_db()?, condition, params![id, limit])
    }

    /// The latest report for each path.
    pub(crate) fn last_reports(&self) -> Result<Vec<Report>> {
        let condition = "id IN (SELECT max(id) FROM reports GROUP BY worktree_path)";
        select(&self.reports_db()?, condition, [])
    }

    /// Subscribes to the reports that arrive from now on.
    pub fn follow_reports(&self) -> Result<ReportFeed> {
        let db = self.reports_db()?;
        let newest = "SELECT coalesce(max(id), 0) FROM reports";
        let last_id = (db.query_row(newest, [], |row| row.get(0))).map_err(Error::Reports)?;
        Ok(ReportFeed { db, last_id })
    }

    /// Fails if the database of reports is damaged or from a newer release. Changes nothing.
    pub fn check_reports(&self) -> gitward_store::Result<()> {
        (self.state).check_database(self.state_name(DATABASE), MIGRATIONS)
    }

    fn reports_db(&self) -> Result<Connection> {
        Ok((self.state).database(self.state_name(DATABASE), MIGRATIONS)?)
    }
}

fn store(db: &mut Connection, values: impl rusqlite::Params) -> rusqlite::Result<Report> {
    let change = db.transaction()?;
    let insert = "INSERT INTO reports VALUES (NULL, ?, ?, ?, ?, ?) RETURNING *";
    let report = change.query_row(insert, values, Report::from_row)?;
    change.execute(
        "DELETE FROM reports WHERE id <= ?",
        [report.id - i64::from(KEPT_REPORTS)],
    )?;
    change.commit()?;
    Ok(report)
}

fn after(db: &Connection, id: i64) -> Result<Vec<Report>> {
    select(db, "id > ? ORDER BY id", [id])
}

fn select(db: &Connection, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Report>> {
    (db.prepare(&format!("SELECT * FROM reports WHERE {condition}")))
        .and_then(|mut query| query.query_map(values, Report::from_row)?.collect())
        .map_err(Error::Reports)
}
