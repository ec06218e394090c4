//! Merging three versions of a text, line by line.

use std::iter::Peekable;
use std::ops::Range;
use std::vec::IntoIter;

use crate::diff::lines::{self, Hunk, Lines, Style, Versions};

/// What becomes of lines that both sides changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overlaps {
    /// A conflict, less what the two sides share.
    Narrowed,
    /// A conflict, unless both made the very same edit. The `diff3` styles are this strict.
    Whole,
    /// Ours and then theirs, as `merge=union` asks.
    Joined,
}

/// The lines that open, divide and close a conflict.
pub(super) type Markers = [Vec<u8>; 3];

/// One side's edits, taken in order.
struct Edits<'a> {
    lines: Lines<'a>,
    hunks: Peekable<IntoIter<Hunk>>,
    /// Where the last hunk that was taken ends, in the base and on this side.
    passed: (u32, u32),
}

impl<'a> Edits<'a> {
    fn new(base: &'a [u8], text: &'a [u8]) -> Self {
        let versions = Versions::new(base, text);
        Self {
            hunks: lines::hunks_of(&versions, Style::MERGE)
                .into_iter()
                .peekable(),
            lines: versions.new,
            passed: (0, 0),
        }
    }

    /// This side's number for a line of the base between the last hunk and the next.
    fn line_for(&self, in_base: u32) -> u32 {
        in_base - self.passed.0 + self.passed.1
    }

    /// Takes the next hunk if it touches the lines up to `end`, and moves `end` past it.
    fn take_touching(&mut self, end: &mut u32) -> bool {
        let Some(hunk) = self.hunks.next_if(|hunk| hunk.old.start <= *end) else {
            return false;
        };
        self.passed = (hunk.old.end, hunk.new.end);
        *end = hunk.old.end.max(*end);
        true
    }

    fn text(&self, lines: Range<u32>) -> Vec<&'a [u8]> {
        lines.map(|line| self.lines.get(line as usize)).collect()
    }
}

/// Merges base, ours and theirs. Returns the text, and whether it is free of conflicts.
pub(super) fn merge(
    [base, ours, theirs]: [&[u8]; 3],
    overlaps: Overlaps,
    markers: &Markers,
) -> (Vec<u8>, bool) {
    let mut sides = [Edits::new(base, ours), Edits::new(base, theirs)];
    let (mut merged, mut is_clean, mut written) = (Vec::new(), true, 0);
    loop {
        let next = sides
            .each_mut()
            .map(|side| side.hunks.peek().map(|hunk| hunk.old.clone()));
        let Some(start) = next.iter().flatten().map(|old| old.start).min() else {
            merged.extend(sides[0].text(written..sides[0].lines.len() as u32));
            return (merged.concat(), is_clean);
        };
        // A stretch grows for as long as a hunk of either side overlaps or adjoins it.
        let firsts = sides.each_ref().map(|side| side.line_for(start));
        let (mut end, mut hunks) = (start, [0, 0]);
        while let Some(side) = (0..2).find(|side| sides[*side].take_touching(&mut end)) {
            hunks[side] += 1;
        }
        let [our, their] = [0, 1].map(|at| sides[at].text(firsts[at]..sides[at].line_for(end)));
        merged.extend(sides[0].text(written..firsts[0]));
        written = sides[0].line_for(end);

        let is_same_edit = hunks == [1, 1] && next[0] == next[1];
        let may_agree = is_same_edit || (overlaps != Overlaps::Whole && !our.is_empty());
        match hunks {
            [0, _] => merged.extend(their),
            [_, 0] => merged.extend(our),
            _ if may_agree && our == their => merged.extend(our),
            _ => {
                is_clean &= overlaps == Overlaps::Joined;
                push_overlap(&mut merged, &our, &their, overlaps, markers);
            }
        }
    }
}

fn push_overlap<'a>(
    merged: &mut Vec<&'a [u8]>,
    ours: &[&'a [u8]],
    theirs: &[&'a [u8]],
    overlaps: Overlaps,
    markers: &'a Markers,
) {
    let is_shared = |(a, b): &(&&[u8], &&[u8])| a == b && overlaps != Overlaps::Whole;
    let head = ours.iter().zip(theirs).take_while(is_shared).count();
    let from_end = ours[head..].iter().rev().zip(theirs[head..].iter().rev());
    let tail = from_end.take_while(is_shared).count();
    let markers = if overlaps == Overlaps::Joined {
        [&[][..]; 3]
    } else {
        markers.each_ref().map(Vec::as_slice)
    };
    merged.extend(&ours[..head]);
    for (marker, side) in markers.into_iter().zip([ours, theirs]) {
        let own = &side[head..side.len() - tail];
        merged.push(marker);
        merged.extend(own);
        if own.last().is_some_and(|line| !line.ends_with(b"\n")) {
            merged.push(b"\n");
        }
    }
    merged.push(markers[2]);
    merged.extend(&ours[ours.len() - tail..]);
}
