//! The short form in which lists show a commit.

use gix::ObjectId;
use schemars::JsonSchema;
use serde::Serialize;

use super::Mailmap;
use crate::text::decode;
use crate::{Repo, Result};

/// A commit in a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct CommitSummary {
    /// The full id.
    pub id: String,
    /// The author's name, after the mailmap.
    pub author: String,
    /// The author's date, in ISO 8601 with its own offset.
    pub date: String,
    /// The message's first paragraph, on one line.
    pub subject: String,
}

impl Repo {
    pub(crate) fn summarize(
        &self,
        id: ObjectId,
        mailmap: &Mailmap,
        lossy: &mut bool,
    ) -> Result<CommitSummary> {
        let commit = self.objects.commit(id)?;
        let author = commit.author();
        Ok(CommitSummary {
            id: id.to_string(),
            author: decode(mailmap.resolve(author.name, author.email).0, lossy),
            date: author.iso_date(),
            subject: decode(&commit.subject(), lossy),
        })
    }
}
