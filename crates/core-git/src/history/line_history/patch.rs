//! The patch that `git log -L` prints: the followed lines in full, and nothing around them.

use std::ops::Range;

use gix::bstr::ByteVec;

use super::{Step, Tracked};
use crate::diff::lines::{Hunk, Lines};
use crate::diff::write_lines;
use crate::history::version::Version;
use crate::{Repo, Result};

/// The lines of the old and the new version.
struct Sides<'a> {
    old: Lines<'a>,
    new: Lines<'a>,
}

impl Repo {
    pub(super) fn write_line_patch(
        &self,
        file: &Tracked,
        step: &Step,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        if step.touching.is_empty() {
            return Ok(());
        }
        let old = step.before.as_ref().map(|before| &before.version);
        let named = |side: &[u8], version: &Version| [side, version.name.path.as_ref()].concat();
        let (a, b) = (
            named(b"a/", old.unwrap_or(&file.version)),
            named(b"b/", &file.version),
        );
        let from: &[u8] = if old.is_some() { &a } else { b"/dev/null" };
        // Unlike other patches, these leave names unquoted.
        let header: [&[u8]; _] = [
            b"diff --git ",
            &a,
            b" ",
            &b,
            b"\n--- ",
            from,
            b"\n+++ ",
            &b,
            b"\n",
        ];
        out.extend(header.concat());

        let old = old.map(|old| self.objects.blob(old.entry.id)).transpose()?;
        let new = self.objects.blob(file.version.entry.id)?;
        let sides = Sides {
            old: Lines::new(old.as_ref().map_or(&[][..], |old| &old.0)),
            new: Lines::new(&new.0),
        };
        // A hunk that spans two ranges is shown with the first.
        let mut unshown = &step.touching[..];
        for range in file.ranges.iter() {
            unshown = &unshown[unshown.partition_point(|hunk| hunk.new.end < range.start)..];
            let Some(first) = unshown.first().filter(|hunk| hunk.new.start <= range.end) else {
                continue;
            };
            let (inside, rest) =
                unshown.split_at(unshown.partition_point(|hunk| hunk.new.start < range.end));
            write_header(range, first, inside.last().unwrap_or(first), out);
            sides.write_body(range, inside, out);
            unshown = rest;
        }
        Ok(())
    }
}

fn write_header(range: &Range<u32>, first: &Hunk, last: &Hunk, out: &mut Vec<u8>) {
    let leading = first.new.start.saturating_sub(range.start);
    let trailing = range.end.saturating_sub(last.new.end);
    let start = i64::from(first.old.start) - i64::from(leading);
    let end = i64::from(last.old.end + trailing);
    let first_line = if (start, end) == (0, 0) { 0 } else { start + 1 };
    let (old_len, new_line, new_len) = (end - start, range.start + 1, range.len());
    out.push_str(format!(
        "@@ -{first_line},{old_len} +{new_line},{new_len} @@\n"
    ));
}

impl Sides<'_> {
    fn write_body(&self, range: &Range<u32>, hunks: &[Hunk], out: &mut Vec<u8>) {
        let mut next = range.start;
        for hunk in hunks {
            write_lines(out, b' ', &self.new, next..hunk.new.start);
            write_lines(out, b'-', &self.old, hunk.old.clone());
            let added = next.max(hunk.new.start)..hunk.new.end.min(range.end);
            next = added.start.max(added.end);
            write_lines(out, b'+', &self.new, added);
        }
        write_lines(out, b' ', &self.new, next..range.end);
    }
}
