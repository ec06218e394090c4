//! Unified diffs.

use maud::{Markup, html};

const FILE_START: &str = "diff ";

/// A unified diff, with each file in a box that folds.
pub fn diff(patch: &str) -> Markup {
    let lines: Vec<_> = patch.split_terminator('\n').collect();
    let files = lines.chunk_by(|_, next| !next.starts_with(FILE_START));
    html! { @for file in files { (file_diff(file)) } }
}

/// What to put before the part of `patch` that begins at the byte `start`, so that it reads alone:
/// the name of the file and the sign of the line that it begins in the middle of, if it does.
pub fn diff_lead_in(patch: &str, start: usize) -> String {
    let (before, rest) = patch.split_at_checked(start).unwrap_or_default();
    let begun_line = before.rsplit('\n').next().unwrap_or_default();
    let file = before.rsplit('\n').find(|it| it.starts_with(FILE_START));
    match (file, begun_line.chars().next()) {
        _ if rest.is_empty() => String::new(),
        (Some(file), Some(sign)) => format!("{file}\n@@ continued @@\n{sign}…"),
        (Some(file), None) if !rest.starts_with(FILE_START) => format!("{file}\n@@ continued @@\n"),
        _ => String::new(),
    }
}

fn file_diff(lines: &[&str]) -> Markup {
    let first_hunk = lines.iter().position(|line| line.starts_with("@@"));
    let (header, hunks) = lines.split_at(first_hunk.unwrap_or(lines.len()));
    let is_repetition = |line: &str| {
        ["diff ", "index ", "--- ", "+++ "]
            .iter()
            .any(|start| line.starts_with(start))
    };
    html! {
        details.diff open {
            summary { (header.first().map_or("", |line| file_name(line))) }
            div.scroll tabindex="0" { div.hunks {
                @for line in header.iter().filter(|line| !is_repetition(line)) { div.hunk { (line) } }
                @for line in hunks { div class=[line_class(line)] { (line) } }
            } }
        }
    }
}

/// The name in a `diff --git a/NAME b/NAME` line, or both names if they differ.
fn file_name(line: &str) -> &str {
    let names = line.strip_prefix("diff --git ").unwrap_or(line);
    let (old, new) = names.split_at_checked(names.len() / 2).unwrap_or_default();
    (old.strip_prefix("a/")
        .filter(|old| Some(*old) == new.strip_prefix(" b/")))
    .unwrap_or(names)
}

fn line_class(line: &str) -> Option<&'static str> {
    match line.chars().next()? {
        '@' | '\\' => Some("hunk"),
        '+' => Some("added"),
        '-' => Some("deleted"),
        _ => None,
    }
}
