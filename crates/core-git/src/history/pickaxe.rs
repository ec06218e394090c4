//! Finding the commits that change how often some text occurs, as `git log -S`.

use foldhash::HashMap;
use gix::ObjectId;
use gix::objs::Kind;
use memchr::memmem::Finder;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::graph::Number;
use crate::diff::{Place, Renames};
use crate::objects::{Delta, Entry, Mode};
use crate::{Error, Repo, RepoPath, Result};

/// Commits are examined in batches that grow, so that an early answer wastes little work.
const FIRST_BATCH: usize = 64;
const LARGEST_BATCH: usize = 2048;
/// A thread takes neighbouring commits, whose files are deltas of each other.
const COMMITS_PER_TASK: usize = 16;
/// Threads share a commit that changes many more files than this, such as an import.
const FILES_PER_TASK: usize = 128;

pub(super) struct Pickaxe<'repo> {
    repo: &'repo Repo,
    text: Finder<'repo>,
    scope: RepoPath,
    /// Most versions of a file are met twice: as one commit's old side and another's new side.
    counts: Mutex<HashMap<ObjectId, usize>>,
}

impl<'repo> Pickaxe<'repo> {
    pub fn new(repo: &'repo Repo, text: &'repo str, scope: RepoPath) -> Result<Self> {
        if text.is_empty() {
            return Err(Error::invalid("code", "is empty"));
        }
        Ok(Self {
            repo,
            text: Finder::new(text),
            scope,
            counts: Mutex::default(),
        })
    }

    /// The first `limit` of `candidates` that match.
    pub fn select(
        &self,
        mut candidates: impl Iterator<Item = Result<Number>>,
        limit: usize,
    ) -> Result<Vec<Number>> {
        let mut found = Vec::new();
        let mut batch_size = FIRST_BATCH;
        loop {
            let batch: Vec<_> = candidates.by_ref().take(batch_size).collect();
            if batch.is_empty() {
                return Ok(found);
            }
            let verdicts: Vec<_> = (batch.into_par_iter())
                .with_min_len(COMMITS_PER_TASK)
                .with_max_len(2 * COMMITS_PER_TASK)
                .map(|commit| self.keep(commit?))
                .collect();
            // An error beyond the last commit that is wanted does not count.
            for verdict in verdicts {
                if found.len() == limit {
                    return Ok(found);
                }
                found.extend(verdict?);
            }
            batch_size = LARGEST_BATCH.min(batch_size + batch_size / 2);
        }
    }

    fn keep(&self, commit: Number) -> Result<Option<Number>> {
        self.repo.check_cancelled()?;
        let objects = &self.repo.objects;
        let node = objects.node(commit)?;
        if node.parents.len() > 1 {
            return Ok(None);
        }
        let deltas = objects.diff_trees(objects.tree_before(commit)?, node.tree, &self.scope)?;
        Ok(self.changes_count(deltas)?.then_some(commit))
    }

    fn changes_count(&self, deltas: Vec<Delta>) -> Result<bool> {
        let may_rename = deltas.iter().any(|delta| delta.old.is_none())
            && deltas.iter().any(|delta| delta.new.is_none());
        let (unpaired, settled): (Vec<_>, Vec<_>) = (deltas.iter())
            .partition(|delta| may_rename && (delta.old.is_none() || delta.new.is_none()));
        let decisive = (settled.into_par_iter().with_min_len(FILES_PER_TASK))
            .map(|delta| Ok(self.count(delta.new)? != self.count(delta.old)?))
            .find_first(|differs: &Result<bool>| !matches!(differs, Ok(false)));
        if let Some(verdict) = decisive {
            return verdict;
        }
        let (added, deleted) = (unpaired.into_par_iter().with_min_len(FILES_PER_TASK))
            .map(|delta| Result::Ok((self.count(delta.new)?, self.count(delta.old)?)))
            .try_reduce(|| (0, 0), |a, b| Ok((a.0 + b.0, a.1 + b.1)))?;
        // Renames matter only if the text could have moved with its file.
        if added != deleted || added == 0 {
            return Ok(added != deleted);
        }
        let renames = Renames::for_diff(&self.repo.config);
        for pair in self.repo.pair_renames(deltas, renames, Place::Committed)? {
            if self.count(pair.old)? != self.count(pair.new)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn count(&self, entry: Option<Entry>) -> Result<usize> {
        let Some(Entry { mode, id }) = entry else {
            return Ok(0);
        };
        let occurrences = |content: &[u8]| self.text.find_iter(content).count();
        if mode == Mode::Commit {
            return Ok(occurrences(format!("Subproject commit {id}\n").as_bytes()));
        }
        if let Some(known) = self.counts.lock().get(&id) {
            return Ok(*known);
        }
        self.repo.check_cancelled()?;
        let count = occurrences(&self.repo.objects.read(id, Kind::Blob)?.0);
        self.counts.lock().insert(id, count);
        Ok(count)
    }
}
