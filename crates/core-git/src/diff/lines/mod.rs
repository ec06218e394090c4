//! Which lines differ between two texts, with the same choices as git wherever several answers are
//! equally short. Blame and line history follow those choices, so a near miss names a wrong commit.
//!
//! Neither library at hand serves. imara-diff has no patience diff, its histogram diff departs from
//! git's on real files, and its Myers diff does so on very long files and around blank lines.
//! libgit2 digests both texts and indexes every line, whereas here the lines that two versions share
//! at either end are looked up once and never indexed.

mod histogram;
mod myers;
mod patience;
mod slide;
mod text;
mod tokens;

use std::ops::Range;

pub(crate) use text::{Lines, Versions};
use tokens::{Token, Tokens};

/// Lines of the old text and the lines that replace them, counted from 0. One side may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hunk {
    pub old: Range<u32>,
    pub new: Range<u32>,
}

/// The values of `diff.algorithm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Algorithm {
    Myers,
    Minimal,
    Patience,
    Histogram,
}

/// Everything that decides where hunks fall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub algorithm: Algorithm,
    /// Whether a hunk that could sit in several places goes by indentation, rather than last.
    pub indent_heuristic: bool,
    /// Whether most of a common ending is cut off first, as git does when it wants no context.
    /// This is more than a saving: it changes which lines count as frequent.
    pub drops_common_tail: bool,
}

impl Style {
    /// As `git blame`, which ignores `diff.algorithm` and follows `diff.indentHeuristic`.
    pub const BLAME: Self = Self {
        algorithm: Algorithm::Myers,
        indent_heuristic: true,
        drops_common_tail: true,
    };
    /// As `git log -L`, whatever the configuration says.
    pub const LINE_LOG: Self = Self {
        indent_heuristic: false,
        ..Self::BLAME
    };
    /// As a merge, whatever the configuration says.
    pub const MERGE: Self = Self {
        algorithm: Algorithm::Histogram,
        indent_heuristic: false,
        drops_common_tail: false,
    };
}

/// The changes that turn `old` into `new`, in order. Each text must be under 1 GiB, as for git.
pub(crate) fn hunks(old: &[u8], new: &[u8], style: Style) -> Vec<Hunk> {
    let tail = match style.drops_common_tail {
        true => text::droppable_tail(old, new),
        false => 0,
    };
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
    compare(&Versions::new(old, new), style)
}

/// Like [`hunks`], for texts that are split already.
pub(crate) fn hunks_of(versions: &Versions<'_>, style: Style) -> Vec<Hunk> {
    match style.drops_common_tail {
        true => hunks(versions.old.all(), versions.new.all(), style),
        false => compare(versions, style),
    }
}

fn compare(versions: &Versions<'_>, style: Style) -> Vec<Hunk> {
    let whole = Region {
        old: 0..versions.old.len(),
        new: 0..versions.new.len(),
    };
    if whole.is_one_sided() {
        let hunk = Hunk::from(whole);
        return Vec::from_iter((hunk.old != hunk.new).then_some(hunk));
    }
    // Myers never looks into the shared ends. The other two may match lines there.
    let tokens = match style.algorithm {
        Algorithm::Myers | Algorithm::Minimal => Tokens::new(versions, &versions.middle),
        Algorithm::Patience | Algorithm::Histogram => Tokens::new(versions, &whole),
    };
    let mut marks = Marks::new(&tokens);
    match style.algorithm {
        Algorithm::Myers => myers::mark(&mut marks, &whole, myers::Effort::Bounded),
        Algorithm::Minimal => myers::mark(&mut marks, &whole, myers::Effort::Exhaustive),
        Algorithm::Patience => patience::mark(&mut marks, whole),
        Algorithm::Histogram => histogram::mark(&mut marks, whole),
    }
    let (mut removed, mut added) = (marks.removed, marks.added);
    let [old_indents, new_indents] =
        [&versions.old, &versions.new].map(|lines| style.indent_heuristic.then_some(lines));
    slide::settle(&tokens.old, &mut removed, &added, old_indents);
    slide::settle(&tokens.new, &mut added, &removed, new_indents);
    collect_hunks(&removed, &added)
}

/// Some lines of each text, yet to be compared.
#[derive(Clone)]
struct Region {
    old: Range<usize>,
    new: Range<usize>,
}

impl Region {
    fn is_one_sided(&self) -> bool {
        self.old.is_empty() || self.new.is_empty()
    }

    /// Leaves out the lines that both sides start with.
    fn trim_start(&mut self, old: &[Token], new: &[Token]) {
        let pairs = old[self.old.clone()].iter().zip(&new[self.new.clone()]);
        let shared = pairs.take_while(|(a, b)| a == b).count();
        self.old.start += shared;
        self.new.start += shared;
    }

    /// Leaves out the lines that both sides end with.
    fn trim_end(&mut self, old: &[Token], new: &[Token]) {
        let (old, new) = (&old[self.old.clone()], &new[self.new.clone()]);
        let pairs = old.iter().rev().zip(new.iter().rev());
        let shared = pairs.take_while(|(a, b)| a == b).count();
        self.old.end -= shared;
        self.new.end -= shared;
    }

    /// What lies before and after `inner`.
    fn around(&self, inner: &Self) -> [Self; 2] {
        let before = Self {
            old: self.old.start..inner.old.start,
            new: self.new.start..inner.new.start,
        };
        let after = Self {
            old: inner.old.end..self.old.end,
            new: inner.new.end..self.new.end,
        };
        [before, after]
    }
}

impl From<Region> for Hunk {
    fn from(region: Region) -> Self {
        let narrow = |lines: Range<usize>| lines.start as u32..lines.end as u32;
        Self {
            old: narrow(region.old),
            new: narrow(region.new),
        }
    }
}

/// The lines found to be changed so far.
struct Marks<'a> {
    old: &'a [Token],
    new: &'a [Token],
    removed: Vec<bool>,
    added: Vec<bool>,
    /// By token. Holds only for the tokens of the region that was last counted.
    counts: Vec<Count>,
}

/// How often a line occurs on each side.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Count {
    old: u32,
    new: u32,
}

impl<'a> Marks<'a> {
    fn new(tokens: &'a Tokens) -> Self {
        Self {
            old: &tokens.old,
            new: &tokens.new,
            removed: vec![false; tokens.old.len()],
            added: vec![false; tokens.new.len()],
            counts: vec![Count::default(); tokens.distinct],
        }
    }

    fn replace(&mut self, region: Region) {
        self.removed[region.old].fill(true);
        self.added[region.new].fill(true);
    }

    fn recount(&mut self, region: &Region) {
        let (old, new) = (&self.old[region.old.clone()], &self.new[region.new.clone()]);
        for token in old.iter().chain(new) {
            self.counts[*token as usize] = Count::default();
        }
        for token in old {
            self.counts[*token as usize].old += 1;
        }
        for token in new {
            self.counts[*token as usize].new += 1;
        }
    }

    fn count(&self, token: Token) -> Count {
        self.counts[token as usize]
    }
}

/// Where the run of marked lines that starts at `start` ends.
fn run_end(marked: &[bool], start: usize) -> usize {
    start + marked[start..].iter().take_while(|mark| **mark).count()
}

fn collect_hunks(removed: &[bool], added: &[bool]) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    let (mut old, mut new) = (0, 0);
    loop {
        let pairs = removed[old..].iter().zip(&added[new..]);
        let kept = pairs.take_while(|(a, b)| !(**a | **b)).count();
        let region = Region {
            old: old + kept..run_end(removed, old + kept),
            new: new + kept..run_end(added, new + kept),
        };
        if region.old.is_empty() && region.new.is_empty() {
            return hunks;
        }
        (old, new) = (region.old.end, region.new.end);
        hunks.push(region.into());
    }
}
