//! Taking changes out of the index, as `git reset -- PATHS` does.

use gix::index::entry::Flags;

use super::preview::{count_files, name_some};
use super::selection::{Selection, with_displaced};
use super::step::GitStep;
use super::{ChangeError, PathsRequest, Plan, Result, hooks};
use crate::diff::Place;
use crate::objects::Delta;
use crate::worktree::Index;
use crate::{Repo, RepoPath};

impl Repo {
    pub(super) fn plan_unstage(&self, plan: &mut Plan, request: &PathsRequest) -> Result<()> {
        let (selection, index) = (Selection::parse(self, &request.paths)?, self.index()?);
        for path in selection.paths().filter(|path| !path.is_root()) {
            if index.within(path).next().is_none() && self.stat(path)?.is_none() {
                self.check_committed(path)?;
            }
        }
        let resets = with_displaced(&index, self.resets(&selection, &index)?);
        if resets.is_empty() {
            return Err(ChangeError::refused(
                "nothing_to_do",
                format!("nothing is staged in {}", name_some(&request.paths)),
                "See the status for what is staged.",
            ));
        }
        // The preview shows the changes that leave the index, the way round that they were made.
        let staged = resets.iter().map(Delta::reversed);
        plan.show_deltas(self, &staged.collect::<Vec<_>>(), Place::Stored)?;
        plan.preview.summary = format!("Unstage {}", count_files(plan.preview.files.len()));
        for reset in &resets {
            plan.depends_on_entries(&index, &reset.path);
        }
        plan.preview.losses = self.only_in_index(&index, &resets)?;
        plan.runs_hooks(self, hooks::ON_INDEX_WRITE)?;
        self.add_reset_steps(plan, &index, &resets)
    }

    /// Each selected entry that is not as in `HEAD`, and what it becomes.
    fn resets(&self, selection: &Selection, index: &Index) -> Result<Vec<Delta>> {
        let (tree, scope) = (
            self.objects.tree_or_empty(self.refs().head()?.id)?,
            selection.scope(),
        );
        let staged = self.diff_tree_to_index(tree, &scope)?;
        let intents = (index
            .within(&scope)
            .filter(|at| at.flags.contains(Flags::INTENT_TO_ADD)))
        .map(|entry| RepoPath::from_git(index.path(entry)));
        let paths = (staged.deltas.into_iter().map(|delta| delta.path))
            .chain(staged.conflicted)
            .chain(intents);
        let reset = |path: RepoPath| {
            Ok(Delta {
                old: index.find(&path).map(Index::tree_entry),
                new: self.objects.file_at(tree, &path)?,
                path,
            })
        };
        paths
            .filter(|path| selection.covers(path))
            .map(reset)
            .collect()
    }

    /// What the index alone knows, in words.
    fn only_in_index(&self, index: &Index, resets: &[Delta]) -> Result<Vec<String>> {
        let paths = resets.iter().map(|reset| reset.path.clone()).collect();
        let loss = |Delta { path, old, new }| match old {
            _ if index.is_conflicted(&path) => {
                Some(format!("the record of the conflict in {path}"))
            }
            Some(staged) if new.is_none_or(|on_disk| on_disk.id != staged.id) => Some(format!(
                "the staged version of {path}, which is not the one on disk"
            )),
            _ => None,
        };
        Ok(self
            .additions(paths)?
            .into_iter()
            .filter_map(loss)
            .collect())
    }

    fn add_reset_steps(&self, plan: &mut Plan, index: &Index, resets: &[Delta]) -> Result<()> {
        let entries = Vec::from_iter(resets.iter().map(|reset| (&reset.path, reset.new)));
        plan.then(GitStep {
            // Otherwise git adds a file beside the sparse folder that already holds it.
            config: vec!["index.sparse=false".to_owned()],
            ..GitStep::set_entries(self.config.hash, &entries)
        });
        // Without its flag, a file that was never checked out would count as deleted.
        let sparse = self.sparse_checkout()?;
        let is_skipped = |path: &&RepoPath| match index.find(path) {
            Some(entry) => entry.flags.contains(Flags::SKIP_WORKTREE),
            None => !sparse.includes(path),
        };
        let kept = resets.iter().filter(|reset| reset.new.is_some());
        let skipped: Vec<_> = kept.map(|reset| &reset.path).filter(is_skipped).collect();
        if !skipped.is_empty() {
            plan.then(GitStep::update_index(&["--skip-worktree"], skipped));
        }
        Ok(())
    }
}
