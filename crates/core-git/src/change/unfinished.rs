//! The operation that a continue, skip or abort acts on, with git's notes about it.

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};

use super::step::GitStep;
use super::todo::Todo;
use super::uncommitted::Uncommitted;
use super::{ChangeError, Plan, Result};
use crate::recovery::{RefChange, StashChange};
use crate::state_folder::StateFolder;
use crate::{Operation, OperationKind, Repo};

/// Where a rebase keeps its labels.
pub(super) const LABELS: &str = "refs/rewritten/";

/// The part of git that carries an operation out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Backend {
    Merge,
    /// A cherry-pick or revert, of one commit or several.
    Picks,
    /// A rebase that works through a todo list.
    Todo,
    /// `git am`, or a rebase that applies patches.
    Patches,
}

pub(super) struct Unfinished<'repo> {
    pub repo: &'repo Repo,
    pub operation: Operation,
    pub backend: Backend,
    /// The git command that goes on with it.
    pub command: &'static str,
    /// Its own folder. A merge or a single pick has only the git folder.
    pub state: StateFolder,
    /// The steps after the one that it stopped at. Patches are not listed.
    pub remaining: Vec<Todo>,
}

impl<'repo> Unfinished<'repo> {
    /// Refuses if there is nothing to `verb`.
    pub fn find(repo: &'repo Repo, verb: &str) -> Result<Self> {
        let Some(operation) = repo.operation()? else {
            return Err(ChangeError::refused(
                "no_operation",
                format!("there is no merge, rebase, cherry-pick, revert or am to {verb}"),
                "Check the status. Conflicts from a stash only need to be resolved.",
            ));
        };
        let git_dir = repo.state_folder();
        let patches = git_dir.folder("rebase-apply");
        let (command, backend, state) = match operation.kind {
            OperationKind::Merge => ("merge", Backend::Merge, None),
            OperationKind::CherryPick => {
                ("cherry-pick", Backend::Picks, git_dir.folder("sequencer"))
            }
            OperationKind::Revert => ("revert", Backend::Picks, git_dir.folder("sequencer")),
            OperationKind::Am => ("am", Backend::Patches, patches),
            OperationKind::Rebase if patches.is_some() => ("rebase", Backend::Patches, patches),
            OperationKind::Rebase => ("rebase", Backend::Todo, git_dir.folder("rebase-merge")),
            OperationKind::Bisect => {
                return Err(ChangeError::refused(
                    "bisecting",
                    format!("only a bisection is under way, and this cannot {verb} one"),
                    "The user can go on with `git bisect`, or end it with `git bisect reset`.",
                ));
            }
        };
        let state = state.unwrap_or(git_dir);
        let remaining = match backend {
            Backend::Todo => Todo::read(repo, &state, "git-rebase-todo"),
            Backend::Picks => (Todo::read(repo, &state, "todo").into_iter().skip(1)).collect(),
            Backend::Merge | Backend::Patches => Vec::new(),
        };
        Ok(Self {
            repo,
            operation,
            backend,
            command,
            state,
            remaining,
        })
    }

    pub fn is_rebase(&self) -> bool {
        self.operation.kind == OperationKind::Rebase
    }

    /// The commit that it stopped at.
    pub fn commit(&self) -> Option<ObjectId> {
        ObjectId::from_hex(self.operation.commit.as_ref()?.as_bytes()).ok()
    }

    /// The id that its file `name` holds.
    pub fn noted(&self, name: &str) -> Option<ObjectId> {
        self.state.ids(name).pop().filter(|id| !id.is_null())
    }

    /// Whether it stopped at a squash or fixup.
    pub fn is_folding(&self) -> bool {
        (self.state.text("current-fixups")).is_some_and(|steps| !steps.is_empty())
    }

    /// The commit or patch that it stopped at, in words, unless that has been committed.
    pub fn pending_step(&self, now: &Uncommitted<'_>) -> Result<Option<String>> {
        let is_pending = match self.backend {
            Backend::Todo if self.is_folding() => self.noted("amend") == now.head,
            // Committing, by hand or for an `edit`, removes the prepared message.
            Backend::Todo => self.repo.state_folder().has("MERGE_MSG"),
            _ => true,
        };
        Ok(match self.commit() {
            _ if !is_pending => None,
            Some(commit) => Some(self.repo.commit_in_words(commit)),
            None => (self.operation.subject.as_ref()).map(|it| format!("the patch \"{it}\"")),
        })
    }

    pub fn git(&self, option: &str) -> GitStep {
        GitStep::new(self.command, [option])
    }

    /// Such as `the rebase of topic at step 2 of 3`.
    pub fn in_words(&self) -> String {
        let mut words = format!("the {}", self.command);
        let operation = &self.operation;
        words.extend((operation.branch.iter()).map(|branch| format!(" of {branch}")));
        let progress = operation.step.zip(operation.total);
        words.extend(progress.map(|(step, total)| format!(" at step {step} of {total}")));
        words
    }

    /// The branch that a rebase moves when it ends.
    pub fn rebased_branch(&self) -> Option<BString> {
        let name = self.state.bytes("head-name")?;
        name.starts_with(b"refs/").then(|| name.trim().into())
    }

    /// Adds what ending it in any way may touch: its branch, its labels and its autostash.
    pub fn cover(&self, plan: &mut Plan, current: fn(BString) -> RefChange) -> Result<()> {
        let refs = self.repo.refs();
        let mut rewritten = Vec::from_iter(self.rebased_branch());
        if self.backend == Backend::Todo {
            let labels = refs.list(LABELS, &mut Default::default())?;
            rewritten.extend(labels.into_iter().map(|label| label.name));
        }
        for name in rewritten {
            plan.may_rewrite(self.repo, name)?;
        }
        match refs.head()?.branch {
            Some(branch) if self.is_rebase() => plan.may_rewrite(self.repo, branch)?,
            branch => plan.footprint.refs.extend(branch.map(current)),
        }
        let autostash = match self.backend {
            Backend::Merge => refs.find("MERGE_AUTOSTASH")?,
            _ => self.noted("autostash"),
        };
        if let Some(stash) = autostash {
            plan.depends_on(stash);
            plan.footprint.stash = Some(StashChange::Adds);
            let deltas = self.repo.stashed(stash)?;
            (plan.footprint.overwrites).extend(deltas.into_iter().map(|delta| delta.path));
            plan.review(move |after, outcome| {
                if after.refs().find("refs/stash")? == Some(stash) {
                    outcome.stash = Some(stash.to_string());
                    let note =
                        "The autostash did not apply cleanly, and is kept in the stash list.";
                    outcome.notes.push(note.to_owned());
                }
                Ok(())
            });
        }
        Ok(())
    }
}

impl Plan {
    pub(super) fn may_rewrite(&mut self, repo: &Repo, name: BString) -> Result<()> {
        self.depends_on((&name, repo.refs().find(&name)?));
        let change = RefChange::Rewrites(name);
        if !self.footprint.refs.contains(&change) {
            self.footprint.refs.push(change);
        }
        Ok(())
    }
}
