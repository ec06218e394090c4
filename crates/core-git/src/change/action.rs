//! The changes that can be asked for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A change, as it was asked for. Nothing in it has been checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// As `git add`.
    Stage(PathsRequest),
    /// As `git reset -- PATHS`.
    Unstage(PathsRequest),
    /// As `git commit`.
    Commit(CommitRequest),
    /// As `git branch` or `git switch --create`.
    CreateBranch(BranchRequest),
    /// As `git stash push` or `git stash pop`.
    Stash(StashRequest),
    /// Settles conflicted files and stages them.
    ResolveConflict(ResolveRequest),
    /// As `--continue` of the unfinished operation.
    Continue,
    /// As its `--skip`.
    Skip,
    /// As its `--abort`.
    Abort,
}

impl Action {
    /// One word for it, such as `create_branch`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stage(_) => "stage",
            Self::Unstage(_) => "unstage",
            Self::Commit(_) => "commit",
            Self::CreateBranch(_) => "create_branch",
            Self::Stash(_) => "stash",
            Self::ResolveConflict(_) => "resolve_conflict",
            Self::Continue => "continue",
            Self::Skip => "skip",
            Self::Abort => "abort",
        }
    }
}

/// Which files to stage or unstage.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PathsRequest {
    /// Files or folders; "." is all.
    pub paths: Vec<String>,
}

/// What to commit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommitRequest {
    /// The full message.
    pub message: String,
    /// Stage these first.
    #[serde(default)]
    pub paths: Vec<String>,
}

/// Which branch to create.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BranchRequest {
    /// Its name.
    pub name: String,
    /// Start. Default: HEAD.
    pub from: Option<String>,
    /// Check it out.
    #[serde(default)]
    pub switch: bool,
}

/// What to do with the stash.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StashRequest {
    /// Default: save.
    pub action: StashAction,
    /// Label to save under.
    pub message: Option<String>,
    /// Save untracked files too.
    pub include_untracked: bool,
    /// Id to pop. Default: this worktree's newest.
    pub stash: Option<String>,
}

/// The two things that are done with a stash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StashAction {
    /// Set the uncommitted edits aside.
    #[default]
    Save,
    /// Bring them back.
    Pop,
}

/// How to settle one conflicted file, or several.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ResolveRequest {
    /// One file, with take or content.
    pub path: Option<String>,
    /// Version to keep.
    pub take: Option<Side>,
    /// The whole new text.
    pub content: Option<String>,
    /// Several files instead.
    pub files: Vec<Resolution>,
    /// Then continue the operation.
    #[serde(rename = "continue")]
    pub then_continue: bool,
}

/// How to settle one of several files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resolution {
    /// The file.
    pub path: String,
    /// Version to keep.
    pub take: Option<Side>,
    /// The whole new text.
    pub content: Option<String>,
}

/// A version of a conflicted file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// That of `HEAD`.
    Ours,
    /// That of the commit being brought in.
    Theirs,
    /// The file on disk.
    Working,
    /// None: the file goes.
    Delete,
}
