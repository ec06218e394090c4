//! Turning a revision such as `main~2` or `a..b` into object ids.

use gix::ObjectId;
use gix::objs::Kind;
use gix::revision::plumbing::spec;

use super::resolver::Resolver;
use crate::{Repo, Result};

/// The commits that are reachable from `include` and not from `exclude`.
#[derive(Debug, Default)]
pub(crate) struct Range {
    pub include: Vec<ObjectId>,
    pub exclude: Vec<ObjectId>,
}

impl Range {
    /// A commit and all its ancestors.
    pub fn from_tip(tip: ObjectId) -> Self {
        Self {
            include: vec![tip],
            exclude: Vec::new(),
        }
    }
}

impl Repo {
    /// The commit that `revision` names, in any spelling of `gitrevisions(7)` that means one.
    pub fn resolve_commit(&self, revision: &str) -> Result<ObjectId> {
        self.resolve_as(revision, Kind::Commit)
    }

    /// The object of `kind` that `revision` names or leads to.
    pub(crate) fn resolve_as(&self, revision: &str, kind: Kind) -> Result<ObjectId> {
        let parsed = Resolver::run(self, revision)?;
        match (parsed.kind, parsed.ends) {
            (None, [Some(id), None]) => parsed.peel(id, kind),
            _ => Err(parsed.unusable("it is a range, and one revision is needed")),
        }
    }

    /// The commits that `revision` selects, as `git log` reads it.
    pub(crate) fn resolve_range(&self, revision: &str) -> Result<Range> {
        let parsed = Resolver::run(self, revision)?;
        let commit = |end: Option<ObjectId>| match end {
            Some(id) => parsed.peel(id, Kind::Commit),
            None => self.resolve_commit("HEAD"),
        };
        let [first, second] = parsed.ends;
        let (include, exclude) = match parsed.kind.unwrap_or_default() {
            spec::Kind::IncludeReachable => (vec![commit(first)?], vec![]),
            spec::Kind::ExcludeReachable => (vec![], vec![commit(first)?]),
            spec::Kind::RangeBetween => (vec![commit(second)?], vec![commit(first)?]),
            spec::Kind::ReachableToMergeBase => {
                let (left, right) = (commit(first)?, commit(second)?);
                (vec![left, right], self.merge_bases(left, right)?)
            }
            spec::Kind::IncludeReachableFromParents => (self.parents(commit(first)?)?, vec![]),
            spec::Kind::ExcludeReachableFromParents => {
                (vec![commit(first)?], self.parents(commit(first)?)?)
            }
        };
        Ok(Range { include, exclude })
    }
}
