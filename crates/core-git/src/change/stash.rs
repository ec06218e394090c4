//! Setting edits aside and bringing them back, as `git stash push` and `git stash pop` do.

use std::collections::BTreeSet;

use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::checkout::{edited_on_disk, refuse_overwriting};
use super::commit::refuse_conflicts;
use super::preview::{STORING, count_files};
use super::step::{GitStep, Step};
use super::uncommitted::refuse_intents;
use super::{ChangeError, Plan, Result, StashAction, StashRequest, hooks, message};
use crate::diff::{Place, Renames};
use crate::objects::{Delta, Mode};
use crate::recovery::StashChange;
use crate::worktree::Index;
use crate::{Error, Repo, RepoPath};

/// The label is an argument of git, and every platform has room for this much.
const LONGEST_LABEL: usize = 8000;

impl Repo {
    pub(super) fn plan_stash(&self, plan: &mut Plan, request: &StashRequest) -> Result<()> {
        plan.runs_hooks(self, hooks::ON_INDEX_WRITE)?;
        match (request.action, request.stash.as_deref()) {
            (StashAction::Save, None) => self.plan_save(plan, request),
            (StashAction::Save, Some(_)) => {
                Err(Error::invalid("stash", "is only for the action `pop`").into())
            }
            (StashAction::Pop, Some(id)) => self.plan_pop(plan, self.stash_entry(id)?),
            (StashAction::Pop, None) => self.plan_pop(plan, self.newest_own_stash()?),
        }
    }

    fn plan_save(&self, plan: &mut Plan, request: &StashRequest) -> Result<()> {
        let label = request.message.as_deref().filter(|label| !label.is_empty());
        message::check_text(label.unwrap_or_default(), LONGEST_LABEL)?;
        let head = self.check_stashable()?;
        let edits = self.edits_to_stash(plan, head, request.include_untracked)?;
        if edits.is_empty() {
            return Err(ChangeError::refused(
                "nothing_to_do",
                "there are no changes to stash",
                "Untracked files are saved only with `include_untracked`.",
            ));
        }
        plan.show_deltas(self, &edits, Place::Worktree)?;
        plan.preview.summary = format!("Stash {}", count_files(plan.preview.files.len()));
        plan.preview.message = label.map(str::to_owned);
        plan.runs_filters(self, &edits, STORING)?;
        let resets: Vec<_> = edits.iter().map(Delta::reversed).collect();
        plan.writes(
            self,
            &resets,
            &edits.iter().map(|edit| &edit.path).collect(),
        )?;
        plan.footprint.stash = Some(StashChange::Adds);
        let mut args = vec!["push".to_owned()];
        args.extend(
            request
                .include_untracked
                .then(|| "--include-untracked".to_owned()),
        );
        args.extend(label.map(|label| format!("--message={label}")));
        plan.then(GitStep::new("stash", args));
        let (earlier, began) = (self.stash_list()?, jiff::Timestamp::now().as_second());
        plan.review(move |after, outcome| {
            outcome.stash = (after.claim_stash(head, &earlier, began)?).map(|id| id.to_string());
            if outcome.stash.is_none() {
                outcome
                    .notes
                    .push("git found no changes to save.".to_owned());
            }
            Ok(())
        });
        Ok(())
    }

    /// Refuses a state that git cannot stash, and returns the commit that is checked out.
    fn check_stashable(&self) -> Result<ObjectId> {
        self.refuse_during_operation("a stash")?;
        refuse_conflicts(&self.conflicted()?)?;
        refuse_intents(&*self.index()?, "stash")?;
        self.refs().head()?.id.ok_or_else(|| {
            let problem = "git cannot stash before the first commit";
            ChangeError::refused("no_commits", problem, "Commit first.")
        })
    }

    /// How the files that a stash would take differ from `head`.
    fn edits_to_stash(&self, plan: &mut Plan, head: ObjectId, all: bool) -> Result<Vec<Delta>> {
        let (tree, everything) = (self.objects.commit(head)?.tree, RepoPath::default());
        let staged = self.diff_tree_to_index(tree, &everything)?.deltas;
        let mut addable = self.addable(&everything)?;
        // A file that has left the index is still saved as it is on disk.
        let removed = staged.iter().filter(|delta| delta.new.is_none());
        addable
            .tracked
            .extend(removed.map(|delta| delta.path.clone()));
        if all {
            let files = addable.untracked.into_iter();
            addable
                .tracked
                .extend(files.filter(|path| !path.as_bstr().ends_with(b"/")));
        }
        let on_disk = self.additions(addable.tracked)?;
        plan.depends_on(&staged);
        let mut edits = self.overlay(tree, staged.clone(), &on_disk)?;
        // Where the disk undoes a staged change, that change is what the stash holds.
        edits.retain(|edit| edit.old != edit.new);
        let mut edits = self.overlay(tree, staged, &edits)?;
        let is_submodule = |edit: &Delta| {
            edit.new
                .or(edit.old)
                .is_some_and(|at| at.mode == Mode::Commit)
        };
        if edits.iter().all(is_submodule) {
            edits.clear();
        }
        Ok(edits)
    }

    fn plan_pop(&self, plan: &mut Plan, id: ObjectId) -> Result<()> {
        let pending = self.pending(self.refs().head()?.id, true)?;
        refuse_conflicts(&pending.conflicted)?;
        refuse_intents(&pending.index, "pop a stash")?;
        let edits = self.stashed(id)?;
        let writes = self.landing_places(id, &pending.index, &edits)?;
        // Saved untracked files are not merged, so even an ignored or committed file stops them.
        let untracked = self
            .stashed_untracked(id)?
            .into_iter()
            .map(|file| file.path);
        let taken = untracked.filter(|path| matches!(self.stat(path), Ok(Some(_))));
        refuse_overwriting(&edits, taken)?;
        refuse_overwriting(&writes, edited_on_disk(&pending))?;
        plan.show_deltas(self, &edits, Place::Stored)?;
        let (short, subject) = (id.to_hex_with_len(10), self.objects.commit(id)?.subject());
        plan.preview.summary = format!("Pop stash {short} ({})", subject.as_bstr());
        plan.writes(self, &writes, &BTreeSet::new())?;
        plan.may_carry_files(self, &edits)?;
        plan.footprint.stash = Some(StashChange::Takes(id));
        plan.then(GitStep {
            may_conflict: true,
            ..GitStep::new("stash", ["apply", "--quiet", &id.to_string()])
        });
        plan.then(Step::DropStash(id));
        plan.review(move |_, outcome| {
            if !outcome.conflicted.is_empty() {
                let note = format!("The stash met conflicts, so its entry {id} was kept.");
                outcome.notes.push(note);
            }
            Ok(())
        });
        Ok(())
    }

    /// Where a stash's edits are written: at their own paths, and wherever those have moved since.
    fn landing_places(&self, id: ObjectId, index: &Index, edits: &[Delta]) -> Result<Vec<Delta>> {
        let mut writes = edits.to_vec();
        writes.retain(|edit| index.content_of(&edit.path) != edit.new);
        let is_gone = |edit: &&Delta| edit.old.is_some() && index.find(&edit.path).is_none();
        let gone: foldhash::HashSet<_> = edits.iter().filter(is_gone).map(|e| &e.path).collect();
        if !gone.is_empty() {
            let base = self
                .objects
                .tree_or_empty(self.objects.commit(id)?.parents.first().copied())?;
            let since = self.diff_tree_to_index(base, &RepoPath::default())?.deltas;
            let pairs = self.pair_renames(since, Renames::ALWAYS, Place::Stored)?;
            let moved = (pairs.into_iter())
                .filter(|pair| pair.renamed.is_some() && gone.contains(pair.old_path()));
            writes.extend(moved.map(|pair| Delta {
                path: pair.path,
                old: pair.old,
                new: pair.new,
            }));
        }
        Ok(writes)
    }

    /// The edits that a stash commit holds, untracked files included.
    pub(super) fn stashed(&self, id: ObjectId) -> Result<Vec<Delta>> {
        let stash = self.objects.commit(id)?;
        let base = self.objects.tree_or_empty(stash.parents.first().copied())?;
        let mut edits = (self.objects).diff_trees(base, stash.tree, &RepoPath::default())?;
        edits.extend(self.stashed_untracked(id)?);
        Ok(edits)
    }

    fn stashed_untracked(&self, id: ObjectId) -> Result<Vec<Delta>> {
        let files = self
            .objects
            .tree_or_empty(self.objects.commit(id)?.parents.get(2).copied())?;
        let objects = &self.objects;
        Ok(objects.diff_trees(objects.empty_tree(), files, &RepoPath::default())?)
    }
}
