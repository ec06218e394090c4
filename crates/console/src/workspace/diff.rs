//! A worktree's diff, in parts that a browser can handle.

use std::fmt::Write;

use gitward_worktree_hooks::{DiffRequest, Workspace, WorktreeDiff};
use maud::{Markup, html};
use xxhash_rust::xxh3::xxh3_64;

use super::parts::{self, WORKTREE, about};
use crate::ui::{self, Tone};
use crate::{Fault, Fields, Page, link};

const PART_LINES: usize = 3000;
const PART_BYTES: usize = 300_000;
const LINE_BYTES: usize = 5000;

pub fn page(workspace: &Workspace, query: &Fields) -> Result<Page, Fault> {
    let worktree = workspace.listed_worktree(query.text(WORKTREE)?)?;
    let request = DiffRequest {
        worktree_path: worktree.path.clone(),
        file_path: query.get("file").map(str::to_owned),
        base: query.get("base").map(str::to_owned),
    };
    let diff = workspace.worktree_diff(&request)?;
    let first = query.parse_or("line", 0)?;
    let version = format!("{:x}", xxh3_64(diff.diff.as_bytes()));
    // A line's number means nothing in another patch.
    let has_changed = query.get("version").is_some_and(|shown| shown != version);
    let part = Part::of(&diff.diff, if has_changed { 0 } else { first });
    let body = html! {
        p {
            a href=(about("worktree", &worktree.path)) { "← " (worktree.name()) }
            span.muted { " · as it was when this page was loaded" }
        }
        @if has_changed {
            (ui::note(Tone::Warning, html! { "The diff has changed, so it starts again from the top." }))
        }
        @if part.first == 0 { (omissions(&diff)) }
        @if diff.diff.is_empty() {
            (ui::empty("There is no difference to show", html! { "The diff covers the files that git tracks." }))
        }
        @let steps = part.steps(&request, &version);
        (steps)
        div.stack.whole { (ui::diff(&part.patch)) }
        (steps)
    };
    let title = match &request.base {
        Some(base) => format!("All work since {base}"),
        None => "Uncommitted changes".to_owned(),
    };
    Ok(Page::new(title, body).under("").still())
}

fn omissions(diff: &WorktreeDiff) -> Markup {
    html! {
        @for (kind, files) in [("Untracked", &diff.untracked), ("Too large to compare", &diff.too_large)] {
            @if !files.is_empty() {
                (ui::note(Tone::Plain, html! {
                    strong { (kind) ", and so not in the diff" }
                    (parts::file_names(files))
                }))
            }
        }
        @if diff.lossy {
            (ui::note(Tone::Plain, html! { "Bytes that are not UTF-8 are shown as �." }))
        }
    }
}

/// The lines `first..end` of a patch that has `total`.
struct Part {
    patch: String,
    first: usize,
    end: usize,
    total: usize,
}

impl Part {
    fn of(whole: &str, first: usize) -> Self {
        let start = whole.split_inclusive('\n').take(first).map(str::len).sum();
        let mut patch = ui::diff_lead_in(whole, start);
        let (total, lines) = (
            whole.split_terminator('\n').count(),
            whole[start..].split_terminator('\n'),
        );
        let mut end = first;
        for line in lines.take(PART_LINES) {
            let (shown, rest) = line.split_at(line.floor_char_boundary(LINE_BYTES));
            let _ = writeln!(patch, "{shown}");
            if !rest.is_empty() {
                let left = rest.len();
                let _ = writeln!(patch, "\\ {left} more bytes of this line are not shown");
            }
            end += 1;
            if patch.len() >= PART_BYTES {
                break;
            }
        }
        Self {
            patch,
            first,
            end,
            total,
        }
    }

    /// Says which part this is, unless it is the only one.
    fn steps(&self, request: &DiffRequest, version: &str) -> Markup {
        let from = |line: usize| {
            let query = [
                (WORKTREE, request.worktree_path.as_str()),
                ("file", request.file_path.as_deref().unwrap_or_default()),
                ("base", request.base.as_deref().unwrap_or_default()),
                ("version", version),
                ("line", &line.to_string()),
            ];
            link("diff", query)
        };
        html! {
            @if self.first > 0 || self.end < self.total {
                div.spread {
                    strong { "Lines " (self.first.saturating_add(1)) " to " (self.end) " of " (self.total) }
                    div.row {
                        @if self.first > 0 { a.button href=(from(0)) { "First part" } }
                        @if self.end < self.total { a.button href=(from(self.end)) { "Next part" } }
                    }
                }
            }
        }
    }
}
