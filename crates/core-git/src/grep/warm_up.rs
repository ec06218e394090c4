//! When files on disk are sketched, which costs several times as much as searching them.
//!
//! A worktree's first search sketches nothing, and leaves that to a background thread. Each later
//! one sketches a part of the files that are new or have changed, so that no search is slow.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::files::Searcher;
use super::lines::Allowance;
use super::needle::Needle;
use super::scan::Scanner;
use super::sketch::Probe;
use crate::diff::Drivers;
use crate::history::yield_to_other_threads;
use crate::{Repo, RepoPath, Result};

/// Every file has its turn within this many searches.
const TURNS: usize = 4;

/// What is kept about a worktree's searches. The sketches themselves are facts.
#[derive(Default)]
pub(crate) struct Cache {
    searches: AtomicUsize,
}

impl Cache {
    pub(super) fn next_turn(&self) -> Turn {
        Turn(self.searches.fetch_add(1, Ordering::Relaxed))
    }
}

/// How many searches of the worktree came before one.
#[derive(Clone, Copy)]
pub(super) struct Turn(usize);

impl Turn {
    pub fn is_first(self) -> bool {
        self.0 == 0
    }

    /// Whether this search sketches its `task`th run of files.
    pub fn sketches(self, task: usize) -> bool {
        !self.is_first() && task % TURNS == self.0 % TURNS
    }
}

impl Repo {
    /// Sketches the whole worktree in the background, by searching it for `needle` once more.
    /// Nobody waits for this, so a failure is left for a later search to meet.
    pub(super) fn start_sketching(&self, needle: Needle) {
        if !self.engine.options.warm_up {
            return;
        }
        let Ok(repo) = self.open_related(self.location.clone()) else {
            return;
        };
        let thread = std::thread::Builder::new().name("gitward-sketch".into());
        let _detached = thread.spawn(move || {
            yield_to_other_threads();
            repo.sketch_worktree(needle)
        });
    }

    fn sketch_worktree(&self, needle: Needle) -> Result<()> {
        let files = self.files_in_worktree(&RepoPath::default())?;
        let (allowance, drivers) = (Allowance::default(), Drivers::new(self)?);
        let scanner = Scanner::new(self, needle, 0, &allowance, &drivers);
        let everything = Probe::new("", false);
        let mut searcher = Searcher::new(self, &everything, scanner);
        (files.iter()).try_for_each(|file| searcher.search(file, true).map(drop))
    }
}
