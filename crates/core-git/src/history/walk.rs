//! Listing commits in the order of `git log`, with its rules for ranges, dates and paths.

use std::sync::Arc;

use super::graph::{Followed, Number};
use super::queue::{DateQueue, Marks, PerCommit};
use super::start::{Start, Tip};
use crate::refs::Range;
use crate::{Repo, RepoPath, Result};

/// It has been queued.
const MET: u8 = 1;
/// It is reachable from the range's lower end.
const EXCLUDED: u8 = 1 << 1;
/// It is a lower end itself.
const BOUNDARY: u8 = 1 << 2;
/// It leaves the followed path as it was.
const UNCHANGED: u8 = 1 << 3;
/// It was reached from the first included commit.
const FROM_FIRST: u8 = 1 << 4;
/// It has had its turn, in a walk with no lower end.
const PASSED: u8 = 1 << 5;

/// How many excluded commits git looks at after the last one that could matter, in case a clock
/// was wrong. Using the same number gives the same answers when one was.
const SKEW_ALLOWANCE: u32 = 5;

/// What narrows a walk, apart from its range.
#[derive(Default)]
pub(super) struct Bounds {
    pub since: Option<i64>,
    pub until: Option<i64>,
    /// Keeps the commits that change this path, and only the side of each merge that explains it.
    pub path: Option<RepoPath>,
}

/// An iterator over commits, newest first.
pub(super) struct Walk<'repo> {
    repo: &'repo Repo,
    since: i64,
    until: i64,
    path: Option<Arc<Followed>>,
    queue: DateQueue,
    marks: Marks,
    /// With a lower end, a commit can be excluded after its turn, so all are found beforehand.
    settled: Option<std::vec::IntoIter<Number>>,
}

impl<'repo> Walk<'repo> {
    pub fn new(repo: &'repo Repo, range: &Range, bounds: Bounds) -> Result<Self> {
        Self::from_start(repo, &repo.start_of(range)?, bounds)
    }

    pub fn from_start(repo: &'repo Repo, start: &Start, bounds: Bounds) -> Result<Self> {
        let mut walk = Self {
            repo,
            since: bounds.since.unwrap_or(i64::MIN),
            until: bounds.until.unwrap_or(i64::MAX),
            path: bounds.path.map(Followed::new),
            queue: DateQueue::default(),
            marks: Marks::default(),
            settled: None,
        };
        for tip in start.exclude.iter().chain(&start.include) {
            if walk.marks.add(tip.commit, MET) {
                walk.queue.push(tip.commit, tip.seconds);
            }
        }
        walk.queue.sort_waiting();
        for tip in &start.exclude {
            walk.marks.add(tip.commit, EXCLUDED | BOUNDARY);
            walk.exclude_ancestors(tip.commit)?;
        }
        if let Some(first) = start.include.first() {
            walk.marks.add(first.commit, FROM_FIRST);
        }
        if !start.exclude.is_empty() {
            walk.settled = Some(walk.settle()?.into_iter());
        }
        Ok(walk)
    }

    /// Whether a listed commit is on the side of the range's first included commit.
    pub fn is_from_first(&self, commit: Number) -> bool {
        self.marks.has(commit, FROM_FIRST)
    }

    /// Whether it lists every commit that it can reach.
    pub fn is_plain(&self) -> bool {
        let is_undated = (self.since, self.until) == (i64::MIN, i64::MAX);
        is_undated && self.path.is_none() && self.settled.is_none()
    }

    /// Whether a plain walk has listed `commit`.
    pub fn has_passed(&self, commit: Number) -> bool {
        self.marks.has(commit, PASSED)
    }

    /// The commits that wait for their turn, the next one first.
    pub fn waiting(&self) -> Start {
        let tip = |(seconds, commit)| Tip { seconds, commit };
        Start {
            include: self.queue.in_order().map(tip).collect(),
            exclude: Vec::new(),
        }
    }

    /// All commits, with none before any of its children, as `git log --topo-order`.
    pub fn topological(self) -> Result<Vec<Number>> {
        let objects = &self.repo.objects;
        let listed: Vec<Number> = self.collect::<Result<_>>()?;
        // One for being listed, and one for each child that is still to come.
        let mut blockers = PerCommit::<u32>::default();
        listed.iter().for_each(|commit| *blockers.at(*commit) = 1);
        for commit in &listed {
            for parent in &objects.node(*commit)?.parents {
                *blockers.at(*parent) += u32::from(blockers.get(*parent) > 0);
            }
        }
        let tips = listed.iter().filter(|commit| blockers.get(**commit) == 1);
        let mut ready: Vec<Number> = tips.rev().copied().collect();
        let mut sorted = Vec::with_capacity(listed.len());
        while let Some(commit) = ready.pop() {
            sorted.push(commit);
            for parent in &objects.node(commit)?.parents {
                let left = blockers.at(*parent);
                *left = left.saturating_sub(1);
                ready.extend((*left == 1).then_some(*parent));
            }
        }
        Ok(sorted)
    }

    fn enqueue(&mut self, commit: Number) -> Result<()> {
        if self.marks.add(commit, MET) {
            let seconds = self.repo.objects.node(commit)?.seconds;
            self.queue.push(commit, seconds);
        }
        Ok(())
    }

    /// Excludes the parents of `commit`, and goes on through those that the walk has met.
    fn exclude_ancestors(&mut self, commit: Number) -> Result<()> {
        let objects = &self.repo.objects;
        let mut pending = objects.node(commit)?.parents.clone();
        while let Some(ancestor) = pending.pop() {
            if self.marks.add(ancestor, EXCLUDED) && self.marks.has(ancestor, MET) {
                pending.extend_from_slice(&objects.node(ancestor)?.parents);
            }
        }
        Ok(())
    }

    /// Runs the walk until only excluded commits are left.
    fn settle(&mut self) -> Result<Vec<Number>> {
        let objects = &self.repo.objects;
        let mut found = Vec::new();
        let mut last_found = i64::MAX;
        let mut allowance = SKEW_ALLOWANCE;
        let mut witness = None;
        while let Some(commit) = self.queue.pop() {
            self.repo.check_cancelled()?;
            witness = witness.filter(|waiting| *waiting != commit);
            let node = objects.node(commit)?;
            if node.seconds >= self.since && !self.marks.has(commit, EXCLUDED) {
                self.advance_past(commit)?;
                if node.seconds <= self.until {
                    last_found = node.seconds;
                    found.push(commit);
                }
                continue;
            }
            self.marks.add(commit, EXCLUDED);
            for parent in &node.parents {
                self.marks.add(*parent, EXCLUDED);
                self.enqueue(*parent)?;
                self.exclude_ancestors(*parent)?;
            }
            // Remembering one commit that is still wanted saves searching the queue each time.
            let wanted = |waiting: &Number| !self.marks.has(*waiting, EXCLUDED);
            witness = (witness.filter(wanted)).or_else(|| self.queue.waiting().find(wanted));
            if witness.is_some() || self.queue.newest_date() >= Some(last_found) {
                allowance = SKEW_ALLOWANCE;
            } else {
                allowance -= 1;
            }
            if allowance == 0 {
                break;
            }
        }
        found.retain(|commit| self.marks.get(*commit) & (EXCLUDED | UNCHANGED) == 0);
        Ok(found)
    }

    /// Queues the parents that the walk goes on to.
    fn advance_past(&mut self, commit: Number) -> Result<()> {
        let parents = &self.repo.objects.node(commit)?.parents;
        let only = self.simplify(commit)?;
        for parent in only.as_ref().map_or(&parents[..], std::slice::from_ref) {
            let side = self.marks.get(commit) & FROM_FIRST;
            self.marks.add(*parent, side);
            self.enqueue(*parent)?;
        }
        Ok(())
    }

    /// Marks `commit` if it leaves the path unchanged, and returns the one parent that explains it.
    fn simplify(&mut self, commit: Number) -> Result<Option<Number>> {
        let Some(path) = &self.path else {
            return Ok(None);
        };
        let objects = &self.repo.objects;
        let node = objects.node(commit)?;
        let mut changed = node.parents.is_empty()
            && (objects.differing_entries(objects.empty_tree(), node.tree, &path.path)?).is_some();
        for parent in &node.parents {
            // Following only a parent outside the range would hide the rest of the range.
            let in_range = self.marks.get(*parent) & (EXCLUDED | BOUNDARY) != EXCLUDED;
            if objects.change_at(commit, *parent, path)?.is_some() {
                changed = true;
            } else if in_range {
                self.marks.add(commit, UNCHANGED);
                return Ok(Some(*parent));
            }
        }
        if !changed {
            self.marks.add(commit, UNCHANGED);
        }
        Ok(None)
    }

    fn next_unsettled(&mut self) -> Result<Option<Number>> {
        while let Some(commit) = self.queue.pop() {
            self.repo.check_cancelled()?;
            self.marks.add(commit, PASSED);
            let seconds = self.repo.objects.node(commit)?.seconds;
            if seconds < self.since {
                continue;
            }
            self.advance_past(commit)?;
            if seconds <= self.until && !self.marks.has(commit, UNCHANGED) {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<Number>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.settled {
            Some(settled) => settled.next().map(Ok),
            None => self.next_unsettled().transpose(),
        }
    }
}
