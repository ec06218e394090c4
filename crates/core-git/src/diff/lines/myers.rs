//! Myers' linear-space search for a shortest edit script, with the shortcuts that git takes.

use std::ops::Range;

use super::{Marks, Region, Token};

/// A search may give up on the shortest script after this many edits, or more in a large file.
const PATIENT_EDITS: usize = 256;
/// This many matching lines in a row suggest that a path is on the right track.
const LONG_RUN: isize = 20;

/// Whether a search must find a shortest script.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    Exhaustive,
    Bounded,
}

/// Marks the changed lines of `region`, taking it for the whole of both texts.
pub(super) fn mark(marks: &mut Marks<'_>, region: &Region, effort: Effort) {
    let mut middle = region.clone();
    middle.trim_start(marks.old, marks.new);
    middle.trim_end(marks.old, marks.new);
    if middle.is_one_sided() {
        return marks.replace(middle);
    }
    marks.recount(region);
    let in_new = |token| marks.count(token).new;
    let in_old = |token| marks.count(token).old;
    let old = Candidates::select(marks.old, middle.old.clone(), region.old.len(), in_new);
    let new = Candidates::select(marks.new, middle.new.clone(), region.new.len(), in_old);
    marks.replace(middle);
    old.lines
        .iter()
        .for_each(|line| marks.removed[*line] = false);
    new.lines.iter().for_each(|line| marks.added[*line] = false);

    let all = Region {
        old: 0..old.lines.len(),
        new: 0..new.lines.len(),
    };
    let mut search = Search::new(&all);
    let mut pending = vec![(all, effort)];
    while let Some((mut part, effort)) = pending.pop() {
        part.trim_start(&old.tokens, &new.tokens);
        part.trim_end(&old.tokens, &new.tokens);
        if part.is_one_sided() {
            part.old.for_each(|at| marks.removed[old.lines[at]] = true);
            part.new.for_each(|at| marks.added[new.lines[at]] = true);
            continue;
        }
        let grid = Grid {
            old: &old.tokens[part.old.clone()],
            new: &new.tokens[part.new.clone()],
        };
        let (point, efforts) = search.split(grid, effort);
        let (x, y) = (
            part.old.start + point.x as usize,
            part.new.start + point.y as usize,
        );
        let halves = part.around(&Region {
            old: x..x,
            new: y..y,
        });
        pending.extend(halves.into_iter().zip(efforts));
    }
}

/// The power of two that git uses for a square root.
fn rough_root(number: usize) -> usize {
    1 << (usize::BITS - number.leading_zeros()).div_ceil(2)
}

/// The lines of one side that the search tries to match. The rest count as changed.
struct Candidates {
    lines: Vec<usize>,
    tokens: Vec<Token>,
}

/// How often a line occurs on the other side.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Matches {
    None,
    Few,
    Many,
}

impl Candidates {
    fn select(
        tokens: &[Token],
        lines: Range<usize>,
        side_len: usize,
        on_other_side: impl Fn(Token) -> u32,
    ) -> Self {
        let many = rough_root(side_len).min(1024) as u32;
        let classify = |token: &Token| match on_other_side(*token) {
            0 => Matches::None,
            count if count < many => Matches::Few,
            _ => Matches::Many,
        };
        let matches: Vec<Matches> = tokens[lines.clone()].iter().map(classify).collect();
        let is_candidate = |at: &usize| match matches[*at] {
            Matches::None => false,
            Matches::Few => true,
            Matches::Many => !is_amid_unmatched(&matches, *at),
        };
        let chosen = (0..matches.len()).filter(is_candidate);
        let lines: Vec<usize> = chosen.map(|at| lines.start + at).collect();
        let tokens = lines.iter().map(|line| tokens[*line]).collect();
        Self { lines, tokens }
    }
}

/// Whether a frequent line, such as a lone brace, sits in a block of otherwise unmatched lines.
fn is_amid_unmatched(matches: &[Matches], at: usize) -> bool {
    /// How many unmatched and frequent lines come before the first distinctive one.
    fn survey<'a>(outward: impl Iterator<Item = &'a Matches>) -> Option<(usize, usize)> {
        let block = outward.take(100).take_while(|line| **line != Matches::Few);
        let (unmatched, frequent) = block.fold((0, 1), |(none, many), line| match line {
            Matches::None => (none + 1, many),
            _ => (none, many + 1),
        });
        (unmatched > 0).then_some((unmatched, frequent))
    }
    survey(matches[..at].iter().rev()).is_some_and(|above| {
        survey(matches[at + 1..].iter())
            .is_some_and(|below| above.0 + below.0 > 3 * (above.1 + below.1))
    })
}

/// The edit graph: `x` counts old lines and `y` new ones.
#[derive(Clone, Copy)]
struct Grid<'a> {
    old: &'a [Token],
    new: &'a [Token],
}

#[derive(Clone, Copy)]
struct Point {
    x: isize,
    y: isize,
}

impl Grid<'_> {
    fn corner(self) -> Point {
        Point {
            x: self.old.len() as isize,
            y: self.new.len() as isize,
        }
    }

    /// The same point, measured from the opposite corner.
    fn mirror(self, point: Point) -> Point {
        Point {
            x: self.corner().x - point.x,
            y: self.corner().y - point.y,
        }
    }
}

/// Two fronts that advance from opposite corners until they meet.
struct Search {
    forward: Front<false>,
    backward: Front<true>,
    most_edits: usize,
}

impl Search {
    fn new(all: &Region) -> Self {
        let diagonals = all.old.len() + all.new.len() + 3;
        Self {
            forward: Front::new(diagonals, all.new.len() + 1),
            backward: Front::new(diagonals, all.new.len() + 1),
            most_edits: rough_root(diagonals).max(PATIENT_EDITS),
        }
    }

    /// A point on a good path, and the effort due before and after it. A half that a front has
    /// crossed is known to be cheap.
    fn split(&mut self, grid: Grid<'_>, effort: Effort) -> (Point, [Effort; 2]) {
        use Effort::{Bounded, Exhaustive};
        let from_start = |point| (point, [Exhaustive, Bounded]);
        let from_end = |point| (grid.mirror(point), [Bounded, Exhaustive]);
        let (forward, backward) = (&mut self.forward, &mut self.backward);
        forward.restart();
        backward.restart();
        let mut edits = 0;
        loop {
            edits += 1;
            if let Some(meeting) = forward.advance(grid, backward) {
                return (meeting, [Exhaustive; 2]);
            }
            if let Some(meeting) = backward.advance(grid, forward) {
                return (grid.mirror(meeting), [Exhaustive; 2]);
            }
            if effort == Exhaustive {
                continue;
            }
            if edits > PATIENT_EDITS && (forward.made_long_run || backward.made_long_run) {
                let promising = (forward.promising(grid, edits).map(from_start))
                    .or_else(|| backward.promising(grid, edits).map(from_end));
                if let Some(split) = promising {
                    return split;
                }
            }
            if edits >= self.most_edits {
                let (ahead, behind) = (forward.furthest(grid), backward.furthest(grid));
                return match ahead.x + ahead.y > behind.x + behind.y {
                    true => from_start(ahead),
                    false => from_end(behind),
                };
            }
        }
    }
}

/// How far each diagonal `x - y` can be followed with the edits spent so far. A backward front
/// measures from the far corner, so both kinds advance alike.
struct Front<const BACKWARD: bool> {
    reach: Vec<i32>,
    /// Where diagonal 0 is in `reach`.
    origin: isize,
    /// Every second diagonal between these two is live.
    low: isize,
    high: isize,
    /// Whether the latest step passed more than [`LONG_RUN`] matching lines.
    made_long_run: bool,
}

impl<const BACKWARD: bool> Front<BACKWARD> {
    fn new(diagonals: usize, origin: usize) -> Self {
        Self {
            reach: vec![0; diagonals],
            origin: origin as isize,
            low: 0,
            high: 0,
            made_long_run: false,
        }
    }

    fn restart(&mut self) {
        (self.low, self.high) = (0, 0);
        self.set(0, 0);
    }

    fn get(&self, diagonal: isize) -> isize {
        self.reach[(self.origin + diagonal) as usize] as isize
    }

    fn set(&mut self, diagonal: isize, x: isize) {
        self.reach[(self.origin + diagonal) as usize] = x as i32;
    }

    /// The live diagonals. The earlier one wins any tie.
    fn diagonals(&self) -> impl Iterator<Item = isize> + use<BACKWARD> {
        let (low, high) = (self.low, self.high);
        (0..(high - low) / 2 + 1).map(move |nth| match BACKWARD {
            true => low + 2 * nth,
            false => high - 2 * nth,
        })
    }

    fn points(&self) -> impl Iterator<Item = Point> {
        self.diagonals().map(|diagonal| Point {
            x: self.get(diagonal),
            y: self.get(diagonal) - diagonal,
        })
    }

    /// Whether the lines that come next after `(x, y)` exist and are equal.
    fn matches(grid: Grid<'_>, x: isize, y: isize) -> bool {
        let line = |side: &[Token], at: isize| match BACKWARD {
            true => side.get((side.len() as isize - 1 - at) as usize).copied(),
            false => side.get(at as usize).copied(),
        };
        line(grid.old, x).is_some_and(|token| Some(token) == line(grid.new, y))
    }

    /// Spends one more edit. Returns where it ran into the other front, if it did.
    fn advance<const OTHER: bool>(
        &mut self,
        grid: Grid<'_>,
        other: &Front<OTHER>,
    ) -> Option<Point> {
        let corner = grid.corner();
        self.widen(corner);
        self.made_long_run = false;
        let skew = corner.x - corner.y;
        let can_meet = (skew - self.low - other.low) % 2 == 0;
        for diagonal in self.diagonals() {
            let start = (self.get(diagonal - 1) + 1).max(self.get(diagonal + 1));
            let mut x = start;
            while Self::matches(grid, x, x - diagonal) {
                x += 1;
            }
            self.made_long_run |= x - start > LONG_RUN;
            self.set(diagonal, x);
            let facing = skew - diagonal;
            if can_meet
                && (other.low..=other.high).contains(&facing)
                && x + other.get(facing) >= corner.x
            {
                return Some(Point { x, y: x - diagonal });
            }
        }
        None
    }

    /// Moves on to the diagonals between and beside the live ones, staying inside the grid.
    fn widen(&mut self, corner: Point) {
        const UNREACHED: isize = -1;
        if self.low > -corner.y {
            self.low -= 1;
            self.set(self.low - 1, UNREACHED);
        } else {
            self.low += 1;
        }
        if self.high < corner.x {
            self.high += 1;
            self.set(self.high + 1, UNREACHED);
        } else {
            self.high -= 1;
        }
    }

    /// The best point that has come far for its cost and ends a long run of matches.
    fn promising(&self, grid: Grid<'_>, edits: usize) -> Option<Point> {
        let progress = |point: &Point| 2 * point.x.min(point.y);
        (self.points())
            .filter(|point| progress(point) > 4 * edits as isize)
            .filter(|point| point.x < grid.corner().x && point.y < grid.corner().y)
            .filter(|at| (1..=LONG_RUN).all(|back| Self::matches(grid, at.x - back, at.y - back)))
            .min_by_key(|point| -progress(point))
    }

    fn furthest(&self, grid: Grid<'_>) -> Point {
        let corner = grid.corner();
        let inside = self.points().map(|Point { x, y }| {
            let overshoot = (x - corner.x).max(y - corner.y).max(0);
            Point {
                x: x - overshoot,
                y: y - overshoot,
            }
        });
        (inside.min_by_key(|point| -(point.x + point.y))).expect("a front is never empty")
    }
}
