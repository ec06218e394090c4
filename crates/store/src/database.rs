//! Opening, migrating and checking a SQLite database that several processes share.

use std::path::Path;
use std::time::Duration;

use gitward_host::{Access, FileLock, write_atomic};
use rusqlite::{Connection, TransactionBehavior, ffi};

use crate::{Error, Result};

const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) fn open(path: &Path, migrations: &[&str]) -> Result<Connection> {
    // SQLite does not wait for a busy database when it switches to WAL, so openers take turns.
    let _turn = FileLock::acquire(&path.with_added_extension("lock")).map_err(Error::io(path))?;
    if !path.exists() {
        // SQLite gives its journal files the mode of the database.
        write_atomic(path, b"", Access::OwnerOnly).map_err(Error::io(path))?;
    }
    let (mut db, found) = connect(path).map_err(failed(path))?;
    let pending = pending(path, migrations, found)?;
    prepare(&mut db, pending, migrations.len()).map_err(failed(path))?;
    Ok(db)
}

pub(crate) fn check(path: &Path, migrations: &[&str]) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let (db, found) = connect(path).map_err(failed(path))?;
    pending(path, migrations, found)?;
    let verdict = db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
    match verdict.map_err(failed(path))? {
        verdict if verdict == "ok" => Ok(()),
        damage => {
            let code = ffi::Error::new(ffi::SQLITE_CORRUPT);
            Err(failed(path)(rusqlite::Error::SqliteFailure(
                code,
                Some(damage),
            )))
        }
    }
}

fn failed(path: &Path) -> impl FnOnce(rusqlite::Error) -> Error {
    |source| Error::Database {
        path: path.to_owned(),
        source,
    }
}

/// The migrations that a database of version `found` still needs.
fn pending<'a>(path: &Path, migrations: &'a [&'a str], found: usize) -> Result<&'a [&'a str]> {
    migrations.get(found..).ok_or(Error::NewerDatabase {
        path: path.to_owned(),
        found,
        known: migrations.len(),
    })
}

/// Connects and reads the schema version, writing nothing.
fn connect(path: &Path) -> rusqlite::Result<(Connection, usize)> {
    let db = Connection::open(path)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok((db, version as usize))
}

fn prepare(db: &mut Connection, pending: &[&str], version: usize) -> rusqlite::Result<()> {
    db.pragma_update(None, "journal_mode", "WAL")?;
    db.pragma_update(None, "foreign_keys", true)?;
    // A transaction that reads and then writes would fail at once, instead of waiting its turn.
    db.set_transaction_behavior(TransactionBehavior::Immediate);
    if pending.is_empty() {
        return Ok(());
    }
    let upgrade = db.transaction()?;
    for migration in pending {
        upgrade.execute_batch(migration)?;
    }
    upgrade.pragma_update(None, "user_version", version as i64)?;
    upgrade.commit()
}
