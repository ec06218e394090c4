//! The body of a unified diff.

use std::ops::Range;

use gix::bstr::ByteVec;

use crate::diff::headings::Headings;
use crate::diff::lines::{Hunk, Lines, Versions};

/// Writes `hunks` with `context` unchanged lines around each. Those that would touch are joined.
pub(in crate::diff) fn write_hunks(
    out: &mut Vec<u8>,
    versions: &Versions<'_>,
    hunks: &[Hunk],
    context: u32,
    headings: &Headings,
) {
    let Versions { old, new, .. } = versions;
    let (mut heading, mut searched): (&[u8], _) = (b"", 0);
    let are_close = |a: &Hunk, b: &Hunk| b.old.start - a.old.end <= context.saturating_mul(2);
    for group in hunks.chunk_by(are_close) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let above = context.min(first.old.start);
        let below = context.min(old.len() as u32 - last.old.end);
        let shown = Hunk {
            old: first.old.start - above..last.old.end + below,
            new: first.new.start - above..last.new.end + below,
        };
        let mut upward = (searched..shown.old.start).rev();
        heading =
            (upward.find_map(|line| headings.find(old.get(line as usize)))).unwrap_or(heading);
        searched = shown.old.start;
        write_range_line(out, &shown, heading);

        let mut next = shown.old.start;
        for hunk in group {
            write_lines(out, b' ', old, next..hunk.old.start);
            write_lines(out, b'-', old, hunk.old.clone());
            write_lines(out, b'+', new, hunk.new.clone());
            next = hunk.old.end;
        }
        write_lines(out, b' ', old, next..shown.old.end);
    }
}

fn write_range_line(out: &mut Vec<u8>, shown: &Hunk, heading: &[u8]) {
    let range = |lines: &Range<u32>| match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        len => format!("{},{len}", lines.start + 1),
    };
    out.push_str(format!(
        "@@ -{} +{} @@",
        range(&shown.old),
        range(&shown.new)
    ));
    // Shortening may have cut through a character, so git stops where UTF-8 does.
    if let Some(chunk) = heading.utf8_chunks().next() {
        out.push(b' ');
        out.push_str(chunk.valid());
    }
    out.push(b'\n');
}

/// Writes those of `lines` that `text` has, each after `sign`.
pub(crate) fn write_lines(out: &mut Vec<u8>, sign: u8, text: &Lines<'_>, lines: Range<u32>) {
    let end = text.len().min(lines.end as usize);
    for line in (lines.start as usize..end).map(|line| text.get(line)) {
        out.push(sign);
        out.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            out.push_str("\n\\ No newline at end of file\n");
        }
    }
}
