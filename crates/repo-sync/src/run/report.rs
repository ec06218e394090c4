//! Saying how a run went.

use std::collections::BTreeMap;

use gitward_core_git::mirror::{BString, PushReport};

use super::keep::Keeping;
use super::{Run, status_of};
use crate::db::repos::{Outcome, TargetRow};
use crate::message::Report;
use crate::{Action, Error, Hold, Message, Plan, Status, say};

/// A message names no more refs, and gives no more reasons, than this.
const MOST_NAMED: usize = 10;

/// What came of syncing one target.
pub(super) struct Findings {
    pub plan: Plan,
    pub push: PushReport,
    pub keeping: Keeping,
    /// Names that differ only in case, and that the target did not store apart.
    pub confused: Vec<BString>,
    pub lfs: Vec<Message>,
}

impl Findings {
    pub fn outcome(mut self, run: &Run<'_>) -> Outcome {
        let mut problems = std::mem::take(&mut self.lfs);
        problems.extend(obstacles(&self.plan, run));
        problems.extend(self.keeping.failure.as_ref().map(Error::message));
        problems.extend(self.rejected());
        problems.extend(
            self.push
                .failure
                .take()
                .map(|error| Error::from(error).message()),
        );
        if !self.confused.is_empty() {
            problems.push(naming(
                say("case_confused"),
                &Vec::from_iter(&self.confused),
            ));
        }
        let succeeded = problems.is_empty();
        let done = match self.push.accepted.len() {
            0 => succeeded.then(|| say("up_to_date")),
            count => Some(say("pushed").with("count", count)),
        };
        let remarks = [done, self.kept(), spared(&self.plan)]
            .into_iter()
            .flatten();
        Outcome {
            status: status_of(succeeded),
            report: Report(remarks.chain(problems).collect()),
        }
    }

    fn kept(&self) -> Option<Message> {
        let names: Vec<_> = self
            .keeping
            .kept
            .iter()
            .map(|(tip, _)| tip.kept_ref())
            .collect();
        (!names.is_empty()).then(|| naming(say("kept"), &Vec::from_iter(&names)))
    }

    fn rejected(&self) -> Vec<Message> {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for rejection in &self.push.rejected {
            by_reason
                .entry(&rejection.reason)
                .or_default()
                .push(&rejection.name);
        }
        let explained = !by_reason.is_empty() && !self.push.explanation.is_empty();
        (by_reason.into_iter().take(MOST_NAMED))
            .map(|(reason, names)| naming(say("rejected").with("reason", reason), &names))
            .chain(explained.then(|| say("git_said").with("reason", &self.push.explanation)))
            .collect()
    }
}

/// What is known to fail a sync before anything is pushed.
pub(super) fn obstacles(plan: &Plan, run: &Run<'_>) -> Vec<Message> {
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for (name, action) in &plan.actions {
        if let Action::Hold(reason) = action {
            by_reason.entry(*reason).or_default().push(name);
        }
    }
    let empty = run.source.refs.is_empty();
    let describe = |reason| match reason {
        Hold::Unrelated => say("held_unrelated"),
        Hold::SourceLost if empty => say("held_source_empty"),
        Hold::SourceLost => say("held_source_lost"),
        Hold::NotKept => say("held_not_kept"),
        Hold::AwaitingLfs => say("lfs_refs_wait"),
        Hold::Diverged => say("held_diverged"),
    };
    let mut messages: Vec<_> = (by_reason.into_iter())
        .map(|(reason, names)| naming(describe(reason), &names))
        .collect();
    if !run.unfetched.is_empty() {
        messages.push(naming(say("unfetched"), &Vec::from_iter(&run.unfetched)));
    }
    if empty && messages.is_empty() && !run.overwrite {
        messages.push(say("source_empty"));
    }
    messages
}

pub(super) fn spared(plan: &Plan) -> Option<Message> {
    let mut actions = plan.actions.iter();
    let (name, _) = actions.find(|(_, action)| **action == Action::Spare)?;
    Some(say("default_spared").with("ref", name))
}

pub(super) fn naming(message: Message, names: &[&BString]) -> Message {
    let mut shown: Vec<_> = names
        .iter()
        .take(MOST_NAMED)
        .map(ToString::to_string)
        .collect();
    if names.len() > MOST_NAMED {
        shown.push(format!("… (+{})", names.len() - MOST_NAMED));
    }
    message.with("refs", shown.join(", "))
}

/// A success only if every target is one. It repeats what failed targets have to say, and whatever
/// else a person should know.
pub(super) fn overall(targets: &[TargetRow], outcomes: &[Outcome]) -> Outcome {
    let succeeded = outcomes
        .iter()
        .all(|outcome| outcome.status == Status::Success);
    let mut messages = Vec::from_iter(succeeded.then(|| say("synced")));
    for (target, outcome) in targets.iter().zip(outcomes) {
        // A success opens with what was pushed. Anything after that is a remark.
        let (heading, skipped) = match outcome.status {
            Status::Success => (say("target_remark"), 1),
            _ => (say("target_failed"), 0),
        };
        if outcome.report.0.len() > skipped {
            messages.push(heading.with("remote", &target.remote));
            messages.extend(outcome.report.0.iter().skip(skipped).cloned());
        }
    }
    Outcome {
        status: status_of(succeeded),
        report: Report(messages),
    }
}
