//! Asking for a diff.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changed::Changed;
use super::compare::{Comparer, Detail};
use super::sides::Sides;
use super::{Change, FileChange, patch};
use crate::text::{decode, is_false};
use crate::{Repo, RepoPath, Result};

/// What to compare. With nothing set: the work tree against the index.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DiffRequest {
    /// Compare the index against HEAD (or `from`).
    pub staged: bool,
    /// Old commit, or a range (a..b, a...b). Alone: against the work tree.
    pub from: Option<String>,
    /// New commit.
    pub to: Option<String>,
    /// Only this file or folder.
    pub path: Option<String>,
    /// Default 3.
    pub context_lines: Option<u32>,
    /// Leave out the patch.
    pub stat_only: bool,
}

/// The differences between two versions.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diff {
    /// The changed files, in git's order.
    pub files: Vec<FileChange>,
    /// What `git diff` prints by default. Empty with `stat_only`.
    pub patch: String,
    /// The changes that `.ffignore` matches. They are in neither `files` nor `patch`.
    pub expected: Vec<Change>,
    /// Set if some text was not UTF-8, so that the patch may not apply.
    #[serde(skip_serializing_if = "is_false")]
    pub lossy: bool,
}

impl Repo {
    /// Compares as `git diff` does, setting aside the uncommitted changes that `.ffignore` matches.
    ///
    /// Before the first commit, `HEAD` stands for the empty tree. A conflicted file in the work tree
    /// is compared with our side of the conflict, so its patch shows the markers and still applies.
    pub fn diff(&self, request: &DiffRequest) -> Result<Diff> {
        self.compare_steadily(request, |sides, scope| {
            Changed::find_apart(self, sides, scope)
        })
    }

    /// Like [`diff`](Self::diff), but takes no notice of `.ffignore`.
    pub fn diff_everything(&self, request: &DiffRequest) -> Result<Diff> {
        self.compare_steadily(request, |sides, scope| {
            Ok((Changed::find(self, sides, scope)?, Vec::new()))
        })
    }

    fn compare_steadily(
        &self,
        request: &DiffRequest,
        find: impl Fn(Sides, &RepoPath) -> Result<(Changed, Vec<Change>)>,
    ) -> Result<Diff> {
        let compare = || {
            let sides = Sides::resolve(self, request)?;
            let (changed, expected) = find(sides, &self.scope(request.path.as_deref())?)?;
            self.describe(&changed, expected, request)
        };
        match request.to {
            Some(_) => compare(),
            None => self.read_steadily(compare),
        }
    }

    fn describe(
        &self,
        changed: &Changed,
        expected: Vec<Change>,
        request: &DiffRequest,
    ) -> Result<Diff> {
        let detail = if request.stat_only {
            Detail::Counts
        } else {
            Detail::Patch
        };
        let comparer = Comparer::new(self, changed.new_side, request.context_lines, detail)?;
        let (files, sections) = comparer.compare_all(&changed.files)?;
        let mut lossy = false;
        // A patch can be many megabytes, and is nearly always valid as it is.
        let patch = String::from_utf8(patch::assemble(self, sections)?)
            .unwrap_or_else(|invalid| decode(invalid.as_bytes(), &mut lossy));
        Ok(Diff {
            files,
            patch,
            expected,
            lossy,
        })
    }
}
