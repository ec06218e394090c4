//! Commands that only look.

use gitward_cli_kit::{Failure, Listing};
use gitward_host::Cancel;
use gitward_repo_sync::{Finding, LogEntry, LogQuery, Mirrors, Repo, STALE_DAYS, StatusQuery, say};

use crate::words::{failure, language, local_time, print_list};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the repositories and their latest syncs
    List(Listing),
    /// List what was done, newest first
    Logs {
        /// How many entries, up to 1,000
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
        #[command(flatten)]
        listing: Listing,
    },
    /// Exit 1 if a repository has failed, is stale or has no target
    Check {
        /// Stale means no success in the last N days; with 0, none ever
        #[arg(long, value_name = "N", default_value_t = STALE_DAYS)]
        days: u32,
        #[command(flatten)]
        listing: Listing,
    },
}

impl Command {
    pub fn run(self, mirrors: &Mirrors) -> Result<(), Failure> {
        match self {
            Self::List(listing) => list(mirrors, listing),
            Self::Logs { limit, listing } => logs(mirrors, limit, listing),
            Self::Check { days, listing } => check(mirrors, days, listing),
        }
    }
}

fn list(mirrors: &Mirrors, listing: Listing) -> Result<(), Failure> {
    let repos = mirrors.status(&StatusQuery::default(), language(), &Cancel::default());
    let header = [
        say("column_name"),
        say("column_status"),
        say("column_synced"),
        say("column_source"),
        say("column_targets"),
    ];
    let row = |repo: &Repo| {
        let targets: Vec<_> = repo.targets.iter().map(|target| &*target.url).collect();
        [
            repo.name.clone(),
            repo.last.status.as_str().to_owned(),
            local_time(repo.last.synced),
            repo.source.clone().unwrap_or_default(),
            targets.join(", "),
        ]
    };
    print_list(
        listing,
        &repos.map_err(failure)?,
        header,
        row,
        say("no_repos"),
    )
}

fn logs(mirrors: &Mirrors, limit: Option<u32>, listing: Listing) -> Result<(), Failure> {
    let limit = limit.map(i64::from);
    let entries = mirrors
        .logs(&LogQuery { limit }, language())
        .map_err(failure)?;
    let header = [
        say("column_time"),
        say("column_operator"),
        say("column_action"),
    ];
    let row = |entry: &LogEntry| {
        [
            local_time(Some(entry.created_at)),
            entry.operator.clone(),
            entry.action.clone(),
        ]
    };
    print_list(listing, &entries, header, row, say("no_logs"))
}

fn check(mirrors: &Mirrors, days: u32, listing: Listing) -> Result<(), Failure> {
    let findings = mirrors.check(days, language()).map_err(failure)?;
    let header = [say("column_name"), say("column_problem")];
    let row = |finding: &Finding| [finding.name.clone(), finding.message.clone()];
    print_list(listing, &findings, header, row, say("no_problems"))?;
    findings
        .is_empty()
        .then_some(())
        .ok_or_else(Failure::already_reported)
}
