//! Deciding what happens to each ref. Nothing here touches a disk or a network.

use std::collections::{BTreeMap, BTreeSet};

use gitward_core_git::mirror::{BString, RefMap, RefUpdate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// With fewer refs than this, losing most of them is everyday housekeeping.
const FEWEST_GUARDED: usize = 10;

/// All that is known about a source and one target.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// The source's refs.
    pub source: &'a RefMap,
    /// The target's refs.
    pub target: &'a RefMap,
    /// What both held when last seen equal.
    pub agreed: &'a RefMap,
    /// The refs whose value on the target is an ancestor of that on the source.
    pub fast_forwards: &'a BTreeSet<BString>,
    /// Refs that the source has but that could not be read, so their absence is no deletion.
    pub unfetched: &'a [BString],
    /// The two have never synced, and the target has history but shares none with the source.
    pub unrelated: bool,
    /// The previous plan's [`Plan::refs_before_loss`], so that new refs cannot dilute a loss.
    pub refs_before_loss: Option<usize>,
    /// The target's default branch, if we cannot change it.
    pub fixed_head: Option<&'a BString>,
    /// A person has asked to override every hold.
    pub overwrite: bool,
}

/// What a sync does with one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// One for every ref that the source or the target has.
    pub actions: BTreeMap<BString, Action>,
    /// How many refs were agreed, if the source has lost most of them.
    pub refs_before_loss: Option<usize>,
}

/// What a sync does with one ref.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// It is the same on both: record that.
    Agree,
    /// Create or fast-forward it.
    Push(RefUpdate),
    /// Keep the target's tip in the relay, then replace or delete it.
    Follow(RefUpdate, KeptReason),
    /// It is the target's own, and none of our business.
    Leave,
    /// The source deleted it, but it is the target's default branch.
    Spare,
    /// Leave it, and fail naming it.
    Hold(Hold),
}

/// Why a tip is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeptReason {
    /// The source rewrote the branch or moved the tag.
    Rewritten,
    /// The source deleted it.
    Deleted,
    /// A person overrode a hold.
    Overwritten,
}

/// Why a ref is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    /// The target is some other repository.
    Unrelated,
    /// The source is empty, or has lost more than half of ten or more refs.
    SourceLost,
    /// Its old tip could not be kept.
    NotKept,
    /// The LFS content that it needs has not reached the target.
    AwaitingLfs,
    /// Someone changed it on the target.
    Diverged,
}

impl Action {
    /// The change to the target, if there is one.
    pub fn update(&self) -> Option<&RefUpdate> {
        match self {
            Self::Push(update) | Self::Follow(update, _) => Some(update),
            _ => None,
        }
    }
}

/// Decides on every ref that the source or the target has.
pub fn plan(situation: Situation<'_>) -> Plan {
    let refs_before_loss = refs_before_loss(situation);
    let guarded = situation.source.is_empty() || refs_before_loss.is_some();
    let names = situation.source.keys().chain(situation.target.keys());
    let mut actions: BTreeMap<_, _> = names
        .map(|name| (name.clone(), decide(situation, guarded, name)))
        .collect();
    let unknown = |name| (BString::clone(name), Action::Leave);
    actions.extend(situation.unfetched.iter().map(unknown));
    Plan {
        actions,
        refs_before_loss,
    }
}

fn refs_before_loss(situation: Situation<'_>) -> Option<usize> {
    let before = situation.refs_before_loss.unwrap_or(situation.agreed.len());
    let lost = (situation.agreed.keys()).filter(|name| {
        situation.target.contains_key(*name) && !situation.source.contains_key(*name)
    });
    (before >= FEWEST_GUARDED && lost.count() * 2 > before).then_some(before)
}

fn decide(situation: Situation<'_>, guarded: bool, name: &BString) -> Action {
    let [source, target, agreed] =
        [situation.source, situation.target, situation.agreed].map(|refs| refs.get(name).copied());
    let advances = !name.starts_with(b"refs/tags/") && situation.fast_forwards.contains(name);
    let update = || RefUpdate {
        name: name.clone(),
        lease: target,
        new: source,
    };
    let follow = |reason| match source {
        None if situation.fixed_head == Some(name) => Action::Spare,
        _ => Action::Follow(update(), reason),
    };
    let hold = |reason| match situation.overwrite {
        true => follow(KeptReason::Overwritten),
        false => Action::Hold(reason),
    };
    match source {
        _ if source == target => Action::Agree,
        _ if situation.unrelated && !situation.overwrite => Action::Hold(Hold::Unrelated),
        Some(_) if target.is_none() || advances => Action::Push(update()),
        _ if target == agreed && guarded => hold(Hold::SourceLost),
        Some(_) if target == agreed => follow(KeptReason::Rewritten),
        None if target == agreed => follow(KeptReason::Deleted),
        None if agreed.is_none() => Action::Leave,
        _ => hold(Hold::Diverged),
    }
}

/// Splits updates into the rounds in which they are pushed: deletions that make way for a new name
/// (`a` for `a/b`, `Fix` for `fix`), then new values, then the other deletions. Those come last so
/// that a renamed branch's history never leaves the target.
pub(crate) fn rounds<'a>(updates: impl Iterator<Item = &'a RefUpdate>) -> [Vec<RefUpdate>; 3] {
    let (values, deletions): (Vec<_>, Vec<_>) =
        updates.cloned().partition(|update| update.new.is_some());
    let created: BTreeSet<_> = (values.iter())
        .filter(|update| update.lease.is_none())
        .map(as_folder)
        .collect();
    let (first, last) = deletions.into_iter().partition(|deletion| {
        let name = as_folder(deletion);
        let next = created.range(name.clone()..).next();
        next.is_some_and(|below| below.starts_with(&name))
            || (1..name.len()).any(|end| name[end - 1] == b'/' && created.contains(&name[..end]))
    });
    [first, values, last]
}

fn as_folder(update: &RefUpdate) -> Vec<u8> {
    [&update.name.to_ascii_lowercase()[..], b"/"].concat()
}
