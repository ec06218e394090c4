//! The audit log, which all processes of a workspace share.
//!
//! A row says `running` until its runner says otherwise. Two locks tell whether that can still be
//! believed: the batch's, held by the runner, and the run's, which the hook's shell inherits.

use std::fs;
use std::path::{Path, PathBuf};

use gitward_core_git::printed_folder;
use gitward_host::FileLock;
use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, params};

use super::{Event, HookReport, HookRun, RunStatus};
use crate::hooks::HookError;
use crate::{Error, Result, Workspace};

const DATABASE: &str = "hook-runs.db";
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];
const DEADLINE: &str = "deadline";
const KEPT_RUNS: i64 = 5000;
const ABANDONED: &str = "the process in charge of it ended first, so its outcome is unknown";
const OVERDUE: &str = "it ran past its timeout, and may still be running: the process that would have ended it was killed";

pub(super) struct Log {
    db: Connection,
    scratch: Scratch,
}

/// The folder with the locks and scripts of unfinished runs.
#[derive(Clone)]
pub(super) struct Scratch(PathBuf);

/// The circumstances that the hooks of one event share.
pub(super) struct Occasion<'a> {
    trigger: &'static str,
    worktree: String,
    session: Option<&'a str>,
}

impl<'a> Occasion<'a> {
    pub fn new(event: &Event, session: Option<&'a str>) -> Self {
        Self {
            trigger: event.trigger.as_str(),
            worktree: printed_folder(&event.worktree),
            session,
        }
    }
}

/// The rows of one event, which count as alive until this is dropped.
pub(super) struct Batch {
    pub rows: Vec<i64>,
    lock_path: PathBuf,
    _lock: FileLock,
}

impl Drop for Batch {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.lock_path);
    }
}

impl Workspace {
    /// Fails if the database of hook runs is damaged or from a newer release. Changes nothing.
    pub fn check_hook_runs(&self) -> gitward_store::Result<()> {
        (self.state).check_database(self.state_name(DATABASE), &MIGRATIONS)
    }
}

impl Log {
    pub fn open(workspace: &Workspace) -> Result<Self> {
        let state = &workspace.state;
        Ok(Self {
            db: state.database(workspace.state_name(DATABASE), &MIGRATIONS)?,
            scratch: Scratch(state.folder(workspace.state_name("running"))?),
        })
    }

    /// The log, unless no hook has ever been set off.
    pub fn existing(workspace: &Workspace) -> Result<Option<Self>> {
        let path = workspace.state.path().join(workspace.state_name(DATABASE));
        path.exists().then(|| Self::open(workspace)).transpose()
    }

    pub fn scratch(&self) -> Scratch {
        self.scratch.clone()
    }

    /// Enters all hooks of an event at once, each with its working folder.
    pub fn begin<'a>(
        &mut self,
        occasion: &Occasion,
        hooks: impl Iterator<Item = (&'a HookReport, String)>,
    ) -> Result<Batch> {
        let change = self.db.transaction()?;
        let mut rows = Vec::new();
        for (report, folder) in hooks {
            let mut insert = change.prepare_cached(
                "INSERT INTO runs (hook_id, hook_name, status, reason, trigger, worktree, session,
                 folder, ran_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?;
            rows.push(insert.insert(params![
                report.hook_id,
                report.hook_name,
                report.status.as_str(),
                report.error_message,
                occasion.trigger,
                occasion.worktree,
                occasion.session,
                folder,
                now(),
            ])?);
        }
        let batch = rows.first().copied().unwrap_or(i64::MAX);
        change.execute("UPDATE runs SET batch = ?1 WHERE id >= ?1", [batch])?;
        change.execute(
            "DELETE FROM runs WHERE id < ? AND status != 'running'",
            [change.last_insert_rowid() + 1 - KEPT_RUNS],
        )?;
        let lock_path = self.scratch.batch_lock(batch);
        let lock = FileLock::acquire(&lock_path).map_err(Error::writing(&lock_path))?;
        change.commit()?;
        Ok(Batch {
            rows,
            lock_path,
            _lock: lock,
        })
    }

    pub fn started(&self, row: i64, shell_pid: u32) -> Result<()> {
        // The event's hooks that have not started take this time too, so as not to list as older.
        let sql = "UPDATE runs SET ran_at = ?3,
                shell_pid = iif(id = ?1, ?2, NULL), reason = iif(id = ?1, NULL, reason)
            FROM (SELECT batch AS head FROM runs WHERE id = ?1)
            WHERE id >= head AND batch = head AND shell_pid IS NULL";
        self.db.execute(sql, params![row, shell_pid, now()])?;
        Ok(())
    }

    pub fn update(&self, row: i64, report: &HookReport) -> Result<()> {
        self.db.execute(
            "UPDATE runs SET status = ?, reason = ?, stdout = ?, stderr = ?, exit_code = ?,
             duration_ms = ? WHERE id = ?",
            params![
                report.status.as_str(),
                report.error_message,
                report.stdout_snippet,
                report.stderr_snippet,
                report.exit_code,
                report.duration_ms,
                row,
            ],
        )?;
        Ok(())
    }

    /// Whether the hook has succeeded for this worktree in this shell.
    pub fn has_succeeded(&self, hook_id: &str, occasion: &Occasion) -> Result<bool> {
        let mut query = self.db.prepare_cached(
            "SELECT 1 FROM runs
             WHERE worktree = ? AND session = ? AND hook_id = ? AND status = 'success'",
        )?;
        Ok(query.exists(params![occasion.worktree, occasion.session, hook_id])?)
    }

    /// The latest runs, for one worktree or for all.
    pub fn latest(&mut self, worktree: Option<&str>, limit: u32) -> Result<Vec<HookRun>> {
        self.select(
            "?1 IS NULL OR worktree = ?1 ORDER BY ran_at DESC, id DESC LIMIT ?2",
            params![worktree, limit],
        )
    }

    /// The unfinished runs that are for this worktree, or that work in it.
    pub fn unfinished(&mut self, worktree: &str) -> Result<Vec<HookRun>> {
        self.select(
            "status = 'running' AND ?1 IN (worktree, folder) ORDER BY id",
            [worktree],
        )
    }

    fn select(&mut self, condition: &str, values: impl Params) -> Result<Vec<HookRun>> {
        self.close_abandoned()?;
        let mut query = (self.db).prepare(&format!("SELECT * FROM runs WHERE {condition}"))?;
        let runs = query.query_map(values, read_run)?;
        Ok(runs.collect::<rusqlite::Result<_>>()?)
    }

    /// The transaction keeps runners from finishing meanwhile, and two readers from mistaking
    /// each other's look at a lock for its holder.
    fn close_abandoned(&mut self) -> Result<()> {
        let change = self.db.transaction()?;
        let unfinished: Vec<(i64, i64, Option<i32>)> = change
            .prepare("SELECT id, batch, shell_pid FROM runs WHERE status = 'running'")?
            .query_map([], |row| row.try_into())?
            .collect::<rusqlite::Result<_>>()?;
        for (row, batch, shell_pid) in unfinished {
            let batch_lock = self.scratch.batch_lock(batch);
            // A daemon can inherit the run's lock, and a stranger the shell's id, but not both.
            let alive = is_held(&batch_lock)
                || shell_pid.is_some_and(process_exists) && is_held(&self.scratch.run_lock(row));
            let ending = match alive {
                false => Some((RunStatus::Failure, ABANDONED)),
                true if !is_held(&batch_lock) && self.scratch.is_overdue(row) => {
                    Some((RunStatus::Timeout, OVERDUE))
                }
                true => None,
            };
            if let Some((status, reason)) = ending {
                let sql = "UPDATE runs SET status = ?, reason = ? WHERE id = ?";
                change.execute(sql, params![status.as_str(), reason, row])?;
                self.scratch.clear(row);
                let _ = fs::remove_file(batch_lock);
            }
        }
        Ok(change.commit()?)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        HookError::Log(error).into()
    }
}

impl Scratch {
    fn batch_lock(&self, batch: i64) -> PathBuf {
        self.0.join(format!("batch-{batch}.lock"))
    }

    /// The folder for one run's files.
    pub fn folder(&self, row: i64) -> PathBuf {
        self.0.join(row.to_string())
    }

    pub fn run_lock(&self, row: i64) -> PathBuf {
        self.folder(row).join("lock")
    }

    /// Notes when a run times out, for whoever finds it after its process has been killed.
    pub fn set_timeout(&self, row: i64, timeout: std::time::Duration) -> std::io::Result<()> {
        let deadline = Timestamp::now() + timeout;
        fs::write(self.folder(row).join(DEADLINE), deadline.to_string())
    }

    fn is_overdue(&self, row: i64) -> bool {
        let noted = fs::read_to_string(self.folder(row).join(DEADLINE)).unwrap_or_default();
        (noted.parse::<Timestamp>()).is_ok_and(|deadline| deadline < Timestamp::now())
    }

    pub fn clear(&self, row: i64) {
        let _ = fs::remove_dir_all(self.folder(row));
    }
}

fn is_held(lock: &Path) -> bool {
    lock.exists() && matches!(FileLock::try_acquire(lock), Ok(None))
}

#[cfg(unix)]
fn process_exists(id: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};

    Pid::from_raw(id).is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

/// Windows passes no lock on to a child, so there the lock alone decides.
#[cfg(not(unix))]
fn process_exists(_: i32) -> bool {
    true
}

fn now() -> String {
    format!("{:.3}", Timestamp::now())
}

fn read_run(row: &Row) -> rusqlite::Result<HookRun> {
    Ok(HookRun {
        id: row.get("id")?,
        trigger: row.get("trigger")?,
        worktree_path: row.get("worktree")?,
        ran_at: row.get("ran_at")?,
        report: HookReport {
            hook_id: row.get("hook_id")?,
            hook_name: row.get("hook_name")?,
            status: RunStatus::from_word(&row.get::<_, String>("status")?),
            error_message: row.get("reason")?,
            stdout_snippet: row.get("stdout")?,
            stderr_snippet: row.get("stderr")?,
            exit_code: row.get("exit_code")?,
            duration_ms: row.get("duration_ms")?,
        },
    })
}
