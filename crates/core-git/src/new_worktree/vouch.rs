//! Telling the user's own commits from a stranger's.

use gix::ObjectId;
use gix::bstr::ByteSlice;

use crate::refs::Range;
use crate::{Ref, Repo, Result};

/// The setting that marks a branch as made from a stranger's commit. git carries it along when the
/// branch is renamed or copied, and drops it with the branch.
pub(super) const FOREIGN_MARK: &str = "gitwardForeign";

impl Repo {
    /// Whether an unmarked local branch, or a remote's default branch, contains `commit`.
    pub(super) fn is_vouched_for(&self, commit: ObjectId) -> Result<bool> {
        let refs = self.refs();
        let vouches = |found: &&Ref| match found.name.strip_prefix(b"refs/heads/") {
            Some(branch) => {
                let config = self.config.file();
                let mark = config.string_by("branch", Some(branch.as_bstr()), FOREIGN_MARK);
                !found.symbolic && mark.is_none()
            }
            None => {
                found.symbolic
                    && found.name.starts_with(b"refs/remotes/")
                    && found.name.ends_with(b"/HEAD")
            }
        };
        let mut range = Range::from_tip(commit);
        range.exclude = refs
            .all()?
            .iter()
            .filter(vouches)
            .map(|tip| tip.id)
            .collect();
        if range.exclude.contains(&commit) {
            return Ok(true);
        }
        // An `origin` that was added by hand may have no `HEAD` here.
        if refs.find("refs/remotes/origin/HEAD")?.is_none()
            && let Some((default, _)) = self.default_branch()?
        {
            (range.exclude).extend(refs.find(format!("refs/remotes/origin/{default}"))?);
        }
        Ok(self.commits_in(&range)?.is_empty())
    }
}
