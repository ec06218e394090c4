//! The long-running command.

use std::thread;
use std::time::Duration;

use gitward_cli_kit::{Failure, finish, print_line};
use gitward_console::Console;
use gitward_console::sync::{NAME, SyncConsole};
use gitward_repo_sync::{Mirrors, api_key, say};

use crate::syncing::print_outcomes;
use crate::words::{failure, language, text};
use crate::{state, termination};

/// Serve the console, and sync on a schedule
#[derive(clap::Args)]
pub struct App {
    /// Sync this often, such as 30m, 6h or 1d
    #[arg(long, value_name = "DURATION", value_parser = parse_interval)]
    every: Option<Duration>,
}

impl App {
    pub fn run(self, mirrors: &Mirrors) -> Result<(), Failure> {
        let ending = termination()?;
        mirrors.resume().map_err(failure)?;
        let state = state()?;
        let pages = SyncConsole::new(
            mirrors.clone(),
            api_key(&state).map_err(failure)?,
            language(),
        );
        let console = Console::start(pages, &state, NAME)?;
        print_line(format!("Console: {}", console.url()))?;
        print_line("Ready")?;
        if let Some(every) = self.every {
            mirrors.run_schedule(every, &ending, |round| {
                // A bad round is reported, and the schedule goes on.
                finish(
                    round
                        .map_err(failure)
                        .and_then(|repos| print_outcomes(&repos)),
                );
            });
        }
        while !ending.is_cancelled() {
            thread::park();
        }
        Ok(())
    }
}

pub fn parse_interval(typed: &str) -> Result<Duration, String> {
    let interval = humantime::parse_duration(typed).ok();
    interval
        .filter(|interval| interval.as_secs() > 0)
        .ok_or_else(|| text(say("bad_interval")))
}
