//! Commands that only look.

use gitward_cli_kit::{Failure, Listing};
use gitward_host::Cancel;
use gitward_repo_sync::{Mirrors, Repo, StatusQuery, say};

use crate::words::{failure, language, local_time, text};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the repositories and their latest syncs
    List(Listing),
}

impl Command {
    pub fn run(self, mirrors: &Mirrors) -> Result<(), Failure> {
        match self {
            Self::List(listing) => {
                let repos = mirrors.status(&StatusQuery::default(), language(), &Cancel::default());
                print_repos(listing, &repos.map_err(failure)?)
            }
        }
    }
}

pub fn print_repos(listing: Listing, repos: &[Repo]) -> Result<(), Failure> {
    let header = [
        say("column_name"),
        say("column_status"),
        say("column_synced"),
        say("column_source"),
        say("column_targets"),
    ]
    .map(text);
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
    listing.print(
        repos,
        header.each_ref().map(String::as_str),
        row,
        &text(say("no_repos")),
    )
}
