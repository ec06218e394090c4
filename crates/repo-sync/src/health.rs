//! What mirroring needs from this machine.

use gitward_core_git::mirror::Relay;
use gitward_store::StateDir;

use crate::db::{self, repos};
use crate::{Mirrors, Result};

impl Mirrors {
    /// Fails if the database is damaged or from a newer release. Changes nothing.
    pub fn check_database(state: &StateDir) -> gitward_store::Result<()> {
        state.check_database(db::FILE, &db::MIGRATIONS)
    }

    /// Whether git-lfs is installed.
    pub fn has_lfs(&self) -> bool {
        self.shared.options.remotes.git.has_lfs()
    }

    /// The names of the repositories that have a network remote and in which a sync has met LFS
    /// files. Between local paths, LFS content is copied without git-lfs.
    pub fn needing_lfs(&self) -> Result<Vec<String>> {
        self.shared.db.read(|db| {
            let mut names = Vec::new();
            for repo in repos::visible(db)? {
                let mut uses_lfs = repo.relay.as_deref().is_some_and(Relay::holds_lfs);
                for target in &repo.targets {
                    uses_lfs |= db::agreements::is_lfs_pending(db, target.id)?;
                }
                if uses_lfs && repo.urls().any(|url| url.address().is_some()) {
                    names.push(repo.name.clone());
                }
            }
            Ok(names)
        })
    }
}
