//! Finding conflict markers in a file.
//!
//! Ordinary text can look like a marker: a heading's underline, or a manual's example of a
//! conflict. What the merged versions held tells such lines from git's own.

use std::ops::Range;

use foldhash::HashSet;
use gix::bstr::ByteSlice;

use crate::worktree::PathAttributes;

/// The length of a marker where `conflict-marker-size` is not set.
pub(crate) const DEFAULT_SIZE: usize = 7;
/// How many markers past the next opening or closing one a block may still reach.
const LOOK_AHEAD: usize = 256;
/// How many bytes may be searched to tell text from markers, before markers are taken at face value.
const SEARCH_BUDGET: usize = 1 << 30;

/// The base, ours and theirs that were merged. One that does not exist is empty.
pub(crate) type Versions<'a> = [&'a [u8]; 3];

/// One conflict. The sections keep their line endings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block<'a> {
    /// The line of the opening marker, from 1.
    pub start_line: usize,
    /// The line of the closing marker.
    pub end_line: usize,
    pub ours: &'a [u8],
    pub base: Option<&'a [u8]>,
    pub theirs: &'a [u8],
    /// What follows the closing marker.
    pub their_label: &'a [u8],
}

/// How long the markers are in a file with these attributes.
pub(crate) fn size(attributes: &PathAttributes) -> usize {
    (attributes.value("conflict-marker-size"))
        .and_then(|size| size.to_str().ok()?.parse().ok())
        .filter(|size| *size > 0)
        .unwrap_or(DEFAULT_SIZE)
}

/// The line of a conflict in `content`, or of what remains of one. A lone row of `=` is not
/// counted, since it may be a new heading's underline.
pub(crate) fn leftover(content: &[u8], size: usize, versions: Versions<'_>) -> Option<usize> {
    let stray = |size| {
        let parser = Parser::new(content, size, versions);
        let is_text = |marker: &Marker| {
            parser
                .lookalikes
                .contains(&comparable(&content[marker.bytes.clone()]))
        };
        let found = (parser.markers.iter()).find(|it| it.sign != Sign::Split && !is_text(it));
        found.map(|marker| marker.line)
    };
    let whole = find(content, size, versions)
        .first()
        .map(|it| it.start_line);
    whole.or_else(|| stray(size))
}

/// The conflicts in `content`, given the versions that were merged.
///
/// Markers are expected to be `size` long. git makes them one longer where it merges a renamed
/// file, and the attribute that sets the size can itself change in the merge, so other sizes are
/// tried if that one finds nothing.
pub(crate) fn find<'a>(content: &'a [u8], size: usize, versions: Versions<'_>) -> Vec<Block<'a>> {
    let mut sizes: Vec<_> = (content.lines())
        .filter_map(Sign::of)
        .filter(|(sign, length)| *sign == Sign::Open && *length >= size.min(DEFAULT_SIZE))
        .map(|(_, length)| length)
        .collect();
    sizes.sort_unstable_by_key(|length| (*length != size, *length));
    sizes.dedup();
    (sizes.into_iter().take(3))
        .map(|size| of_size(content, size, versions))
        .find(|blocks| !blocks.is_empty())
        .unwrap_or_default()
}

/// Like [`find`], for markers of exactly `size`.
pub(crate) fn of_size<'a>(
    content: &'a [u8],
    size: usize,
    versions: Versions<'_>,
) -> Vec<Block<'a>> {
    Parser::new(content, size, versions).blocks()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Open,
    Base,
    Split,
    Close,
}

impl Sign {
    /// The marker that `line`, without its ending, looks like, and the marker's length.
    fn of(line: &[u8]) -> Option<(Self, usize)> {
        let first = *line.first()?;
        let sign = match first {
            b'<' => Self::Open,
            b'|' => Self::Base,
            b'=' => Self::Split,
            b'>' => Self::Close,
            _ => return None,
        };
        let length = line.iter().take_while(|byte| **byte == first).count();
        let may_follow = |next: &u8| *next == b' ' && sign != Self::Split;
        line.get(length)
            .is_none_or(may_follow)
            .then_some((sign, length))
    }
}

struct Marker {
    sign: Sign,
    line: usize,
    /// The whole line, with its ending.
    bytes: Range<usize>,
}

/// One way to take some markers as a block, by their positions among all markers.
#[derive(Clone, Copy)]
struct Reading {
    open: usize,
    base: Option<usize>,
    split: usize,
    close: usize,
}

struct Parser<'a> {
    content: &'a [u8],
    size: usize,
    markers: Vec<Marker>,
    /// The lines of the merged versions that look like markers, in [`comparable`] form.
    lookalikes: HashSet<Vec<u8>>,
    /// Those versions in the same form, if there are any such lines.
    versions: Option<[Vec<u8>; 3]>,
}

impl<'a> Parser<'a> {
    fn new(content: &'a [u8], size: usize, versions: Versions<'_>) -> Self {
        let lookalikes: HashSet<_> = (versions.into_iter())
            .flat_map(|text| markers(text, size).map(|marker| comparable(&text[marker.bytes])))
            .collect();
        Self {
            content,
            size,
            markers: markers(content, size).collect(),
            versions: (!lookalikes.is_empty()).then(|| versions.map(comparable)),
            lookalikes,
        }
    }

    fn blocks(&self) -> Vec<Block<'a>> {
        let mut blocks = Vec::new();
        let mut checks = SEARCH_BUDGET / (self.content.len() + 1024);
        let mut next = 0;
        while next < self.markers.len() {
            let reading = self.best_reading(next, &mut checks);
            blocks.extend(reading.map(|reading| self.block(reading)));
            next = reading.map_or(next, |reading| reading.close) + 1;
        }
        blocks
    }

    /// The block that opens at marker `open`: the widest that agrees with the merged versions, or
    /// else, as after an edit by hand, the plainest.
    fn best_reading(&self, open: usize, checks: &mut usize) -> Option<Reading> {
        if self.markers[open].sign != Sign::Open {
            return None;
        }
        let first = self.readings(open).next()?;
        let is_innermost = self.between(Sign::Open, open, first.close).next().is_none();
        let plain = is_innermost.then_some(first);
        let Some([base, ours, theirs]) = self.versions.as_ref().filter(|_| *checks > 0) else {
            return plain;
        };
        *checks -= 1;
        let holds = |version: &[u8], lines: &[u8]| version.contains_str(comparable(lines));
        let whole = self.markers[open].bytes.start..self.markers[first.close].bytes.end;
        if holds(ours, &self.content[whole.clone()]) || holds(theirs, &self.content[whole]) {
            return None;
        }
        let affordable = self.readings(open).take(*checks).inspect(|_| *checks -= 1);
        let agreeing = affordable.filter(|reading| {
            let block = self.block(*reading);
            holds(ours, block.ours)
                && holds(theirs, block.theirs)
                && block.base.is_none_or(|lines| holds(base, lines))
        });
        agreeing.last().or(plain)
    }

    /// Every block that could open at marker `open`, the plainest first.
    fn readings(&self, open: usize) -> impl Iterator<Item = Reading> {
        self.possible_ends(open).flat_map(move |close| {
            let splits = self.between(Sign::Split, open, close);
            splits.flat_map(move |split| {
                let bases = self.between(Sign::Base, open, split).map(Some);
                bases.chain([None]).map(move |base| Reading {
                    open,
                    base,
                    split,
                    close,
                })
            })
        })
    }

    /// The closing markers after `open`, up to the first that cannot be text.
    fn possible_ends(&self, open: usize) -> impl Iterator<Item = usize> {
        let is_inner = |marker: &&Marker| matches!(marker.sign, Sign::Base | Sign::Split);
        let inner = self.markers[open + 1..].iter().take_while(is_inner).count();
        let horizon = self.markers.len().min(open + inner + LOOK_AHEAD);
        let mut may_go_on = true;
        self.between(Sign::Close, open, horizon)
            .take_while(move |close| {
                let line = comparable(&self.content[self.markers[*close].bytes.clone()]);
                std::mem::replace(&mut may_go_on, self.lookalikes.contains(&line))
            })
    }

    fn between(&self, sign: Sign, after: usize, before: usize) -> impl Iterator<Item = usize> {
        (after + 1..before).filter(move |position| self.markers[*position].sign == sign)
    }

    fn block(&self, at: Reading) -> Block<'a> {
        let bytes = |position: usize| self.markers[position].bytes.clone();
        let section = |from, to| &self.content[bytes(from).end..bytes(to).start];
        Block {
            start_line: self.markers[at.open].line,
            end_line: self.markers[at.close].line,
            ours: section(at.open, at.base.unwrap_or(at.split)),
            base: at.base.map(|base| section(base, at.split)),
            theirs: section(at.split, at.close),
            their_label: self.content[bytes(at.close)][self.size..].trim_ascii(),
        }
    }
}

fn markers(content: &[u8], size: usize) -> impl Iterator<Item = Marker> {
    let mut end = 0;
    (content.lines_with_terminator().zip(1..)).filter_map(move |(text, line)| {
        end += text.len();
        let (sign, length) = Sign::of(text.lines().next()?)?;
        let bytes = end - text.len()..end;
        (length == size).then_some(Marker { sign, line, bytes })
    })
}

/// Whole lines with a plain newline before and after each, so that a search for them is blind to
/// line-ending conversion and cannot match part of a line.
pub(super) fn comparable(text: &[u8]) -> Vec<u8> {
    let mut lines = vec![b'\n'];
    for line in text.lines() {
        lines.extend_from_slice(line);
        lines.push(b'\n');
    }
    lines
}

#[cfg(test)]
mod tests {
    use gitward_testkit::{TestRepo, jumble, trials};

    use super::*;

    const PLAIN: [&str; 7] = ["a\n", "b\n", "c\n", "\n", "<<<<<<\n", "=======x\n", "é\r\n"];
    const LOOKALIKES: [&str; 6] = [
        "<<<<<<< x\n",
        "|||||||\n",
        "=======\n",
        "=======\r\n",
        ">>>>>>> y\n",
        "<<<<<<<<\n",
    ];

    /// `content` with each block replaced by one of its sides.
    fn choosing<'a>(
        content: &[u8],
        blocks: &[Block<'a>],
        side: fn(&Block<'a>) -> &'a [u8],
    ) -> Vec<u8> {
        let mut lines: Vec<_> = content.lines_with_terminator().collect();
        for block in blocks.iter().rev() {
            lines.splice(block.start_line - 1..block.end_line, [side(block)]);
        }
        lines.concat()
    }

    #[test]
    fn the_sides_of_any_conflict_are_those_that_git_would_choose() {
        let repo = TestRepo::empty();
        let merge = |options: &[&str]| {
            repo.try_git(&[&["merge-file", "-p"], options, &["ours", "base", "theirs"]].concat())
        };
        for (seed, mut rng) in trials(40) {
            let texts = ["base", "ours", "theirs"].map(|name| {
                let text = jumble(&PLAIN, 12, &mut rng);
                repo.write(name, &text);
                text
            });
            let style = ["--no-diff3", "--diff3", "--zdiff3"][rng.usize(..3)];
            let size = rng.usize(7..10);
            let merged = merge(&[style, &format!("--marker-size={size}")]);
            let versions = texts.each_ref().map(String::as_bytes);
            let blocks = find(&merged.stdout, size, versions);
            assert_eq!(
                merged.status.code(),
                Some(blocks.len() as i32),
                "seed {seed}"
            );
            let ours = choosing(&merged.stdout, &blocks, |block| block.ours);
            let theirs = choosing(&merged.stdout, &blocks, |block| block.theirs);
            assert_eq!(ours, merge(&[style, "--ours"]).stdout, "seed {seed}");
            assert_eq!(theirs, merge(&[style, "--theirs"]).stdout, "seed {seed}");
            assert_eq!(leftover(&ours, size, versions), None, "seed {seed}");
        }
    }

    #[test]
    fn any_heap_of_markers_gives_blocks_in_order_and_a_merged_version_gives_none() {
        let pieces = [&PLAIN[..2], &LOOKALIKES, &["\r", ">>>>>>>"]].concat();
        for (seed, mut rng) in trials(2000) {
            let [content, texts @ ..] = [(); 4].map(|()| jumble(&pieces, 30, &mut rng));
            let versions = texts.each_ref().map(String::as_bytes);
            let mut last = 0;
            for block in find(content.as_bytes(), DEFAULT_SIZE, versions) {
                assert!(last < block.start_line, "seed {seed}");
                assert!(block.start_line + 1 < block.end_line, "seed {seed}");
                last = block.end_line;
            }
            assert!(last <= content.lines().count(), "seed {seed}");
            let ours = leftover(versions[1], DEFAULT_SIZE, versions);
            assert_eq!(ours, None, "seed {seed}: {:?}", texts[1]);
        }
    }
}
