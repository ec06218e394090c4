//! Taking a copy, and noting what came of its change.

use std::collections::HashSet;

use gix::ObjectId;
use gix::bstr::BString;

use super::expiry::{InUse, expire_if_due};
use super::files::{File, FileList, Survey};
use super::index::SavedIndex;
use super::manifest::{Bytes, FORMAT, Heading, Id, Manifest, Role, to_json};
use super::operation::{SavedOperation, common_ground};
use super::refs::{SavedRefs, anchors};
use super::settings::SavedSettings;
use super::shelf::Shelf;
use super::stash::SavedStash;
use super::vault::Vault;
use super::{ChangeError, Footprint, RefChange, Result, StashChange};
use crate::Repo;
use crate::change::{Lock, LockScope};
use crate::worktree::Index;

/// What a copy is for, as lists show it.
#[derive(Clone, Debug)]
pub struct Label {
    /// The change, such as `commit`.
    pub action: String,
    /// Who asked for it.
    pub agent: String,
}

/// Proof that a worktree's state is saved, and that no other change of ours has run since.
pub struct RecoveryCopy<'lock> {
    lock: &'lock Lock,
    footprint: Footprint,
    taken: Taken,
}

/// A copy on its shelf, with what was seen while taking it.
pub(super) struct Taken {
    pub id: String,
    pub manifest: Manifest,
    pub survey: Survey,
    pub shelf: Shelf,
    vault: Vault,
    /// Whether the change removes content from the disk, so that the copy must outlast a power cut.
    is_flushed: bool,
    _in_use: InUse,
}

/// What goes into a copy besides its footprint.
pub(super) struct Occasion {
    pub label: Label,
    pub role: Role,
    pub stash: SavedStash,
    /// Commits that will be on a branch afterwards, even if every branch is rewritten.
    pub staying: Vec<ObjectId>,
}

impl Repo {
    /// Runs a change of the caller's own under the worktree's lock, after taking a copy. Gives the
    /// copy's id, and what `change` returned. Without a copy, `change` does not run.
    pub fn with_copy<T>(
        &self,
        footprint: &Footprint,
        label: Label,
        change: impl FnOnce() -> T,
    ) -> Result<(String, T)> {
        let lock = self.lock(footprint.lock_scope())?;
        let copy = self.reopen()?.take_copy(&lock, footprint, label)?;
        let (id, outcome) = (copy.id().to_owned(), change());
        copy.complete(&self.reopen()?)?;
        Ok((id, outcome))
    }

    /// Saves this worktree's state, without touching its files, index or refs.
    pub fn take_copy<'lock>(
        &self,
        lock: &'lock Lock,
        footprint: &Footprint,
        label: Label,
    ) -> Result<RecoveryCopy<'lock>> {
        expire_if_due(self);
        let occasion = Occasion {
            label,
            role: Role::Step,
            stash: match footprint.stash {
                None => SavedStash::default(),
                Some(StashChange::Adds) => SavedStash::take(self, Vec::new())?,
                Some(StashChange::Takes(id)) => SavedStash::take(self, vec![Id(id)])?,
            },
            staying: match footprint.rewritten().next() {
                Some(_) => common_ground(self)?,
                None => Vec::new(),
            },
        };
        Ok(RecoveryCopy {
            lock,
            taken: Taken::new(self, footprint, occasion)?,
            footprint: footprint.clone(),
        })
    }
}

impl Taken {
    /// The caller holds the worktree's lock.
    pub fn new(repo: &Repo, footprint: &Footprint, occasion: Occasion) -> Result<Self> {
        repo.root()?;
        Self::save(repo, footprint, occasion).map_err(|cause| ChangeError::NoCopy(cause.into()))
    }

    fn save(repo: &Repo, footprint: &Footprint, occasion: Occasion) -> Result<Self> {
        let in_use = InUse::hold(repo)?;
        let (shelf, vault) = (Shelf::create(repo)?, Vault::open(repo)?);
        let latest = shelf.ids()?.into_iter().next();
        let earlier = latest.as_ref().and_then(|id| shelf.read(id).ok());
        let earlier = earlier.and_then(|manifest| FileList::load(manifest.files, &vault).ok());
        let earlier = earlier.unwrap_or_default();
        let survey = Survey::take(repo, &footprint.overwrites, &earlier, Some(&vault))?;
        let now = jiff::ZonedDateTime::now();
        let refs = SavedRefs::take(repo, footprint.refs.iter().map(|it| it.name().clone()))?;
        let manifest = Manifest {
            heading: Heading {
                format: FORMAT,
                date: now.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string(),
                action: occasion.label.action,
                agent: occasion.label.agent,
            },
            role: occasion.role,
            settings: SavedSettings::take(repo, &refs),
            refs,
            stash: occasion.stash,
            operation: SavedOperation::take(repo, Some(&vault))?,
            index: SavedIndex::take(repo, &vault)?,
            files: Id(vault.put_bytes(&to_json(&survey.list)?)?),
        };
        let taken = Self {
            id: shelf.next_id(now.timestamp(), latest.as_deref()),
            is_flushed: !footprint.overwrites.is_empty()
                || manifest.operation.contents().next().is_some(),
            manifest,
            survey,
            shelf,
            vault,
            _in_use: in_use,
        };
        let mut lasting = anchors(repo, |name| footprint.rewritten().any(|it| it == name))?;
        lasting.extend(occasion.staying);
        taken.keep_history(repo, lasting)?;
        if taken.is_flushed {
            let (saved, at_risk) = (&taken.manifest, taken.survey.at_risk.iter().copied());
            let content = at_risk.chain(saved.operation.contents());
            taken.vault.flush(content.chain([saved.files.0]))?;
        }
        taken.write()?;
        Ok(taken)
    }

    pub fn write(&self) -> Result<()> {
        match self.is_flushed {
            true => self.shelf.write_to_disk(&self.id, &self.manifest),
            false => self.shelf.write(&self.id, &self.manifest),
        }
    }

    fn keep_history(&self, repo: &Repo, anchors: Vec<ObjectId>) -> Result<()> {
        // Mostly all is on the current branch, which spares a look at every other ref.
        let head = (self.manifest.refs.head).filter(|head| anchors.contains(&head.0));
        let is_below_head = |id| head.is_some_and(|it| repo.is_ancestor(id, it.0).unwrap_or(false));
        let tips: HashSet<_> = self.manifest.tips().into_iter().map(|(id, _)| id).collect();
        let mut tips = Vec::from_iter(tips);
        tips.retain(|id| !anchors.contains(id) && !is_below_head(*id));
        if !tips.is_empty() {
            self.vault.keep_history(repo, &tips, &anchors)?;
        }
        Ok(())
    }

    /// Whether the worktree is still as this copy has it. The cheapest parts are compared first.
    fn still_holds(&self, repo: &Repo, footprint: &Footprint) -> Result<bool> {
        let (manifest, before) = (&self.manifest, &self.survey);
        let names = manifest.refs.values.keys().map(|name| name.0.clone());
        let stash = || SavedStash::take(repo, manifest.stash.covered.clone());
        if SavedRefs::take(repo, names)? != manifest.refs
            || (footprint.stash.is_some() && stash()? != manifest.stash)
            || !have_same_entries(&*repo.index()?, &before.index)
            || !(manifest.operation).is_at_same_point(&SavedOperation::take(repo, None)?)
        {
            return Ok(false);
        }
        let now = Survey::take(repo, &footprint.overwrites, &before.list, None)?.list;
        let is_same = |(path, file): (&Bytes, &File)| before.list.has(path, file);
        Ok(now.files.len() == before.list.files.len() && now.files.iter().all(is_same))
    }
}

impl<'lock> RecoveryCopy<'lock> {
    /// What to restore it by. Later copies of a worktree have ids that sort later.
    pub fn id(&self) -> &str {
        &self.taken.id
    }

    pub(crate) fn lock(&self) -> &'lock Lock {
        self.lock
    }

    pub(crate) fn covers(&self, repo: &Repo, footprint: &Footprint) -> bool {
        self.footprint == *footprint && Shelf::of(repo).as_ref() == Some(&self.taken.shelf)
    }

    /// Records what the change left behind: the stash entry that it added, or that it changed
    /// nothing. Call it whether or not the change succeeded. If the change removed the worktree,
    /// `after` is another one of the repository.
    pub fn complete(self, after: &Repo) -> Result<()> {
        let (footprint, mut taken) = (self.footprint, self.taken);
        if footprint.rewritten().next().is_some() {
            // What was expected to stay on a branch may not have.
            taken.keep_history(after, anchors(after, |_| false)?)?;
        }
        if Shelf::of(after).as_ref() != Some(&taken.shelf) {
            return Ok(());
        }
        if taken.still_holds(after, &footprint)? {
            taken.manifest.role = Role::NoStep;
        } else if footprint.stash == Some(StashChange::Adds) {
            let saved = &mut taken.manifest;
            (saved.stash).cover_added(after, &saved.refs, &saved.operation)?;
        } else {
            return Ok(());
        }
        taken.write()
    }
}

impl Footprint {
    pub(crate) fn lock_scope(&self) -> LockScope {
        match self.stash {
            Some(_) => LockScope::WorktreeAndStash,
            None => LockScope::Worktree,
        }
    }

    fn rewritten(&self) -> impl Iterator<Item = &BString> {
        let rewrites = (self.refs.iter()).filter(|change| matches!(change, RefChange::Rewrites(_)));
        rewrites.map(RefChange::name)
    }
}

impl RefChange {
    fn name(&self) -> &BString {
        let (Self::Extends(name) | Self::Rewrites(name)) = self;
        name
    }
}

fn have_same_entries(a: &Index, b: &Index) -> bool {
    a.entries().len() == b.entries().len()
        && a.entries().iter().zip(b.entries()).all(|(x, y)| {
            (x.id, x.mode, x.flags) == (y.id, y.mode, y.flags) && a.path(x) == b.path(y)
        })
}
