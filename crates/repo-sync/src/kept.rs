//! Listing, dropping and restoring the tips that syncs replaced or deleted.

use std::cmp::Reverse;
use std::path::PathBuf;

use gitward_core_git::ObjectId;
use gitward_core_git::mirror::{BString, RefMap, RefUpdate, Relay, Tip};
use schemars::JsonSchema;
use serde::Serialize;

use crate::db::{self, repos};
use crate::{Error, KeptReason, Message, Mirrors, Result, placement, registry, run, say};

/// git's own shortest abbreviation.
const SHORT_ID: usize = 7;

/// A tip that the relay keeps. The last three fields are null if the state folder has been lost.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeptTip {
    /// The ref that keeps it in the relay.
    pub kept_ref: String,
    /// The full name that it had.
    #[serde(rename = "ref")]
    pub name: String,
    /// Its object id.
    pub id: String,
    /// The target that last had it.
    pub remote: Option<String>,
    /// Why it left the target.
    pub reason: Option<KeptReason>,
    /// When, in epoch milliseconds.
    pub kept_at: Option<i64>,
}

/// Where a kept tip was put.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Restored {
    /// The new branch's full name. A tag of anything but a commit comes back as a tag.
    pub branch: String,
    /// What it points to.
    pub id: String,
    /// The repository, without credentials.
    pub to: String,
}

impl KeptTip {
    /// Says that it has been dropped.
    pub fn dropped(&self) -> Message {
        say("done_dropped")
            .with("id", &self.id)
            .with("ref", &self.name)
    }
}

impl Restored {
    /// The same in words.
    pub fn message(&self) -> Message {
        let message = say("done_restored").with("id", &self.id);
        message.with("branch", &self.branch).with("to", &self.to)
    }
}

/// One repository's kept tips, newest first.
struct Shelf {
    repo: repos::RepoRow,
    folder: PathBuf,
    tips: Vec<(Tip, KeptTip)>,
}

impl Mirrors {
    /// The tips that syncs replaced or deleted, newest first.
    pub fn kept(&self, name: &str) -> Result<Vec<KeptTip>> {
        let tips = self.shelf(name)?.tips;
        Ok(tips.into_iter().map(|(_, shown)| shown).collect())
    }

    /// Stops keeping a tip in the relay. `which` is its kept ref, its old name or its id, and must
    /// match only one.
    pub fn drop_kept(&self, name: &str, which: &str, operator: &str) -> Result<KeptTip> {
        let shelf = self.shelf(name)?;
        let ((tip, shown), others) = shelf.newest(which)?;
        if others > 0 {
            let message = say("kept_ambiguous").with("count", others + 1);
            return Err(Error::Invalid(message.with("ref", which)));
        }
        self.with_relay(&shelf, tip, |relay| Ok(relay.drop_kept(tip)?))?;
        self.shared.db.write(|db| {
            db::kept::remove(db, &shelf.repo.id, tip)?;
            let action = say("log_kept_dropped").with("ref", &shown.kept_ref);
            db::log(db, operator, action.with("name", &shelf.repo.name))
        })?;
        Ok(shown.clone())
    }

    /// Puts the newest tip that `which` matches in the repository at `to`, as a new branch. Only a
    /// person may ask for this, since `to` needs no consent.
    pub fn restore_kept(
        &self,
        name: &str,
        which: &str,
        to: &str,
        operator: &str,
    ) -> Result<Restored> {
        let shelf = self.shelf(name)?;
        let ((tip, shown), _) = shelf.newest(which)?;
        let url = registry::parse_url("to", to)?;
        if url.folder().is_some_and(|to| placement::is_in_relay(&to)) {
            return Err(Error::Invalid(say("target_is_relay").with("url", url)));
        }
        let restored = self.with_relay(&shelf, tip, |relay| {
            let there = (self.shared.options.remotes).list(&url, self.shared.state.path())?;
            let commit = relay.commit_of(tip.id)?;
            let (kind, id) = commit.map_or(("tags", tip.id), |id| ("heads", id));
            let update = new_ref(kind, tip, id, &there.refs);
            run::lfs::send_kept(relay, &url, &[id].into())?;
            let mut push = relay.push(&url, std::slice::from_ref(&update));
            if let Some(refusal) = push.rejected.pop() {
                let message = say("rejected").with("refs", refusal.name);
                return Err(Error::NotReady(message.with("reason", refusal.reason)));
            }
            push.failure.map_or(Ok(()), Err)?;
            Ok(Restored {
                branch: update.name.to_string(),
                id: id.to_string(),
                to: url.to_string(),
            })
        })?;
        let action = say("log_kept_restored").with("ref", &shown.kept_ref);
        let action = action.with("name", &shelf.repo.name).with("url", &url);
        self.shared.db.write(|db| db::log(db, operator, action))?;
        Ok(restored)
    }

    /// Sets whether the target `remote` is sent kept tips. Only a person may ask for this: a rewrite
    /// may have been meant to remove a secret.
    pub fn set_receives_kept(
        &self,
        name: &str,
        remote: &str,
        receives: bool,
        operator: &str,
    ) -> Result<()> {
        self.shared.db.write(|db| {
            let repo = repos::find(db, name)?;
            let about = |message: Message| message.with("name", &repo.name).with("remote", remote);
            let target = (repo.targets.iter().find(|target| target.remote == remote))
                .ok_or_else(|| Error::NotFound(about(say("kept_unknown_target"))))?;
            db::kept::set_receives(db, target.id, receives)?;
            let action = if receives {
                say("log_kept_shared")
            } else {
                say("log_kept_private")
            };
            db::log(db, operator, about(action))
        })
    }

    fn shelf(&self, name: &str) -> Result<Shelf> {
        let (repo, records) = self.shared.db.read(|db| {
            let repo = repos::find(db, name)?;
            let records = db::kept::records(db, &repo.id)?;
            Ok((repo, records))
        })?;
        let folder = run::existing_relay(&self.shared, &repo)?;
        let found = (folder.as_ref()).map(|folder| self.shared.options.remotes.kept_tips(folder));
        let describe = |tip: Tip| {
            let record = records.get(&tip.kept_ref());
            let shown = KeptTip {
                kept_ref: tip.kept_ref().to_string(),
                name: tip.name.to_string(),
                id: tip.id.to_string(),
                remote: record.map(|record| record.remote.clone()),
                reason: record.map(|record| record.reason),
                kept_at: record.map(|record| record.kept_at),
            };
            (tip, shown)
        };
        let mut tips: Vec<_> = found
            .transpose()?
            .into_iter()
            .flatten()
            .map(describe)
            .collect();
        tips.sort_by_key(|(_, shown)| Reverse(shown.kept_at));
        Ok(Shelf {
            repo,
            folder: folder.unwrap_or_default(),
            tips,
        })
    }

    fn with_relay<T>(
        &self,
        shelf: &Shelf,
        tip: &Tip,
        work: impl FnOnce(&Relay<'_>) -> Result<T>,
    ) -> Result<T> {
        let lock = run::lock_relay(&self.shared, &shelf.repo.id)?;
        work(&Relay::open(
            &self.shared.options.remotes,
            &lock,
            &shelf.folder,
            tip.id,
        )?)
    }
}

impl Shelf {
    /// The newest match, and how many others there are.
    fn newest(&self, which: &str) -> Result<(&(Tip, KeptTip), usize)> {
        let names =
            ["", "refs/", "refs/heads/", "refs/tags/"].map(|start| format!("{start}{which}"));
        let mut matches = self.tips.iter().filter(|(_, tip)| {
            tip.kept_ref == which
                || names.contains(&tip.name)
                || (which.len() >= SHORT_ID && tip.id.starts_with(which))
        });
        let unknown = || {
            say("kept_unknown")
                .with("ref", which)
                .with("name", &self.repo.name)
        };
        let first = matches.next().ok_or_else(|| Error::NotFound(unknown()))?;
        Ok((first, matches.count()))
    }
}

/// Creates `restored-<name>-<id>`, numbered if that holds something else.
fn new_ref(kind: &str, tip: &Tip, id: ObjectId, taken: &RefMap) -> RefUpdate {
    let old = tip.name.to_string();
    let short = old
        .splitn(3, '/')
        .last()
        .unwrap_or_default()
        .replace('/', "-");
    let usual = format!(
        "refs/{kind}/restored-{short}-{}",
        id.to_hex_with_len(SHORT_ID)
    );
    let mut name = BString::from(usual.as_str());
    for number in 2.. {
        if taken.get(&name).is_none_or(|there| *there == id) {
            break;
        }
        name = format!("{usual}-{number}").into();
    }
    RefUpdate {
        lease: taken.get(&name).copied(),
        new: Some(id),
        name,
    }
}
