//! What is known about each commit, in a form that is quick to walk.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use gix::ObjectId;
use parking_lot::RwLock;
use smallvec::SmallVec;

use super::sketch::Sketch;
use super::warm_up;
use crate::cache::{Charge, Memory};
use crate::objects::{Entry, Objects, Signature};
use crate::path::folders_above;
use crate::{RepoPath, Result};

/// What the allocator adds to a small allocation.
const ALLOCATION_OVERHEAD: usize = 16;

/// A commit's position in a [`Graph`]. Numbers are dense, so a walk keeps its marks in a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Number(pub u32);

impl Number {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The parts of a commit that walks and searches need.
pub(super) struct Node {
    /// The committer's date.
    pub seconds: i64,
    pub parents: SmallVec<[Number; 2]>,
    pub tree: ObjectId,
    /// A position in [`Graph::author`].
    pub author: u32,
    pub message: Sketch,
}

/// A name and an email address, before the mailmap.
pub(super) type Person = (Box<[u8]>, Box<[u8]>);

struct Slot {
    id: ObjectId,
    node: OnceLock<Node>,
    /// The sorted [`path_hash`]es of the files and folders that differ from the first parent.
    touched: OnceLock<Box<[u32]>>,
}

/// The commits of one repository that have been met so far.
///
/// It only grows, and nothing in it changes, so readers take no lock. Two threads may decode the
/// same commit at once; that is cheaper than making one wait for a thread of lower priority.
pub(crate) struct Graph {
    slots: boxcar::Vec<Slot>,
    numbers: RwLock<HashMap<ObjectId, Number>>,
    authors: boxcar::Vec<Person>,
    author_numbers: RwLock<HashMap<Vec<u8>, u32>>,
    charge: Charge,
    pub(super) warm_up: warm_up::Progress,
}

impl Graph {
    pub fn new(memory: &Arc<Memory>) -> Arc<Self> {
        Arc::new(Self {
            slots: boxcar::Vec::new(),
            numbers: RwLock::default(),
            authors: boxcar::Vec::new(),
            author_numbers: RwLock::default(),
            charge: memory.charge(0),
            warm_up: warm_up::Progress::default(),
        })
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.charge.bytes()
    }

    /// How many commits have a number.
    pub(super) fn len(&self) -> usize {
        self.slots.count()
    }

    pub(super) fn number(&self, id: ObjectId) -> Number {
        if let Some(known) = self.numbers.read().get(&id) {
            return *known;
        }
        *self.numbers.write().entry(id).or_insert_with(|| {
            // A hash table is about half full on average.
            (self.charge).add(size_of::<Slot>() + 2 * size_of::<(ObjectId, Number)>());
            Number(self.slots.push(Slot {
                id,
                node: OnceLock::new(),
                touched: OnceLock::new(),
            }) as u32)
        })
    }

    pub(super) fn id(&self, commit: Number) -> ObjectId {
        self.slots[commit.index()].id
    }

    pub(super) fn author(&self, number: u32) -> &Person {
        &self.authors[number as usize]
    }

    /// How many authors have a number.
    pub(super) fn author_count(&self) -> u32 {
        self.author_numbers.read().len() as u32
    }

    fn author_number(&self, author: &Signature<'_>) -> u32 {
        let key = [author.name, b"<", author.email].concat();
        if let Some(known) = self.author_numbers.read().get(&key) {
            return *known;
        }
        let bytes = 2 * (key.len() + size_of::<Person>() + 2 * ALLOCATION_OVERHEAD);
        *self.author_numbers.write().entry(key).or_insert_with(|| {
            self.charge.add(bytes);
            self.authors.push((author.name.into(), author.email.into())) as u32
        })
    }

    /// Whether `commit` is known to hold the same at a path as its first parent. `false` only means
    /// that the trees have to be compared.
    pub(super) fn is_untouched(&self, commit: Number, path: &Followed) -> bool {
        let touched = self.slots[commit.index()].touched.get();
        (touched.zip(path.hash)).is_some_and(|(all, hash)| all.binary_search(&hash).is_err())
    }
}

/// A path that is looked up in commit after commit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Followed {
    pub path: RepoPath,
    hash: Option<u32>,
}

impl Followed {
    pub fn new(path: RepoPath) -> Arc<Self> {
        let hash = (!path.is_root()).then(|| path_hash(path.as_ref()));
        Arc::new(Self { path, hash })
    }
}

fn path_hash(path: &[u8]) -> u32 {
    foldhash::quality::FixedState::default().hash_one(path) as u32
}

impl Objects {
    /// A commit's node, decoding the commit if this is the first time.
    #[inline]
    pub(super) fn node(&self, commit: Number) -> Result<&Node> {
        let slot = &self.graph.slots[commit.index()];
        slot.node.get().map_or_else(|| self.decode_node(slot), Ok)
    }

    fn decode_node<'g>(&self, slot: &'g Slot) -> Result<&'g Node> {
        let graph = &self.graph;
        let commit = self.read_commit(slot.id)?;
        let node = Node {
            seconds: commit.committer().seconds,
            parents: commit.parents.iter().map(|id| graph.number(*id)).collect(),
            tree: commit.tree,
            author: graph.author_number(&commit.author()),
            message: Sketch::of(commit.message()),
        };
        Ok(slot.node.get_or_init(|| {
            graph.charge.add(node.message.bytes() + ALLOCATION_OVERHEAD);
            node
        }))
    }

    /// What `parent` and `commit` hold at `path`, unless it is the same.
    pub(super) fn change_at(
        &self,
        commit: Number,
        parent: Number,
        path: &Followed,
    ) -> Result<Option<(Option<Entry>, Option<Entry>)>> {
        let node = self.node(commit)?;
        if node.parents.first() == Some(&parent) && self.graph.is_untouched(commit, path) {
            return Ok(None);
        }
        self.differing_entries(self.node(parent)?.tree, node.tree, &path.path)
    }

    /// The tree that `commit` is compared with: its first parent's, or the empty one.
    pub(super) fn tree_before(&self, commit: Number) -> Result<ObjectId> {
        match self.node(commit)?.parents.first() {
            Some(parent) => Ok(self.node(*parent)?.tree),
            None => Ok(self.empty_tree()),
        }
    }

    /// Records which paths `commit` changed, so that walks can pass it without reading a tree.
    pub(super) fn index_touched_paths(&self, commit: Number) -> Result<()> {
        let slot = &self.graph.slots[commit.index()];
        if slot.touched.get().is_some() {
            return Ok(());
        }
        let (before, after) = (self.tree_before(commit)?, self.node(commit)?.tree);
        let mut hashes = Vec::new();
        for delta in self.diff_trees(before, after, &RepoPath::default())? {
            let path: &[u8] = delta.path.as_ref();
            hashes.extend(folders_above(path).chain([path]).map(path_hash));
        }
        hashes.sort_unstable();
        hashes.dedup();
        slot.touched.get_or_init(|| {
            (self.graph.charge).add(size_of_val(&hashes[..]) + ALLOCATION_OVERHEAD);
            hashes.as_slice().into()
        });
        Ok(())
    }
}
