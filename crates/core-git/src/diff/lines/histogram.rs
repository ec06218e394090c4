//! Histogram diff: match the run of lines that holds the rarest line, then do the same around it.

use super::myers::{self, Effort};
use super::{Marks, Region};

/// A line that occurs more often than this says too little about where it belongs.
const MOST_REPEATS: u32 = 64;
const NOWHERE: usize = usize::MAX;

pub(super) fn mark(marks: &mut Marks<'_>, whole: Region) {
    let mut places = Places {
        first: vec![NOWHERE; marks.counts.len()],
        next: vec![NOWHERE; marks.old.len()],
    };
    let mut pending = vec![whole];
    while let Some(region) = pending.pop() {
        marks.recount(&region);
        if (region.old.clone()).all(|line| marks.count(marks.old[line]).new == 0) {
            marks.replace(region);
            continue;
        }
        places.index(marks, &region);
        match best_run(marks, &region, &places) {
            Some(run) => pending.extend(region.around(&run)),
            None => myers::mark(marks, &region, Effort::Bounded),
        }
    }
}

/// Where each token occurs on the old side of a region, as linked lists.
struct Places {
    /// By token.
    first: Vec<usize>,
    /// By line.
    next: Vec<usize>,
}

impl Places {
    fn index(&mut self, marks: &Marks<'_>, region: &Region) {
        let old = &marks.old[region.old.clone()];
        for token in old.iter().chain(&marks.new[region.new.clone()]) {
            self.first[*token as usize] = NOWHERE;
        }
        for (line, token) in region.old.clone().zip(old).rev() {
            self.next[line] = std::mem::replace(&mut self.first[*token as usize], line);
        }
    }
}

/// A run displaces the best so far if it is longer or holds a rarer line.
fn best_run(marks: &Marks<'_>, region: &Region, places: &Places) -> Option<Region> {
    let mut best = None;
    let (mut best_len, mut best_repeats) = (1, MOST_REPEATS + 1);
    let mut unseen = region.new.start;
    while unseen < region.new.end {
        let (new, token) = (unseen, marks.new[unseen]);
        unseen += 1;
        if marks.count(token).old > best_repeats {
            continue;
        }
        let mut old = places.first[token as usize];
        while old != NOWHERE {
            let run = run_through(marks, region, old, new);
            unseen = unseen.max(run.new.end);
            while old < run.old.end {
                old = places.next[old];
            }
            let tokens = marks.old[run.old.clone()].iter();
            let repeats = tokens.fold(u32::MAX, |least, token| least.min(marks.count(*token).old));
            if run.old.len() > best_len || repeats < best_repeats {
                (best_len, best_repeats) = (run.old.len(), repeats);
                best = Some(run);
            }
        }
    }
    best.filter(|_| best_repeats <= MOST_REPEATS)
}

/// All the matching lines before and after one pair of them.
fn run_through(marks: &Marks<'_>, region: &Region, old: usize, new: usize) -> Region {
    let [mut before, mut after] = region.around(&Region {
        old: old..old,
        new: new..new,
    });
    before.trim_end(marks.old, marks.new);
    after.trim_start(marks.old, marks.new);
    Region {
        old: before.old.end..after.old.start,
        new: before.new.end..after.new.start,
    }
}
