//! Showing unfinished syncs on stderr: bars on a terminal, and otherwise a line for each transfer.

use std::collections::HashMap;
use std::io::{self, IsTerminal};

use gitward_cli_kit::{Screen, print_note};
use gitward_repo_sync::{Progress, Stage};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::words::text;

pub enum Display {
    Bars(Bars),
    /// The stage last seen, by repository id.
    Lines(HashMap<String, Stage>),
}

impl Display {
    pub fn new(total: usize) -> Self {
        if io::stderr().is_terminal() {
            Self::Bars(Bars::new(total as u64))
        } else {
            Self::Lines(HashMap::new())
        }
    }

    pub fn show(&mut self, unfinished: &[Progress]) {
        match self {
            Self::Bars(bars) => bars.show(unfinished),
            Self::Lines(seen) => {
                for sync in unfinished {
                    let is_new = seen.insert(sync.id.clone(), sync.stage) != Some(sync.stage);
                    let is_slow = !matches!(sync.stage, Stage::Queued | Stage::Comparing);
                    if is_new && is_slow {
                        print_note(label(sync));
                    }
                }
            }
        }
    }
}

/// One bar for the whole, and a spinner for each sync that is running and fits on the screen.
pub struct Bars {
    all: MultiProgress,
    whole: ProgressBar,
    spinners: Vec<ProgressBar>,
}

impl Bars {
    fn new(total: u64) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed}");
        let whole = ProgressBar::new(total)
            .with_style(style.expect("the template is fixed"))
            .with_finish(ProgressFinish::AndClear);
        let all = MultiProgress::new();
        Self {
            whole: all.add(whole),
            all,
            spinners: Vec::new(),
        }
    }

    fn show(&mut self, unfinished: &[Progress]) {
        let total = self.whole.length().unwrap_or_default();
        self.whole
            .set_position(total.saturating_sub(unfinished.len() as u64));
        let running = unfinished.iter().filter(|sync| sync.stage != Stage::Queued);
        let labels: Vec<_> = running.take(Screen::now().rows / 2).map(label).collect();
        self.spinners.resize_with(labels.len(), || {
            let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
            self.all.add(spinner)
        });
        for (spinner, label) in self.spinners.iter().zip(labels) {
            spinner.set_message(label);
            spinner.tick();
        }
    }
}

fn label(sync: &Progress) -> String {
    format!("{}: {}", sync.name, text(sync.stage.message()))
}
