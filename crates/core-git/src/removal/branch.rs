//! Deleting a removed worktree's branch, and bringing it back.

use gix::ObjectId;
use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::Result;
use super::branch_turn::BranchTurn;
use crate::git_program::GitProgram;
use crate::recovery::Bytes;
use crate::refs::are_nested;
use crate::{Repo, printed_folder};

/// What came of asking for a branch to be deleted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BranchFate {
    /// It is gone, with its configuration.
    Deleted,
    /// It stays, for this reason.
    Kept(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedBranch {
    pub name: String,
    /// `None` if it is unborn.
    tip: Option<String>,
    /// The keys and values of its section in the repository's configuration.
    config: Vec<(String, Bytes)>,
}

impl SavedBranch {
    pub fn take(repo: &Repo, name: String) -> Result<Self> {
        let config = crate::recovery::branch_settings(repo, name.as_bytes());
        let tip = repo.refs().find(full(&name))?.map(|id| id.to_string());
        Ok(Self { name, tip, config })
    }

    pub fn tip(&self) -> Option<ObjectId> {
        self.tip.as_ref()?.parse().ok()
    }

    /// Deletes it, provided that it has not moved since it was saved.
    pub fn delete(&self, repo: &Repo, force: bool, git: &GitProgram) -> Result<BranchFate> {
        // Two branches that hold each other's work must not both go.
        let turn = BranchTurn::take(repo, git)?;
        if let Some(reason) = self.reason_to_keep(repo, force)? {
            return Ok(BranchFate::Kept(reason));
        }
        if let Some(tip) = &self.tip {
            let args = ["update-ref", "--no-deref", "-d", &full(&self.name), tip];
            turn.run(&self.name, git.command(repo.location.top())?.args(args))?;
        }
        if !self.config.is_empty() {
            let section = format!("branch.{}", self.name);
            // What is left of a section does no harm, and the branch is gone either way.
            let _ = turn.configure(&["--remove-section", &section]);
        }
        Ok(BranchFate::Deleted)
    }

    fn reason_to_keep(&self, repo: &Repo, force: bool) -> Result<Option<String>> {
        let name = &self.name;
        if (repo.default_branch()?).is_some_and(|(default, _)| default == *name) {
            return Ok(Some("it is the default branch".to_owned()));
        }
        if let Some(user) = repo.worktree_using(name)? {
            let place = printed_folder(&user.path);
            return Ok(Some(format!("it is checked out in {place}")));
        }
        let Some(tip) = self.tip().filter(|_| !force) else {
            return Ok(None);
        };
        let count = repo.count_unmerged(name, tip)?;
        if count == 0 {
            return Ok(None);
        }
        let commits = if count == 1 { "commit" } else { "commits" };
        Ok(Some(format!(
            "it is not merged: no other branch has the work of its {count} {commits}"
        )))
    }

    /// Makes sure that a branch for the worktree exists at the saved commit, and returns its name.
    /// That is another one if the old name has been put to other use.
    pub fn bring_back(&self, repo: &Repo, git: &GitProgram) -> Result<String> {
        // A killed removal's git may still be deleting the branch.
        let turn = BranchTurn::take(repo, git)?;
        let repo = &repo.reopen()?;
        let spare = format!("{}-restored", self.name.replace('/', "-"));
        let (mut name, mut attempt) = (self.name.clone(), 1);
        while !self.can_be_called(repo, &name)? {
            name = match attempt {
                1 => spare.clone(),
                _ => format!("{spare}-{attempt}"),
            };
            attempt += 1;
        }
        if let (Some(tip), None) = (&self.tip, repo.refs().find(full(&name))?) {
            let args = [
                "update-ref",
                "-m",
                "gitward: restore",
                &full(&name),
                tip,
                "",
            ];
            turn.run(&name, git.without_hooks(repo.location.top())?.args(args))?;
        }
        if name == self.name && Self::take(repo, name.clone())?.config.is_empty() {
            for (key, value) in &self.config {
                let key = format!("branch.{name}.{key}");
                turn.configure(&["--add", "--", &key, &value.0.to_str_lossy()])?;
            }
        }
        Ok(name)
    }

    fn can_be_called(&self, repo: &Repo, name: &str) -> Result<bool> {
        let wanted = full(name);
        let collides = repo.refs().all()?.iter().any(|it| {
            (it.name == wanted && (it.symbolic || Some(it.id) != self.tip()))
                || are_nested(&it.name, wanted.as_bytes())
        });
        Ok(!collides && repo.worktree_using(name)?.is_none())
    }
}

pub(super) fn full(branch: &str) -> String {
    format!("refs/heads/{branch}")
}
