//! Deciding what happens to each ref. Nothing here touches a disk or a network.

use std::collections::{BTreeMap, BTreeSet};

use gitward_core_git::mirror::{BString, RefMap, RefUpdate};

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
    /// The two have never synced, and the target has history but shares none with the source.
    pub unrelated: bool,
}

/// What a sync does with one ref.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// It is the same on both: record that.
    Agree,
    /// Create or fast-forward it.
    Push(RefUpdate),
    /// It is the target's own, and none of our business.
    Leave,
    /// Leave it, and fail naming it.
    Hold(Hold),
}

/// Why a ref is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    /// The target is some other repository.
    Unrelated,
    /// The source rewrote the branch or moved the tag.
    Rewritten,
    /// The source deleted it.
    Deleted,
    /// Someone changed it on the target.
    Diverged,
}

/// Decides on every ref that the source or the target has.
pub fn plan(situation: Situation<'_>) -> BTreeMap<BString, Action> {
    let names = situation.source.keys().chain(situation.target.keys());
    names
        .map(|name| (name.clone(), decide(situation, name)))
        .collect()
}

fn decide(situation: Situation<'_>, name: &BString) -> Action {
    let [source, target, agreed] =
        [situation.source, situation.target, situation.agreed].map(|refs| refs.get(name).copied());
    let advances = !name.starts_with(b"refs/tags/") && situation.fast_forwards.contains(name);
    match (source, target) {
        _ if source == target => Action::Agree,
        _ if situation.unrelated => Action::Hold(Hold::Unrelated),
        (Some(_), _) if target.is_none() || advances => Action::Push(RefUpdate {
            name: name.clone(),
            lease: target,
            new: source,
        }),
        (Some(_), _) if target == agreed => Action::Hold(Hold::Rewritten),
        (None, _) if target == agreed => Action::Hold(Hold::Deleted),
        (None, _) if agreed.is_none() => Action::Leave,
        _ => Action::Hold(Hold::Diverged),
    }
}
