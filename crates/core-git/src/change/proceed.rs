//! Planning a continue.
//!
//! git's own `--continue` passes the message through its comment stripping. So the step that
//! stopped is committed here, word for word, and git is left only the steps after it.

use std::ffi::OsString;

use gix::bstr::ByteSlice;

use super::commit::{Expected, refuse_conflicts};
use super::stage::Staging;
use super::step::GitStep;
use super::todo::{Todo, Verb};
use super::uncommitted::{Uncommitted, refuse_edits, refuse_intents};
use super::unfinished::{Backend, Unfinished};
use super::{ChangeError, Plan, Result, hooks};
use crate::Repo;
use crate::diff::{Place, Unstored};
use crate::objects::Delta;
use crate::recovery::RefChange;

impl Repo {
    pub(super) fn plan_continue(&self, plan: &mut Plan) -> Result<()> {
        let unfinished = Unfinished::find(self, "continue")?;
        plan.preview.summary = format!("Continue {}", unfinished.in_words());
        unfinished.plan_continue(plan, &Uncommitted::read(self)?, &Unstored::default())
    }
}

impl Unfinished<'_> {
    /// Goes on from `now`, whose staged content that is not yet stored is in `unstored`.
    pub fn plan_continue(
        &self,
        plan: &mut Plan,
        now: &Uncommitted<'_>,
        unstored: &Unstored,
    ) -> Result<()> {
        refuse_conflicts(&now.conflicted)?;
        if self.is_rebase() {
            refuse_edits(&now.edited)?;
        }
        let has_more_steps = match self.backend {
            Backend::Patches => self.operation.step < self.operation.total,
            _ => !self.remaining.is_empty(),
        };
        if has_more_steps {
            refuse_intents(&now.index, "take the next step")?;
        }
        let commits = self.has_commit_to_make(now)?;
        if commits {
            self.plan_commit(plan, now, unstored)?;
        } else if let Some(step) = self.pending_step(now)? {
            plan.preview
                .losses
                .push(format!("{step}, which is now empty and is left out"));
            plan.review(move |_, outcome| {
                outcome
                    .notes
                    .insert(0, format!("Left out {step}: it became empty."));
                Ok(())
            });
        }
        self.cover(plan, RefChange::Extends)?;
        let ends_with_commit = matches!(self.backend, Backend::Merge | Backend::Picks);
        if commits && ends_with_commit && self.remaining.is_empty() {
            return Ok(());
        }
        self.plan_remaining(plan, now, "--continue")
    }

    /// Refuses where git could neither commit nor go on without a commit.
    fn has_commit_to_make(&self, now: &Uncommitted<'_>) -> Result<bool> {
        let is_staged = !now.staged.is_empty();
        let takes_changes = match self.backend {
            _ if self.repo.state_folder().has("MERGE_HEAD") => return Ok(true),
            Backend::Todo => {
                let amends = self.noted("amend");
                self.state.has("message") && (amends.is_none() || amends == now.head)
            }
            Backend::Picks => self.commit().is_some(),
            Backend::Merge | Backend::Patches => true,
        };
        if is_staged && !takes_changes {
            return Err(ChangeError::refused(
                "staged_changes",
                format!(
                    "the staged changes belong to no step of {}",
                    self.in_words()
                ),
                "Commit them first, then continue.",
            ));
        }
        if !is_staged && takes_changes && self.backend != Backend::Todo {
            return Err(ChangeError::refused(
                "empty_commit",
                format!("{} would have nothing to commit", self.in_words()),
                "Skip this step to leave it out, or stage the changes that it should make.",
            ));
        }
        Ok(is_staged)
    }

    fn plan_commit(
        &self,
        plan: &mut Plan,
        now: &Uncommitted<'_>,
        unstored: &Unstored,
    ) -> Result<()> {
        let mut deltas = Vec::new();
        for (path, new) in &now.staged {
            let (path, old, new) = (path.clone(), now.in_head(path)?, *new);
            deltas.push(Delta { path, old, new });
        }
        plan.show_unstored(self.repo, &deltas, Place::Stored, unstored)?;
        let message = self.kept_message()?.ok_or_else(|| {
            let problem = format!("git has no message for {}", self.in_words());
            ChangeError::refused(
                "no_message",
                problem,
                "Commit with a message, or skip this step.",
            )
        })?;
        plan.preview.message = Some(message.to_str_lossy().into_owned());
        if self.backend == Backend::Patches {
            return Ok(());
        }
        self.commit_verbatim(plan, message.clone())?;
        let only_adds = |step: &Todo| matches!(step, Todo::Apply(Verb::Pick | Verb::Revert, _));
        if !self.state.has("amend") && self.remaining.iter().all(only_adds) {
            let filtered = now.unsure.clone();
            let expected = Expected {
                parent: now.head,
                message,
                deltas,
                staging: Staging {
                    filtered,
                    ..Staging::default()
                },
                followers: self.remaining.len(),
            };
            expected.check_after(plan);
        }
        Ok(())
    }

    /// Commits the index as the operation would, but with exactly this message.
    pub fn commit_verbatim(&self, plan: &mut Plan, message: Vec<u8>) -> Result<()> {
        let mut commit = GitStep::new("commit", ["--cleanup=verbatim", "--allow-empty-message"]);
        commit.files.push(("--file", message));
        let mut names = hooks::ON_COMMIT;
        if self.backend == Backend::Todo {
            self.as_the_rebase_would(&mut commit);
            names = hooks::ON_REPLAY;
        }
        plan.then(commit);
        plan.runs_hooks(self.repo, names)?;
        plan.runs_hooks(self.repo, hooks::ON_INDEX_WRITE)
    }

    /// Gives `commit` the author and the options that the rebase has noted.
    fn as_the_rebase_would(&self, commit: &mut GitStep) {
        let args = &mut commit.args;
        args.extend(["--no-verify", "--allow-empty"].map(OsString::from));
        args.extend(self.state.has("amend").then(|| "--amend".into()));
        let signing = self.state.text("gpg_sign_opt");
        args.extend(
            signing
                .filter(|it| it.starts_with("-S"))
                .map(OsString::from),
        );
        let script = self.state.bytes("author-script").unwrap_or_default();
        let noted = |name: &str| {
            let start = format!("{name}='");
            let mut lines = script.lines();
            let quoted =
                lines.find_map(|it| it.strip_prefix(start.as_bytes())?.strip_suffix(b"'"))?;
            let value = quoted.replace(r"'\!'", "!").replace(r"'\''", "'");
            Some(value.to_os_str_lossy().into_owned())
        };
        let date = match self.state.has("ignore_date") {
            true => Some(OsString::new()),
            false => noted("GIT_AUTHOR_DATE"),
        };
        let committed = date.clone().filter(|_| self.state.has("cdate_is_adate"));
        let variables = [
            ("GIT_AUTHOR_NAME", noted("GIT_AUTHOR_NAME")),
            ("GIT_AUTHOR_EMAIL", noted("GIT_AUTHOR_EMAIL")),
            ("GIT_AUTHOR_DATE", date),
            ("GIT_COMMITTER_DATE", committed),
        ];
        commit.env = (variables
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?))))
        .collect();
    }
}
