//! Copying a few new commits from a local repository, which takes less than starting git would.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use gix::ObjectId;
use gix::object::Kind;
use gix::objs::Write;

use super::{MirrorError, Relay, Result};

/// A change beyond either limit is left to git, which packs it.
const MOST_OBJECTS: usize = 64;
const MOST_BYTES: u64 = 4 << 20;

/// Objects whose content matches their id. Each method gives `None` at a limit, or at an object
/// that is missing or corrupt.
struct Gathering<'a> {
    source: &'a gix::Repository,
    objects: BTreeMap<ObjectId, (Kind, Vec<u8>)>,
    /// Counts an object each time it is met, so that the walk is bounded too.
    added: usize,
    bytes: u64,
}

impl Relay<'_> {
    /// Copies all that `tips` reach beyond `present`, if that is little. Returns whether it did.
    pub(super) fn copy_if_small(
        &self,
        git_dir: &Path,
        tips: &BTreeSet<ObjectId>,
        present: &BTreeSet<&ObjectId>,
    ) -> Result<bool> {
        let options = gix::open::Options::isolated().open_path_as_is(true);
        let Ok(source) = gix::open_opts(git_dir, options) else {
            return Ok(false);
        };
        let mut gathering = Gathering {
            source: &source,
            objects: BTreeMap::new(),
            added: 0,
            bytes: 0,
        };
        if gathering.add_history(tips, present).is_none() {
            return Ok(false);
        }
        let loose = gix::odb::loose::Store::at(self.folder.join("objects"), source.object_hash());
        for (kind, data) in gathering.objects.values() {
            loose.write_buf(*kind, data).map_err(MirrorError::relay)?;
        }
        Ok(true)
    }
}

impl<'a> Gathering<'a> {
    fn add_history(
        &mut self,
        tips: &BTreeSet<ObjectId>,
        present: &BTreeSet<&ObjectId>,
    ) -> Option<()> {
        let mut waiting = Vec::from_iter(tips.iter().copied());
        while let Some(id) = waiting.pop() {
            if present.contains(&id) || self.objects.contains_key(&id) {
                continue;
            }
            let object = self.add(id)?;
            if object.kind == Kind::Tag {
                waiting.push(object.into_tag().target_id().ok()?.detach());
                continue;
            }
            let commit = object.try_into_commit().ok()?;
            let parents: Vec<_> = commit.parent_ids().map(gix::Id::detach).collect();
            // The parent is present or about to be copied, and so is whatever is unchanged from it.
            let before = match parents.first() {
                Some(parent) => Some(self.read(*parent)?.try_into_commit().ok()?.tree_id().ok()?),
                None => None,
            };
            self.add_tree(commit.tree_id().ok()?.detach(), before.map(gix::Id::detach))?;
            waiting.extend(parents);
        }
        Some(())
    }

    /// A tree that was added before is compared again: what it was compared with may be newer.
    fn add_tree(&mut self, id: ObjectId, before: Option<ObjectId>) -> Option<()> {
        if before == Some(id) {
            return Some(());
        }
        let before = match before {
            Some(id) => self.read(id)?.try_into_tree().ok()?,
            None => self.source.empty_tree(),
        };
        let before = before.decode().ok()?.entries;
        let before: HashMap<_, _> = before.iter().map(|old| (old.filename, old)).collect();
        let tree = self.add(id)?.try_into_tree().ok()?;
        for entry in tree.decode().ok()?.entries {
            let old = before
                .get(entry.filename)
                .filter(|old| old.mode == entry.mode);
            let (id, old) = (entry.oid.to_owned(), old.map(|old| old.oid.to_owned()));
            if entry.mode.is_tree() {
                self.add_tree(id, old)?;
            } else if !entry.mode.is_commit() && old != Some(id) {
                self.add(id)?.try_into_blob().ok()?;
            }
        }
        Some(())
    }

    fn add(&mut self, id: ObjectId) -> Option<gix::Object<'a>> {
        self.added += 1;
        let object = self.read(id).filter(|_| self.added <= MOST_OBJECTS)?;
        self.objects.insert(id, (object.kind, object.data.clone()));
        Some(object)
    }

    fn read(&mut self, id: ObjectId) -> Option<gix::Object<'a>> {
        self.bytes = self
            .bytes
            .saturating_add(self.source.find_header(id).ok()?.size());
        if self.bytes > MOST_BYTES {
            return None;
        }
        let object = self.source.find_object(id).ok()?;
        let actual = gix::objs::compute_hash(id.kind(), object.kind, &object.data).ok()?;
        (actual == id).then_some(object)
    }
}
