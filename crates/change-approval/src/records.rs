//! The policy and the history, in the state folder. All SQL is here.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gitward_store::StateDir;
use parking_lot::Mutex;
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, OptionalExtension, Params, params};

use crate::policy::{Rule, RunPolicy};
use crate::{AppClient, Error, FOLDER, Place, Policy, Request, Result, Scope};

/// How many past requests are kept.
pub const HISTORY_LENGTH: usize = 1000;

const DATABASE: &str = "approval.db";
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];

/// The stored policy and history. Any process can use them, whether or not the app runs.
pub struct Records {
    state: PathBuf,
    db: Mutex<Connection>,
}

impl Records {
    /// Opens them, creating the database if need be.
    pub fn open(state: &StateDir) -> Result<Self> {
        let db = state.database(Path::new(FOLDER).join(DATABASE), &MIGRATIONS)?;
        // A power cut may then lose the end of the history, from which nothing is ever run.
        db.pragma_update(None, "synchronous", "NORMAL")?;
        Ok(Self {
            state: state.path().to_owned(),
            db: Mutex::new(db),
        })
    }

    /// Fails if the database is damaged or from a newer release. Changes nothing.
    pub fn check(state: &StateDir) -> gitward_store::Result<()> {
        state.check_database(Path::new(FOLDER).join(DATABASE), &MIGRATIONS)
    }

    /// The stored policy that holds in `scope`: its own, or that of the nearest wider one.
    pub fn policy(&self, scope: &Scope) -> Result<Policy> {
        self.policy_in_run(scope, None)
    }

    /// Whether a policy is stored for exactly `scope`.
    pub fn has_own_policy(&self, scope: &Scope) -> Result<bool> {
        let db = self.db.lock();
        let own = "SELECT 1 FROM policies WHERE repository = ? AND worktree = ?";
        Ok(db.prepare_cached(own)?.exists(scope.key())?)
    }

    /// The overall policy that a running app was started with, while it overrides the stored one.
    pub fn policy_of_this_run(&self) -> Result<Option<Policy>> {
        let stored = self.policy(&Scope::Overall)?;
        let running = AppClient::connect(&self.state).and_then(|app| app.overall_policy());
        Ok(running.ok().filter(|running| *running != stored))
    }

    /// What storing `policy` would let agents do, if a person has to agree to that first.
    pub fn widening(&self, place: Place<'_>, policy: Policy) -> Result<Option<String>> {
        let grant = match policy {
            Policy::Allow => "make changes without asking, hooks and filters included,",
            // A stored policy takes over from that of the running app.
            Policy::Ask
                if self.policy(&place.scope())? == Policy::Off
                    || self.policy_of_this_run()? == Some(Policy::Off) =>
            {
                "ask you for changes"
            }
            Policy::Ask | Policy::Off => return Ok(None),
        };
        Ok(Some(format!("Agents will be able to {grant} {place}.")))
    }

    /// Stores a policy. A running app has applied it to its waiting requests when this returns.
    pub fn set_policy(&self, scope: &Scope, policy: Policy) -> Result<()> {
        self.store_policy(scope, policy)?;
        self.tell_app()
    }

    /// What [`unset_policy`](Self::unset_policy) would let agents do, if a person has to agree to
    /// that first.
    pub fn widening_by_unsetting(&self, place: Place<'_>) -> Result<Option<String>> {
        let scope = place.scope();
        if !self.has_own_policy(&scope)? {
            return Ok(None);
        }
        let inherited = scope.enclosing().map(|wider| self.policy(&wider));
        let inherited = inherited.transpose()?.unwrap_or_default();
        // The running app's policy may take over instead.
        let running = self.policy_of_this_run()?.unwrap_or(inherited);
        self.widening(place, inherited.max(running))
    }

    /// Removes the policy of exactly `scope`, which then follows the one around it. A running app has
    /// applied that to its waiting requests when this returns.
    pub fn unset_policy(&self, scope: &Scope) -> Result<()> {
        let unset = "DELETE FROM policies WHERE repository = ? AND worktree = ?";
        self.write_durably(unset, scope.key())?;
        self.tell_app()
    }

    fn tell_app(&self) -> Result<()> {
        match AppClient::connect(&self.state).and_then(|app| app.apply_policy()) {
            Err(Error::NotRunning | Error::Disconnected) => Ok(()),
            applied => applied,
        }
    }

    /// The latest requests, newest first, those that are still open among them.
    pub fn history(&self, limit: usize) -> Result<Vec<Request>> {
        let mut requests = self.latest(limit)?;
        if requests.iter().any(|request| request.state.is_open())
            && matches!(AppClient::connect(&self.state), Err(Error::NotRunning))
        {
            requests.iter_mut().for_each(Request::interrupt);
        }
        Ok(requests)
    }

    /// A folder in each repository or worktree that the history or a policy names. It may be gone.
    pub fn folders(&self) -> Result<BTreeSet<PathBuf>> {
        let requests = self.latest(HISTORY_LENGTH)?.into_iter();
        let mut folders: BTreeSet<_> = requests
            .flat_map(|request| [request.repository, request.worktree])
            .collect();
        let db = self.db.lock();
        let mut ruled = db.prepare_cached(
            "SELECT iif(worktree = '', repository, worktree) FROM policies WHERE repository != ''",
        )?;
        for folder in ruled.query_map([], |row| row.get::<_, String>(0))? {
            folders.insert(folder?.into());
        }
        Ok(folders)
    }

    pub(crate) fn latest(&self, limit: usize) -> Result<Vec<Request>> {
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.requests("ORDER BY serial DESC LIMIT ?", [limit])
    }

    pub(crate) fn store_policy(&self, scope: &Scope, policy: Policy) -> Result<()> {
        let [repository, worktree] = scope.key();
        self.write_durably(
            "REPLACE INTO policies (repository, worktree, policy) VALUES (?, ?, ?)",
            params![repository, worktree, policy.name()],
        )
    }

    /// Unlike the history, a restriction has to outlast a power cut.
    fn write_durably(&self, statement: &str, values: impl Params) -> Result<()> {
        let db = self.db.lock();
        db.pragma_update(None, "synchronous", "FULL")?;
        let stored = db.execute(statement, values);
        db.pragma_update(None, "synchronous", "NORMAL")?;
        Ok(stored.map(drop)?)
    }

    pub(crate) fn begin_run(&self, policy: Policy) -> Result<RunPolicy> {
        let newest = "SELECT coalesce(max(serial), 0) FROM policies";
        let serial = self.db.lock().query_row(newest, [], |row| row.get(0))?;
        Ok(RunPolicy { policy, serial })
    }

    pub(crate) fn policy_in_run(&self, scope: &Scope, run: Option<RunPolicy>) -> Result<Policy> {
        Ok(match (self.nearest_rule(scope)?, run) {
            (Some(rule), Some(run)) if run.overrides(rule) => run.policy,
            (Some(rule), _) => rule.policy,
            (None, run) => run.map(|run| run.policy).unwrap_or_default(),
        })
    }

    fn nearest_rule(&self, scope: &Scope) -> Result<Option<Rule>> {
        let db = self.db.lock();
        let mut nearest = db.prepare_cached(
            "SELECT policy, repository = '', serial FROM policies
             WHERE repository IN ('', ?) AND worktree IN ('', ?)
             ORDER BY worktree DESC, repository DESC LIMIT 1",
        )?;
        let rule = nearest.query_row(scope.key(), |row| {
            let name: String = row.get(0)?;
            Ok(Rule {
                policy: (name.parse()).map_err(|why: &str| FromSqlError::Other(why.into()))?,
                overall: row.get(1)?,
                serial: row.get(2)?,
            })
        });
        Ok(rule.optional()?)
    }

    /// Adds a request or brings it up to date, and forgets the oldest that have ended.
    pub(crate) fn save(&self, request: &Request) -> Result<()> {
        let json = serde_json::to_string(request)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        let db = self.db.lock();
        db.prepare_cached(
            "INSERT INTO requests (id, open, json) VALUES (?1, ?2, ?3)
             ON CONFLICT (id) DO UPDATE SET open = ?2, json = ?3",
        )?
        .execute(params![request.id, request.state.is_open(), json])?;
        db.prepare_cached(
            "DELETE FROM requests WHERE NOT open AND id != ?
             AND serial <= (SELECT max(serial) FROM requests) - ?",
        )?
        .execute(params![request.id, HISTORY_LENGTH as i64])?;
        Ok(())
    }

    pub(crate) fn find(&self, id: &str) -> Result<Option<Request>> {
        Ok(self.requests("WHERE id = ?", [id])?.pop())
    }

    /// Ends what an earlier app left open.
    pub(crate) fn interrupt_open(&self) -> Result<()> {
        for mut request in self.requests("WHERE open", [])? {
            request.interrupt();
            self.save(&request)?;
        }
        Ok(())
    }

    fn requests(&self, clause: &str, params: impl Params) -> Result<Vec<Request>> {
        let db = self.db.lock();
        let mut query = db.prepare(&format!("SELECT json FROM requests {clause}"))?;
        let rows = query.query_map(params, |row| {
            let request = serde_json::from_str(&row.get::<_, String>(0)?);
            Ok(request.map_err(|error| FromSqlError::Other(error.into()))?)
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
