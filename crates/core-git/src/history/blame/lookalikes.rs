//! Seeing through an ignored commit: which old line each line that it changed was made from.
//!
//! Within a hunk, the surest line is paired first, and the lines above and below it then keep to
//! their side of that pair. A line that is left over may come from anywhere in the old file. The
//! numbers and tie-breaks are those that give git's answers.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use gix::bstr::ByteSlice;

use super::likeness::Pairs;
use super::spans::Span;
use crate::diff::lines::Hunk;
use crate::{Repo, Result};

/// How far from its proportional place in a hunk a line is sought.
const REACH: usize = 10;
/// What a shared pair of bytes scores at that place. Each line further off scores one less.
const FULL_SCORE: usize = 1000;
/// How many pairs a line must share with one from elsewhere in the file.
const FEWEST_SHARED_ELSEWHERE: usize = 10;

/// Takes out of `spans`, which lie within `hunks`, the lines that resemble one of `old`, and returns
/// them as `old` numbers them.
pub(super) fn take_lookalikes(
    repo: &Repo,
    spans: &mut Vec<Span>,
    hunks: &[Hunk],
    [old, new]: [&[u8]; 2],
) -> Result<Vec<Span>> {
    let mut old: Vec<_> = old.lines_with_terminator().map(Pairs::of).collect();
    let new: Vec<_> = new.lines_with_terminator().collect();
    let lines: Vec<_> = spans.drain(..).flat_map(Span::lines).collect();
    let mut sources: BTreeMap<_, _> = lines.iter().map(|line| (line.at, None)).collect();
    let end = sources.last_key_value().map_or(0, |(last, _)| last + 1);
    // Hunks that nobody asked about count too, since what they use up is gone for later ones.
    for hunk in hunks.iter().take_while(|hunk| hunk.new.start < end) {
        let [before, after] = [&hunk.old, &hunk.new].map(|it| it.start as usize..it.end as usize);
        let changed: Vec<_> = new[after].iter().map(|line| Pairs::of(line)).collect();
        let paired = Pairing::new(&mut old[before.clone()], &changed).finish(repo)?;
        for (&at, source) in sources.range_mut(hunk.new.clone()) {
            repo.check_cancelled()?;
            let line = (at - hunk.new.start) as usize;
            *source = (paired[line].map(|found| before.start + found))
                .or_else(|| anywhere(&old, &changed[line], at as usize));
        }
    }
    let mut taken = Vec::new();
    for line in lines {
        match sources[&line.at].map(|at| at as u32) {
            Some(at) => taken.push(Span { at, ..line }),
            None => spans.push(line),
        }
    }
    Ok(taken)
}

/// The most alike of all `old` lines, and of those the nearest to `at`.
fn anywhere(old: &[Pairs], line: &Pairs, at: usize) -> Option<usize> {
    (old.iter().map(|old| old.shared_with(line)).enumerate())
        .filter(|(_, shared)| *shared >= FEWEST_SHARED_ELSEWHERE)
        .max_by_key(|(place, shared)| (*shared, Reverse(place.abs_diff(at))))
        .map(|(place, _)| place)
}

/// What is known of one new line.
#[derive(Clone, Copy)]
enum Verdict {
    Open,
    Unlike,
    Like {
        best: usize,
        runner_up: usize,
        sureness: usize,
    },
}

/// The two sides of one hunk, each numbered from 0.
struct Pairing<'a> {
    old: &'a mut [Pairs],
    new: &'a [Pairs],
    verdicts: Vec<Verdict>,
}

impl<'a> Pairing<'a> {
    fn new(old: &'a mut [Pairs], new: &'a [Pairs]) -> Self {
        let verdicts = vec![Verdict::Open; new.len()];
        Self { old, new, verdicts }
    }

    /// The old line of each new one.
    fn finish(mut self, repo: &Repo) -> Result<Vec<Option<usize>>> {
        let mut paired = vec![None; self.new.len()];
        let mut regions = vec![(0..self.old.len(), 0..self.new.len())];
        while let Some((old, new)) = regions.pop() {
            repo.check_cancelled()?;
            let Some((source, line)) = self.surest(&old, &new) else {
                continue;
            };
            paired[line] = Some(source);
            self.old[source].use_up(&self.new[line]);
            self.reopen_crossing(source, line, &new);
            // A line may have been split, so both sides can still draw on `source`.
            regions.push((source..old.end, line + 1..new.end));
            regions.push((old.start..source + 1, new.start..line));
        }
        Ok(paired)
    }

    fn surest(&mut self, old: &Range<usize>, new: &Range<usize>) -> Option<(usize, usize)> {
        let candidates = new.clone().filter_map(|line| {
            if matches!(self.verdicts[line], Verdict::Open) {
                self.verdicts[line] = self.judge(line, old);
            }
            match self.verdicts[line] {
                Verdict::Like { best, sureness, .. } => Some((Reverse(sureness), line, best)),
                _ => None,
            }
        });
        candidates.min().map(|(_, line, best)| (best, line))
    }

    fn judge(&self, line: usize, old: &Range<usize>) -> Verdict {
        let place = (2 * line + 1) * self.old.len() / (2 * self.new.len());
        let near = old.start.max(place.saturating_sub(REACH))..old.end.min(place + REACH + 1);
        let scored = near.map(|at| {
            let shared = self.old[at].shared_with(&self.new[line]);
            (Reverse(shared * (FULL_SCORE - at.abs_diff(place))), at)
        });
        let mut ranked: Vec<_> = scored.filter(|(score, _)| score.0 > 0).collect();
        ranked.sort_unstable();
        let Some(&(Reverse(top), best)) = ranked.first() else {
            return Verdict::Unlike;
        };
        let (Reverse(next), runner_up) = ranked.get(1).copied().unwrap_or((Reverse(0), old.start));
        Verdict::Like {
            best,
            runner_up,
            sureness: 2 * top - next,
        }
    }

    /// Forgets the verdicts near `line` that rest on `source` or on an old line beyond it.
    fn reopen_crossing(&mut self, source: usize, line: usize, new: &Range<usize>) {
        let window = 2 * REACH.min(self.old.len() - 1) + 1;
        let rivals = (window * self.new.len() - 1) / self.old.len();
        for other in new.start.max(line.saturating_sub(rivals))..new.end.min(line + rivals + 1) {
            let crosses = |at: usize| at == source || (at < source) != (other < line);
            if let Verdict::Like {
                best, runner_up, ..
            } = self.verdicts[other]
                && (crosses(best) || crosses(runner_up))
            {
                self.verdicts[other] = Verdict::Open;
            }
        }
    }
}
