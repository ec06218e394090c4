//! The handle that everything starts from.

use std::path::PathBuf;
use std::sync::Arc;

use gitward_core_git::mirror::Remotes;
use gitward_store::{Secret, StateDir};
use rusqlite::Connection;

use crate::consent::Consent;
use crate::db::{self, Database};
use crate::queue::Runner;
use crate::{Result, TargetPrefix, say};

/// How one process mirrors.
#[derive(Clone)]
pub struct Options {
    /// Where relays go, unless the database names another folder. The default is `~/repo`.
    pub base_dir: PathBuf,
    /// Network targets that this process may push to, besides those allowed for good.
    pub allowed_targets: Vec<TargetPrefix>,
    /// How many repositories sync side by side. The default is 16.
    pub jobs: usize,
    /// How many of them may use one host, other than this machine. The default is 8.
    pub jobs_per_host: usize,
    /// Shows the title and text of a scheduled sync's failure. The default is a desktop notification.
    pub notify: fn(&str, &str),
    /// How repositories are reached.
    pub remotes: Remotes,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            base_dir: "~/repo".into(),
            allowed_targets: Vec::new(),
            jobs: 16,
            jobs_per_host: 8,
            notify: gitward_host::notify,
            remotes: Remotes::default(),
        }
    }
}

/// The registered repositories and their syncs. Clones share everything, and other processes may
/// use the same state folder at the same time.
#[derive(Clone)]
pub struct Mirrors {
    pub(crate) shared: Arc<Shared>,
}

#[derive(Clone)]
pub(crate) struct Shared {
    pub state: StateDir,
    pub db: Arc<Database>,
    pub options: Options,
    pub runner: Arc<Runner>,
}

impl Mirrors {
    /// Opens the registry in `state`. Call [`finish`](Self::finish) before the process exits.
    pub fn open(state: &StateDir, options: Options) -> Result<Self> {
        let (db, runner) = (Database::open(state)?.into(), Runner::new(state)?.into());
        Ok(Self {
            shared: Arc::new(Shared {
                state: state.clone(),
                db,
                options,
                runner,
            }),
        })
    }

    /// Lets repositories be sent to `prefix` from now on. Only a person may ask for this.
    pub fn allow_target(&self, prefix: &TargetPrefix, operator: &str) -> Result<()> {
        self.shared.db.write(|db| {
            db::allow_prefix(db, &prefix.to_string())?;
            db::log(db, operator, say("log_allowed").with("prefix", prefix))
        })
    }
}

/// The key that an MCP client must present: `grs_` and 32 hex digits.
pub fn api_key(state: &StateDir) -> Result<Secret> {
    Ok(state.secret("sync/api-key", "grs_", 16)?)
}

impl Shared {
    /// The same, for one run: whatever it does with git ends when `cancel` is cancelled.
    pub fn stopping_on(&self, cancel: &gitward_host::Cancel) -> Self {
        let mut own = self.clone();
        own.options.remotes.cancel = cancel.clone();
        own
    }

    pub fn relay_lock_file(&self, repo_id: &str) -> Result<PathBuf> {
        Ok(self.state.file(format!("sync/locks/{repo_id}"))?)
    }

    pub fn base_dir(&self, db: &Connection) -> Result<PathBuf> {
        let chosen = db::setting(db, "base_dir")?.map(PathBuf::from);
        Ok(gitward_host::resolve_path(
            chosen.as_ref().unwrap_or(&self.options.base_dir),
        )?)
    }

    pub fn consent(&self, db: &Connection) -> Result<Consent> {
        let stored = db::allowed_prefixes(db)?;
        let stored = stored.iter().filter_map(|prefix| prefix.parse().ok());
        Ok(Consent(
            stored.chain(self.options.allowed_targets.clone()).collect(),
        ))
    }
}
