//! Three-way merges in memory, with the verdicts of git's `ort` strategy.
//!
//! A version of the project is a tree with some edits on top (`files`), so a worktree, a virtual
//! merge base and a merge's result need no objects. What each side changed (`changes`) goes into
//! one table of paths (`table`), renames move versions between its rows (`renames`, `folders`), and
//! each row is then settled (`settle`, `content`, `text`).

mod base;
mod changes;
mod contained;
mod content;
mod files;
mod folders;
mod renames;
mod settle;
mod table;
mod text;

use gix::ObjectId;

use crate::objects::Delta;
use crate::{Repo, RepoPath, Result};
use files::Files;
use settle::{Merge, Purpose};

/// One side of a merge: a commit, or a worktree with its uncommitted edits.
pub struct MergeSide<'repo> {
    repo: &'repo Repo,
    /// `None` on a branch with no commit yet.
    commit: Option<ObjectId>,
    files: Files,
}

impl Repo {
    /// A commit, as one side of a merge.
    pub fn commit_side(&self, commit: ObjectId) -> Result<MergeSide<'_>> {
        Ok(MergeSide {
            repo: self,
            commit: Some(commit),
            files: Files::of_commit(self, Some(commit))?,
        })
    }

    /// This worktree as if everything in it were added and committed, but for uncommitted changes
    /// that `.ffignore` expects. A file that needs a filter program is taken as it is on disk.
    pub fn worktree_side(&self) -> Result<MergeSide<'_>> {
        let (commit, everything) = (self.refs().head()?.id, RepoPath::default());
        let committed = Files::of_commit(self, commit)?;
        let ffignore = self.ffignore()?;
        let addable = self.addable(&everything)?;
        let mut paths = addable.tracked;
        paths.extend(addable.untracked);
        paths.retain(|path| !ffignore.matches(path));
        let on_disk = self.additions(paths.iter().map(RepoPath::without_final_slash).collect())?;
        let staged = self.diff_tree_to_index(committed.tree(), &everything)?;

        let is_wanted = |delta: &&Delta| !ffignore.matches_delta(delta);
        let edits = staged.deltas.iter().chain(&on_disk).filter(is_wanted);
        let mut files = committed.with(self, edits.map(|edit| (edit.path.clone(), edit.new)))?;
        for edit in &on_disk {
            files.unstored.add_from_disk(&edit.path, edit.new);
        }
        Ok(MergeSide {
            repo: self,
            commit,
            files,
        })
    }
}

impl MergeSide<'_> {
    /// The paths that would conflict if `theirs`, from the same repository, were merged into this
    /// side, in git's order. Attributes and settings are those of this side's worktree.
    ///
    /// They are the paths that `git merge-tree --write-tree --name-only` lists, without any
    /// `~BRANCH` ending. Where git cannot tell where a renamed folder's new files belong, it fails
    /// without listing a path; the folder or the file is listed here.
    pub fn conflicts_with(&self, theirs: &MergeSide<'_>) -> Result<Vec<RepoPath>> {
        let base = self.repo.merge_base_files(self.commit, theirs.commit)?;
        let merge = Merge {
            repos: [self.repo, self.repo, theirs.repo],
            files: [&base, &self.files, &theirs.files],
            purpose: Purpose::Prediction,
        };
        merge.conflicts()
    }
}
