//! Removing the worktrees whose work is done.

use std::time::Duration;

use gitward_core_git::{Worktree, printed_folder};
use schemars::JsonSchema;
use serde::Serialize;

use crate::workspace::checkouts;
use crate::{Caller, RemoveRequest, Removed, Result, Workspace};

/// For this long, a worktree without commits is taken to be someone's who has only just begun.
const GRACE: Duration = Duration::from_secs(24 * 60 * 60);

/// What became of each managed worktree.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pruned {
    /// Those that went to the trash.
    pub removed: Vec<Removed>,
    /// Those that stay.
    pub kept: Vec<Kept>,
}

/// A managed worktree that pruning left alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Kept {
    /// Where it is.
    pub worktree_path: String,
    /// Its branch; null if it is detached.
    pub branch: Option<String>,
    /// Why it stays.
    pub reason: String,
}

impl Workspace {
    /// Removes the clean managed worktrees whose work is in the default branch, with their
    /// branches. One in which nothing has been committed stays for its first day.
    pub fn prune(&self) -> Result<Pruned> {
        self.clear_after_kills();
        let mut pruned = Pruned::default();
        // Backwards, so that an inner worktree is out of the way before the one around it.
        let worktrees = checkouts(&self.repo()?)?.into_iter().rev();
        for worktree in worktrees.filter(|it| !it.main && self.is_managed(&it.path)) {
            let request = RemoveRequest {
                worktree_path: printed_folder(&worktree.path),
                delete_branch: true,
                ..RemoveRequest::default()
            };
            let reason = match self.reason_to_stay(&worktree) {
                Ok(Some(reason)) => reason,
                Err(error) => error.to_string(),
                Ok(None) => match self.remove_worktree(&request, Caller::Person) {
                    Ok(removed) => {
                        pruned.removed.insert(0, removed);
                        continue;
                    }
                    Err(error) => error.to_string(),
                },
            };
            let kept = Kept {
                worktree_path: request.worktree_path,
                branch: worktree.branch,
                reason,
            };
            pruned.kept.insert(0, kept);
        }
        self.expire_trash();
        Ok(pruned)
    }

    fn reason_to_stay(&self, worktree: &Worktree) -> Result<Option<String>> {
        let repo = self.open(worktree)?;
        let (Some((default, default_tip)), Some(tip)) =
            (repo.default_branch()?, repo.refs().head()?.id)
        else {
            return Ok(Some(
                "it has no commit to compare with a default branch".into(),
            ));
        };
        let was_squashed = || -> Result<bool> {
            let on_remote = repo.refs().find(format!("refs/remotes/origin/{default}"))?;
            let is_in = |other| repo.is_ancestor(tip, other);
            Ok(!is_in(default_tip)? && !on_remote.map_or(Ok(false), is_in)?)
        };
        Ok(if worktree.branch.as_ref() == Some(&default) {
            Some("it has the default branch checked out".into())
        } else if !repo.is_merged(tip)? {
            Some(format!("its work is not merged into {default}"))
        } else if is_new(worktree) && !repo.has_made_commits()? && !was_squashed()? {
            Some("it is less than a day old and has no commits yet, so it may be in use".into())
        } else {
            None
        })
    }
}

/// git writes this file when it adds or moves a worktree.
fn is_new(worktree: &Worktree) -> bool {
    let written = (worktree.git_dir.join("gitdir").metadata()).and_then(|file| file.modified());
    !written.is_ok_and(|then| then.elapsed().is_ok_and(|age| age > GRACE))
}
