//! Saying how a run went.

use std::collections::BTreeMap;

use gitward_core_git::mirror::{BString, PushReport};

use super::status_of;
use crate::db::repos::{Outcome, TargetRow};
use crate::message::Report;
use crate::{Action, Error, Hold, Message, Status, say};

/// A message names no more refs, and gives no more reasons, than this.
const MOST_NAMED: usize = 10;

/// What came of syncing one target.
pub(super) struct Findings<'a> {
    pub actions: BTreeMap<BString, Action>,
    pub push: PushReport,
    pub pending_lfs: i64,
    pub unfetched: &'a [BString],
}

impl Findings<'_> {
    pub fn outcome(mut self) -> Outcome {
        let mut problems = self.held();
        problems.extend(self.rejected());
        problems.extend(
            self.push
                .failure
                .take()
                .map(|error| Error::from(error).message()),
        );
        if !self.unfetched.is_empty() {
            problems.push(naming(say("unfetched"), &Vec::from_iter(self.unfetched)));
        }
        if self.pending_lfs > 0 {
            problems.push(say("lfs_not_copied").with("count", self.pending_lfs));
        }
        let succeeded = problems.is_empty();
        let done = match self.push.accepted.len() {
            0 => succeeded.then(|| say("up_to_date")),
            count => Some(say("pushed").with("count", count)),
        };
        Outcome {
            status: status_of(succeeded),
            report: Report(done.into_iter().chain(problems).collect()),
        }
    }

    fn held(&self) -> Vec<Message> {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for (name, action) in &self.actions {
            if let Action::Hold(reason) = action {
                by_reason.entry(*reason).or_default().push(name);
            }
        }
        let describe = |reason| match reason {
            Hold::Unrelated => say("held_unrelated"),
            Hold::Rewritten => say("held_rewritten"),
            Hold::Deleted => say("held_deleted"),
            Hold::Diverged => say("held_diverged"),
        };
        by_reason
            .into_iter()
            .map(|(reason, names)| naming(describe(reason), &names))
            .collect()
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

fn naming(message: Message, names: &[&BString]) -> Message {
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

/// A success only if every target is one. It repeats what the failed targets have to say.
pub(super) fn overall(targets: &[TargetRow], outcomes: &[Outcome]) -> Outcome {
    let failed =
        (targets.iter().zip(outcomes)).filter(|(_, outcome)| outcome.status != Status::Success);
    let mut messages = Vec::new();
    for (target, outcome) in failed {
        messages.push(say("target_failed").with("remote", &target.remote));
        messages.extend(outcome.report.0.iter().cloned());
    }
    let succeeded = messages.is_empty();
    if succeeded {
        messages.push(say("synced"));
    }
    Outcome {
        status: status_of(succeeded),
        report: Report(messages),
    }
}
