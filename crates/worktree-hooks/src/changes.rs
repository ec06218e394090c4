//! The work in one worktree.

use std::ops::Not;

use gitward_core_git::{self as git, PorcelainEntry, Repo, RepoPath, Worktree, printed_folder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Workspace};

/// Which worktree's status to read.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct StatusRequest {
    /// A path from list_worktrees.
    pub worktree_path: String,
}

/// What `git status --porcelain --untracked-files=all` shows.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorktreeStatus {
    /// The worktree's root.
    pub worktree_path: String,
    /// The changed files, and then the untracked ones.
    pub files: Vec<FileStatus>,
}

/// A changed or untracked file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileStatus {
    /// The file; after a rename, its new path.
    pub path: RepoPath,
    /// Its path before a rename.
    pub original_path: Option<RepoPath>,
    /// Whether a commit made now would hold a change to it.
    pub staged: bool,
    /// `indexStatus` if it is staged, and otherwise `workTreeStatus`.
    pub status: char,
    /// git's first letter: the index against `HEAD`.
    pub index_status: char,
    /// git's second letter: the file against the index.
    pub work_tree_status: char,
    /// Whether it has an unresolved conflict.
    pub conflicted: bool,
    /// Set if it was touched, and only its filter program could tell whether it changed.
    #[serde(skip_serializing_if = "Not::not")]
    pub maybe_modified: bool,
}

/// Which changes to show.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct DiffRequest {
    /// A path from list_worktrees.
    pub worktree_path: String,
    /// Only this file or folder.
    pub file_path: Option<String>,
    /// Compare against the merge base with this ref, instead of HEAD.
    pub base: Option<String>,
}

/// A worktree's files against a commit.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorktreeDiff {
    /// The new side, which is always `WORKING`.
    pub commit: &'static str,
    /// The ref that was asked for, or `HEAD`.
    pub base: String,
    /// The commit that was compared against, if a ref was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge_base: Option<String>,
    /// The file or folder that was asked for.
    pub file_path: Option<String>,
    /// The patch of the tracked files, staged or not.
    pub diff: String,
    /// The files that git does not track. They are not in the patch.
    pub untracked: Vec<RepoPath>,
    /// Changed files of over 64 MiB. They are not in the patch.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub too_large: Vec<RepoPath>,
    /// Set if some text was not UTF-8.
    #[serde(skip_serializing_if = "Not::not")]
    pub lossy: bool,
}

impl Workspace {
    /// Lists a worktree's changed and untracked files.
    pub fn worktree_status(&self, request: &StatusRequest) -> Result<WorktreeStatus> {
        let worktree = self.find_worktree(&request.worktree_path)?;
        Ok(WorktreeStatus {
            worktree_path: printed_folder(&worktree.path),
            files: self.changed_files(&worktree)?,
        })
    }

    /// Shows a worktree's uncommitted changes, or with a base all that was done since it forked.
    pub fn worktree_diff(&self, request: &DiffRequest) -> Result<WorktreeDiff> {
        let repo = self.open(&self.find_worktree(&request.worktree_path)?)?;
        repo.at_one_moment(|| Self::diff_of(&repo, request))
    }

    fn diff_of(repo: &Repo, request: &DiffRequest) -> Result<WorktreeDiff> {
        let scope = repo.path(request.file_path.as_deref().unwrap_or("."))?;
        let base = request.base.as_deref();
        let merge_base = base.map(|base| merge_base(repo, base)).transpose()?;
        let diff = repo.diff_everything(&git::DiffRequest {
            from: Some(merge_base.as_deref().unwrap_or("HEAD").to_owned()),
            path: request.file_path.clone(),
            ..git::DiffRequest::default()
        })?;
        let untracked = (repo.porcelain_status()?.into_iter().map(FileStatus::from))
            .filter(|file| file.is_untracked() && scope.contains(&file.path));
        let too_large = diff.files.into_iter().filter(|file| file.too_large);
        Ok(WorktreeDiff {
            commit: "WORKING",
            base: base.unwrap_or("HEAD").to_owned(),
            merge_base,
            file_path: request.file_path.clone(),
            diff: diff.patch,
            untracked: untracked.map(|file| file.path).collect(),
            too_large: too_large.map(|file| file.change.path).collect(),
            lossy: diff.lossy,
        })
    }

    pub(crate) fn changed_files(&self, worktree: &Worktree) -> Result<Vec<FileStatus>> {
        let entries = self.open(worktree)?.porcelain_status()?;
        Ok(entries.into_iter().map(FileStatus::from).collect())
    }
}

fn merge_base(repo: &Repo, base: &str) -> Result<String> {
    let other = repo.resolve_commit(base)?;
    let bases = match repo.refs().head()?.id {
        Some(head) => repo.merge_bases(head, other)?,
        None => Vec::new(),
    };
    (bases.first().map(ToString::to_string)).ok_or_else(|| Error::NoMergeBase(base.to_owned()))
}

impl FileStatus {
    pub(crate) fn is_untracked(&self) -> bool {
        self.index_status == '?'
    }
}

impl From<PorcelainEntry> for FileStatus {
    fn from(entry: PorcelainEntry) -> Self {
        let staged = !entry.conflicted && !matches!(entry.index, ' ' | '?');
        Self {
            path: entry.path,
            original_path: entry.original_path,
            staged,
            status: if staged { entry.index } else { entry.worktree },
            index_status: entry.index,
            work_tree_status: entry.worktree,
            conflicted: entry.conflicted,
            maybe_modified: entry.maybe_modified,
        }
    }
}
