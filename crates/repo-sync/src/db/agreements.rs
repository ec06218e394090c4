//! What a source and a target are known to have in common.

use std::collections::BTreeMap;

use gitward_core_git::ObjectId;
use gitward_core_git::mirror::BString;
use rusqlite::{Connection, OptionalExtension, params};

use super::{all, parsed};
use crate::Result;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Agreement {
    pub agreed: Option<ObjectId>,
    pub intended: Option<ObjectId>,
}

pub(crate) type Agreements = BTreeMap<BString, Agreement>;

pub(crate) fn load(db: &Connection, target: i64) -> Result<Agreements> {
    let sql = "SELECT ref, agreed, intended FROM agreements WHERE target_id = ?";
    let id = |hex: Option<String>| {
        hex.map(|hex| parsed(ObjectId::from_hex(hex.as_bytes())))
            .transpose()
    };
    let rows = all(db, sql, [target], |row| {
        let agreement = Agreement {
            agreed: id(row.get(1)?)?,
            intended: id(row.get(2)?)?,
        };
        Ok((row.get::<_, Vec<u8>>(0)?.into(), agreement))
    })?;
    Ok(rows.into_iter().collect())
}

pub(crate) fn refs_before_loss(db: &Connection, target: i64) -> Result<Option<usize>> {
    let sql = "SELECT before_loss FROM targets WHERE id = ? AND before_loss NOT NULL";
    let count: Option<u32> = db.query_row(sql, [target], |row| row.get(0)).optional()?;
    Ok(count.map(|count| count as usize))
}

pub(crate) fn set_refs_before_loss(
    db: &Connection,
    target: i64,
    count: Option<usize>,
) -> Result<()> {
    let count = count.and_then(|count| u32::try_from(count).ok());
    db.execute(
        "UPDATE targets SET before_loss = ? WHERE id = ?",
        params![count, target],
    )?;
    Ok(())
}

/// Writes the difference between `old` and `new`, unless the target has been replaced meanwhile.
pub(crate) fn save(db: &Connection, target: i64, old: &Agreements, new: &Agreements) -> Result<()> {
    let sql = "UPDATE targets SET used = used OR ?1, paired = paired OR ?1 WHERE id = ?2";
    let agrees = new.values().any(|agreement| agreement.agreed.is_some());
    if db.execute(sql, params![agrees, target])? == 0 {
        return Ok(());
    }
    let mut delete = db.prepare("DELETE FROM agreements WHERE target_id = ? AND ref = ?")?;
    for name in old.keys().filter(|name| !new.contains_key(*name)) {
        delete.execute(params![target, name.as_slice()])?;
    }
    let mut put = db.prepare("INSERT OR REPLACE INTO agreements VALUES (?, ?, ?, ?)")?;
    let hex = |id: Option<ObjectId>| id.map(|id| id.to_string());
    for (name, value) in new
        .iter()
        .filter(|(name, value)| old.get(*name) != Some(value))
    {
        put.execute(params![
            target,
            name.as_slice(),
            hex(value.agreed),
            hex(value.intended)
        ])?;
    }
    Ok(())
}

pub(crate) fn is_lfs_pending(db: &Connection, target: i64) -> Result<bool> {
    let sql = "SELECT count(*) FROM lfs_pending WHERE target_id = ?";
    Ok(db.query_row(sql, [target], |row| row.get(0))?)
}

pub(crate) fn set_lfs_pending(db: &Connection, target: i64, pending: bool) -> Result<()> {
    let sql = match pending {
        true => "INSERT OR IGNORE INTO lfs_pending SELECT id FROM targets WHERE id = ?",
        false => "DELETE FROM lfs_pending WHERE target_id = ?",
    };
    db.execute(sql, [target])?;
    Ok(())
}
