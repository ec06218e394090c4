//! Branches, and how far each is from its upstream.

use std::collections::HashMap;

use gix::ObjectId;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::refs::{Ref, short_name};
use crate::text::is_false;
use crate::{Repo, Result};

/// This many branches with one upstream are compared with it together.
const MANY_FOLLOWERS: usize = 64;

/// Local branches, then remote-tracking ones, each by name.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Branches {
    /// The branches.
    pub branches: Vec<Branch>,
}

/// A local or remote-tracking branch.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Branch {
    /// Such as `main` or `origin/main`.
    pub name: String,
    /// Whether it is remote-tracking.
    pub remote: bool,
    /// Whether this worktree has it checked out.
    pub current: bool,
    /// Its commit.
    pub id: String,
    /// Its upstream.
    #[serde(flatten)]
    pub tracking: Tracking,
}

/// How a branch stands against its upstream.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Tracking {
    /// The branch that it follows, if any.
    pub upstream: Option<String>,
    /// Commits that the upstream lacks; null with no upstream to compare with.
    pub ahead: Option<u32>,
    /// Commits that only the upstream has.
    pub behind: Option<u32>,
    /// Set if the upstream is configured and no longer exists.
    #[serde(skip_serializing_if = "is_false")]
    pub upstream_gone: bool,
}

impl Repo {
    /// Lists the local and remote-tracking branches. Aliases such as `origin/HEAD` are left out.
    pub fn branches(&self) -> Result<Branches> {
        let refs = self.refs();
        let (all, head) = (refs.all()?, refs.head()?);
        let find = |name: &[u8]| {
            let position = all.binary_search_by(|known| known.name.as_slice().cmp(name));
            position.ok().map(|position| all[position].id)
        };
        let is_remote = |branch: &Ref| branch.name.starts_with(b"refs/remotes/");
        let listed: Vec<_> = (all.iter())
            .filter(|r| r.name.starts_with(b"refs/heads/") || (is_remote(r) && !r.symbolic))
            .map(|branch| (branch, refs.upstream(&branch.name)))
            .collect();
        let mut followers = HashMap::<_, Vec<_>>::new();
        for (branch, upstream) in &listed {
            if let Some(theirs) = upstream.as_ref().and_then(|upstream| find(upstream)) {
                followers.entry(theirs).or_default().push(branch.id);
            }
        }
        for (theirs, tips) in followers
            .iter()
            .filter(|(_, tips)| tips.len() >= MANY_FOLLOWERS)
        {
            // It reads further back than any one comparison, so its failure need not be theirs.
            let _ = self.prepare_distances(tips, self.objects.peel_tags(*theirs)?.0);
        }
        let describe = |(branch, upstream): &(&Ref, Option<gix::bstr::BString>)| {
            let tracking = upstream.as_ref().map(|upstream| {
                self.compare_with_upstream(Some(branch.id), upstream, find(upstream))
            });
            Ok(Branch {
                name: short_name(&branch.name).to_string(),
                remote: is_remote(branch),
                current: head.branch.as_ref() == Some(&branch.name),
                id: branch.id.to_string(),
                tracking: tracking.transpose()?.unwrap_or_default(),
            })
        };
        let branches = listed.par_iter().with_min_len(16).map(describe);
        Ok(Branches {
            branches: branches.collect::<Result<_>>()?,
        })
    }

    /// How the branch `full_name`, which is at `tip` unless it is unborn, stands against its upstream.
    pub fn tracking(&self, full_name: &[u8], tip: Option<ObjectId>) -> Result<Tracking> {
        let refs = self.refs();
        match refs.upstream(full_name) {
            Some(upstream) => self.compare_with_upstream(tip, &upstream, refs.find(&upstream)?),
            None => Ok(Tracking::default()),
        }
    }

    fn compare_with_upstream(
        &self,
        tip: Option<ObjectId>,
        upstream: &[u8],
        upstream_tip: Option<ObjectId>,
    ) -> Result<Tracking> {
        let distance = (tip.zip(upstream_tip))
            .map(|(ours, theirs)| self.ahead_behind(ours, self.objects.peel_tags(theirs)?.0));
        let (ahead, behind) = distance.transpose()?.unzip();
        Ok(Tracking {
            upstream: Some(short_name(upstream).to_string()),
            ahead,
            behind,
            upstream_gone: upstream_tip.is_none(),
        })
    }
}
