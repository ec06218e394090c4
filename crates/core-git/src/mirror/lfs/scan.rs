//! Finding the pointers in history. Content decides what is one, since attributes may be wrong.

use std::collections::{BTreeSet, HashMap, HashSet};

use gix::ObjectId;
use gix::bstr::BString;
use gix::objs::Kind;
use rayon::prelude::*;

use super::{LfsObject, LfsObjects, pointer};
use crate::Repo;
use crate::mirror::{MirrorError, Relay, Result};
use crate::objects::{Mode, Objects};

/// The LFS objects that some history points to, and where.
#[derive(Debug, Default)]
pub struct LfsNeeds {
    pub(super) sightings: Vec<Sighting>,
    /// For a commit, its children; for anything, the tips that are tags of it.
    dependents: HashMap<ObjectId, Vec<ObjectId>>,
}

/// A pointer, where it enters history.
#[derive(Debug)]
pub(super) struct Sighting {
    pub object: LfsObject,
    /// A commit, or a tagged tree or blob.
    pub holder: ObjectId,
    /// Empty for a tagged blob.
    pub path: BString,
}

impl LfsNeeds {
    /// All the objects.
    pub fn objects(&self) -> LfsObjects {
        (self.sightings.iter().map(|seen| seen.object.clone())).collect()
    }

    /// The commits and tips whose history points to any of `objects`.
    pub fn needing(&self, objects: &LfsObjects) -> HashSet<ObjectId> {
        let mut waiting: Vec<_> = self.sightings_of(objects).map(|seen| seen.holder).collect();
        let mut found = HashSet::new();
        while let Some(id) = waiting.pop() {
            if found.insert(id) {
                waiting.extend(self.dependents.get(&id).into_iter().flatten());
            }
        }
        found
    }

    pub(super) fn sightings_of(&self, objects: &LfsObjects) -> impl Iterator<Item = &Sighting> {
        (self.sightings.iter()).filter(|seen| objects.contains(&seen.object))
    }
}

impl Relay<'_> {
    /// What the history of `tips` needs, beyond that of `known`. The relay must have the tips.
    pub fn lfs_needs(
        &self,
        tips: &BTreeSet<ObjectId>,
        known: &BTreeSet<ObjectId>,
    ) -> Result<LfsNeeds> {
        if tips.is_subset(known) {
            return Ok(LfsNeeds::default());
        }
        let repo =
            (self.remotes.engine.open(&self.folder)?).with_cancel(self.remotes.cancel.clone());
        if known.is_empty() && !has_any_pointer(&repo.objects)? {
            return Ok(LfsNeeds::default());
        }
        let mut scan = Scan {
            repo: &repo,
            needs: LfsNeeds::default(),
        };
        let mut commits = Vec::new();
        for tip in tips.difference(known) {
            commits.extend(scan.tip(*tip)?);
        }
        let hidden =
            (known.iter()).filter_map(|id| repo.objects.peel_to(*id, Kind::Commit).ok()?);
        let history = self.repository()?;
        let walk = history.rev_walk(commits).with_hidden(hidden).all();
        for commit in walk.map_err(MirrorError::relay)? {
            scan.commit(commit.map_err(MirrorError::relay)?.id)?;
        }
        Ok(scan.needs)
    }
}

/// Most repositories have none, which a look at their small blobs shows far sooner than a walk.
fn has_any_pointer(objects: &Objects) -> crate::Result<bool> {
    let candidates = objects.store.possible_blobs_below(pointer::SIZES.end)?;
    let found = (candidates.into_par_iter()).filter_map(|id| pointed_to(objects, id).transpose());
    Ok(found.find_any(|_| true).transpose()?.is_some())
}

fn pointed_to(objects: &Objects, id: ObjectId) -> crate::Result<Option<LfsObject>> {
    let header = objects.header(id)?;
    if header.kind != Kind::Blob || !pointer::SIZES.contains(&header.size) {
        return Ok(None);
    }
    Ok(LfsObject::parse(&objects.read(id, Kind::Blob)?.0))
}

struct Scan<'a> {
    repo: &'a Repo,
    needs: LfsNeeds,
}

impl Scan<'_> {
    /// Returns the commit that `tip` stands for. Anything else is searched at once.
    fn tip(&mut self, tip: ObjectId) -> crate::Result<Option<ObjectId>> {
        let (id, kind) = self.repo.objects.peel_tags(tip)?;
        self.needs.dependents.entry(id).or_default().push(tip);
        match kind {
            Kind::Commit => return Ok(Some(id)),
            Kind::Tree => self.tree(id, id, Vec::new())?,
            _ => self.blob(id, id, Vec::new())?,
        }
        Ok(None)
    }

    fn commit(&mut self, id: ObjectId) -> crate::Result<()> {
        self.repo.check_cancelled()?;
        let commit = self.repo.objects.commit(id)?;
        let mut earlier = Vec::new();
        for parent in &commit.parents {
            self.needs.dependents.entry(*parent).or_default().push(id);
            earlier.push(self.repo.objects.commit(*parent)?.tree);
        }
        self.tree(id, commit.tree, earlier)
    }

    /// Searches what `root` has that none of the `earlier` trees has at the same path.
    fn tree(
        &mut self,
        holder: ObjectId,
        root: ObjectId,
        earlier: Vec<ObjectId>,
    ) -> crate::Result<()> {
        let objects = &self.repo.objects;
        let mut waiting = vec![(Vec::new(), root, earlier)];
        let mut searched = HashSet::new();
        while let Some((folder, id, earlier)) = waiting.pop() {
            if !searched.insert(id) {
                continue;
            }
            let earlier = earlier.into_iter().map(|id| objects.tree(id));
            let earlier = earlier.collect::<crate::Result<Vec<_>>>()?;
            for (name, entry) in objects.tree(id)?.entries() {
                let before = || earlier.iter().filter_map(|tree| tree.find(name));
                if before().any(|old| old.id == entry.id && old.mode == entry.mode) {
                    continue;
                }
                match entry.mode {
                    Mode::Tree => {
                        let trees = before().filter_map(|old| old.as_tree()).collect();
                        waiting.push(([&folder, name, b"/"].concat(), entry.id, trees));
                    }
                    Mode::Blob | Mode::BlobExecutable => {
                        self.blob(holder, entry.id, [&folder, name].concat())?;
                    }
                    Mode::Link | Mode::Commit => {}
                }
            }
        }
        Ok(())
    }

    fn blob(&mut self, holder: ObjectId, id: ObjectId, path: Vec<u8>) -> crate::Result<()> {
        let sighting = pointed_to(&self.repo.objects, id)?.map(|object| Sighting {
            object,
            holder,
            path: path.into(),
        });
        self.needs.sightings.extend(sighting);
        Ok(())
    }
}
