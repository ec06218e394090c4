//! Patience diff: match the lines that occur once on each side, then do the same between them.

use super::myers::{self, Effort};
use super::{Count, Marks, Region};

pub(super) fn mark(marks: &mut Marks<'_>, whole: Region) {
    let mut line_in_new = vec![0; marks.counts.len()];
    let mut pending = vec![whole];
    while let Some(region) = pending.pop() {
        marks.recount(&region);
        let count = |old_line: &usize| marks.count(marks.old[*old_line]);
        if region.old.clone().all(|line| count(&line).new == 0) {
            marks.replace(region);
            continue;
        }
        for line in region.new.clone() {
            line_in_new[marks.new[line] as usize] = line;
        }
        let unique: Vec<(usize, usize)> = (region.old.clone())
            .filter(|line| count(line) == Count { old: 1, new: 1 })
            .map(|line| (line, line_in_new[marks.old[line] as usize]))
            .collect();
        if unique.is_empty() {
            myers::mark(marks, &region, Effort::Bounded);
            continue;
        }
        let mut rest = region;
        for (old, new) in longest_rising(&unique) {
            let [mut gap, after] = rest.around(&Region {
                old: old..old + 1,
                new: new..new + 1,
            });
            gap.trim_end(marks.old, marks.new);
            gap.trim_start(marks.old, marks.new);
            pending.push(gap);
            rest = after;
        }
        rest.trim_start(marks.old, marks.new);
        pending.push(rest);
    }
}

/// The most pairs whose second members rise, found by sorting them into piles.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let mut pile_tops: Vec<usize> = Vec::new();
    let mut predecessors = Vec::with_capacity(pairs.len());
    for (at, (_, new)) in pairs.iter().enumerate() {
        let pile = pile_tops.partition_point(|top| pairs[*top].1 < *new);
        predecessors.push(pile_tops[..pile].last().copied());
        match pile_tops.get_mut(pile) {
            Some(top) => *top = at,
            None => pile_tops.push(at),
        }
    }
    let backwards = std::iter::successors(pile_tops.last().copied(), |at| predecessors[*at]);
    let mut rising: Vec<_> = backwards.map(|at| pairs[at]).collect();
    rising.reverse();
    rising
}
