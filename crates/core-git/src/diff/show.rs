//! One commit in full.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::FileChange;
use super::changed::Changed;
use super::compare::{Comparer, Detail};
use super::sides::Sides;
use crate::objects::Signature;
use crate::text::{decode, is_false};
use crate::{Repo, RepoPath, Result};

/// Which commit to show.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowRequest {
    /// Id, branch, tag or a form such as HEAD~2.
    pub commit: String,
}

/// A commit and what it changed. Names and emails have been through the mailmap.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CommitDetails {
    /// The full id.
    pub id: String,
    /// The author's name.
    pub author: String,
    /// The author's email.
    pub email: String,
    /// The author's date, in ISO 8601 with its own offset.
    pub date: String,
    /// The committer's name.
    pub committer: String,
    /// The committer's email.
    pub committer_email: String,
    /// The committer's date.
    pub committer_date: String,
    /// The whole message.
    pub message: String,
    /// The parents' full ids.
    pub parents: Vec<String>,
    /// The changes against the first parent.
    pub files: Vec<FileChange>,
    /// Set if some text was not UTF-8.
    #[serde(skip_serializing_if = "is_false")]
    pub lossy: bool,
}

impl Repo {
    /// Describes a commit as `git show --numstat --first-parent` does.
    pub fn show_commit(&self, request: &ShowRequest) -> Result<CommitDetails> {
        let id = self.resolve_commit(&request.commit)?;
        let commit = self.objects.commit(id)?;
        let before = self
            .objects
            .tree_or_empty(commit.parents.first().copied())?;
        let changed = Changed::find(
            self,
            Sides::Trees(before, commit.tree),
            &RepoPath::default(),
        )?;
        let comparer = Comparer::new(self, changed.new_side, None, Detail::Counts)?;
        let (files, _) = comparer.compare_all(&changed.files)?;

        let mailmap = self.mailmap()?;
        let mut lossy = false;
        let message = decode(commit.message(), &mut lossy);
        let mut describe = |who: Signature<'_>| {
            let (name, email) = mailmap.resolve(who.name, who.email);
            (
                decode(name, &mut lossy),
                decode(email, &mut lossy),
                who.iso_date(),
            )
        };
        let (author, email, date) = describe(commit.author());
        let (committer, committer_email, committer_date) = describe(commit.committer());
        Ok(CommitDetails {
            id: id.to_string(),
            author,
            email,
            date,
            committer,
            committer_email,
            committer_date,
            message,
            parents: commit.parents.iter().map(ToString::to_string).collect(),
            files,
            lossy,
        })
    }
}
