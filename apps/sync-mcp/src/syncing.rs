//! The `sync` command.

use std::num::NonZeroUsize;

use gitward_cli_kit::{Failure, print_line, visible};
use gitward_host::Cancel;
use gitward_repo_sync::{Mirrors, Options, Status, StatusQuery, say};

use crate::OPERATOR;
use crate::words::{failure, language, tell};

/// Sync the named repositories, or all, and wait
#[derive(clap::Args)]
pub struct Sync {
    /// Names or ids
    #[arg(value_name = "NAME")]
    names: Vec<String>,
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
        let mut query = StatusQuery {
            ids: self.names,
            ..StatusQuery::default()
        };
        let status = |query: &StatusQuery| {
            mirrors
                .status(query, language(), &Cancel::default())
                .map_err(failure)
        };
        for repo in status(&query)? {
            mirrors.start_sync(&repo.id, OPERATOR).map_err(failure)?;
        }
        mirrors.finish();
        query.wait_seconds = f64::MAX;
        let repos = status(&query)?;
        for repo in &repos {
            let message = repo.last.message.as_deref().unwrap_or_default();
            print_line(visible(&format!(
                "{}: {}: {message}",
                repo.name,
                repo.last.status.as_str()
            )))?;
        }
        let succeeded = repos
            .iter()
            .filter(|repo| repo.last.status == Status::Success)
            .count();
        tell(
            say("sync_tally")
                .with("succeeded", succeeded)
                .with("total", repos.len()),
        )?;
        (succeeded == repos.len())
            .then_some(())
            .ok_or_else(Failure::already_reported)
    }
}
