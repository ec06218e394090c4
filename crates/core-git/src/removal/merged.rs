//! Whether a branch's work is safe in another branch, so that it may go.

use std::collections::BTreeSet;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::Kind;

use super::branch::full;
use crate::{Repo, Result};

/// A branch that lacks this many of the commits that another builds on is not searched for its work.
const FAR_BEHIND: usize = 200;

impl Repo {
    /// Whether the default branch, here or on `origin`, has the work of `tip`, even if squashed.
    pub fn is_merged(&self, tip: ObjectId) -> Result<bool> {
        let Some((name, local)) = self.default_branch()? else {
            return Ok(false);
        };
        let remote = self.refs().find(format!("refs/remotes/origin/{name}"))?;
        self.is_in_any(tip, [local].into_iter().chain(remote))
    }

    /// Whether a reflog shows that a commit was made in this worktree or on its branch.
    pub fn has_made_commits(&self) -> Result<bool> {
        const MAKERS: [&str; 4] = ["commit", "cherry-pick", "revert", "am:"];
        let refs = self.refs();
        let mut log = refs.log("HEAD".into())?;
        if let Some(branch) = refs.head()?.branch {
            log.extend(refs.log(branch.as_ref())?);
        }
        Ok((log.iter()).any(|entry| MAKERS.iter().any(|it| entry.message.starts_with_str(it))))
    }

    /// How many commits only `branch` has; none if their work is in another branch all the same.
    pub(super) fn count_unmerged(&self, branch: &str, tip: ObjectId) -> Result<usize> {
        let own = full(branch);
        let is_local = |it: &[u8]| it.starts_with(b"refs/heads/") && it != own.as_bytes();
        let locals = self.commits_of_refs(is_local)?;
        if locals.contains(&tip) {
            return Ok(0);
        }
        let is_lasting =
            |it: &[u8]| it.starts_with(b"refs/remotes/") || it.starts_with(b"refs/tags/");
        let count = self.count_beyond(
            tip,
            [&locals[..], &self.commits_of_refs(is_lasting)?].concat(),
        )?;
        if count == 0 || self.is_merged(tip)? {
            return Ok(0);
        }
        let is_near = |other: &ObjectId| {
            let distance = self.ahead_behind(tip, *other);
            distance.is_ok_and(|(ahead, _)| ahead as usize <= count + FAR_BEHIND)
        };
        let is_squashed = self.is_in_any(tip, locals.into_iter().filter(is_near))?;
        Ok(if is_squashed { 0 } else { count })
    }

    fn is_in_any(&self, tip: ObjectId, others: impl IntoIterator<Item = ObjectId>) -> Result<bool> {
        for other in BTreeSet::from_iter(others) {
            if self.is_contained(tip, other)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The commits of the refs whose full names `chosen` accepts.
    pub(super) fn commits_of_refs(&self, chosen: impl Fn(&[u8]) -> bool) -> Result<Vec<ObjectId>> {
        let all = self.refs().all()?;
        let refs = all.iter().filter(|it| !it.symbolic && chosen(&it.name));
        Ok((refs.filter_map(|it| self.objects.peel_to(it.id, Kind::Commit).ok()?)).collect())
    }
}
