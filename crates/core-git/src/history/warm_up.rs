//! Indexing a history in the background, so that later questions need not read it.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use super::graph::{Graph, Number};
use crate::Repo;
use crate::objects::Objects;

/// How far the indexing of one graph has come.
#[derive(Default)]
pub(super) struct Progress {
    running: AtomicBool,
    /// Every commit with a lower number has been indexed.
    indexed: AtomicUsize,
}

impl Repo {
    /// Starts a thread that indexes the commits met so far and their ancestors, if any are left.
    pub(super) fn start_warm_up(&self) {
        let graph = Arc::clone(&self.objects.graph);
        let progress = &graph.warm_up;
        let is_needed = self.engine.options.warm_up
            && progress.indexed.load(Ordering::Acquire) < graph.len()
            && !self.objects.memory.is_nearly_tight();
        if !is_needed || progress.running.swap(true, Ordering::AcqRel) {
            return;
        }
        let objects = Arc::downgrade(&self.objects);
        let thread = std::thread::Builder::new().name("gitward-warm-up".into());
        let started = thread.spawn(move || {
            yield_to_other_threads();
            index(&graph, &objects);
            graph.warm_up.running.store(false, Ordering::Release);
        });
        if started.is_err() {
            (self.objects.graph.warm_up.running).store(false, Ordering::Release);
        }
    }
}

/// Gives up when the repository is closed or memory runs short. A commit that cannot be read is
/// passed over: the question that needs it will report it.
fn index(graph: &Graph, objects: &Weak<Objects>) -> Option<()> {
    let still_open = || (objects.upgrade()).filter(|objects| !objects.memory.is_nearly_tight());
    let mut next = graph.warm_up.indexed.load(Ordering::Acquire);
    let mut decoded = Vec::new();
    // Decoding a commit gives its parents their numbers, so this reaches every ancestor.
    while next < graph.len() {
        let commit = Number(next as u32);
        if let Ok(node) = still_open()?.node(commit) {
            decoded.push((Reverse(node.seconds), commit));
        }
        next += 1;
    }
    // Packs store older trees as deltas against newer ones.
    decoded.sort_unstable();
    for (_, commit) in decoded {
        still_open()?.index_touched_paths(commit).ok();
    }
    graph.warm_up.indexed.store(next, Ordering::Release);
    Some(())
}

/// Only on Linux does this call apply to the calling thread alone.
pub(crate) fn yield_to_other_threads() {
    #[cfg(target_os = "linux")]
    rustix::process::setpriority_process(None, 19).ok();
}
