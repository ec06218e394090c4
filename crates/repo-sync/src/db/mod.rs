//! The database that all of sync-mcp's processes share. All SQL is below this module.

pub(crate) mod agreements;
pub(crate) mod jobs;
pub(crate) mod kept;
pub(crate) mod repos;

use std::time::SystemTime;

use gitward_store::StateDir;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::Result;
use crate::message::{Message, Report};

const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];

pub(crate) struct Database(Mutex<Connection>);

impl Database {
    pub fn open(state: &StateDir) -> Result<Self> {
        let db = state.database("sync/sync.db", &MIGRATIONS)?;
        // A power cut may then undo the last commits. At worst a ref is held that could be pushed.
        db.pragma_update(None, "synchronous", "NORMAL")?;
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
        .prepare(sql)?
        .query_map(params, read)?
        .collect::<rusqlite::Result<_>>()?)
}

/// Parses a stored value, as a column's reader must.
fn parsed<T, E>(value: std::result::Result<T, E>) -> rusqlite::Result<T>
where
    E: std::fmt::Display,
{
    value.map_err(|error| rusqlite::types::FromSqlError::Other(error.to_string().into()).into())
}

fn now() -> i64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_millis()).unwrap_or(i64::MAX)
}

pub(crate) fn log(db: &Connection, operator: &str, action: Message) -> Result<()> {
    let sql = "INSERT INTO logs (action, operator, created_at) VALUES (?, ?, ?)";
    db.execute(
        sql,
        params![Report::from(action).to_json(), operator, now()],
    )?;
    Ok(())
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
