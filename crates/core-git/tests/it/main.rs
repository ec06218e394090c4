//! Reads of real repositories, compared with git's answers.

#![allow(clippy::unwrap_used, reason = "tests fail by panicking")]

mod access;
mod changing;
mod conflicts;
mod diff;
mod diff_headings;
mod diff_lines;
mod diff_worktree;
mod everyday;
mod grep;
mod long_searches;
mod merge;
mod operation;
mod recovery;
mod revisions;
mod status;
mod undo_anything;
mod unfinished;
mod worktrees;

use gitward_core_git::{Engine, EngineOptions, Repo};
use gitward_testkit::{TestRepo, seeds};

/// An engine that leaves the real home folder alone.
fn engine() -> Engine {
    Engine::new(EngineOptions {
        user_config: false,
        ..EngineOptions::default()
    })
}

/// Opens a repository with empty caches.
fn open(repo: &TestRepo) -> Repo {
    engine().open(repo.path()).unwrap()
}
