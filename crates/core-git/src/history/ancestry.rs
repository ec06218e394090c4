//! How two commits are related.

use gix::ObjectId;

use super::graph::Number;
use super::queue::{DateQueue, Marks};
use super::spine::Spine;
use super::walk::{Bounds, Walk};
use crate::cache::Fact;
use crate::refs::Range;
use crate::{Repo, Result};

const FROM_LEFT: u8 = 1;
const FROM_RIGHT: u8 = 1 << 1;
/// It is an ancestor of a common ancestor.
const SUPERSEDED: u8 = 1 << 2;

/// Walking a whole history once pays if it saves this many steps.
const WORTH_A_SPINE: usize = 1_000_000;

struct Distance(u32, u32);

impl Fact for Distance {
    fn weight(&self) -> usize {
        size_of::<Self>()
    }
}

impl Repo {
    /// A commit's parents, in order.
    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        let graph = &self.objects.graph;
        let parents = &self.objects.node(graph.number(commit))?.parents;
        Ok(parents.iter().map(|parent| graph.id(*parent)).collect())
    }

    /// Whether `ancestor` is `descendant` or is reachable from it.
    pub fn is_ancestor(&self, ancestor: ObjectId, descendant: ObjectId) -> Result<bool> {
        let [ancestor, descendant] = [ancestor, descendant].map(|id| self.objects.graph.number(id));
        let (_, marks) = self.common_ancestors(ancestor, &[descendant])?;
        Ok(marks.has(ancestor, FROM_RIGHT))
    }

    /// The best common ancestors of two commits, newest first, as `git merge-base --all`.
    pub fn merge_bases(&self, left: ObjectId, right: ObjectId) -> Result<Vec<ObjectId>> {
        let graph = &self.objects.graph;
        let (candidates, _) = self.common_ancestors(graph.number(left), &[graph.number(right)])?;
        let mut bases = Vec::new();
        for candidate in &candidates {
            let mut others = candidates.clone();
            others.retain(|other| other != candidate);
            // A wrong clock can let a common ancestor be found before its descendant.
            let is_behind_another = !others.is_empty()
                && (self.common_ancestors(*candidate, &others)?.1).has(*candidate, FROM_RIGHT);
            if !is_behind_another {
                bases.push((self.objects.node(*candidate)?.seconds, graph.id(*candidate)));
            }
        }
        bases.sort_by_key(|(seconds, _)| std::cmp::Reverse(*seconds));
        Ok(bases.into_iter().map(|(_, id)| id).collect())
    }

    /// How many commits `tip` has that neither `kept` nor any ref does.
    pub(crate) fn count_left_behind(&self, tip: ObjectId, kept: ObjectId) -> Result<usize> {
        let mut kept = vec![kept];
        for found in self.refs().all()?.iter() {
            let commit = self.objects.peel_to(found.id, gix::objs::Kind::Commit);
            kept.extend(commit.ok().flatten());
        }
        self.count_beyond(tip, kept)
    }

    /// How many commits `tip` has that none of the commits `others` does.
    pub(crate) fn count_beyond(&self, tip: ObjectId, others: Vec<ObjectId>) -> Result<usize> {
        let mut range = Range::from_tip(tip);
        range.exclude.extend(others);
        Walk::new(self, &range, Bounds::default())?
            .try_fold(0, |count, next| next.map(|_| count + 1))
    }

    /// How many commits only `ours` has, and how many only `theirs` has.
    pub fn ahead_behind(&self, ours: ObjectId, theirs: ObjectId) -> Result<(u32, u32)> {
        if ours == theirs {
            return Ok((0, 0));
        }
        let pair = self.objects.key_of(&[ours.as_bytes(), theirs.as_bytes()]);
        let distance = self.objects.fact(pair, || {
            let range = Range {
                include: vec![ours, theirs],
                exclude: self.merge_bases(ours, theirs)?,
            };
            let mut walk = Walk::new(self, &range, Bounds::default())?;
            let mut distance = Distance(0, 0);
            while let Some(commit) = walk.next() {
                match walk.is_from_first(commit?) {
                    true => distance.0 += 1,
                    false => distance.1 += 1,
                }
            }
            Ok(distance)
        })?;
        Ok((distance.0, distance.1))
    }

    /// Works out [`ahead_behind`](Self::ahead_behind) for many tips, so that asking is quick.
    pub(super) fn prepare_distances(&self, tips: &[ObjectId], theirs: ObjectId) -> Result<()> {
        let objects = &self.objects;
        let pair = |ours: ObjectId| objects.key_of(&[ours.as_bytes(), theirs.as_bytes()]);
        let mut tips = tips.to_vec();
        tips.retain(|ours| objects.known_fact::<Distance>(pair(*ours)).is_none());
        let (mut done, mut walked) = (0_usize, 0_usize);
        while walked / done.max(1) * tips.len() < WORTH_A_SPINE {
            let Some(ours) = tips.pop() else {
                return Ok(());
            };
            let (ahead, behind) = self.ahead_behind(ours, theirs)?;
            (done, walked) = (done + 1, walked + (ahead + behind) as usize);
        }
        let spine = Spine::of(self, objects.graph.number(theirs))?;
        for ours in tips {
            let (ahead, behind) = spine.ahead_behind(self, objects.graph.number(ours))?;
            objects.fact(pair(ours), || Ok(Distance(ahead, behind)))?;
        }
        Ok(())
    }

    /// The commits of a range, newest first.
    pub(crate) fn commits_in(&self, range: &Range) -> Result<Vec<ObjectId>> {
        let walk = Walk::new(self, range, Bounds::default())?;
        walk.map(|commit| Ok(self.objects.graph.id(commit?)))
            .collect()
    }

    /// Spreads a mark from each side until they meet. Returns where they met, and all marks.
    fn common_ancestors(&self, left: Number, rights: &[Number]) -> Result<(Vec<Number>, Marks)> {
        let mut marks = Marks::default();
        let mut queue = DateQueue::default();
        let sides = rights.iter().map(|right| (*right, FROM_RIGHT));
        for (tip, side) in [(left, FROM_LEFT)].into_iter().chain(sides) {
            marks.add(tip, side);
            queue.push(tip, self.objects.node(tip)?.seconds);
        }
        let mut met = Vec::new();
        while queue.waiting().any(|commit| !marks.has(commit, SUPERSEDED))
            && let Some(commit) = queue.pop()
        {
            self.check_cancelled()?;
            let mut inherited = marks.get(commit);
            if inherited == FROM_LEFT | FROM_RIGHT {
                inherited |= SUPERSEDED;
                if !met.contains(&commit) {
                    met.push(commit);
                }
            }
            for parent in &self.objects.node(commit)?.parents {
                if marks.add(*parent, inherited) {
                    queue.push(*parent, self.objects.node(*parent)?.seconds);
                }
            }
        }
        met.retain(|commit| !marks.has(*commit, SUPERSEDED));
        Ok((met, marks))
    }
}
