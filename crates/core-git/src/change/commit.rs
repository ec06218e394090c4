//! Committing what is staged, as `git commit -m` does.

use std::collections::{BTreeMap, BTreeSet};

use gix::ObjectId;

use super::preview::{count_files, some_of};
use super::stage::Staging;
use super::step::GitStep;
use super::{ChangeError, CommitRequest, Plan, Result, hooks, message};
use crate::diff::Place;
use crate::objects::Delta;
use crate::recovery::{RefChange, StashChange};
use crate::{Repo, RepoPath};

/// How far back from `HEAD` the commit is looked for, should a hook have added others.
const MOST_EXTRA_COMMITS: usize = 100;

/// The commit that was shown.
pub(super) struct Expected {
    pub parent: Option<ObjectId>,
    pub message: Vec<u8>,
    pub deltas: Vec<Delta>,
    pub staging: Staging,
    /// How many commits the plan itself may put on top of it.
    pub followers: usize,
}

impl Repo {
    pub(super) fn plan_commit(&self, plan: &mut Plan, request: &CommitRequest) -> Result<()> {
        let message = message::recorded(&self.config, &request.message)?;
        let staging = match request.paths.as_slice() {
            [] => Staging::default(),
            paths => self.plan_staging(plan, paths)?,
        };
        let head = self.refs().head()?;
        let deltas = self.to_be_committed(head.id, &staging)?;
        let is_merge = self.state_folder().has("MERGE_HEAD");
        if deltas.is_empty() && !is_merge {
            return Err(ChangeError::refused(
                "nothing_to_do",
                "nothing is staged, so the commit would be empty",
                "Stage some changes first, or name them in `paths`.",
            ));
        }
        plan.show_deltas(self, &deltas, Place::Worktree)?;
        plan.preview.summary = format!(
            "Commit {} on {}{}",
            count_files(plan.preview.files.len()),
            head.branch_name().as_deref().unwrap_or("a detached HEAD"),
            if is_merge {
                ", concluding the merge"
            } else {
                ""
            },
        );
        plan.preview.message = Some(message.clone());
        plan.runs_hooks(self, hooks::ON_COMMIT)?;
        if self.config.boolean("commit.gpgSign") == Some(true) {
            plan.runs("the signing program (commit.gpgSign)".to_owned());
        }
        plan.footprint
            .refs
            .extend(head.branch.map(RefChange::Extends));
        // Concluding a merge brings back the edits that it set aside, or else stashes them.
        if let Some(autostash) = self.refs().find("MERGE_AUTOSTASH")? {
            plan.footprint.stash = Some(StashChange::Adds);
            let edits = self.stashed(autostash)?.into_iter();
            plan.footprint
                .overwrites
                .extend(edits.map(|edit| edit.path));
        }
        let typed = message::with_final_newline(&request.message);
        plan.then(GitStep {
            files: vec![("--file", typed.into_bytes())],
            ..GitStep::new("commit", ["--quiet"])
        });
        let expected = Expected {
            parent: head.id,
            message: message.into(),
            deltas,
            staging,
            followers: 0,
        };
        expected.check_after(plan);
        Ok(())
    }

    /// How the index will differ from `head` once `staging` is done.
    fn to_be_committed(&self, head: Option<ObjectId>, staging: &Staging) -> Result<Vec<Delta>> {
        let tree = self.objects.tree_or_empty(head)?;
        let staged = self.diff_tree_to_index(tree, &RepoPath::default())?;
        let is_staged = |path| {
            staging
                .deltas
                .binary_search_by_key(&path, |d| &d.path)
                .is_ok()
        };
        refuse_conflicts(staged.conflicted.iter().filter(|path| !is_staged(path)))?;
        let mut deltas = self.overlay(tree, staged.deltas, &staging.deltas)?;
        deltas.retain(|delta| delta.old != delta.new || !staging.foretells(delta));
        Ok(deltas)
    }

    /// The changes to `tree` that `earlier` and then `later` add up to. Some may cancel out.
    pub(super) fn overlay(
        &self,
        tree: ObjectId,
        earlier: Vec<Delta>,
        later: &[Delta],
    ) -> Result<Vec<Delta>> {
        let mut all: BTreeMap<_, _> = earlier.into_iter().map(|d| (d.path.clone(), d)).collect();
        for delta in later {
            let old = self.objects.file_at(tree, &delta.path)?;
            all.insert(
                delta.path.clone(),
                Delta {
                    old,
                    ..delta.clone()
                },
            );
        }
        Ok(all.into_values().collect())
    }
}

/// Refuses the change if there is any such conflicted path.
pub(super) fn refuse_conflicts<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Result<()> {
    match some_of(paths) {
        None => Ok(()),
        Some(paths) => Err(ChangeError::refused(
            "unresolved_conflicts",
            format!("there are unresolved conflicts in {paths}"),
            "Resolve and stage them first.",
        )),
    }
}

impl Expected {
    /// Has the outcome of `plan` note where the commit is not as it was shown.
    pub fn check_after(self, plan: &mut Plan) {
        plan.review(move |after, outcome| {
            outcome.notes.extend(self.surprises(after)?);
            Ok(())
        });
    }

    /// Each way in which the commit that was made is another, in words.
    fn surprises(&self, repo: &Repo) -> Result<Vec<String>> {
        let Some((id, later)) = self.find(repo)? else {
            return Ok(vec![
                "A hook moved HEAD away from the new commit.".to_owned(),
            ]);
        };
        let (commit, mut notes) = (repo.objects.commit(id)?, Vec::new());
        let before = repo.objects.tree_or_empty(self.parent)?;
        let made = (repo.objects).diff_trees(before, commit.tree, &RepoPath::default())?;
        let [made, shown] = [&made, &self.deltas].map(|deltas| {
            let known = deltas.iter().filter(|delta| self.staging.foretells(delta));
            known.collect::<foldhash::HashSet<_>>()
        });
        let differing: BTreeSet<_> = made.symmetric_difference(&shown).map(|d| &d.path).collect();
        if let Some(paths) = some_of(differing) {
            notes.push(format!("A hook changed what the commit holds, in {paths}."));
        }
        if commit.message() != self.message {
            notes.push("A hook changed the commit message.".to_owned());
        }
        if later > self.followers {
            notes.push(format!("A hook made further commits: {later} after {id}."));
        }
        Ok(notes)
    }

    /// The commit that was made, and how many have followed it.
    fn find(&self, repo: &Repo) -> Result<Option<(ObjectId, usize)>> {
        let mut next = repo.refs().head()?.id;
        for later in 0..=self.followers + MOST_EXTRA_COMMITS {
            let Some(id) = next else { break };
            next = repo.objects.commit(id)?.parents.first().copied();
            if next == self.parent {
                return Ok(Some((id, later)));
            }
        }
        Ok(None)
    }
}
