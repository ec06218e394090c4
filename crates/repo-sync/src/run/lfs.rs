//! Getting LFS content to a target ahead of the refs that need it.
//!
//! The target holds the content of every agreed value, unless it is listed in `lfs_pending`. That
//! is settled before any new agreement is stored, so agreed history need not be searched again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gitward_core_git::ObjectId;
use gitward_core_git::mirror::{
    BString, LfsNeeds, LfsObjects, MirrorError, RefMap, Relay, RemoteUrl,
};
use parking_lot::Mutex;

use super::Run;
use super::report::naming;
use crate::db::agreements;
use crate::db::repos::TargetRow;
use crate::{Action, Error, Hold, Message, Plan, Result, say};

type Tips = BTreeSet<ObjectId>;

/// The source's LFS content. Targets that need the same history share one search and one fetch.
pub(super) struct Supply {
    source: RemoteUrl,
    gathered: Mutex<BTreeMap<(Tips, Tips), Arc<Gathered>>>,
}

struct Gathered {
    needs: LfsNeeds,
    /// Why the source could not be asked for everything.
    failure: Option<Message>,
}

impl Supply {
    pub fn new(source: &RemoteUrl) -> Self {
        Self {
            source: source.clone(),
            gathered: Mutex::default(),
        }
    }

    fn gather(&self, relay: &Relay<'_>, tips: Tips, known: Tips) -> Result<Arc<Gathered>> {
        let (mut gathered, history) = (self.gathered.lock(), (tips, known));
        if let Some(done) = gathered.get(&history) {
            return Ok(Arc::clone(done));
        }
        let needs = relay.lfs_needs(&history.0, &history.1)?;
        let failure = relay.fetch_lfs(&self.source, &needs.objects()).err();
        let done = Arc::new(Gathered {
            needs,
            failure: failure.map(explain),
        });
        gathered.insert(history, Arc::clone(&done));
        Ok(done)
    }
}

/// Sends `target`, which has the refs `theirs`, the content that it will need after `plan`,
/// which is made to hold the refs whose content is delayed. Returns what is wrong.
pub(super) fn deliver(
    run: &Run<'_>,
    target: &TargetRow,
    theirs: &RefMap,
    agreed: &RefMap,
    plan: &mut Plan,
) -> Result<Vec<Message>> {
    let db = &run.shared.db;
    let was_pending = db.read(|db| agreements::is_lfs_pending(db, target.id))?;
    let on_target = |refs: &RefMap| -> Tips {
        let same = refs
            .iter()
            .filter(|(name, id)| theirs.get(*name) == Some(id));
        same.map(|(_, id)| *id).collect()
    };
    let known = if was_pending {
        Tips::new()
    } else {
        on_target(agreed)
    };
    let mut tips = on_target(&run.source.refs);
    let new_value = |action: &Action| action.update()?.new;
    tips.extend(plan.actions.values().filter_map(new_value));

    let gathered = run.lfs.gather(&run.relay, tips, known)?;
    let (problems, delayed) = send(&run.relay, &target.url, &gathered)?;
    let blocked = gathered.needs.needing(&delayed);
    for action in plan.actions.values_mut() {
        if new_value(action).is_some_and(|id| blocked.contains(&id)) {
            *action = Action::Hold(Hold::AwaitingLfs);
        }
    }
    let is_pending = !problems.is_empty();
    if is_pending != was_pending {
        db.write(|db| agreements::set_lfs_pending(db, target.id, is_pending))?;
    }
    Ok(problems)
}

/// Gets from `target` whatever content of `tips` the relay lacks, so that it is kept with them.
pub(super) fn keep(relay: &Relay<'_>, target: &RemoteUrl, tips: &Tips) -> Result<()> {
    let needed = relay.lfs_needs(tips, &Tips::new())?.objects();
    Ok(relay.fetch_lfs(target, &needed)?)
}

/// Sends the content that was kept with `tips`.
pub(crate) fn send_kept(relay: &Relay<'_>, to: &RemoteUrl, tips: &Tips) -> Result<()> {
    let needed = relay.lfs_needs(tips, &Tips::new())?.objects();
    Ok(relay.push_lfs(to, &(&needed - &relay.lacking_lfs(&needed)))?)
}

/// Returns what is wrong, and the objects that a later try may deliver. Those that exist nowhere
/// are not among them: waiting for those would leave the rest of their history without a backup.
fn send(relay: &Relay<'_>, to: &RemoteUrl, from: &Gathered) -> Result<(Vec<Message>, LfsObjects)> {
    let needed = from.needs.objects();
    // What the source has lost, the target may still have. If it cannot be asked, that stays lost.
    relay.fetch_lfs(to, &needed).ok();
    let lacking = relay.lacking_lfs(&needed);
    let at_hand = &needed - &lacking;
    let (mut problems, mut delayed) = (Vec::new(), LfsObjects::new());
    if let Some(failure) = from.failure.as_ref().filter(|_| !lacking.is_empty()) {
        problems.extend([say("lfs_not_fetched"), failure.clone()]);
        delayed.extend(lacking);
    } else {
        problems.extend(lost(relay, &from.needs, &lacking)?);
    }
    if let Err(error) = relay.push_lfs(to, &at_hand) {
        delayed.extend(undelivered(relay, to, at_hand, &error));
        problems.extend([say("lfs_not_sent"), explain(error)]);
    }
    Ok((problems, delayed))
}

/// One refused object, such as one too large, must not keep back the refs that need only others.
fn undelivered(
    relay: &Relay<'_>,
    to: &RemoteUrl,
    tried: LfsObjects,
    error: &MirrorError,
) -> LfsObjects {
    let said = error.to_string();
    let (named, rest): (LfsObjects, LfsObjects) =
        (tried.iter().cloned()).partition(|object| said.contains(object.oid()));
    match !named.is_empty() && relay.push_lfs(to, &rest).is_ok() {
        true => named,
        false => tried,
    }
}

/// Names the LFS files among `lacking`. The rest only look like pointers.
fn lost(relay: &Relay<'_>, needs: &LfsNeeds, lacking: &LfsObjects) -> Result<Option<Message>> {
    let declared = relay.declared_lfs(needs, lacking)?;
    let files = declared
        .iter()
        .map(|(object, path)| format!("{path} ({})", object.oid()));
    let files: Vec<BString> = files.map(BString::from).collect();
    Ok((!files.is_empty()).then(|| naming(say("lfs_lost"), &Vec::from_iter(&files))))
}

fn explain(error: MirrorError) -> Message {
    Error::from(error).message()
}
