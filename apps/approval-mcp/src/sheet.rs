//! Labelled text and a diff, fitted to a terminal.
//!
//! Only labels start at the left edge, so no value can pass for one.

use std::io::{self, Write};

use gitward_change_approval::wording::Fact;
use gitward_cli_kit::{Failure, Screen, Style, diff_rows, style, wrap};

const LABEL_COLUMNS: usize = 12;
/// A block that is cut keeps a row of its own, and one that says how many are missing.
const FEWEST_ROWS: usize = 2;
/// How far a detail may grow before the diff gets the rest.
const DETAIL_ROWS: usize = 4;

/// What gets room first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    /// What nobody should approve unseen.
    Warning,
    Detail,
    Diff,
}

struct Block {
    rank: Rank,
    rows: Vec<String>,
}

pub struct Sheet {
    columns: usize,
    blocks: Vec<Block>,
}

impl Sheet {
    pub fn new() -> Self {
        let (columns, blocks) = (Screen::now().columns, Vec::new());
        Self { columns, blocks }
    }

    /// A sheet that begins with a rule across the screen.
    pub fn titled(title: &str) -> Self {
        let mut sheet = Self::new();
        let rule = format!("{:─<1$}", format!("── {title} "), sheet.columns);
        let (rank, rows) = (Rank::Detail, vec![style(rule).cyan().to_string()]);
        sheet.blocks.push(Block { rank, rows });
        sheet
    }

    /// Adds `values` beside `label`, each from a new row. With none, the label is left out too.
    pub fn detail(&mut self, label: &str, values: impl IntoIterator<Item = impl AsRef<str>>) {
        self.labelled(Rank::Detail, label, &Style::new(), values);
    }

    pub fn facts(&mut self, facts: impl IntoIterator<Item = Fact>) {
        for (label, value) in facts {
            self.detail(label, [value]);
        }
    }

    /// Like [`detail`](Self::detail), but in a colour, and the last to be cut.
    pub fn warning(&mut self, label: &str, colour: &Style, values: &[String]) {
        self.labelled(Rank::Warning, label, colour, values);
    }

    pub fn diff(&mut self, patch: &str) {
        let gutter = style("│").dim();
        let rows = diff_rows(patch, self.columns.saturating_sub(2));
        let rows = rows.map(|row| format!("{gutter} {row}")).collect();
        let rank = Rank::Diff;
        self.blocks.push(Block { rank, rows });
    }

    fn labelled(
        &mut self,
        rank: Rank,
        label: &str,
        colour: &Style,
        values: impl IntoIterator<Item = impl AsRef<str>>,
    ) {
        let room = self.columns.saturating_sub(LABEL_COLUMNS);
        let rows = (values.into_iter()).flat_map(|value| wrap(value.as_ref(), room));
        let labels = std::iter::once(label).chain(std::iter::repeat(""));
        let rows = labels.zip(rows).map(|(label, row)| {
            let label = colour.clone().bold().apply_to(label);
            format!("{label:LABEL_COLUMNS$}{}", colour.apply_to(row))
        });
        let rows = rows.collect();
        self.blocks.push(Block { rank, rows });
    }

    pub fn height(&self) -> usize {
        self.blocks.iter().map(|block| block.rows.len()).sum()
    }

    pub fn whole(&self) -> String {
        self.within(usize::MAX)
    }

    /// Prints all of it to stderr, where questions go, so that redirecting stdout hides nothing.
    pub fn show_before_question(&self) -> Result<(), Failure> {
        writeln!(io::stderr(), "{}\n", self.whole()).map_err(Failure::io("ask"))
    }

    /// The sheet in at most `height` rows, if that leaves each block its fewest.
    pub fn within(&self, height: usize) -> String {
        let mut shares = vec![0; self.blocks.len()];
        let mut spare = height;
        for (share, block) in shares.iter_mut().zip(&self.blocks) {
            *share = block.rows.len().min(FEWEST_ROWS);
            spare = spare.saturating_sub(*share);
        }
        for (rank, most) in [
            (Rank::Warning, usize::MAX),
            (Rank::Detail, DETAIL_ROWS),
            (Rank::Diff, usize::MAX),
            (Rank::Detail, usize::MAX),
        ] {
            let blocks = shares.iter_mut().zip(&self.blocks);
            for (share, block) in blocks.filter(|(_, block)| block.rank == rank) {
                let more = (block.rows.len().min(most) - *share).min(spare);
                *share += more;
                spare -= more;
            }
        }
        let blocks = self.blocks.iter().zip(shares);
        let rows: Vec<_> = blocks.flat_map(|(block, share)| block.cut(share)).collect();
        rows.join("\n")
    }
}

impl Block {
    fn cut(&self, share: usize) -> Vec<String> {
        if share >= self.rows.len() {
            return self.rows.clone();
        }
        let (kept, missing) = self.rows.split_at(share - 1);
        let note = style(format!("… {} more lines", missing.len())).dim();
        [kept, &[format!("{:LABEL_COLUMNS$}{note}", "")]].concat()
    }
}
