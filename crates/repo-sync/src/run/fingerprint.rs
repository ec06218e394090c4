//! Recognising a plan that a person has seen.

use sha2::{Digest, Sha256};

use crate::db::repos::TargetRow;
use crate::{Action, Plan};

const SEPARATOR: &str = "-";

/// Stands for one pair of source and target, and for every ref that changes, from what and to what.
pub(super) fn of(target: &TargetRow, plan: &Plan) -> String {
    let mut hash = Sha256::new_with_prefix(target.id.to_be_bytes());
    for update in plan.actions.values().filter_map(Action::update) {
        let [old, new] = [update.lease, update.new].map(|id| id.map(|id| id.to_string()));
        hash.update(update.name.as_slice());
        hash.update(format!(
            " {} {}\n",
            old.unwrap_or_default(),
            new.unwrap_or_default()
        ));
    }
    hex::encode(hash.finalize())
}

/// One for the plans of several targets.
pub(super) fn joined<'a>(each: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(each).join(SEPARATOR)
}

/// Whether `plan` is among those that were [`joined`].
pub(super) fn covers(joined: &str, target: &TargetRow, plan: &Plan) -> bool {
    let own = of(target, plan);
    joined.split(SEPARATOR).any(|one| one == own)
}
