//! When and why tips were kept, and which targets have them. The relay says which tips there are.

use std::collections::{HashMap, HashSet};

use gitward_core_git::mirror::{BString, RefUpdate, Tip};
use rusqlite::{Connection, OptionalExtension, params};

use super::{all, now, parsed};
use crate::{KeptReason, Result};

pub(crate) struct Record {
    pub remote: String,
    pub reason: KeptReason,
    pub kept_at: i64,
}

pub(crate) fn add(
    db: &Connection,
    repo_id: &str,
    remote: &str,
    tips: &[(Tip, KeptReason)],
) -> Result<()> {
    let mut add = db.prepare("INSERT OR REPLACE INTO kept VALUES (?, ?, ?, ?, ?)")?;
    let now = now();
    for (tip, reason) in tips {
        let (name, reason) = (tip.kept_ref(), serde_json::json!(reason));
        add.execute(params![
            repo_id,
            name.as_slice(),
            remote,
            reason.as_str(),
            now
        ])?;
    }
    Ok(())
}

pub(crate) fn records(db: &Connection, repo_id: &str) -> Result<HashMap<BString, Record>> {
    let sql = "SELECT relay_ref, remote, reason, kept_at FROM kept WHERE repo_id = ?";
    let rows = all(db, sql, [repo_id], |row| {
        let record = Record {
            remote: row.get(1)?,
            reason: parsed(serde_json::from_value(row.get::<_, String>(2)?.into()))?,
            kept_at: row.get(3)?,
        };
        Ok((row.get::<_, Vec<u8>>(0)?.into(), record))
    })?;
    Ok(rows.into_iter().collect())
}

pub(crate) fn remove(db: &Connection, repo_id: &str, tip: &Tip) -> Result<()> {
    let sql = "DELETE FROM kept WHERE repo_id = ? AND relay_ref = ?";
    db.execute(sql, params![repo_id, tip.kept_ref().as_slice()])?;
    Ok(())
}

pub(crate) fn set_receives(db: &Connection, target: i64, receives: bool) -> Result<()> {
    let sql = "UPDATE targets SET receives_kept = ? WHERE id = ?";
    db.execute(sql, params![receives, target])?;
    db.execute("DELETE FROM kept_sent WHERE target_id = ?", [target])?;
    Ok(())
}

/// The kept refs that a target has been sent, or `None` if it is not to receive any.
pub(crate) fn sent(db: &Connection, target: i64) -> Result<Option<HashSet<BString>>> {
    let sql = "SELECT 1 FROM targets WHERE id = ? AND receives_kept";
    if db
        .query_row(sql, [target], |_| Ok(()))
        .optional()?
        .is_none()
    {
        return Ok(None);
    }
    let sql = "SELECT relay_ref FROM kept_sent WHERE target_id = ?";
    let names = all(db, sql, [target], |row| row.get::<_, Vec<u8>>(0))?;
    Ok(Some(names.into_iter().map(BString::from).collect()))
}

pub(crate) fn add_sent(db: &Connection, target: i64, updates: &[RefUpdate]) -> Result<()> {
    let mut add =
        db.prepare("INSERT OR IGNORE INTO kept_sent SELECT id, ? FROM targets WHERE id = ?")?;
    for update in updates {
        add.execute(params![update.name.as_slice(), target])?;
    }
    Ok(())
}
