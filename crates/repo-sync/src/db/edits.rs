//! Changes to what is registered.

use gitward_core_git::mirror::RemoteUrl;
use rusqlite::{Connection, params};

use super::execute;
use super::repos::RepoRow;
use crate::Result;

/// Returns the new repository's id.
pub(crate) fn create(db: &Connection, name: &str, source: Option<&RemoteUrl>) -> Result<String> {
    let id = gitward_store::random_hex(16)?;
    let sql = "INSERT INTO repos (id, name, folded_name, source) VALUES (?, ?, ?, ?)";
    let source = source.map(RemoteUrl::with_credentials);
    execute(db, sql, params![id, name, name.to_lowercase(), source])?;
    Ok(id)
}

pub(crate) fn rename(db: &Connection, id: &str, name: &str) -> Result<()> {
    let sql = "UPDATE repos SET name = ?, folded_name = ? WHERE id = ?";
    execute(db, sql, [name, &name.to_lowercase(), id]).map(drop)
}

pub(crate) fn show(db: &Connection, id: &str) -> Result<()> {
    execute(db, "UPDATE repos SET hidden = 0 WHERE id = ?", [id]).map(drop)
}

/// Its relay and its kept tips are remembered, for when it is added again.
pub(crate) fn hide(db: &Connection, id: &str) -> Result<()> {
    let sql = "UPDATE repos SET hidden = 1, notified = 0, status = 'idle', message = NULL, last_synced = NULL WHERE id = ?";
    execute(db, sql, [id])?;
    execute(db, "DELETE FROM targets WHERE repo_id = ?", [id])?;
    set_suggested(db, id, [])
}

pub(crate) fn set_found_at(db: &Connection, id: &str, git_dir: &str) -> Result<()> {
    execute(
        db,
        "UPDATE repos SET found_at = ? WHERE id = ?",
        [git_dir, id],
    )
    .map(drop)
}

pub(crate) fn set_source(db: &Connection, id: &str, source: &RemoteUrl) -> Result<()> {
    execute(
        db,
        "UPDATE repos SET source = ? WHERE id = ?",
        [source.with_credentials(), id],
    )
    .map(drop)
}

/// Forgets all that was known about the previous source.
pub(crate) fn forget_source(db: &Connection, repo: &RepoRow) -> Result<()> {
    let sql = "UPDATE repos SET status = 'idle', message = NULL, last_synced = NULL WHERE id = ?";
    db.execute(sql, [&repo.id])?;
    db.execute("DELETE FROM targets WHERE repo_id = ?", [&repo.id])?;
    let mut targets = repo.targets.iter();
    targets
        .try_for_each(|target| put_target(db, &repo.id, &target.remote, &target.url, target.used))
}

/// Appends a target, or puts it in the place of the one with that remote name.
pub(crate) fn put_target(
    db: &Connection,
    repo_id: &str,
    remote: &str,
    url: &RemoteUrl,
    used: bool,
) -> Result<()> {
    db.execute(
        "INSERT OR REPLACE INTO targets (repo_id, remote, url, used, position)
         SELECT ?1, ?2, ?3, ?4, coalesce(max(iif(remote = ?2, position, NULL)), max(position) + 1, 0)
         FROM targets WHERE repo_id = ?1",
        params![repo_id, remote, url.with_credentials(), used],
    )?;
    Ok(())
}

/// Stores another spelling of a target's URL, such as one with a new password.
pub(crate) fn respell_target(db: &Connection, id: i64, url: &RemoteUrl) -> Result<()> {
    db.execute(
        "UPDATE targets SET url = ? WHERE id = ?",
        params![url.with_credentials(), id],
    )?;
    Ok(())
}

/// Frees every remote name, by giving each target one that no name can be.
pub(crate) fn set_targets_aside(db: &Connection, repo_id: &str) -> Result<()> {
    execute(
        db,
        "UPDATE targets SET remote = '/' || id WHERE repo_id = ?",
        [repo_id],
    )
    .map(drop)
}

pub(crate) fn place_target(db: &Connection, id: i64, remote: &str, position: i64) -> Result<()> {
    let sql = "UPDATE targets SET remote = ?, position = ? WHERE id = ?";
    execute(db, sql, params![remote, position, id]).map(drop)
}

pub(crate) fn drop_targets_set_aside(db: &Connection, repo_id: &str) -> Result<()> {
    execute(
        db,
        "DELETE FROM targets WHERE repo_id = ? AND remote = '/' || id",
        [repo_id],
    )
    .map(drop)
}

/// They are only shown, so their credentials are not stored.
pub(crate) fn set_suggested<'a>(
    db: &Connection,
    repo_id: &str,
    remotes: impl IntoIterator<Item = (&'a str, &'a RemoteUrl)>,
) -> Result<()> {
    execute(
        db,
        "DELETE FROM suggested_targets WHERE repo_id = ?",
        [repo_id],
    )?;
    for (remote, url) in remotes {
        execute(
            db,
            "INSERT INTO suggested_targets VALUES (?, ?, ?)",
            [repo_id, remote, &url.to_string()],
        )?;
    }
    Ok(())
}
