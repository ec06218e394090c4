//! Spreading per-file work over all cores.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::{Repo, Result};

/// With less work left, waking the pool and being woken by it takes longer than it saves.
const WORTH_SHARING: Duration = Duration::from_micros(1000);

/// Maps `items` in order, checking for cancellation. A small job stays on this thread.
pub(super) fn try_map<T: Sync, U: Send>(
    repo: &Repo,
    items: &[T],
    job: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let checked = |item| repo.check_cancelled().and_then(|()| job(item));
    let started = Instant::now();
    let mut done = Vec::with_capacity(items.len());
    let mut rest = items;
    while let [next, later @ ..] = rest {
        let expected = || started.elapsed() / done.len() as u32 * rest.len() as u32;
        if !later.is_empty() && !done.is_empty() && expected() > WORTH_SHARING {
            // One item at a time, because a single file can outweigh all the others.
            let shared = rest.par_iter().with_max_len(1).map(checked);
            done.extend(shared.collect::<Result<Vec<U>>>()?);
            break;
        }
        done.push(checked(next)?);
        rest = later;
    }
    Ok(done)
}
