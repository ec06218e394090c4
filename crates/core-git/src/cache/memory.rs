//! The one memory budget, and the caches that give way when it is tight.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use foldhash::fast::RandomState;
use gix::ObjectId;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{OptionsBuilder, Weighter};

use crate::Result;
use crate::objects::Unpacked;

/// What an entry costs beyond its content: its key, links and allocation headers.
const ENTRY_OVERHEAD: usize = 192;
const SHARDS: usize = 4;
/// Charges are passed on to the caches in steps of this size, because resizing takes every lock.
const RESIZE_STEP: usize = 1 << 20;

/// Something that follows from an object id alone, and so never goes stale.
pub(crate) trait Fact: Any + Send + Sync {
    /// The heap bytes that it holds.
    fn weight(&self) -> usize;
}

/// Keeps one object database's entries apart from another's, so that no repository answers with
/// an object that it does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope(u32);

/// Where a packed object was found: the pack's number and the offset in it.
type PackPosition = (Scope, u32, u64);
type Weighed<Key, Value> = Cache<Key, (Value, usize), ByWeight, RandomState>;

/// All cached bytes of an [`Engine`](crate::Engine).
///
/// Structures that belong to an open repository hold a [`Charge`]. Facts and delta bases share
/// what those leave.
pub(crate) struct Memory {
    budget: usize,
    charged: AtomicUsize,
    next_scope: AtomicU32,
    facts: Weighed<(Scope, TypeId, ObjectId), Arc<dyn Any + Send + Sync>>,
    delta_bases: Weighed<PackPosition, Unpacked>,
}

impl Memory {
    pub fn new(budget: usize) -> Arc<Self> {
        let memory = Self {
            budget,
            charged: AtomicUsize::new(0),
            next_scope: AtomicU32::new(0),
            facts: weighed_cache(budget, 0.8),
            // A base is mostly used once, soon after it was decoded, so recency counts most.
            delta_bases: weighed_cache(budget, 0.2),
        };
        memory.resize_caches();
        Arc::new(memory)
    }

    pub fn new_scope(&self) -> Scope {
        Scope(self.next_scope.fetch_add(1, Ordering::Relaxed))
    }

    /// Returns the fact of type `T` about `id`, computing it if it is not remembered.
    pub fn fact<T: Fact>(
        &self,
        scope: Scope,
        id: ObjectId,
        compute: impl FnOnce() -> Result<Arc<T>>,
    ) -> Result<Arc<T>> {
        if let Some(known) = self.known_fact(scope, id) {
            return Ok(known);
        }
        let key = (scope, TypeId::of::<T>(), id);
        let fact = compute()?;
        self.facts.insert(key, (fact.clone(), fact.weight()));
        Ok(fact)
    }

    pub fn known_fact<T: Fact>(&self, scope: Scope, id: ObjectId) -> Option<Arc<T>> {
        let (fact, _) = self.facts.get(&(scope, TypeId::of::<T>(), id))?;
        fact.downcast().ok()
    }

    pub fn unpacked(&self, position: PackPosition) -> Option<Unpacked> {
        self.delta_bases.get(&position).map(|(object, _)| object)
    }

    /// Keeps an object for the deltas that build on it.
    pub fn keep_unpacked(&self, position: PackPosition, object: &Unpacked) {
        let weight = object.content.weight();
        self.delta_bases.insert(position, (object.clone(), weight));
    }

    /// Counts `bytes` against the budget until the result is dropped.
    pub fn charge(self: &Arc<Self>, bytes: usize) -> Charge {
        let charge = Charge {
            memory: Arc::clone(self),
            bytes: AtomicUsize::new(0),
        };
        charge.add(bytes);
        charge
    }

    /// Whether open repositories hold more than their share of the budget. Beside `spared` bytes
    /// that will not be given up, the rest always have some room.
    pub fn is_tight(&self, spared: usize) -> bool {
        let share = (self.budget / 8 * 5).max(spared + self.budget / 4);
        self.charged.load(Ordering::Relaxed) > share
    }

    /// Whether a structure of this size leaves too little room to take turns with others.
    pub fn is_outsize(&self, bytes: usize) -> bool {
        bytes > self.budget / 8 * 3
    }

    /// Whether optional work should stop, as more of it would cause a repository to be closed.
    pub fn is_nearly_tight(&self) -> bool {
        self.charged.load(Ordering::Relaxed) > self.budget / 8 * 5
    }

    fn on_charge_moved(&self, before: usize, after: usize) {
        if before / RESIZE_STEP != after / RESIZE_STEP {
            self.resize_caches();
        }
    }

    fn resize_caches(&self) {
        let charged = self.charged.load(Ordering::Relaxed);
        let left = self.budget.saturating_sub(charged).max(self.budget / 6) as u64;
        self.facts.set_capacity(left / 2);
        self.delta_bases.set_capacity(left / 2);
    }
}

/// A share of the budget, held by a structure that cannot be evicted piece by piece.
pub(crate) struct Charge {
    memory: Arc<Memory>,
    bytes: AtomicUsize,
}

impl Charge {
    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    pub fn add(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
        let before = self.memory.charged.fetch_add(bytes, Ordering::Relaxed);
        self.memory.on_charge_moved(before, before + bytes);
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let bytes = *self.bytes.get_mut();
        let before = self.memory.charged.fetch_sub(bytes, Ordering::Relaxed);
        self.memory.on_charge_moved(before, before - bytes);
    }
}

#[derive(Clone)]
struct ByWeight;

impl<Key, Value> Weighter<Key, (Value, usize)> for ByWeight {
    fn weight(&self, _: &Key, (_, bytes): &(Value, usize)) -> u64 {
        // An allocator rounds each size up to a class, by as much as a quarter.
        (bytes + bytes / 4 + ENTRY_OVERHEAD) as u64
    }
}

/// `protected` is the part of the cache that is kept for entries which are used again.
fn weighed_cache<Key: Eq + std::hash::Hash, Value: Clone>(
    budget: usize,
    protected: f64,
) -> Weighed<Key, Value> {
    let options = OptionsBuilder::new()
        .shards(SHARDS)
        .estimated_items_capacity(4096)
        // Resizing keeps the protected part in the proportion that it has at this size.
        .weight_capacity(budget as u64)
        .hot_allocation(protected)
        .build()
        .expect("every required option is set");
    Cache::with_options(
        options,
        ByWeight,
        RandomState::default(),
        DefaultLifecycle::default(),
    )
}
