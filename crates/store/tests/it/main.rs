//! The state folder against real files and real SQLite.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

use std::{fs, thread};

use gitward_store::{Error, StateDir};
use tempfile::TempDir;

const FIRST: &str = "CREATE TABLE t (a)";
const SECOND: &str = "ALTER TABLE t ADD COLUMN b";

fn state() -> (TempDir, StateDir) {
    let temp = TempDir::new().unwrap();
    let state = StateDir::at(temp.path().join("a/state")).unwrap();
    (temp, state)
}

fn race<T: Send>(work: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let racers: Vec<_> = (0..12).map(|_| scope.spawn(&work)).collect();
        racers
            .into_iter()
            .map(|racer| racer.join().unwrap())
            .collect()
    })
}

#[test]
fn many_can_open_a_new_database_at_once() {
    let (_temp, state) = state();
    race(|| {
        let db = state.database("x.db", &[FIRST, SECOND]).unwrap();
        db.execute("INSERT INTO t VALUES (1, 2)", []).unwrap();
    });
    let db = state.database("x.db", &[FIRST, SECOND]).unwrap();
    let sql = "SELECT count(*), journal_mode FROM t, pragma_journal_mode";
    let found: (i64, String) = db.query_row(sql, [], |row| row.try_into()).unwrap();
    assert_eq!(found, (12, "wal".into()));
}

#[test]
fn a_failed_upgrade_leaves_the_old_schema() {
    let (_temp, state) = state();
    state.database("x.db", &[FIRST]).unwrap();
    assert!(
        state
            .database("x.db", &[FIRST, SECOND, "nonsense"])
            .is_err()
    );
    let db = state.database("x.db", &[FIRST]).unwrap();
    assert_eq!(db.prepare("SELECT * FROM t").unwrap().column_count(), 1);
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let (_temp, state) = state();
    state.database("x.db", &[FIRST, SECOND]).unwrap();
    let before = fs::read(state.path().join("x.db")).unwrap();
    let refusal = state.database("x.db", &[FIRST]).unwrap_err();
    assert!(matches!(refusal, Error::NewerDatabase { found: 2, .. }));
    assert_eq!(fs::read(state.path().join("x.db")).unwrap(), before);
}

#[test]
fn racers_agree_on_a_new_secret() {
    let (_temp, state) = state();
    let mut values = race(|| state.secret("k", "p_", 16).unwrap().reveal().unwrap());
    values.dedup();
    assert_eq!(values.len(), 1);
    assert_eq!(values[0].strip_prefix("p_").unwrap().len(), 32);
}

#[test]
fn only_the_current_value_matches() {
    let (_temp, state) = state();
    let secret = state.secret("keys/k", "", 16).unwrap();
    assert!(!secret.matches(""));
    let old = secret.reveal().unwrap();
    let new = state
        .secret("keys/k", "", 16)
        .unwrap()
        .regenerate()
        .unwrap();
    assert!(secret.matches(&new) && !secret.matches(&old));
    fs::write(state.path().join("keys/k"), "").unwrap();
    assert!(!secret.matches(""));
}

#[cfg(unix)]
#[test]
fn state_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let (_temp, state) = state();
    fs::set_permissions(state.path(), PermissionsExt::from_mode(0o755)).unwrap();
    StateDir::at(state.path()).unwrap();
    let _db = state.database("x.db", &[FIRST]).unwrap();
    state.secret("k", "", 16).unwrap().reveal().unwrap();
    for name in ["", "x.db", "x.db-wal", "k"] {
        let permissions = state.path().join(name).metadata().unwrap().permissions();
        assert_eq!(permissions.mode() & 0o077, 0, "{name}");
    }
}
