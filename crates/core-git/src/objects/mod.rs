//! The object database: commits, trees, blobs and tags by id.

mod commit;
mod delta;
mod packs;
mod rewrites;
mod store;
mod tree;
mod tree_diff;

use std::collections::HashSet;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::Kind;
use sha2::{Digest, Sha256};

pub(crate) use commit::{Commit, Signature};
pub(crate) use packs::Unpacked;
pub(crate) use store::with_alternates;
pub(crate) use tree::{Entry, Mode};
pub(crate) use tree_diff::Delta;

use crate::cache::{Fact, Memory, Scope, Sources};
use crate::history::Graph;
use crate::refs::Refs;
use crate::repo::{Config, Location};
use crate::{Error, Result};

/// One repository's objects, with its packs as they were at the start of a call. Any number of
/// threads can read at once.
pub(crate) struct Objects {
    pub hash: gix::hash::Kind,
    pub memory: Arc<Memory>,
    /// Outlives a repack, as do the facts in `scope`.
    pub graph: Arc<Graph>,
    scope: Scope,
    rewrites: rewrites::Rewrites,
    pub store: store::Store,
}

/// An object's content.
#[derive(Clone)]
pub(crate) struct Blob(pub Vec<u8>);

impl Fact for Blob {
    fn weight(&self) -> usize {
        self.0.capacity()
    }
}

/// The first object that is not a tag, on the way from some object.
struct Peeled(ObjectId);

impl Fact for Peeled {
    fn weight(&self) -> usize {
        size_of::<Self>()
    }
}

impl Objects {
    pub fn open(
        location: &Location,
        config: &Config,
        refs: &Refs<'_>,
        memory: &Arc<Memory>,
        sources: &mut Sources,
        outdated: Option<&Arc<Self>>,
    ) -> Result<Self> {
        let own = location.common_dir.join("objects");
        let store = store::Store::open(own, config.hash, memory, sources)?;
        let rewrites = rewrites::Rewrites::load(location, config, refs, sources)?;
        let kept = outdated.filter(|old| old.hash == config.hash && old.rewrites == rewrites);
        Ok(Self {
            hash: config.hash,
            memory: Arc::clone(memory),
            graph: kept.map_or_else(|| Graph::new(memory), |old| Arc::clone(&old.graph)),
            scope: kept.map_or_else(|| memory.new_scope(), |old| old.scope),
            store,
            rewrites,
        })
    }

    /// Returns the fact of type `T` about `id`, computing it if it is not remembered.
    pub fn fact<T: Fact>(&self, id: ObjectId, find: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        self.memory.fact(self.scope, id, || find().map(Arc::new))
    }

    /// The fact of type `T` about `id`, if it is remembered.
    pub fn known_fact<T: Fact>(&self, id: ObjectId) -> Option<Arc<T>> {
        self.memory.known_fact(self.scope, id)
    }

    /// An id for a [`fact`](Self::fact) that follows from several things at once.
    pub fn key_of(&self, parts: &[&[u8]]) -> ObjectId {
        let mut digest = Sha256::new();
        for part in parts {
            digest.update(part.len().to_le_bytes());
            digest.update(part);
        }
        ObjectId::Sha256(digest.finalize().into())
    }

    /// The content of an object of `kind`, which may be forgotten soon. For one-off scans.
    pub fn read(&self, id: ObjectId, kind: Kind) -> Result<Arc<Blob>> {
        if kind == Kind::Tree && id.is_empty_tree() {
            return Ok(Arc::new(Blob(Vec::new())));
        }
        let found = self.store.read(self.stand_in(id))?;
        if found.kind != kind {
            // No checksum covers the kind in a pack, so a wrong one must not outlast its mending.
            self.store.packs().forget_links();
            return Err(damaged(id, format!("it is a {}, not a {kind}", found.kind)));
        }
        Ok(found.content)
    }

    /// The object that is stored for `id`, which a replacement ref can make another.
    fn stand_in(&self, id: ObjectId) -> ObjectId {
        self.rewrites.replaced.get(&id).copied().unwrap_or(id)
    }

    /// The object that truly has this id, whatever replaces it, if the repository holds it.
    pub fn read_stored(&self, id: ObjectId) -> Result<Option<Unpacked>> {
        match self.store.read(id) {
            Err(Error::MissingObject(_)) => Ok(None),
            found => found.map(Some),
        }
    }

    /// A file's content, remembered for later calls.
    pub fn blob(&self, id: ObjectId) -> Result<Arc<Blob>> {
        (self.memory).fact(self.scope, id, || self.read(id, Kind::Blob))
    }

    /// An object's kind and size, without decoding all of it.
    pub fn header(&self, id: ObjectId) -> Result<gix::objs::Header> {
        self.store.header(self.stand_in(id))
    }

    /// Follows tags until something else is reached.
    pub fn peel_tags(&self, start: ObjectId) -> Result<(ObjectId, Kind)> {
        let peeled = self.fact(start, || {
            let mut seen = HashSet::new();
            let mut id = start;
            // Replacement refs can make a tag point to itself.
            while seen.insert(id) {
                if self.header(id)?.kind != Kind::Tag {
                    return Ok(Peeled(id));
                }
                let tag = self.read(id, Kind::Tag)?;
                let target = gix::objs::TagRefIter::from_bytes(&tag.0, self.hash).target_id();
                id = target.map_err(|error| damaged(id, error))?;
            }
            Err(damaged(start, "its tags form a loop"))
        })?;
        // The kind is not remembered: damage can change it unnoticed, and then be mended.
        Ok((peeled.0, self.header(peeled.0)?.kind))
    }

    /// The object of `kind` that `id` is or leads to, as `id^{kind}`.
    pub fn peel_to(&self, id: ObjectId, kind: Kind) -> Result<Option<ObjectId>> {
        if kind == Kind::Tag {
            return Ok((self.header(id)?.kind == kind).then_some(id));
        }
        if id.is_empty_tree() {
            return Ok((kind == Kind::Tree).then_some(id));
        }
        Ok(match self.peel_tags(id)? {
            (id, found) if found == kind => Some(id),
            (id, Kind::Commit) if kind == Kind::Tree => Some(self.commit(id)?.tree),
            _ => None,
        })
    }

    /// Every object whose id starts with `hex`, which has four digits or more.
    pub fn with_prefix(&self, hex: &str) -> Result<Vec<ObjectId>> {
        let empty_tree = ObjectId::empty_tree(self.hash);
        if empty_tree == hex {
            return Ok(vec![empty_tree]);
        }
        let padded = format!("{hex:0<width$}", width = self.hash.len_in_hex());
        let id = ObjectId::from_hex(padded.as_bytes()).ok();
        let id = id.filter(|id| id.kind() == self.hash);
        let Some(prefix) = id.and_then(|id| gix::hash::Prefix::new(&id, hex.len()).ok()) else {
            return Ok(Vec::new());
        };
        let found = self.store.with_prefix(prefix)?;
        if found.is_empty() && !self.store.packs().are_complete() {
            return Err(Error::corrupt("a pack", "it or its index is damaged"));
        }
        Ok(found.into_iter().collect())
    }
}

fn damaged(id: ObjectId, cause: impl ToString) -> Error {
    Error::corrupt(format_args!("object {id}"), cause)
}
