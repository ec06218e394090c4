//! Which of the user's hooks git would run.

use std::path::{Path, PathBuf};

use crate::Repo;

/// What each kind of work makes git run, if the hook exists.
pub(super) const ON_INDEX_WRITE: &[&str] = &["post-index-change"];
pub(super) const ON_REF_UPDATE: &[&str] = &["reference-transaction"];
pub(super) const ON_COMMIT: &[&str] = &[
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "post-index-change",
    "reference-transaction",
    "pre-auto-gc",
];
pub(super) const ON_CHECKOUT: &[&str] = &[
    "post-checkout",
    "post-index-change",
    "reference-transaction",
];
/// A commit that is picked or reverted is not verified again.
pub(super) const ON_REPLAY: &[&str] = &[
    "prepare-commit-msg",
    "post-commit",
    "reference-transaction",
    "pre-auto-gc",
];
pub(super) const ON_PATCH: &[&str] = &[
    "applypatch-msg",
    "pre-applypatch",
    "post-applypatch",
    "reference-transaction",
    "pre-auto-gc",
];
pub(super) const ON_REWRITE: &[&str] = &["post-rewrite", "reference-transaction"];

impl Repo {
    /// The program that git would run as the hook `name`.
    pub(crate) fn hook(&self, name: &str) -> Option<PathBuf> {
        let folder = match self.config.path("core.hooksPath") {
            Some(configured) => self.location.top().join(configured),
            None => self.location.common_dir.join("hooks"),
        };
        let endings = ["", std::env::consts::EXE_SUFFIX];
        let mut candidates = (endings.iter()).map(|ending| folder.join(format!("{name}{ending}")));
        candidates.find(|file| is_runnable(file))
    }
}

fn is_runnable(file: &Path) -> bool {
    #[cfg(unix)]
    if rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_err() {
        return false;
    }
    file.is_file()
}
