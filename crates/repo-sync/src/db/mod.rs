//! The database that all of sync-mcp's processes share. All SQL is below this module.

pub(crate) mod agreements;
pub(crate) mod edits;
pub(crate) mod jobs;
pub(crate) mod kept;
pub(crate) mod repos;

use std::time::SystemTime;

use gitward_store::StateDir;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::message::{Message, Report};
use crate::{Language, LogEntry, Result};

pub(crate) const FILE: &str = "sync/sync.db";
pub(crate) const MIGRATIONS: [&str; 3] = [
    include_str!("schema.sql"),
    // The `SyncPlan::fingerprint` that an overwrite is bound to.
    "ALTER TABLE jobs ADD COLUMN confirmed TEXT",
    // Where a rename is taking the relay. It is there or at `relay`, whenever a process dies.
    "ALTER TABLE repos ADD COLUMN relay_moving_to TEXT",
];
const LOG_ENTRIES_KEPT: i64 = 10_000;

pub(crate) struct Database(Mutex<Connection>);

impl Database {
    pub fn open(state: &StateDir) -> Result<Self> {
        let db = state.database(FILE, &MIGRATIONS)?;
        // A power cut may then undo the last commits. At worst a ref is held that could be pushed.
        db.pragma_update(None, "synchronous", "NORMAL")?;
        db.set_prepared_statement_cache_capacity(64);
        Ok(Self(Mutex::new(db)))
    }

    /// Runs `work` on one snapshot.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work)
    }

    /// Runs `work` as the only writer. If it fails, nothing has changed.
    pub fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, work)
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let mut db = self.0.lock();
        let transaction = db.transaction_with_behavior(behavior)?;
        let value = work(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }
}

/// Every row of a query.
fn all<T>(
    db: &Connection,
    sql: &str,
    params: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(db
        .prepare_cached(sql)?
        .query_map(params, read)?
        .collect::<rusqlite::Result<_>>()?)
}

/// Returns how many rows changed.
fn execute(db: &Connection, sql: &str, params: impl rusqlite::Params) -> Result<usize> {
    Ok(db.prepare_cached(sql)?.execute(params)?)
}

/// Parses a stored value, as a column's reader must.
fn parsed<T, E>(value: std::result::Result<T, E>) -> rusqlite::Result<T>
where
    E: std::fmt::Display,
{
    value.map_err(|error| rusqlite::types::FromSqlError::Other(error.to_string().into()).into())
}

/// The time in epoch milliseconds.
pub(crate) fn now() -> i64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_millis()).unwrap_or(i64::MAX)
}

pub(crate) fn log(db: &Connection, operator: &str, action: Message) -> Result<()> {
    let sql = "INSERT INTO logs (action, operator, created_at) VALUES (?, ?, ?)";
    execute(
        db,
        sql,
        params![Report::from(action).to_json(), operator, now()],
    )?;
    let oldest = db.last_insert_rowid() - LOG_ENTRIES_KEPT;
    execute(db, "DELETE FROM logs WHERE id <= ?", [oldest]).map(drop)
}

pub(crate) fn logs(db: &Connection, limit: i64, language: Language) -> Result<Vec<LogEntry>> {
    all(
        db,
        "SELECT * FROM logs ORDER BY id DESC LIMIT ?",
        [limit],
        |row| {
            let action: Report = parsed(serde_json::from_str(&row.get::<_, String>("action")?))?;
            Ok(LogEntry {
                id: row.get("id")?,
                action: action.render(language).unwrap_or_default(),
                operator: row.get("operator")?,
                created_at: row.get("created_at")?,
            })
        },
    )
}

pub(crate) fn set_setting(db: &Connection, key: &str, value: &str) -> Result<()> {
    execute(
        db,
        "INSERT OR REPLACE INTO settings VALUES (?, ?)",
        [key, value],
    )
    .map(drop)
}

pub(crate) fn setting(db: &Connection, key: &str) -> Result<Option<String>> {
    let sql = "SELECT value FROM settings WHERE key = ?";
    Ok(db.query_row(sql, [key], |row| row.get(0)).optional()?)
}

pub(crate) fn allowed_prefixes(db: &Connection) -> Result<Vec<String>> {
    all(db, "SELECT prefix FROM allowed_targets", [], |row| {
        row.get(0)
    })
}

pub(crate) fn allow_prefix(db: &Connection, prefix: &str) -> Result<()> {
    db.execute("INSERT OR IGNORE INTO allowed_targets VALUES (?)", [prefix])?;
    Ok(())
}
