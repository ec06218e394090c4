//! Indexing a history in the background, so that later questions need not read it.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use super::graph::{Graph, Number};
use super::queue::{DateQueue, Marks};
use crate::Repo;
use crate::objects::Objects;

const MET: u8 = 1;
/// A thread is not started for each new commit, only for more than this many.
const FEW_COMMITS: usize = 8;
/// Lists start with the newest commits, so this many of those are left in the cache, messages and all.
const KEPT_WHOLE: usize = 8192;

/// How far the indexing of one graph has come.
#[derive(Default)]
pub(super) struct Progress {
    running: AtomicBool,
    /// Every commit with a lower number has been indexed.
    indexed: AtomicUsize,
}

impl Graph {
    /// Whether all but a few of the commits met so far have been indexed, with their ancestors.
    pub(super) fn is_indexed(&self) -> bool {
        let indexed = self.warm_up.indexed.load(Ordering::Acquire);
        self.len() <= indexed + if indexed == 0 { 0 } else { FEW_COMMITS }
    }
}

impl Repo {
    /// Starts a thread that indexes the commits met so far and their ancestors, if any are left.
    pub(super) fn start_warm_up(&self) {
        let graph = Arc::clone(&self.objects.graph);
        let progress = &graph.warm_up;
        let is_needed = self.engine.options.warm_up
            && !graph.is_indexed()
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
    let mut pass = Decoding {
        objects,
        first: graph.warm_up.indexed.load(Ordering::Acquire),
        met: Marks::default(),
        decoded: Vec::new(),
    };
    let mut next = pass.first;
    while let len = graph.len()
        && next < len
    {
        let mut roots = Vec::new();
        for commit in (next..len).map(|number| Number(number as u32)) {
            if !pass.met.has(commit, MET)
                && let Ok(node) = still_open(objects)?.node(commit)
            {
                roots.push((node.seconds, commit));
            }
        }
        next = len;
        roots.sort_unstable();
        if let Some((_, newest)) = roots.last() {
            pass.run_ahead(*newest)?;
        }
        // Oldest first, so that a question which is walking from the newest is met halfway.
        roots
            .into_iter()
            .try_for_each(|(_, root)| pass.descend_from(root))?;
    }
    let mut decoded = pass.decoded;
    // Packs store older trees as deltas against newer ones.
    decoded.sort_unstable();
    for (_, commit) in &decoded {
        still_open(objects)?.index_touched_paths(*commit).ok();
    }
    for (_, commit) in decoded.iter().take(KEPT_WHOLE) {
        still_open(objects)?.commit(graph.id(*commit)).ok();
    }
    graph.warm_up.indexed.store(next, Ordering::Release);
    Some(())
}

fn still_open(objects: &Weak<Objects>) -> Option<Arc<Objects>> {
    (objects.upgrade()).filter(|objects| !objects.memory.is_nearly_tight())
}

/// One pass over the commits that are not indexed yet.
struct Decoding<'a> {
    objects: &'a Weak<Objects>,
    /// The lowest number that is not indexed.
    first: usize,
    met: Marks,
    decoded: Vec<(Reverse<i64>, Number)>,
}

impl Decoding<'_> {
    /// Decodes the line of first parents. A question about a path mostly keeps to that line, and is
    /// then left with only the trees to read.
    fn run_ahead(&self, tip: Number) -> Option<()> {
        // Grafts can make the line a loop.
        let mut line = Marks::default();
        let mut next = Some(tip);
        while let Some(commit) = next
            && commit.index() >= self.first
            && line.add(commit, MET)
        {
            let objects = still_open(self.objects)?;
            next = (objects.node(commit).ok()).and_then(|node| node.parents.first().copied());
        }
        Some(())
    }

    /// Decoding a commit numbers its parents. Going by date lays them out in memory in the order in
    /// which walks will read them.
    fn descend_from(&mut self, root: Number) -> Option<()> {
        let mut queue = DateQueue::default();
        self.meet(&*still_open(self.objects)?, root, &mut queue);
        while let Some(commit) = queue.pop() {
            let objects = still_open(self.objects)?;
            for parent in &objects.node(commit).ok()?.parents {
                self.meet(&objects, *parent, &mut queue);
            }
        }
        Some(())
    }

    fn meet(&mut self, objects: &Objects, commit: Number, queue: &mut DateQueue) {
        if commit.index() >= self.first
            && self.met.add(commit, MET)
            && let Ok(node) = objects.node(commit)
        {
            queue.push(commit, node.seconds);
            self.decoded.push((Reverse(node.seconds), commit));
        }
    }
}

/// Only on Linux does this call apply to the calling thread alone.
pub(crate) fn yield_to_other_threads() {
    #[cfg(target_os = "linux")]
    rustix::process::setpriority_process(None, 19).ok();
}
