//! Changing the registry within one transaction, under the rules that span repositories.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gitward_core_git::mirror::RemoteUrl;
use rusqlite::Connection;

use super::rules::{MOST_TARGETS, check_target, keeping_login, target_twice, too_many_targets};
use crate::db::repos::{self, RepoRow};
use crate::db::{self, edits};
use crate::mirrors::Shared;
use crate::{Error, Message, Operator, Result, TargetPrefix, placement, say};

pub(crate) const DEFAULT_REMOTE: &str = "backup";

pub(super) struct Editor<'a> {
    pub db: &'a Connection,
    base: PathBuf,
    operator: Operator<'a>,
    /// The id of the repository that each target belongs to, by the target's identity. Finding an
    /// identity reads the disk, so it is done once however many repositories are edited.
    owners: HashMap<String, String>,
}

impl Shared {
    /// If `work` fails, nothing has changed.
    pub(super) fn edit<T>(
        &self,
        operator: Operator<'_>,
        work: impl FnOnce(&mut Editor<'_>) -> Result<T>,
    ) -> Result<T> {
        self.db.write(|db| {
            let mut owners = HashMap::new();
            for repo in repos::list(db)? {
                let identities = repo.targets.iter().map(|target| target.url.identity());
                owners.extend(identities.map(|identity| (identity, repo.id.clone())));
            }
            let base = self.base_dir(db)?;
            work(&mut Editor {
                db,
                base,
                operator,
                owners,
            })
        })
    }
}

impl Editor<'_> {
    pub fn log(&self, action: Message) -> Result<()> {
        db::log(self.db, self.operator.name(), action)
    }

    pub fn is_target(&self, url: &RemoteUrl) -> bool {
        self.owners.contains_key(&url.identity())
    }

    /// Creates a repository, or shows the known one again. Returns its id, and what it was before.
    pub fn register(
        &self,
        name: &str,
        source: Option<&RemoteUrl>,
    ) -> Result<(String, Option<RepoRow>)> {
        let Some(known) = repos::named(self.db, name)? else {
            return Ok((edits::create(self.db, name, source)?, None));
        };
        if known.name != name {
            let clash = say("name_clash").with("name", name);
            return Err(Error::Invalid(clash.with("other", &known.name)));
        }
        edits::show(self.db, &known.id)?;
        if let Some(source) = source {
            self.set_source(&known, source)?;
        }
        Ok((known.id.clone(), Some(known)))
    }

    pub fn set_source(&self, repo: &RepoRow, source: &RemoteUrl) -> Result<()> {
        match &repo.source {
            Some(old) if old.identity() == source.identity() => {
                edits::set_source(self.db, &repo.id, keeping_login(old, source))
            }
            _ => {
                edits::set_source(self.db, &repo.id, source)?;
                edits::forget_source(self.db, repo)
            }
        }
    }

    /// Puts `url` in the place of the target called `remote`, or appends it under a free name.
    pub fn merge_target(&mut self, id: &str, remote: Option<&str>, url: &RemoteUrl) -> Result<()> {
        let repo = repos::find(self.db, id)?;
        let replaced = (repo.targets.iter()).find(|target| Some(&*target.remote) == remote);
        let identity = url.identity();
        if let Some(same) = (repo.targets.iter()).find(|target| target.url.identity() == identity) {
            if replaced.is_some_and(|replaced| replaced.id != same.id) {
                return Err(target_twice(url, &same.remote));
            }
            return edits::respell_target(self.db, same.id, keeping_login(&same.url, url));
        }
        if replaced.is_none() && repo.targets.len() >= MOST_TARGETS {
            return Err(too_many_targets());
        }
        self.claim(&repo, url)?;
        if let Some(replaced) = replaced {
            self.owners.remove(&replaced.url.identity());
        }
        let remote = remote.map_or_else(|| free_remote(&repo, DEFAULT_REMOTE), str::to_owned);
        edits::put_target(self.db, id, &remote, url, false)
    }

    /// A target that stays keeps its row, and so its agreements, under whatever name.
    pub fn replace_targets(&mut self, id: &str, wanted: &[(&str, RemoteUrl)]) -> Result<()> {
        let repo = repos::find(self.db, id)?;
        let mut old: HashMap<_, _> = (repo.targets.iter())
            .map(|target| (target.url.identity(), target))
            .collect();
        let mut seen = HashMap::new();
        edits::set_targets_aside(self.db, id)?;
        for (position, (remote, url)) in (0..).zip(wanted) {
            if let Some(earlier) = seen.insert(url.identity(), remote) {
                return Err(target_twice(url, earlier));
            }
            let row = if let Some(same) = old.remove(&url.identity()) {
                edits::respell_target(self.db, same.id, keeping_login(&same.url, url))?;
                same.id
            } else {
                self.claim(&repo, url)?;
                // Only new ones: a form sends back the whole list, with what agents have added.
                self.vouch_for(url)?;
                edits::put_target(self.db, id, remote, url, false)?;
                self.db.last_insert_rowid()
            };
            edits::place_target(self.db, row, remote, position)?;
        }
        edits::drop_targets_set_aside(self.db, id)
    }

    /// If the operator is a person, allows the host and owner of a target that they have set up.
    pub fn vouch_for(&self, url: &RemoteUrl) -> Result<()> {
        let address = url.address().filter(|_| self.operator.is_person());
        address.map_or(Ok(()), |address| {
            db::allow_prefix(self.db, &TargetPrefix::owner_of(address).to_string())
        })
    }

    /// The repository as it now is, unless its source has become one of its targets.
    pub fn checked(&self, id: &str) -> Result<RepoRow> {
        let repo = repos::find(self.db, id)?;
        (repo.targets.iter()).try_for_each(|target| check_target(&repo, &target.url))?;
        Ok(repo)
    }

    /// Refuses a target whose refs a sync of `repo` must never write.
    fn claim(&mut self, repo: &RepoRow, url: &RemoteUrl) -> Result<()> {
        check_target(repo, url)?;
        let identity = url.identity();
        if let Some(owner) = self.owners.get(&identity).filter(|id| **id != repo.id) {
            let name = repos::find(self.db, owner)?.name;
            return Err(Error::Invalid(
                say("target_taken").with("url", url).with("name", name),
            ));
        }
        if url
            .folder()
            .map_or(Ok(false), |folder| self.is_reserved(&folder))?
        {
            return Err(Error::Invalid(say("target_is_relay").with("url", url)));
        }
        self.owners.insert(identity, repo.id.clone());
        Ok(())
    }

    /// Whether `folder` is where a relay is going to be.
    fn is_reserved(&self, folder: &Path) -> Result<bool> {
        if folder.parent() != Some(&self.base) || folder.exists() {
            return Ok(folder.starts_with(self.base.join(placement::RELAYS)));
        }
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        Ok(repos::named(self.db, &name)?.is_some_and(|repo| repo.relay.is_none()))
    }
}

pub(super) fn free_remote(repo: &RepoRow, stem: &str) -> String {
    free_name(stem, |name| repo.targets.iter().any(|it| it.remote == name))
}

/// `stem`, or else the first of `stem-2`, `stem-3` and so on that is not taken.
pub(crate) fn free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    std::iter::once(stem.to_owned())
        .chain((2..).map(|number| format!("{stem}-{number}")))
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}
