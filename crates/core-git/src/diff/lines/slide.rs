//! Placing each block of changed lines where a reader expects it.
//!
//! A block whose first line equals the line after it can move down without changing the diff's
//! size, and likewise up. Blocks that can touch are joined. A block then goes opposite a change in
//! the other text if it can, and otherwise where indentation and blank lines suggest.

use std::cmp::Ordering;

use super::{Lines, Token, run_end};

/// Moves the blocks of `changed`. With no `indents` to go by, a free block goes as low as it can.
pub(super) fn settle(
    tokens: &[Token],
    changed: &mut [bool],
    other_changed: &[bool],
    indents: Option<&Lines<'_>>,
) {
    let opposite = block_positions(other_changed);
    let faces_change = |block: &Block<'_>| opposite.binary_search(&block.kept_above).is_ok();
    let mut block = Block {
        tokens,
        changed,
        start: 0,
        end: 0,
        kept_above: 0,
    };
    while block.next() {
        let highest_end = block.absorb_neighbours();
        let slack = block.end - highest_end;
        let within_reach = opposite.partition_point(|kept| *kept < block.kept_above - slack);
        if (opposite.get(within_reach)).is_some_and(|kept| *kept <= block.kept_above) {
            while !faces_change(&block) && block.up() {}
        } else if let Some(lines) = indents.filter(|_| slack > 0) {
            let best = best_end(lines, &block, slack);
            while block.end > best && block.up() {}
        }
    }
}

/// For each block, how many unchanged lines lie above it. Both texts agree on that measure.
fn block_positions(changed: &[bool]) -> Vec<usize> {
    let mut positions = Vec::new();
    let (mut line, mut kept) = (0, 0);
    while let Some(skipped) = changed[line..].iter().position(|mark| *mark) {
        kept += skipped;
        positions.push(kept);
        line = run_end(changed, line + skipped);
    }
    positions
}

/// A cursor over the runs of changed lines in one text.
struct Block<'a> {
    tokens: &'a [Token],
    changed: &'a mut [bool],
    start: usize,
    end: usize,
    kept_above: usize,
}

impl Block<'_> {
    fn len(&self) -> usize {
        self.end - self.start
    }

    fn next(&mut self) -> bool {
        let Some(skipped) = self.changed[self.end..].iter().position(|mark| *mark) else {
            return false;
        };
        self.kept_above += skipped;
        self.start = self.end + skipped;
        self.end = run_end(self.changed, self.start);
        true
    }

    fn up(&mut self) -> bool {
        if self.start == 0 || self.tokens[self.start - 1] != self.tokens[self.end - 1] {
            return false;
        }
        self.changed.swap(self.start - 1, self.end - 1);
        let above = self.changed[..self.start].iter().rev();
        self.start -= above.take_while(|mark| **mark).count();
        self.end -= 1;
        self.kept_above -= 1;
        true
    }

    fn down(&mut self) -> bool {
        if self.tokens.get(self.end) != Some(&self.tokens[self.start]) {
            return false;
        }
        self.changed.swap(self.start, self.end);
        self.start += 1;
        self.end = run_end(self.changed, self.end);
        self.kept_above += 1;
        true
    }

    /// Sweeps up and down until the block stops growing. Leaves it at its lowest, and returns where
    /// it ends at its highest.
    fn absorb_neighbours(&mut self) -> usize {
        loop {
            let len = self.len();
            while self.up() {}
            let highest_end = self.end;
            while self.down() {}
            if self.len() == len {
                return highest_end;
            }
        }
    }
}

/// Where a block that can rise by `slack` lines should end. The lower place wins a tie.
fn best_end(lines: &Lines<'_>, block: &Block<'_>, slack: usize) -> usize {
    let rise = slack.min(block.len() + 1).min(100);
    let places = (block.end - rise..=block.end).map(|end| {
        let (top, bottom) = (Cut::above(lines, end - block.len()), Cut::above(lines, end));
        (end, top.depth + bottom.depth, top.penalty + bottom.penalty)
    });
    let best = places.reduce(|best, next| {
        let deeper = next.1.cmp(&best.1) as i32;
        if 60 * deeper + next.2 <= best.2 {
            next
        } else {
            best
        }
    });
    best.map_or(block.end, |(end, ..)| end)
}

/// How badly a block's edge would read at some place. The weights are git's, found by trial.
struct Cut {
    /// The indent of the first text below it, or -1 if there is none.
    depth: i32,
    penalty: i32,
}

impl Cut {
    fn above(lines: &Lines<'_>, line: usize) -> Self {
        let (blanks_above, previous) = nearest_text(lines, (0..line).rev());
        let (blanks_later, later) = nearest_text(lines, line + 1..lines.len());
        let is_end = line == lines.len();
        let own = if is_end {
            None
        } else {
            indent(lines.get(line))
        };
        let blanks_below = if own.is_some() { 0 } else { 1 + blanks_later };
        let depth = own.or(later);

        let is_spaced = blanks_above + blanks_below > 0;
        let step = depth
            .zip(previous)
            .map(|(depth, previous)| depth.cmp(&previous));
        let step_penalty = match step {
            None | Some(Ordering::Equal) => 0,
            Some(Ordering::Greater) if is_spaced => 10,
            Some(Ordering::Greater) => -4,
            Some(Ordering::Less) if is_spaced => 17,
            // Such a line opens a block of its own, as `else` does.
            Some(Ordering::Less) if later > depth => 24,
            Some(Ordering::Less) => 23,
        };
        let edge_penalty = i32::from(line == 0) + 21 * i32::from(is_end);
        Self {
            depth: depth.unwrap_or(-1),
            penalty: step_penalty + edge_penalty - 30 * blanks_above - 24 * blanks_below,
        }
    }
}

/// How many blank lines come first, and the indent of the line after them.
fn nearest_text(lines: &Lines<'_>, outward: impl Iterator<Item = usize>) -> (i32, Option<i32>) {
    let mut blanks = 0;
    for line in outward {
        match indent(lines.get(line)) {
            None if blanks == 19 => return (20, Some(0)),
            None => blanks += 1,
            found => return (blanks, found),
        }
    }
    (blanks, None)
}

/// The column where a line's text starts. `None` if it is blank.
fn indent(line: &[u8]) -> Option<i32> {
    const DEEPEST: i32 = 200;
    let mut column = 0;
    for byte in line {
        match byte {
            b' ' => column += 1,
            b'\t' => column += 8 - column % 8,
            b'\r' | b'\n' => {}
            _ => return Some(column),
        }
        if column >= DEEPEST {
            return Some(DEEPEST);
        }
    }
    None
}
