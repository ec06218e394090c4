//! A request's diff, in parts that a browser lays out quickly.

use std::ops::Range;

use gitward_change_approval::{Request, State};
use gitward_host::visible;

use crate::ui::{self, Tone};
use crate::{Fault, Markup, Page, html, link};

const PART_LINES: usize = 600;
const PART_BYTES: usize = 64 << 10;

/// The first part, and the way to the others.
pub(super) fn opening(request: &Request) -> Markup {
    let patch = &request.preview.patch;
    let parts = parts(patch);
    let more = html! {
        p {
            "This is only the first of " (parts.len()) " parts of the diff. "
            a href=(address(request, 2)) { "Read the next part" }
        }
        @if is_cut(patch) {
            p { "It is too long to be shown to its end. The list of files is complete." }
        }
    };
    html! {
        @if let Some(first) = parts.first() { (unscrolled(&patch[first.clone()])) }
        @if parts.len() > 1 { (ui::note(Tone::Warning, more)) }
    }
}

/// The part `number`, counted from 1.
pub(super) fn page(request: &Request, number: usize) -> Result<Page, Fault> {
    let patch = &request.preview.patch;
    let parts = parts(patch);
    let Some(part) = number.checked_sub(1).and_then(|index| parts.get(index)) else {
        return Err(match request.state {
            State::Pending => Fault::new("the diff has no such part", "Open it from the request."),
            _ => Fault::new(
                "this request is no longer waiting",
                "History shows what became of it.",
            ),
        });
    };
    let steps = html! {
        div.row {
            a.button href=(link("request", [("id", &request.id)])) { "Back to the request" }
            @if number > 1 { a.button href=(address(request, number - 1)) { "Previous" } }
            @if number < parts.len() { a.button href=(address(request, number + 1)) { "Next" } }
            @if number + 1 < parts.len() { a.button href=(address(request, parts.len())) { "Last" } }
        }
    };
    let body = html! {
        div.spread { p { (visible(&request.preview.summary)) } (steps) }
        (unscrolled(&standing_alone(patch, part.clone())))
        (steps)
    };
    let title = format!("Diff, part {number} of {}", parts.len());
    Ok(Page::new(title, body).under("").still())
}

/// A box that scrolls by itself could hide lines behind a scroll bar that is not drawn.
fn unscrolled(patch: &str) -> Markup {
    html! { div.stack.whole { (ui::diff(patch)) } }
}

/// A preview ends with a remark in brackets if it is cut. No line of a diff begins with one.
fn is_cut(patch: &str) -> bool {
    (patch.lines().next_back()).is_some_and(|last| last.starts_with('['))
}

fn address(request: &Request, number: usize) -> String {
    link("diff", [("id", &request.id), ("part", &number.to_string())])
}

/// A part ends with a line, unless that line alone is too long for it.
fn parts(patch: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    while start < patch.len() {
        let room = &patch[start..patch.floor_char_boundary(start + PART_BYTES)];
        let last_break = room.match_indices('\n').take(PART_LINES).last();
        let end = start + last_break.map_or(room.len(), |(at, _)| at + 1);
        parts.push(start..end);
        start = end;
    }
    parts
}

fn standing_alone(patch: &str, part: Range<usize>) -> String {
    ui::diff_lead_in(patch, part.start) + &patch[part]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_bounded_and_add_up_to_the_patch() {
        let (short_lines, long_line) = ("+a\n".repeat(2000), "é".repeat(PART_BYTES));
        let patch = format!("diff --git a/f b/f\n@@ -1 +1 @@\n{short_lines}-{long_line}\n+end");
        let texts: Vec<_> = parts(&patch).into_iter().map(|it| &patch[it]).collect();
        assert_eq!(texts.concat(), patch);
        assert!(
            (texts.iter()).all(|it| it.len() <= PART_BYTES && it.lines().count() <= PART_LINES)
        );
        let within_the_line = standing_alone(&patch, parts(&patch)[5].clone());
        assert!(within_the_line.starts_with("diff --git a/f b/f\n@@ continued @@\n-…é"));
    }
}
