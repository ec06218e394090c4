//! Reading several worktrees side by side.

use std::thread;

/// Uses threads of its own. A status shares its work through rayon's pool while it holds its
/// worktree's lock, so a pool thread that took up another status meanwhile could wait for itself.
pub(crate) fn map_in_parallel<'a, T: Sync, U: Send>(
    items: &'a [T],
    job: impl Fn(&'a T) -> U + Sync,
) -> Vec<U> {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let running: Vec<_> = (items.chunks(items.len().div_ceil(threads).max(1)))
            .map(|share| scope.spawn(|| share.iter().map(&job).collect::<Vec<_>>()))
            .collect();
        let finished = running.into_iter().map(|thread| thread.join());
        (finished.flat_map(|share| share.unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
            .collect()
    })
}
