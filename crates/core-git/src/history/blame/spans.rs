//! Carrying lines from one version of a file to the one before.

use std::ops::Range;

use crate::diff::lines::Hunk;

/// Neighbouring lines whose origin is being sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    /// Where they start in the version being examined.
    pub at: u32,
    /// Where they start in the version that was asked about.
    pub shown_at: u32,
    pub len: u32,
}

impl Span {
    pub fn whole(lines: &Range<u32>) -> Vec<Self> {
        Vec::from_iter((!lines.is_empty()).then(|| Self {
            at: lines.start,
            shown_at: lines.start,
            len: lines.end - lines.start,
        }))
    }

    /// One span for each of its lines.
    pub fn lines(self) -> impl Iterator<Item = Self> {
        (0..self.len).map(move |line| Self {
            at: self.at + line,
            shown_at: self.shown_at + line,
            len: 1,
        })
    }
}

/// Takes out of `spans` the lines that `hunks` leave alone, and returns them as the old side of the
/// diff numbers them.
pub(super) fn take_unchanged(spans: &mut Vec<Span>, hunks: &[Hunk]) -> Vec<Span> {
    let mut unchanged = Vec::with_capacity(spans.len());
    for mut rest in std::mem::take(spans) {
        while rest.len > 0 {
            let passed = hunks.partition_point(|hunk| hunk.new.end <= rest.at);
            let next = hunks
                .get(passed)
                .map_or(u32::MAX..u32::MAX, |h| h.new.clone());
            let is_changed = next.start <= rest.at;
            let boundary = if is_changed { next.end } else { next.start };
            let len = rest.len.min(boundary - rest.at);
            if is_changed {
                spans.push(Span { len, ..rest });
            } else {
                let previous = hunks[..passed].last();
                let at = previous.map_or(rest.at, |hunk| rest.at - hunk.new.end + hunk.old.end);
                unchanged.push(Span { at, len, ..rest });
            }
            rest.at += len;
            rest.shown_at += len;
            rest.len -= len;
        }
    }
    unchanged
}
