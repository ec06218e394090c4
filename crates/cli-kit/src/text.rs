//! Untrusted text and diffs, laid out for a terminal.

use console::{Style, Term};
use gitward_host::visible;
use unicode_width::UnicodeWidthChar;

/// How much room there is on stdout's terminal; 24 by 80 without one.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    /// Its height.
    pub rows: usize,
    /// Its width.
    pub columns: usize,
}

impl Screen {
    /// The size at this moment.
    pub fn now() -> Self {
        let (rows, columns) = Term::stdout().size();
        Self {
            rows: rows.into(),
            columns: columns.into(),
        }
    }
}

/// `text` made [`visible`] and cut into rows of at most `columns`. A terminal would wrap it to the
/// left edge, where it could pass for a line of the program's own.
///
/// ```
/// assert_eq!(gitward_cli_kit::wrap("日本語\n", 4), ["日本", r"語\n"]);
/// assert_eq!(gitward_cli_kit::wrap("at a space", 7), ["at a ", "space"]);
/// ```
pub fn wrap(text: &str, columns: usize) -> Vec<String> {
    let (mut rows, mut row, mut used) = (Vec::new(), String::new(), 0);
    for word in visible(text).split_inclusive(' ') {
        // What has to fit on this row: at first the word, unless no row could hold it.
        let mut unbroken = Some(word.chars().map(width).sum()).filter(|&whole| whole <= columns);
        for character in word.chars() {
            if used + unbroken.take().unwrap_or(width(character)) > columns && used > 0 {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            row.push(character);
            used += width(character);
        }
    }
    rows.push(row);
    rows
}

fn width(character: char) -> usize {
    match character {
        // It makes the emoji before it two columns wide.
        '\u{fe0f}' => 1,
        _ => character.width().unwrap_or(1),
    }
}

/// The rows of a unified diff, [wrapped](wrap), and coloured unless stdout is a pipe or `NO_COLOR`
/// is set. The header lines that only repeat a file's name or give its ids are left out.
///
/// ```
/// console::set_colors_enabled(true);
/// let rows: Vec<_> = gitward_cli_kit::diff_rows("diff f\n--- a/f\n@@ -1 +0,0 @@\n--- x\n", 80).collect();
/// assert_eq!(rows[0], "\x1b[1mdiff f\x1b[0m");
/// assert_eq!(rows[2], "\x1b[31m--- x\x1b[0m");
/// ```
pub fn diff_rows(patch: &str, columns: usize) -> impl Iterator<Item = String> {
    let mut in_hunk = false;
    patch.split_terminator('\n').flat_map(move |line| {
        in_hunk = line.starts_with("@@") || (in_hunk && !line.starts_with("diff "));
        let style = match line.chars().next() {
            _ if !in_hunk => Style::new().bold(),
            Some('@') => Style::new().cyan(),
            Some('+') => Style::new().green(),
            Some('-') => Style::new().red(),
            _ => Style::new(),
        };
        let rows = match line.split_once(' ') {
            Some(("index" | "---" | "+++", _)) if !in_hunk => Vec::new(),
            _ => wrap(&line.replace('\t', "    "), columns.saturating_sub(1)),
        };
        // An overflowing line must not seem to add or remove another.
        rows.into_iter().enumerate().map(move |(number, row)| {
            let mark = if number == 0 { "" } else { "…" };
            format!("{mark}{}", style.apply_to(row))
        })
    })
}
