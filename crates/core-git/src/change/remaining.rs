//! Planning the steps that an operation takes after the one that it stopped at.

use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::comments::CommentSwap;
use super::preview::some_of;
use super::step::GitStep;
use super::todo::{Todo, Verb};
use super::uncommitted::Uncommitted;
use super::unfinished::{Backend, LABELS, Unfinished};
use super::{Outcome, Plan, Result, hooks};
use crate::objects::{Delta, Entry, Mode};
use crate::{Repo, RepoPath};

impl Unfinished<'_> {
    /// Has git go on with `option`, from the state that `now` describes.
    pub fn plan_remaining(
        &self,
        plan: &mut Plan,
        now: &Uncommitted<'_>,
        option: &str,
    ) -> Result<()> {
        let mut writes = Vec::new();
        for step in &self.remaining {
            self.plan_step(plan, &mut writes, step, now.head)?;
        }
        if self.backend == Backend::Patches {
            self.add_patches(&mut writes);
        }
        now.plan_writes(plan, &writes)?;
        plan.may_carry_files(self.repo, &writes)?;
        let moved_along = self.state.bytes("update-refs").unwrap_or_default();
        for name in (moved_along.lines()).filter(|line| line.starts_with(b"refs/")) {
            plan.may_rewrite(self.repo, name.into())?;
        }
        self.name_hooks(plan)?;
        let comments = CommentSwap::if_needed(self, option == "--skip")?;
        plan.then(GitStep {
            config: comments.iter().map(CommentSwap::setting).collect(),
            may_conflict: true,
            may_pause: true,
            comments,
            ..self.git(option)
        });
        plan.review(note_stop);
        Ok(())
    }

    fn plan_step(
        &self,
        plan: &mut Plan,
        writes: &mut Vec<Delta>,
        step: &Todo,
        head: Option<ObjectId>,
    ) -> Result<()> {
        let repo = self.repo;
        plan.depends_on(step.commit());
        match step {
            Todo::Apply(verb, commit) => {
                let parent = self.mainline_parent(*commit)?;
                match verb {
                    Verb::Revert => writes.extend(repo.deltas_between(Some(*commit), parent)?),
                    _ => writes.extend(repo.deltas_between(parent, Some(*commit))?),
                }
            }
            Todo::Reset(label) => {
                if let Some(target) = self.labelled(label) {
                    plan.depends_on(target);
                    writes.extend(repo.deltas_between(head, Some(target))?);
                }
            }
            Todo::Merge { heads, .. } => {
                let merged = heads.iter().filter_map(|label| self.labelled(label));
                for (theirs, ours) in merged.filter_map(|theirs| Some((theirs, head?))) {
                    plan.depends_on(theirs);
                    let base = repo.merge_bases(ours, theirs)?.pop();
                    writes.extend(repo.deltas_between(base, Some(theirs))?);
                }
            }
            Todo::Label(label) => plan.may_rewrite(repo, format!("{LABELS}{label}").into())?,
            Todo::Exec(command) => plan.runs(format!("exec {command}")),
            Todo::Dropped | Todo::Other => {}
        }
        Ok(())
    }

    /// The parent that a commit is compared with when it is picked or reverted.
    fn mainline_parent(&self, commit: ObjectId) -> Result<Option<ObjectId>> {
        let options = self.state.text("opts").unwrap_or_default();
        let number = |line: &str| line.trim().strip_prefix("mainline = ")?.parse().ok();
        let mainline: usize = options.lines().find_map(number).unwrap_or(1);
        let commit = self.repo.objects.commit(commit)?;
        Ok(commit.parents.iter().take(mainline).next_back().copied())
    }

    /// `None` for a label that a later step sets: the steps before that cover its files.
    fn labelled(&self, label: &str) -> Option<ObjectId> {
        let names = [format!("{LABELS}{label}"), label.to_owned()];
        (names.iter()).find_map(|name| self.repo.resolve_commit(name).ok())
    }

    fn add_patches(&self, writes: &mut Vec<Delta>) {
        let Some((current, last)) = self.operation.step.zip(self.operation.total) else {
            return;
        };
        let numbers = current.saturating_add(1)..=last;
        for patch in numbers.map_while(|number| self.state.bytes(&format!("{number:04}"))) {
            // What the files will hold is not known, and does not matter here.
            let new = Some(Entry {
                mode: Mode::Blob,
                id: self.repo.config.hash.null(),
            });
            let paths = patch.lines().filter_map(path_in_header);
            writes.extend(paths.map(|path| Delta {
                path,
                old: None,
                new,
            }));
        }
    }

    fn name_hooks(&self, plan: &mut Plan) -> Result<()> {
        let verifies = self.remaining.iter().any(Todo::may_edit_message);
        let commits = self.remaining.iter().any(|step| step.commit().is_some());
        for (applies, names) in [
            (true, hooks::ON_INDEX_WRITE),
            (commits, hooks::ON_REPLAY),
            (verifies, hooks::ON_COMMIT),
            (self.backend == Backend::Patches, hooks::ON_PATCH),
            (self.is_rebase(), hooks::ON_REWRITE),
        ] {
            if applies {
                plan.runs_hooks(self.repo, names)?;
            }
        }
        Ok(())
    }
}

/// The file that a line of a patch names, if it is a header.
fn path_in_header(line: &[u8]) -> Option<RepoPath> {
    let after = |starts: &[&str]| {
        starts
            .iter()
            .find_map(|it| line.strip_prefix(it.as_bytes()))
    };
    if let Some(names) = after(&["diff --git "]) {
        // Two names of different lengths are repeated on lines of their own.
        let (old, new) = names.split_at(names.len() / 2);
        let path = patched_path(old, 1);
        return patched_path(new.strip_prefix(b" ")?, 1).filter(|new| Some(new) == path.as_ref());
    }
    match after(&["rename from ", "rename to ", "copy to "]) {
        Some(name) => patched_path(name, 0),
        None => patched_path(after(&["--- ", "+++ "])?, 1),
    }
}

/// A name in a patch's header without its first `strip` folders, if that lies in the worktree.
fn patched_path(name: &[u8], strip: usize) -> Option<RepoPath> {
    let name = name.split_str("\t").next()?;
    let (name, _) = gix::quote::ansi_c::undo(name.as_bstr()).ok()?;
    let path = name.splitn_str(strip + 1, "/").nth(strip)?;
    let is_inside = !name.starts_with(b"/") && RepoPath::parse(&path.to_str_lossy(), None).is_ok();
    (is_inside && !path.is_empty()).then(|| RepoPath::from_git(path))
}

/// Says why the operation is still unfinished, unless git's own words already do.
fn note_stop(after: &Repo, outcome: &mut Outcome) -> Result<()> {
    if outcome.operation.is_none() {
        return Ok(());
    }
    let rebase = after.state_folder().folder("rebase-merge");
    let done = rebase.and_then(|state| state.text("done"));
    let last = done.as_deref().and_then(|done| done.lines().last());
    let command = last.and_then(|line| line.split_whitespace().next());
    outcome
        .notes
        .extend(match (some_of(after.conflicted()?), command) {
            (Some(files), _) => Some(format!("Stopped at new conflicts in {files}.")),
            (_, Some("edit" | "e")) => {
                Some("Stopped at an `edit` step. Amend, or continue.".into())
            }
            (_, Some("break" | "b")) => {
                Some("Stopped at a `break` step. Continue when ready.".into())
            }
            _ => None,
        });
    Ok(())
}
