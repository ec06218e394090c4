//! The `sync` command.

use std::num::NonZeroUsize;

use gitward_cli_kit::{Failure, print_line, print_note, visible};
use gitward_repo_sync::{Mirrors, Options, Repo, Status, SyncRepos, say};

use crate::dry_run::print_plans;
use crate::progress::Display;
use crate::words::{failure, language, tell};
use crate::{PERSON, termination};

/// Sync the named repositories, or all, and wait
#[derive(clap::Args)]
pub struct Sync {
    /// Names or ids
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Only those with no success in the last N days
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    /// Print what would change, and change no target
    #[arg(long)]
    dry_run: bool,
    /// Replace held refs too, after keeping them
    #[arg(long)]
    overwrite: bool,
    /// How many repositories sync side by side [default: 16]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Sync {
    pub fn options(&self) -> Options {
        let defaults = Options::default();
        Options {
            jobs: self.jobs.map_or(defaults.jobs, NonZeroUsize::get),
            ..defaults
        }
    }

    pub fn run(self, mirrors: &Mirrors) -> Result<(), Failure> {
        let request = SyncRepos {
            ids: Some(self.names).filter(|names| !names.is_empty()),
            days: self.days,
            overwrite: self.overwrite,
        };
        let choice = mirrors.choose(&request).map_err(failure)?;
        for reason in &choice.skipped {
            print_note(reason.render(language()));
        }
        if self.dry_run {
            return print_plans(mirrors, &choice.names, self.overwrite);
        }
        let (cancel, mut display) = (termination()?, Display::new(choice.names.len()));
        let repos = mirrors.sync_and_wait(&choice, PERSON, language(), &cancel, |unfinished| {
            display.show(unfinished)
        });
        drop(display);
        print_outcomes(&repos.map_err(failure)?)
    }
}

/// Fails unless every one succeeded.
pub fn print_outcomes(repos: &[Repo]) -> Result<(), Failure> {
    for Repo { name, last, .. } in repos {
        let (status, message) = (last.status.as_str(), last.message.as_deref().unwrap_or(""));
        print_line(visible(&format!("{name}: {status}: {message}")))?;
    }
    let has_succeeded = |repo: &&Repo| repo.last.status == Status::Success;
    let succeeded = repos.iter().filter(has_succeeded).count();
    tell(
        say("sync_tally")
            .with("succeeded", succeeded)
            .with("total", repos.len()),
    )?;
    (succeeded == repos.len())
        .then_some(())
        .ok_or_else(Failure::already_reported)
}
