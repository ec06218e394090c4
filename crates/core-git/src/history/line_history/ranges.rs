//! Sets of lines, and where they were before a change.

use std::ops::Range;

use smallvec::SmallVec;

use crate::diff::lines::Hunk;

/// Ranges of lines in order, none of them empty and no two touching.
#[derive(Clone)]
pub(super) struct Ranges(SmallVec<[Range<u32>; 2]>);

impl Ranges {
    fn tidied(ranges: impl IntoIterator<Item = Range<u32>>) -> Self {
        let Self(mut ranges) = Self(ranges.into_iter().filter(|r| !r.is_empty()).collect());
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
        Self(ranges)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Range<u32>> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, other: &Self) {
        *self = Self::tidied(self.iter().chain(other.iter()).cloned());
    }

    /// These lines on the old side of a diff, widened to every hunk that reaches into them; and
    /// those hunks.
    pub fn before(&self, hunks: &[Hunk]) -> (Self, Vec<Hunk>) {
        let touching: Vec<Hunk> = hunks
            .iter()
            .filter(|h| self.is_hit_by(h))
            .cloned()
            .collect();
        let mut kept = Vec::new();
        for range in self.iter() {
            let mut start = range.start;
            let inside = |hunk: &&Hunk| hunk.new.end > range.start && hunk.new.start < range.end;
            for hunk in touching.iter().filter(inside) {
                kept.push(start..hunk.new.start);
                start = hunk.new.end;
            }
            kept.push(start..range.end);
        }
        let moved = kept.into_iter().filter(|r| !r.is_empty()).map(|range| {
            let earlier = hunks.partition_point(|hunk| hunk.new.start <= range.start);
            let shifted = |line: u32| match hunks[..earlier].last() {
                Some(hunk) => (line + hunk.old.end).saturating_sub(hunk.new.end),
                None => line,
            };
            shifted(range.start)..shifted(range.end)
        });
        let replaced = touching.iter().map(|hunk| hunk.old.clone());
        (Self::tidied(moved.chain(replaced)), touching)
    }

    /// Like git, tests a hunk only against the first range that does not end before it.
    fn is_hit_by(&self, hunk: &Hunk) -> bool {
        let first = self.iter().find(|range| range.end >= hunk.new.start);
        first.is_some_and(|range| hunk.new.start < range.end && range.start < hunk.new.end)
    }
}

impl From<Range<u32>> for Ranges {
    fn from(range: Range<u32>) -> Self {
        Self::tidied([range])
    }
}
