//! The bookkeeping that every walk needs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Number;

type Waiting = (i64, Reverse<u32>, Number);

/// Commits waiting for their turn: the newest first, and among equal dates the first to arrive.
#[derive(Default)]
pub(super) struct DateQueue {
    heap: BinaryHeap<Waiting>,
    /// Sorted, with the next one last.
    set_aside: Vec<Waiting>,
    arrivals: u32,
}

impl DateQueue {
    pub fn push(&mut self, commit: Number, seconds: i64) {
        self.arrivals += 1;
        self.heap.push((seconds, Reverse(self.arrivals), commit));
    }

    /// Moves what is waiting out of the heap, which a thousand old tags would slow at every step.
    /// The order stays the same.
    pub fn sort_waiting(&mut self) {
        self.set_aside.extend(self.heap.drain());
        self.set_aside.sort_unstable();
    }

    pub fn pop(&mut self) -> Option<Number> {
        let next = match self.heap.peek() > self.set_aside.last() {
            true => self.heap.pop(),
            false => self.set_aside.pop(),
        };
        next.map(|(.., commit)| commit)
    }

    pub fn newest_date(&self) -> Option<i64> {
        (self.heap.peek().max(self.set_aside.last())).map(|(seconds, ..)| *seconds)
    }

    /// The waiting commits with their dates, the next one first.
    pub fn in_order(&self) -> impl Iterator<Item = (i64, Number)> {
        let mut all: Vec<_> = self.set_aside.iter().chain(&self.heap).collect();
        // This sort makes use of the part that is in order already.
        all.sort();
        (all.into_iter().rev()).map(|(seconds, _, commit)| (*seconds, *commit))
    }

    /// The waiting commits, in no order.
    pub fn waiting(&self) -> impl Iterator<Item = Number> {
        (self.heap.iter().chain(&self.set_aside)).map(|(.., commit)| *commit)
    }
}

/// A value for each commit, which starts as the default.
#[derive(Default)]
pub(super) struct PerCommit<T>(Vec<T>);

impl<T: Copy + Default> PerCommit<T> {
    pub fn get(&self, commit: Number) -> T {
        self.0.get(commit.index()).copied().unwrap_or_default()
    }

    pub fn at(&mut self, commit: Number) -> &mut T {
        if commit.index() >= self.0.len() {
            // Unlike resizing, this asks for zeroed pages, and a short walk touches few of them.
            let mut larger = vec![T::default(); (commit.index() + 1).next_power_of_two()];
            larger[..self.0.len()].copy_from_slice(&self.0);
            self.0 = larger;
        }
        &mut self.0[commit.index()]
    }
}

/// Eight flags for each commit.
pub(super) type Marks = PerCommit<u8>;

impl Marks {
    pub fn has(&self, commit: Number, flags: u8) -> bool {
        self.get(commit) & flags == flags
    }

    /// Sets `flags`, and tells whether any of them was new.
    pub fn add(&mut self, commit: Number, flags: u8) -> bool {
        let marks = self.at(commit);
        let before = std::mem::replace(marks, *marks | flags);
        before & flags != flags
    }
}
