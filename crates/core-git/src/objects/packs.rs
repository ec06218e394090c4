//! Reading packed objects.
//!
//! Most are stored as a chain of deltas. gix remembers only the end of each chain that it resolves,
//! so a walk through history inflates the same links again and again. Here every link is kept.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use gix::ObjectId;
use gix::objs::Kind;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::{Bundle, data, index};
use parking_lot::RwLock;
use smallvec::SmallVec;

use super::{Blob, delta};
use crate::cache::{Memory, Scope, Sources};

/// git never writes a longer chain, so this one is a loop.
const LONGEST_CHAIN: usize = 10_000;

/// gix checks every offset in an index as it opens it. From this many bytes of indexes on, that
/// takes longer than starting a thread.
const OPENED_ASIDE_FROM: u64 = 4 << 20;

thread_local! {
    static INFLATE: RefCell<gix::zlib::Inflate> = RefCell::default();
}

/// An object's kind and content.
#[derive(Clone)]
pub(crate) struct Unpacked {
    pub kind: Kind,
    pub content: Arc<Blob>,
}

type Bundles = LazyLock<Vec<Bundle>, Box<dyn FnOnce() -> Vec<Bundle> + Send>>;

/// A repository's packs as they were at one moment. They stay readable after git deletes them.
pub(super) struct Packs {
    /// The largest first, since it most likely has the object.
    bundles: Arc<Bundles>,
    memory: Arc<Memory>,
    /// Pack numbers and offsets mean something else after a repack.
    scope: RwLock<Scope>,
    /// How many packs there are, sound or not.
    listed: usize,
}

impl Packs {
    /// A pack that cannot be opened is left out, as one that git is still writing has to be.
    pub fn open(
        object_folders: &[PathBuf],
        hash: gix::hash::Kind,
        memory: &Arc<Memory>,
        sources: &mut Sources,
    ) -> Self {
        let indexes: Vec<_> = (object_folders.iter())
            .map(|folder| folder.join("pack"))
            .inspect(|folder| sources.add(folder))
            .filter_map(|folder| folder.read_dir().ok())
            .flat_map(|listing| listing.flatten().map(|entry| entry.path()))
            .filter(|path| path.extension().is_some_and(|ending| ending == "idx"))
            .filter(|index| index.is_file() && index.with_extension("pack").is_file())
            .collect();
        let listed = indexes.len();
        // Both files are mapped. Reading past the end of one that was cut short kills the process.
        let packs = indexes.into_iter().filter_map(|index| {
            sources.add(&index);
            // git touches a pack whenever it is about to write an object that the pack has.
            let open = |pack: &Path| data::File::at(pack, hash).ok();
            Some((sources.map(index.with_extension("pack"), open)?, index))
        });
        Self {
            bundles: start_opening(packs.collect(), hash),
            memory: Arc::clone(memory),
            scope: RwLock::new(memory.new_scope()),
            listed,
        }
    }

    /// Whether every pack could be opened.
    pub fn are_complete(&self) -> bool {
        self.bundles.len() == self.listed
    }

    /// Lets go of every link that was kept.
    pub fn forget_links(&self) {
        *self.scope.write() = self.memory.new_scope();
    }

    /// `None` unless some pack holds a sound copy of the object.
    pub fn read(&self, id: ObjectId) -> Option<Unpacked> {
        (self.bundles.iter().zip(0..))
            .find_map(|(bundle, number)| self.unpack(bundle, number, offset_of(bundle, id)?))
    }

    /// An object's kind and size. Of a delta, only the start is inflated.
    pub fn header(&self, id: ObjectId) -> Option<gix::objs::Header> {
        self.bundles.iter().find_map(|bundle| {
            let first = bundle.pack.entry(offset_of(bundle, id)?).ok()?;
            let size = match first.header.is_delta() {
                true => delta::result_size(&inflate_start(bundle, &first)?)? as u64,
                false => first.decompressed_size,
            };
            let base = |entry: &data::Entry| bundle.pack.entry(base_of(bundle, entry)?).ok();
            let mut chain = std::iter::successors(Some(first), base).take(LONGEST_CHAIN);
            let kind = chain.find_map(|entry| entry.header.as_kind())?;
            Some(gix::objs::Header { kind, size })
        })
    }

    /// Every blob smaller than `limit`, and some other objects. Nothing is inflated to tell.
    pub fn possible_blobs_below(&self, limit: u64) -> impl Iterator<Item = ObjectId> {
        (self.bundles.iter()).flat_map(move |bundle| possible_blobs_below(bundle, limit))
    }

    pub fn contains(&self, id: ObjectId) -> bool {
        (self.bundles.iter()).any(|bundle| bundle.index.lookup(id).is_some())
    }

    pub fn with_prefix(&self, prefix: gix::hash::Prefix) -> impl Iterator<Item = ObjectId> {
        self.bundles.iter().flat_map(move |bundle| {
            let mut positions = 0..0;
            bundle.index.lookup_prefix(prefix, Some(&mut positions));
            positions.map(|position| bundle.index.oid_at_index(position).to_owned())
        })
    }

    pub fn object_count(&self) -> u64 {
        (self.bundles.iter())
            .map(|bundle| u64::from(bundle.index.num_objects()))
            .sum()
    }

    fn unpack(&self, bundle: &Bundle, number: u32, mut offset: u64) -> Option<Unpacked> {
        let scope = *self.scope.read();
        let position = |offset| (scope, number, offset);
        let mut deltas = SmallVec::<[(u64, data::Entry); 8]>::new();
        let mut object = loop {
            if let Some(known) = self.memory.unpacked(position(offset)) {
                break known;
            }
            let entry = bundle.pack.entry(offset).ok()?;
            if let Some(kind) = entry.header.as_kind() {
                let content = Arc::new(Blob(inflate(bundle, &entry)?));
                let object = Unpacked { kind, content };
                // Commits are many, and seldom the base of anything.
                if kind != Kind::Commit || !deltas.is_empty() {
                    self.memory.keep_unpacked(position(offset), &object);
                }
                break object;
            }
            let base = base_of(bundle, &entry).filter(|_| deltas.len() < LONGEST_CHAIN)?;
            deltas.push((std::mem::replace(&mut offset, base), entry));
        };
        for (offset, entry) in deltas.iter().rev() {
            let content = delta::apply(&object.content.0, &inflate(bundle, entry)?)?;
            object.content = Arc::new(Blob(content));
            self.memory.keep_unpacked(position(*offset), &object);
        }
        Some(object)
    }
}

/// Large indexes are opened on another thread, while this one reads refs or the worktree.
fn start_opening(packs: Vec<(data::File, PathBuf)>, hash: gix::hash::Kind) -> Arc<Bundles> {
    let files = packs.iter().filter_map(|(_, index)| index.metadata().ok());
    let is_slow = files.map(|file| file.len()).sum::<u64>() >= OPENED_ASIDE_FROM;
    let bundles = Arc::new(Bundles::new(Box::new(move || {
        let open = |(pack, index)| {
            let index = index::File::at(index, hash).ok()?;
            Some(Bundle { pack, index })
        };
        let mut bundles: Vec<_> = packs.into_iter().filter_map(open).collect();
        bundles.sort_by_key(|bundle| Reverse(bundle.index.num_objects()));
        bundles
    })));
    let shared = Arc::clone(&bundles);
    let open = move || {
        LazyLock::force(&shared);
    };
    if is_slow {
        // Failing this, the first reader opens them.
        let _detached = std::thread::Builder::new().spawn(open);
    } else {
        open();
    }
    bundles
}

fn possible_blobs_below(bundle: &Bundle, limit: u64) -> Vec<ObjectId> {
    /// A delta spends at most this on each byte that it builds, its two sizes included.
    const WORST_DELTA: u64 = 9;
    let count = bundle.index.num_objects();
    let mut places =
        Vec::from_iter((0..count).map(|at| (bundle.index.pack_offset_at_index(at), at)));
    places.sort_unstable();
    // In this order a base nearly always comes before its deltas, which are of its kind.
    let mut may_be_blob = vec![true; places.len()];
    let mut found = Vec::new();
    for (place, (offset, at)) in places.iter().enumerate() {
        let is_small = bundle.pack.entry(*offset).map_or(true, |entry| {
            let base = base_of(bundle, &entry);
            let base = base.and_then(|base| places.binary_search_by_key(&base, |it| it.0).ok());
            may_be_blob[place] = match entry.header.as_kind() {
                Some(kind) => kind == Kind::Blob,
                None => base.is_none_or(|base| may_be_blob[base]),
            };
            entry.decompressed_size < limit * if base.is_some() { WORST_DELTA } else { 1 }
        });
        if is_small && may_be_blob[place] {
            found.push(bundle.index.oid_at_index(*at).to_owned());
        }
    }
    found
}

fn offset_of(bundle: &Bundle, id: ObjectId) -> Option<u64> {
    Some(bundle.index.pack_offset_at_index(bundle.index.lookup(id)?))
}

fn inflate(bundle: &Bundle, entry: &data::Entry) -> Option<Vec<u8>> {
    // A damaged header must not make us allocate more than zlib could ever produce.
    const BEST_COMPRESSION: usize = 1032;
    let size = usize::try_from(entry.decompressed_size).ok()?;
    let is_plausible = size / BEST_COMPRESSION <= bundle.pack.data_len();
    let mut content = is_plausible.then(|| vec![0; size])?;
    let inflate = |state: &mut _| bundle.pack.decompress_entry(entry, state, &mut content);
    INFLATE.with_borrow_mut(inflate).ok()?;
    Some(content)
}

fn base_of(bundle: &Bundle, entry: &data::Entry) -> Option<u64> {
    match entry.header {
        Header::OfsDelta { base_distance } => entry.checked_base_pack_offset(base_distance),
        Header::RefDelta { base_id } => offset_of(bundle, base_id),
        _ => None,
    }
}

/// Enough of a delta for the two sizes that it starts with.
fn inflate_start(bundle: &Bundle, entry: &data::Entry) -> Option<[u8; 20]> {
    let stream = (bundle.pack).entry_slice(entry.data_offset..bundle.pack.data_len() as u64)?;
    let mut start = [0; _];
    INFLATE.with_borrow_mut(|state| {
        state.reset();
        state.prefix(stream, &mut start).ok()
    })?;
    Some(start)
}
