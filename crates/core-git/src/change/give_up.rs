//! Planning a skip or an abort, and saying what its reset throws away.

use std::collections::BTreeSet;

use gix::ObjectId;

use super::step::GitStep;
use super::uncommitted::{Uncommitted, refuse_edits};
use super::unfinished::{Backend, LABELS, Unfinished};
use super::{ChangeError, Plan, Result, hooks};
use crate::diff::{Place, Unstored};
use crate::objects::Delta;
use crate::recovery::RefChange;
use crate::{Repo, RepoPath};

impl Repo {
    pub(super) fn plan_skip(&self, plan: &mut Plan) -> Result<()> {
        let unfinished = Unfinished::find(self, "skip")?;
        let mut now = Uncommitted::read(self)?;
        if unfinished.backend == Backend::Merge {
            return Err(ChangeError::refused(
                "cannot_skip",
                "a merge has no steps to skip",
                "Resolve it and continue, or abort it.",
            ));
        }
        if unfinished.backend == Backend::Picks
            && unfinished.commit().is_none()
            && unfinished.has_head_moved(&now)
        {
            return Err(ChangeError::refused(
                "cannot_skip",
                "the step that stopped has been committed already",
                "Continue instead.",
            ));
        }
        unfinished.refuse_unborn(&now)?;
        plan.preview.summary = format!("Skip a step of {}", unfinished.in_words());
        plan.preview.destructive = true;
        let step = unfinished.pending_step(&now)?;
        (plan.preview.losses).extend(step.map(|step| format!("this step's work on {step}")));
        unfinished.plan_reset(plan, &mut now)?;
        if let Some(head) = unfinished.noted("amend").filter(|id| now.head == Some(*id))
            && unfinished.is_deep_in_chain()
            && unfinished.can_close_chain()
        {
            // git would tidy this message by stripping every line that looks like a comment.
            plan.then(GitStep::new("reset", ["--hard", "--quiet"]));
            unfinished.commit_verbatim(plan, unfinished.message_so_far(head)?)?;
        }
        unfinished.cover(plan, RefChange::Extends)?;
        unfinished.plan_remaining(plan, &now, "--skip")
    }

    pub(super) fn plan_abort(&self, plan: &mut Plan) -> Result<()> {
        let unfinished = Unfinished::find(self, "abort")?;
        let mut now = Uncommitted::read(self)?;
        unfinished.refuse_unborn(&now)?;
        plan.preview.summary = format!("Abort {}", unfinished.in_words());
        plan.preview.destructive = true;
        if unfinished.has_head_moved(&now) {
            const KEPT: &str =
                "HEAD has moved since it stopped, so commits and files stay as they are";
            plan.preview.summary.push_str(&format!(". {KEPT}"));
            plan.review(|_, outcome| {
                outcome.notes.push(format!("{KEPT}."));
                Ok(())
            });
        } else {
            let start = unfinished.start(&now)?;
            plan.depends_on(start);
            unfinished.plan_reset(plan, &mut now)?;
            now.plan_writes(plan, &self.deltas_between(now.head, start)?)?;
            for commit in unfinished.commits_made(&now, start)? {
                plan.preview.losses.push(self.commit_in_words(commit));
            }
        }
        unfinished.cover(plan, RefChange::Rewrites)?;
        plan.then(unfinished.git("--abort"));
        Ok(())
    }
}

impl Unfinished<'_> {
    fn refuse_unborn(&self, now: &Uncommitted<'_>) -> Result<()> {
        if self.backend == Backend::Picks && now.head.is_none() {
            return Err(ChangeError::refused(
                "unborn_branch",
                "git cannot go back to a branch that has no commit",
                "Resolve the conflicts and continue.",
            ));
        }
        Ok(())
    }

    /// Whether git would take the commits since the stop for the user's own, and not rewind.
    fn has_head_moved(&self, now: &Uncommitted<'_>) -> bool {
        let is_guarded = match self.backend {
            Backend::Picks => self.state.has("head"),
            Backend::Patches => !self.is_rebase(),
            Backend::Merge | Backend::Todo => false,
        };
        is_guarded && (self.state.has("dirtyindex") || self.noted("abort-safety") != now.head)
    }

    /// The commit that an abort goes back to.
    fn start(&self, now: &Uncommitted<'_>) -> Result<Option<ObjectId>> {
        Ok(match self.backend {
            _ if self.is_rebase() => self.noted("orig-head"),
            Backend::Patches => self.repo.refs().find("ORIG_HEAD")?,
            Backend::Picks => self.noted("head").or(now.head),
            Backend::Merge | Backend::Todo => now.head,
        })
    }

    /// The commits that going back to `start` leaves behind, newest first.
    fn commits_made(
        &self,
        now: &Uncommitted<'_>,
        start: Option<ObjectId>,
    ) -> Result<Vec<ObjectId>> {
        let (repo, refs) = (self.repo, self.repo.refs());
        let labels = refs.list(LABELS, &mut Default::default())?;
        let mut tips: Vec<_> = labels.iter().map(|label| label.id).collect();
        if let Some(branch) = self.rebased_branch() {
            tips.extend(refs.find(branch)?);
        }
        tips.extend(now.head);
        let (mut made, mut seen) = (Vec::new(), BTreeSet::new());
        'walk: while let Some(commit) = tips.pop() {
            for kept in start.into_iter().chain(self.noted("onto")) {
                if repo.is_ancestor(commit, kept)? {
                    continue 'walk;
                }
            }
            if seen.insert(commit) {
                made.push(commit);
                tips.extend(repo.parents(commit)?);
            }
        }
        Ok(made)
    }

    /// Shows the return of the index and files to `HEAD`, and updates `now` to it. A rebase resets
    /// every tracked file. The others leave alone a file whose only edits are unstaged.
    fn plan_reset(&self, plan: &mut Plan, now: &mut Uncommitted<'_>) -> Result<()> {
        let mut paths: BTreeSet<_> = now.staged.keys().chain(&now.conflicted).cloned().collect();
        paths.extend(now.index.intended());
        if self.is_rebase() {
            paths.extend(now.edited.iter().chain(&now.unsure).cloned());
        } else {
            let is_only_announced = |path: &&RepoPath| now.index.content_of(path).is_none();
            paths.extend(now.edited.iter().filter(is_only_announced).cloned());
            // A file that was only touched would otherwise count as edited, and stop the reset.
            plan.then(GitStep::new(
                "update-index",
                ["-q", "--unmerged", "--refresh"],
            ));
        }
        let (mut deltas, mut unstored) = (Vec::new(), Unstored::default());
        for path in paths {
            let (old, new) = (now.on_disk(&path)?, now.in_head(&path)?);
            let is_edited = now.edited.remove(&path);
            if is_edited && old.is_some() && !self.is_rebase() {
                refuse_edits([&path])?;
            }
            let losses = &mut plan.preview.losses;
            if now.conflicted.contains(&path) {
                losses.extend(now.hand_edits(&path)?);
            } else if is_edited {
                losses.push(format!("the unstaged edits to {path}"));
            } else if now.unsure.contains(&path) {
                losses.push(format!("any unstaged edits to {path}"));
            }
            if let Some(staged) = now.staged.get(&path)
                && !now.is_merge_result(&path, *staged)?
            {
                losses.push(format!("the staged changes or resolution in {path}"));
            }
            unstored.add_from_disk(&path, old);
            deltas.push(Delta { path, old, new });
        }
        now.plan_writes(plan, &deltas)?;
        deltas.retain(|delta| delta.old != delta.new);
        plan.show_unstored(self.repo, &deltas, Place::Stored, &unstored)?;
        plan.runs_hooks(self.repo, hooks::ON_INDEX_WRITE)
    }
}
