//! The version that two sides are merged against.

use std::sync::Arc;

use gix::ObjectId;

use super::files::Files;
use super::settle::{Merge, Purpose};
use crate::cache::Fact;
use crate::{Repo, Result};

/// The merge bases of two commits, newest first.
struct Bases(Vec<ObjectId>);

impl Fact for Bases {
    fn weight(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

impl Repo {
    /// The files of the merge base. Unrelated histories and unborn branches start from nothing.
    pub(super) fn merge_base_files(
        &self,
        ours: Option<ObjectId>,
        theirs: Option<ObjectId>,
    ) -> Result<Files> {
        match ours.zip(theirs) {
            Some((ours, theirs)) => self.joined(&self.remembered_bases(ours, theirs)?.0),
            None => self.joined(&[]),
        }
    }

    fn remembered_bases(&self, left: ObjectId, right: ObjectId) -> Result<Arc<Bases>> {
        let pair = self.objects.key_of(&[left.as_bytes(), right.as_bytes()]);
        (self.objects).fact(pair, || self.merge_bases(left, right).map(Bases))
    }

    /// Merges several bases into a virtual one, starting with the oldest, which is last.
    fn joined(&self, bases: &[ObjectId]) -> Result<Files> {
        let mut joined = Files::of_commit(self, bases.last().copied())?;
        for (at, next) in bases.iter().enumerate().rev().skip(1) {
            let base = self.joined(&self.bases_with_any(&bases[at + 1..], *next)?)?;
            let merge = Merge {
                repos: [self; 3],
                files: [&base, &joined, &Files::of_commit(self, Some(*next))?],
                purpose: Purpose::VirtualBase,
            };
            joined = merge.outcome()?.files;
        }
        Ok(joined)
    }

    /// The merge bases that `other` would have with a merge of `parents`.
    fn bases_with_any(&self, parents: &[ObjectId], other: ObjectId) -> Result<Vec<ObjectId>> {
        let mut candidates = Vec::new();
        for parent in parents {
            candidates.extend(&self.remembered_bases(*parent, other)?.0);
        }
        let mut best = Vec::new();
        for candidate in &candidates {
            let mut is_behind = best.contains(candidate);
            for rival in candidates.iter().filter(|rival| *rival != candidate) {
                is_behind = is_behind || self.is_ancestor(*candidate, *rival)?;
            }
            best.extend((!is_behind).then_some(*candidate));
        }
        Ok(best)
    }
}
