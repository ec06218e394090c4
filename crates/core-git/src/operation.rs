//! The merge, rebase or other work of several steps that a worktree is in the middle of.

use gix::ObjectId;
use gix::bstr::ByteSlice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::branch_use::bisected_branch;
use crate::cache::Sources;
use crate::state_folder::StateFolder;
use crate::{Repo, Result};

/// The finished picks of a longer sequence are not counted.
const LONGEST_SEQUENCE: u32 = 10_000;

/// The git command that continues or aborts an [`Operation`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OperationKind {
    /// `git merge`.
    #[default]
    Merge,
    /// `git rebase`, with either back end.
    Rebase,
    /// `git cherry-pick`.
    CherryPick,
    /// `git revert`.
    Revert,
    /// `git am`.
    Am,
    /// `git bisect`.
    Bisect,
}

impl OperationKind {
    /// What a sentence calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Merge => "merge",
            Self::Rebase => "rebase",
            Self::CherryPick => "cherry-pick",
            Self::Revert => "revert",
            Self::Am => "git am",
            Self::Bisect => "bisect",
        }
    }
}

/// Unfinished work, and how far it has come. What does not apply to its kind is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Operation {
    /// Which command started it.
    pub kind: OperationKind,
    /// The step that it stopped at or after, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<u32>,
    /// How many steps there are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u32>,
    /// The branch being rebased, or the one that a bisection started from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The commit that a rebase builds on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub onto: Option<String>,
    /// The commit being merged, replayed, picked or reverted. Absent between steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The subject of that commit, or of the patch being applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The other commits of a merge of several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_commits: Vec<String>,
    /// The commit that a bisection knows to be bad.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bad: Option<String>,
    /// The commits that a bisection knows to be good.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub good: Vec<String>,
}

impl Repo {
    /// What this worktree is in the middle of, if anything.
    ///
    /// A merge or pick that is part of a rebase counts as the rebase. A bisection is reported only
    /// when nothing else is under way.
    pub fn operation(&self) -> Result<Option<Operation>> {
        let state = self.state_folder();
        if let Some(apply) = state.folder("rebase-apply") {
            return Ok(Some(if apply.has("applying") {
                applying_patches(&apply)
            } else {
                self.rebasing(&apply, "next", "last")?
            }));
        }
        if let Some(rebase) = state.folder("rebase-merge") {
            return self.rebasing(&rebase, "msgnum", "end").map(Some);
        }
        match self.single_step()? {
            None if state.has("BISECT_LOG") => self.bisecting(&state).map(Some),
            step => Ok(step),
        }
    }

    /// The merge, cherry-pick or revert under way, whether or not a rebase surrounds it.
    pub(crate) fn single_step(&self) -> Result<Option<Operation>> {
        let state = self.state_folder();
        if state.has("MERGE_HEAD") {
            // In a merge of several, only the last can stop on a conflict.
            let mut heads = state.ids("MERGE_HEAD");
            let merge = self.stopped_at(OperationKind::Merge, heads.pop());
            return Ok(Some(Operation {
                other_commits: heads.iter().map(ObjectId::to_string).collect(),
                ..merge
            }));
        }
        let refs = self.refs();
        let current = match refs.find("CHERRY_PICK_HEAD")? {
            Some(id) => Some((OperationKind::CherryPick, id)),
            None => (refs.find("REVERT_HEAD")?).map(|id| (OperationKind::Revert, id)),
        };
        let current = current.map(|(kind, id)| self.stopped_at(kind, Some(id)));
        match state.folder("sequencer") {
            Some(sequencer) => self.in_sequence(&sequencer, current),
            None => Ok(current),
        }
    }

    pub(crate) fn state_folder(&self) -> StateFolder {
        StateFolder::new(&self.location.git_dir)
    }

    fn stopped_at(&self, kind: OperationKind, id: Option<ObjectId>) -> Operation {
        let commit = id.and_then(|id| self.objects.commit(id).ok());
        Operation {
            kind,
            commit: id.map(|id| id.to_string()),
            subject: commit.map(|commit| commit.subject().to_str_lossy().into_owned()),
            ..Operation::default()
        }
    }

    /// The two back ends keep the step and the total under different names.
    fn rebasing(&self, state: &StateFolder, step: &str, total: &str) -> Result<Operation> {
        let head_name = state.text("head-name").unwrap_or_default();
        Ok(Operation {
            step: state.number(step),
            total: state.number(total),
            branch: head_name.strip_prefix("refs/heads/").map(str::to_owned),
            onto: state.ids("onto").first().map(ObjectId::to_string),
            ..self.stopped_at(OperationKind::Rebase, self.refs().find("REBASE_HEAD")?)
        })
    }

    /// Adds the progress of a sequence of picks or reverts. Its list starts with the step that
    /// stopped, even after that step has been committed by hand.
    fn in_sequence(
        &self,
        sequencer: &StateFolder,
        current: Option<Operation>,
    ) -> Result<Option<Operation>> {
        let todo = sequencer.text("todo").unwrap_or_default();
        let mut steps = (todo.lines()).filter_map(|line| match line.split_whitespace().next()? {
            "pick" | "p" => Some(OperationKind::CherryPick),
            "revert" => Some(OperationKind::Revert),
            _ => None,
        });
        let Some(kind) = steps.next() else {
            return Ok(current);
        };
        let step = (self.commits_since(sequencer.ids("head").pop())?)
            .map(|done| done + u32::from(current.is_some()));
        Ok(Some(Operation {
            step,
            total: step.map(|step| steps.fold(step, |total, _| total + 1)),
            ..current.unwrap_or_else(|| self.stopped_at(kind, None))
        }))
    }

    /// How many commits `HEAD` has added to `start`, if it builds on it.
    fn commits_since(&self, start: Option<ObjectId>) -> Result<Option<u32>> {
        let mut next = self.refs().head()?.id;
        for count in 0..LONGEST_SEQUENCE {
            if next == start {
                return Ok(Some(count));
            }
            let Some(id) = next else { break };
            next = self.objects.commit(id)?.parents.first().copied();
        }
        Ok(None)
    }

    fn bisecting(&self, state: &StateFolder) -> Result<Operation> {
        const MARKS: &str = "refs/bisect/";
        let terms = state.text("BISECT_TERMS").unwrap_or_default();
        let (bad, good) = terms.split_once('\n').unwrap_or(("bad", "good"));
        let good = format!("{good}-");
        let mut bisect = Operation {
            branch: bisected_branch(state),
            ..self.stopped_at(OperationKind::Bisect, None)
        };
        for mark in self.refs().list(MARKS, &mut Sources::default())? {
            let name = &mark.name[MARKS.len()..];
            if name == bad.as_bytes() {
                bisect.bad = Some(mark.id.to_string());
            } else if name.starts_with(good.as_bytes()) {
                bisect.good.push(mark.id.to_string());
            }
        }
        Ok(bisect)
    }
}

fn applying_patches(state: &StateFolder) -> Operation {
    let message = state.text("final-commit").unwrap_or_default();
    Operation {
        kind: OperationKind::Am,
        step: state.number("next"),
        total: state.number("last"),
        subject: message.lines().next().map(str::to_owned),
        ..Operation::default()
    }
}
