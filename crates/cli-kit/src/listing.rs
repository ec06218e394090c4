//! Lists: a table for people, JSON for programs.

use gitward_host::visible;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::{Failure, print_json, print_line, print_note};

/// The `--json` flag of a command that lists things.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Listing {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

impl Listing {
    /// Prints `items` as a JSON array, or as a table with one `row` each. In place of an empty
    /// table, `if_empty` goes to stderr.
    pub fn print<T: Serialize, const COLUMNS: usize>(
        self,
        items: &[T],
        header: [&str; COLUMNS],
        row: impl Fn(&T) -> [String; COLUMNS],
        if_empty: &str,
    ) -> Result<(), Failure> {
        if self.json {
            return print_json(&serde_json::to_string(items).map_err(Failure::new)?);
        }
        if items.is_empty() {
            print_note(if_empty);
            return Ok(());
        }
        print_line(table(header, items.iter().map(row)))
    }
}

/// Lines up `rows` under `header`, with control and bidirectional characters made visible.
///
/// ```
/// let rows = [["日本".to_owned(), "a\nb".to_owned()]];
/// assert_eq!(gitward_cli_kit::table(["ID", "TEXT"], rows), "ID    TEXT\n日本  a\\nb");
/// ```
pub fn table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> String {
    let rows: Vec<_> = std::iter::once(header.map(str::to_owned))
        .chain(rows)
        .map(|row| row.map(|cell| visible(&cell).into_owned()))
        .collect();
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells = row.iter().zip(widths);
        let padded = cells.map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width()));
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
