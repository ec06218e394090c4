//! Getting as many refs to a target as it will take, each under a lease.

use super::send::Answer;
use super::{MirrorError, Relay, RemoteUrl, Result, bulk};

use gix::ObjectId;
use gix::bstr::BString;

/// `git push` takes refs as arguments only, and the system limits their total size.
const ARGUMENT_BYTES: usize = if cfg!(windows) { 24_000 } else { 400_000 };
/// What a ref's two arguments take, besides its name: an option, two ids and two pointers.
const BYTES_PER_REF: usize = 170;
/// How often a refused push is split in two to find the refs at fault.
const MOST_SPLITS: usize = 32;
/// An explanation stops growing at this length.
const EXPLANATION_BYTES: usize = 1000;

/// A change to one ref of a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RefUpdate {
    /// The full name.
    pub name: BString,
    /// What the target must still hold; `None` if it must not have the ref.
    pub lease: Option<ObjectId>,
    /// What it is to hold; `None` deletes the ref.
    pub new: Option<ObjectId>,
}

/// A ref that the target did not take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// The full name.
    pub name: BString,
    /// git's summary, such as `[remote rejected] (hook declined)`.
    pub reason: String,
}

/// What became of a push. With no rejection and no failure, every update was accepted.
#[derive(Debug, Default)]
pub struct PushReport {
    /// The updates that the target confirmed.
    pub accepted: Vec<RefUpdate>,
    /// Those that it refused.
    pub rejected: Vec<Rejection>,
    /// What it printed as it refused them.
    pub explanation: String,
    /// What kept the rest from being answered.
    pub failure: Option<MirrorError>,
}

impl Relay<'_> {
    /// Applies `updates` to `target`. A refused ref does not stop the others, passing faults are
    /// retried, and what is too large is sent in slices of history.
    pub fn push(&self, target: &RemoteUrl, updates: &[RefUpdate]) -> PushReport {
        self.push_announcing(target, updates, &mut |_| Ok(()))
    }

    /// As [`push`](Self::push), calling `announce` before each step of a push in slices. An error
    /// from it ends the push.
    pub fn push_announcing(
        &self,
        target: &RemoteUrl,
        updates: &[RefUpdate],
        announce: &mut dyn FnMut(&RefUpdate) -> Result<()>,
    ) -> PushReport {
        let mut delivery = Delivery {
            relay: self,
            target,
            announce,
            splits_left: MOST_SPLITS,
            report: PushReport::default(),
        };
        let delivered = self.noting_locks(target, updates, || delivery.deliver(updates));
        delivery.report.failure = delivered.err();
        delivery.report
    }
}

/// The pushes that it takes to apply some updates to one target.
pub(super) struct Delivery<'a> {
    pub relay: &'a Relay<'a>,
    pub target: &'a RemoteUrl,
    pub announce: &'a mut dyn FnMut(&RefUpdate) -> Result<()>,
    splits_left: usize,
    report: PushReport,
}

impl Delivery<'_> {
    fn deliver(&mut self, updates: &[RefUpdate]) -> Result<()> {
        let longest = updates.iter().map(|update| update.name.len()).max();
        let batch_size = if bulk::suits(updates) {
            updates.len()
        } else {
            ARGUMENT_BYTES / (2 * longest.unwrap_or(0) + BYTES_PER_REF)
        };
        for batch in updates.chunks(batch_size.max(1)) {
            let answer = self.relay.send(self.target, batch)?;
            self.follow_up(answer)?;
        }
        Ok(())
    }

    fn follow_up(&mut self, answer: Answer) -> Result<()> {
        self.report.accepted.extend(answer.accepted);
        let (shared, own): (Vec<_>, Vec<_>) = (answer.refused.into_iter())
            .partition(|(_, summary)| may_be_shared(summary, answer.too_large));
        self.reject(own, &answer.said);
        match &shared[..] {
            [(update @ RefUpdate { new: Some(new), .. }, _)] if answer.too_large => {
                let (last, _) = self.in_slices(update, *new, 0)?;
                if last.refused.is_empty() {
                    self.report.accepted.push(update.clone());
                    // Size alone was at fault, so the splits that led here were well spent.
                    self.splits_left = MOST_SPLITS;
                }
                self.reject(last.refused, &last.said);
            }
            [_, _, ..] if self.splits_left > 0 => {
                self.splits_left -= 1;
                let updates = shared.into_iter().map(|(update, _)| update).collect();
                for part in split(updates, &answer.said) {
                    self.deliver(&part)?;
                }
            }
            _ => self.reject(shared, &answer.said),
        }
        Ok(())
    }

    pub(super) fn reject(&mut self, refused: Vec<(RefUpdate, String)>, said: &str) {
        let explanation = &mut self.report.explanation;
        let is_news = explanation.len() < EXPLANATION_BYTES && !explanation.contains(said);
        if is_news && !refused.is_empty() {
            let separator = if explanation.is_empty() { "" } else { "; " };
            explanation.extend([separator, said]);
        }
        let rejection = |(RefUpdate { name, .. }, reason)| Rejection { name, reason };
        (self.report.rejected).extend(refused.into_iter().map(rejection));
    }
}

/// Whether a ref may have been refused for the company that it was in. An `update` hook, whose
/// summary is a bare "hook declined", judges each ref alone.
fn may_be_shared(summary: &str, too_large: bool) -> bool {
    let whole_push = ["declined", "unpacker error"]
        .iter()
        .any(|word| summary.contains(word));
    summary.starts_with("[remote rejected]")
        && (too_large || (whole_push && !summary.contains("(hook declined)")))
}

/// Parts the refs that the remote named from the others, or else one half from the other.
fn split(updates: Vec<RefUpdate>, said: &str) -> [Vec<RefUpdate>; 2] {
    let words: Vec<_> = (said.split([' ', '\'', '"', '`', ':']))
        .map(|word| word.trim_end_matches(['.', ',', ';']).as_bytes())
        .collect();
    let is_named = |update: &RefUpdate| {
        let short = update.name.splitn(3, |byte| *byte == b'/').last();
        words
            .iter()
            .any(|word| update.name == *word || short == Some(word))
    };
    let (named, others): (Vec<_>, Vec<_>) = updates.iter().cloned().partition(is_named);
    if named.is_empty() || others.is_empty() {
        let (first, second) = updates.split_at(updates.len() / 2);
        return [first.to_vec(), second.to_vec()];
    }
    [others, named]
}
