//! What a worktree holds that `HEAD` does not, as the planners of unfinished operations see it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gix::ObjectId;

use super::checkout::{edited_on_disk, refuse_overwriting};
use super::preview::some_of;
use super::{ChangeError, Plan, Result};
use crate::objects::{Delta, Entry, Mode};
use crate::worktree::Index;
use crate::{Repo, RepoPath};

/// The index and the tracked files, read once for a plan. A planner updates it with what its steps
/// will do, so that the next planner starts from there.
pub(super) struct Uncommitted<'repo> {
    pub repo: &'repo Repo,
    pub head: Option<ObjectId>,
    pub head_tree: ObjectId,
    pub index: Arc<Index>,
    /// What the index has where it differs from `HEAD`, without the conflicted paths.
    pub staged: BTreeMap<RepoPath, Option<Entry>>,
    /// The files that differ from the index, without submodules and conflicted paths.
    pub edited: BTreeSet<RepoPath>,
    /// The files whose stored content only a filter program could tell.
    pub unsure: BTreeSet<RepoPath>,
    pub conflicted: BTreeSet<RepoPath>,
    /// What is on disk where it differs from `HEAD`.
    on_disk: BTreeMap<RepoPath, Option<Entry>>,
    /// The tree that git's last merge wrote to disk, conflict markers included.
    auto_merge: Option<ObjectId>,
}

impl<'repo> Uncommitted<'repo> {
    pub fn read(repo: &'repo Repo) -> Result<Self> {
        let everything = &RepoPath::default();
        let head = repo.refs().head()?.id;
        let head_tree = repo.objects.tree_or_empty(head)?;
        let staged = repo.diff_tree_to_index(head_tree, everything)?;
        let unstaged = repo.diff_index_to_worktree(everything)?;
        let on_disk = repo.diff_tree_to_worktree(head_tree, everything)?;
        let new_sides = |deltas: Vec<Delta>| deltas.into_iter().map(|it| (it.path, it.new));
        let is_file = |delta: &Delta| delta.old.is_none_or(|old| old.mode != Mode::Commit);
        let auto_merge = repo.refs().find("AUTO_MERGE")?;
        Ok(Self {
            repo,
            head,
            head_tree,
            index: repo.index()?,
            staged: new_sides(staged.deltas).collect(),
            edited: (unstaged.deltas.into_iter().filter(is_file))
                .map(|delta| delta.path)
                .collect(),
            unsure: on_disk.maybe_modified.into_iter().collect(),
            conflicted: on_disk.conflicted.into_iter().collect(),
            on_disk: new_sides(on_disk.deltas).collect(),
            auto_merge: auto_merge.filter(|tree| repo.objects.tree(*tree).is_ok()),
        })
    }

    pub fn in_head(&self, path: &RepoPath) -> Result<Option<Entry>> {
        Ok(self.repo.objects.file_at(self.head_tree, path)?)
    }

    /// What is at a tracked path. An unsure file has the id of its unfiltered content.
    pub fn on_disk(&self, path: &RepoPath) -> Result<Option<Entry>> {
        if !self.unsure.contains(path) {
            return (self.on_disk.get(path)).map_or_else(|| self.in_head(path), |found| Ok(*found));
        }
        Ok(self
            .repo
            .additions(vec![path.clone()])?
            .pop()
            .and_then(|it| it.new))
    }

    /// Whether `entry` is known to be what git's own merge left at `path`, and so nobody's work.
    pub fn is_merge_result(&self, path: &RepoPath, entry: Option<Entry>) -> Result<bool> {
        (self.auto_merge).map_or(Ok(false), |tree| {
            Ok(self.repo.objects.file_at(tree, path)? == entry)
        })
    }

    /// What replacing a conflicted file would throw away, in words.
    pub fn hand_edits(&self, path: &RepoPath) -> Result<Option<String>> {
        let Some(file) = self.on_disk(path)?.filter(|file| file.mode != Mode::Commit) else {
            return Ok(None);
        };
        let is_a_side = (self.index.stages(path).iter()).any(|stage| stage.id == file.id);
        if is_a_side || self.is_merge_result(path, Some(file))? {
            return Ok(None);
        }
        let is_certain = self.auto_merge.is_some() && !self.unsure.contains(path);
        let which = if is_certain { "the" } else { "any" };
        Ok(Some(format!("{which} hand edits to the conflicted {path}")))
    }

    /// Notes that the plan stages `entry` at the conflicted `path`.
    pub fn resolve(&mut self, path: &RepoPath, entry: Option<Entry>) -> Result<()> {
        self.conflicted.remove(path);
        if entry != self.in_head(path)? {
            self.staged.insert(path.clone(), entry);
        }
        Ok(())
    }

    /// Notes that git will make these changes on disk. It stops at an edit or an untracked file in
    /// their way, so that is refused.
    pub fn plan_writes(&self, plan: &mut Plan, deltas: &[Delta]) -> Result<()> {
        if deltas.is_empty() {
            return Ok(());
        }
        let pending = self.repo.pending(self.head, true)?;
        let stays =
            |path: &RepoPath| self.edited.contains(path) || self.index.stages(path).is_empty();
        refuse_overwriting(deltas, edited_on_disk(&pending).filter(stays))?;
        plan.writes(self.repo, deltas, &BTreeSet::new())
    }
}

impl Repo {
    /// The files that differ between two commits. `None` stands for no files at all.
    pub(super) fn deltas_between(
        &self,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
    ) -> Result<Vec<Delta>> {
        let (old, new) = (
            self.objects.tree_or_empty(old)?,
            self.objects.tree_or_empty(new)?,
        );
        Ok(self.objects.diff_trees(old, new, &RepoPath::default())?)
    }
}

/// Refuses if there are any such files.
pub(super) fn refuse_edits<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Result<()> {
    some_of(paths).map_or(Ok(()), |files| {
        Err(ChangeError::refused(
            "unstaged_changes",
            format!("git will not go on while these files have unstaged edits: {files}"),
            "Stage the edits or take them back, and ask again.",
        ))
    })
}

/// Refuses if any file was added with `git add -N`, which keeps git from doing `what`.
pub(super) fn refuse_intents(index: &Index, what: &str) -> Result<()> {
    some_of(index.intended()).map_or(Ok(()), |files| {
        Err(ChangeError::refused(
            "intent_to_add",
            format!("git cannot {what} with {files} added by `git add -N`"),
            "Stage or unstage that first.",
        ))
    })
}
