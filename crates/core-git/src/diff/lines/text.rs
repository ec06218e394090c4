//! Splitting texts into lines, and finding what two versions share at either end.

use std::ops::Range;

use super::Region;

/// A text whose lines can be had by number. Each line includes its newline, if it has one.
pub(crate) struct Lines<'a> {
    text: &'a [u8],
    /// Where each line starts, and then where the last one ends.
    starts: Vec<u32>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let mut starts = Vec::with_capacity(text.len() / 24 + 2);
        starts.push(0);
        push_line_ends(&mut starts, text, 0..text.len());
        Self { text, starts }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn get(&self, line: usize) -> &'a [u8] {
        &self.text[self.starts[line] as usize..self.starts[line + 1] as usize]
    }

    pub fn all(&self) -> &'a [u8] {
        self.text
    }
}

fn push_line_ends(ends: &mut Vec<u32>, text: &[u8], part: Range<usize>) {
    let lines = &text[part.clone()];
    ends.extend(memchr::memchr_iter(b'\n', lines).map(|at| (part.start + at + 1) as u32));
    if lines.last().is_some_and(|last| *last != b'\n') {
        ends.push(part.end as u32);
    }
}

/// Two versions of a text.
pub(crate) struct Versions<'a> {
    pub old: Lines<'a>,
    pub new: Lines<'a>,
    /// What is left without the lines that both start with, and then those that both end with.
    pub(super) middle: Region,
}

impl<'a> Versions<'a> {
    /// The shared ends are split only once.
    pub fn new(old: &'a [u8], new: &'a [u8]) -> Self {
        let head = memchr::memrchr(b'\n', &old[..shared_start(old, new)]).map_or(0, |at| at + 1);
        let tail = shared_last_lines(&old[head..], &new[head..]);
        let (old_tail, new_tail) = (old.len() - tail, new.len() - tail);
        let old = Lines::new(old);
        let line_at = |offset| old.starts.partition_point(|at| (*at as usize) < offset);
        let (first, old_end) = (line_at(head), line_at(old_tail));

        let mut starts = Vec::with_capacity(old.starts.len() + 64);
        starts.extend_from_slice(&old.starts[..=first]);
        push_line_ends(&mut starts, new, head..new_tail);
        let new_end = starts.len() - 1;
        let moved = |at: &u32| at - old_tail as u32 + new_tail as u32;
        starts.extend(old.starts[old_end + 1..].iter().map(moved));
        Self {
            old,
            new: Lines { text: new, starts },
            middle: Region {
                old: first..old_end,
                new: first..new_end,
            },
        }
    }
}

/// Slices of this size compare many bytes at a time.
const STRIDE: usize = 128;

fn shared_start(a: &[u8], b: &[u8]) -> usize {
    let strides = a.chunks_exact(STRIDE).zip(b.chunks_exact(STRIDE));
    let coarse = strides.take_while(|(a, b)| a == b).count() * STRIDE;
    let rest = a[coarse..].iter().zip(&b[coarse..]);
    coarse + rest.take_while(|(a, b)| a == b).count()
}

/// The bytes that both end with, in whole blocks of `block` bytes.
fn shared_blocks_at_end(a: &[u8], b: &[u8], block: usize) -> usize {
    let blocks = a.rchunks_exact(block).zip(b.rchunks_exact(block));
    blocks.take_while(|(a, b)| a == b).count() * block
}

/// The length of what follows the first newline.
fn after_first_line(text: &[u8]) -> usize {
    memchr::memchr(b'\n', text).map_or(0, |at| text.len() - at - 1)
}

/// The bytes in the whole lines that both end with.
fn shared_last_lines(a: &[u8], b: &[u8]) -> usize {
    let coarse = shared_blocks_at_end(a, b, STRIDE);
    let shared = coarse + shared_blocks_at_end(&a[..a.len() - coarse], &b[..b.len() - coarse], 1);
    let starts_a_line = |text: &[u8]| matches!(text[..text.len() - shared], [] | [.., b'\n']);
    match starts_a_line(a) && starts_a_line(b) {
        true => shared,
        false => after_first_line(&a[a.len() - shared..]),
    }
}

/// The bytes that git cuts off both texts when it needs no context: whole KiB, less a line.
pub(super) fn droppable_tail(a: &[u8], b: &[u8]) -> usize {
    after_first_line(&a[a.len() - shared_blocks_at_end(a, b, 1024)..])
}
