//! The commits that a walk starts from.

use gix::ObjectId;
use gix::objs::Kind;
use rayon::prelude::*;

use super::graph::Number;
use super::walk::{Bounds, Walk};
use crate::cache::Fact;
use crate::refs::Range;
use crate::{Repo, Result};

/// Fewer commits than this are decoded before other threads could start.
const MANY_TIPS: usize = 128;
const NEAREST_TIPS: usize = 32;

/// A commit, with the date that gives it its place in the queue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tip {
    pub seconds: i64,
    pub commit: Number,
}

/// A [`Range`] in terms of the graph.
#[derive(Default)]
pub(super) struct Start {
    pub include: Vec<Tip>,
    pub exclude: Vec<Tip>,
}

impl From<Tip> for Start {
    fn from(tip: Tip) -> Self {
        Self {
            include: vec![tip],
            exclude: Vec::new(),
        }
    }
}

/// The commits that some refs lead to.
struct Tips(Vec<Tip>);

impl Fact for Tips {
    fn weight(&self) -> usize {
        self.0.capacity() * size_of::<Tip>()
    }
}

impl Repo {
    pub(super) fn tip(&self, id: ObjectId) -> Result<Tip> {
        let commit = self.objects.graph.number(id);
        let seconds = self.objects.node(commit)?.seconds;
        Ok(Tip { seconds, commit })
    }

    pub(super) fn start_of(&self, range: &Range) -> Result<Start> {
        let tips = |ids: &[ObjectId]| ids.iter().map(|id| self.tip(*id)).collect::<Result<_>>();
        Ok(Start {
            include: tips(&range.include)?,
            exclude: tips(&range.exclude)?,
        })
    }

    /// As `HEAD --branches --remotes --tags`.
    pub(super) fn start_everywhere(&self) -> Result<Start> {
        let refs = self.refs();
        let head = refs.head()?.id.map(|id| self.tip(id)).transpose()?;
        let mut start = head.map(Start::from).unwrap_or_default();
        for ids in refs.ids_by_kind() {
            let ids = ids?;
            let bytes: Vec<_> = ids.iter().map(ObjectId::as_slice).collect();
            let key = self.objects.key_of(&[&bytes.concat()]);
            (start.include).extend(&self.objects.fact(key, || self.tips_of(&ids))?.0);
        }
        Ok(start)
    }

    fn tips_of(&self, ids: &[ObjectId]) -> Result<Tips> {
        let tip = |id: &ObjectId| {
            let commit = self.objects.peel_to(*id, Kind::Commit).transpose()?;
            Some(commit.and_then(|id| self.tip(id)))
        };
        let tips: Result<_> = if ids.len() > self.objects.graph.len() + MANY_TIPS {
            ids.par_iter().filter_map(tip).collect()
        } else {
            ids.iter().filter_map(tip).collect()
        };
        tips.map(Tips)
    }

    /// Whether the few tips that followed `sought` most closely lead to it. In a project that tags
    /// its releases they nearly always do, which saves walking all that came later.
    pub(super) fn is_near_a_tip(&self, sought: Tip, tips: &[Tip]) -> Result<bool> {
        let mut later = tips.to_vec();
        later.retain(|tip| tip.seconds >= sought.seconds);
        later.sort_unstable();
        later.truncate(NEAREST_TIPS);
        for tip in later {
            let bounds = Bounds {
                since: Some(sought.seconds),
                ..Bounds::default()
            };
            for reached in Walk::from_start(self, &tip.into(), bounds)? {
                if reached? == sought.commit {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
