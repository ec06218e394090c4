//! The index and the files on disk.
//!
//! A comparison has two steps. [`scan`] looks at metadata only, and names the files that may differ
//! from the index; [`watch`] tells it what it can skip. [`compare`] then reads those files.

mod addable;
mod attributes;
#[cfg(feature = "client-config")]
mod client_files;
mod compare;
mod convert;
pub(crate) mod disk;
mod ignore;
mod included;
mod index;
mod index_file;
mod reader;
mod rule_files;
mod scan;
mod settings;
mod staged;
mod submodule;
mod watch;

use std::sync::LazyLock;

use gix::ObjectId;
use parking_lot::Mutex;

pub(crate) use addable::Addable;
pub(crate) use attributes::{Attributes, PathAttributes};
#[cfg(feature = "client-config")]
pub use client_files::GitFacts;
pub(crate) use compare::Pending;
pub use included::Included;
pub(crate) use index::Index;
pub(crate) use reader::Reader;
pub(crate) use settings::Settings;

use crate::RepoPath;
use crate::cache::Fresh;
use crate::objects::Delta;

/// What is kept about a worktree's index and files.
#[derive(Default)]
pub(crate) struct Cache {
    index: Fresh<Index>,
    scans: Mutex<scan::Scans>,
}

/// How the index or the worktree differs from something. Every list is in git's order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Differences {
    /// The files that differ. A submodule that is merely dirty has the same entry on both sides.
    pub deltas: Vec<Delta>,
    /// Paths with unmerged index entries. They are not in `deltas`, unless a tree is compared with
    /// the worktree.
    pub conflicted: Vec<RepoPath>,
    /// Files that were touched, and whose content only a program or another user could tell.
    pub maybe_modified: Vec<RepoPath>,
    /// The submodules in `deltas` that hold uncommitted work.
    pub dirty_submodules: Vec<RepoPath>,
}

/// The id that `data` has as a blob.
pub(crate) fn blob_id(hash: gix::hash::Kind, data: &[u8]) -> crate::Result<ObjectId> {
    gix::objs::compute_hash(hash, gix::objs::Kind::Blob, data)
        .map_err(|error| crate::Error::corrupt("a file in the worktree", error))
}

/// Threads of their own, so that a status does not queue behind searches in the shared pool.
static POOL: LazyLock<Option<rayon::ThreadPool>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().build().ok());

/// Runs two jobs, the first on this thread.
fn run_both<A, B: Send>(
    in_parallel: bool,
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if in_parallel && let Some(pool) = &*POOL {
        let mut aside = None;
        let here = pool.in_place_scope(|scope| {
            scope.spawn(|_| aside = Some(second()));
            first()
        });
        (here, aside.expect("a scope waits for its jobs"))
    } else {
        (first(), second())
    }
}

/// Maps `items` in order. Small jobs stay on this thread.
fn map_each<T: Send, R: Send>(
    items: Vec<T>,
    in_parallel: bool,
    job: impl Fn(T) -> crate::Result<R> + Send + Sync,
) -> crate::Result<Vec<R>> {
    use rayon::prelude::*;
    if in_parallel
        && items.len() > 1
        && let Some(pool) = &*POOL
    {
        pool.install(|| items.into_par_iter().map(job).collect())
    } else {
        items.into_iter().map(job).collect()
    }
}
