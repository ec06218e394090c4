//! Remembering the order of a history, so that a long search reads an array instead of walking.
//!
//! What a plain walk has yet to list is what a new walk from its waiting commits would list, less
//! the commits that it has passed, which lead to none that it has not met. That order follows from
//! ids alone, whatever the clocks said. New commits change how a walk begins, but seldom what is
//! waiting further down, so the next search finds the same order there.

use std::sync::Arc;

use super::graph::Number;
use super::start::Start;
use super::walk::{Bounds, Walk};
use crate::cache::Fact;
use crate::{Repo, Result};

/// A search that ends this soon is not worth putting the whole history in order.
const WALKED_FIRST: usize = 1024;
/// The order is looked up after a commit whose number is a multiple of this. Unlike a count of
/// steps, that place does not move with each new commit.
const JUNCTION_SPACING: u32 = 256;

/// A commit with its author, which saves a search from visiting its node.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub commit: Number,
    pub author: u32,
}

/// All that a plain walk from some commits lists.
struct Order(Box<[Listed]>);

impl Fact for Order {
    fn weight(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// The commits of a [`Walk`], taken from a remembered order where there is one.
pub(super) struct Listing<'repo> {
    repo: &'repo Repo,
    walk: Walk<'repo>,
    /// How many steps remain before a junction is looked for, if one still is.
    steps_left: Option<usize>,
    rest: Option<Arc<Order>>,
    position: usize,
}

impl<'repo> Listing<'repo> {
    pub fn new(repo: &'repo Repo, walk: Walk<'repo>) -> Self {
        Self {
            repo,
            steps_left: walk.is_plain().then_some(WALKED_FIRST),
            walk,
            rest: None,
            position: 0,
        }
    }

    fn step(&mut self) -> Option<Result<Listed>> {
        let commit = self.walk.next()?;
        let is_junction = |commit: &Number| commit.0.is_multiple_of(JUNCTION_SPACING);
        if self.steps_left == Some(0) && commit.as_ref().is_ok_and(is_junction) {
            self.steps_left = None;
            self.rest = self.repo.order_from(&self.walk.waiting());
        }
        self.steps_left = self.steps_left.map(|steps| steps.saturating_sub(1));
        Some(commit.and_then(|commit| self.repo.listed(commit)))
    }

    /// The next commit that `wanted` accepts.
    pub fn find(
        &mut self,
        mut wanted: impl FnMut(Listed) -> Result<bool>,
    ) -> Result<Option<Number>> {
        loop {
            if let Some(rest) = &self.rest {
                for listed in &rest.0[self.position..] {
                    self.position += 1;
                    self.repo.check_cancelled()?;
                    if !self.walk.has_passed(listed.commit) && wanted(*listed)? {
                        return Ok(Some(listed.commit));
                    }
                }
                return Ok(None);
            }
            let Some(listed) = self.step().transpose()? else {
                return Ok(None);
            };
            if wanted(listed)? {
                return Ok(Some(listed.commit));
            }
        }
    }
}

impl Repo {
    fn listed(&self, commit: Number) -> Result<Listed> {
        let author = self.objects.node(commit)?.author;
        Ok(Listed { commit, author })
    }

    /// `None` while commits would have to be decoded for it, or if one cannot be: the search may
    /// never come to them.
    fn order_from(&self, start: &Start) -> Option<Arc<Order>> {
        let numbers: Vec<_> = (start.include.iter())
            .flat_map(|tip| tip.commit.0.to_le_bytes())
            .collect();
        let key = self.objects.key_of(&[&numbers]);
        if !self.objects.graph.is_indexed() {
            return self.objects.known_fact(key);
        }
        let walk_all = || {
            let walk = Walk::from_start(self, start, Bounds::default())?;
            let all: Result<_> = walk.map(|commit| self.listed(commit?)).collect();
            all.map(Order)
        };
        self.objects.fact(key, walk_all).ok()
    }
}
