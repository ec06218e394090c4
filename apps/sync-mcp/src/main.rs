//! An MCP server that mirrors git repositories to backups.

mod registry;
mod reports;
mod serving;
mod syncing;
mod usage;
mod words;

use std::process::ExitCode;

use clap::Parser;
use gitward_cli_kit::{Completions, Failure, finish};
use gitward_repo_sync::{Mirrors, Options};
use gitward_store::StateDir;

use crate::words::failure;

/// Who the log says did something.
const OPERATOR: &str = "command line";

/// Mirrors git repositories to backups, destroying nothing
#[derive(Parser)]
#[command(version)]
enum Cli {
    #[command(flatten)]
    Registry(registry::Command),
    Sync(syncing::Sync),
    #[command(flatten)]
    Reports(reports::Command),
    #[command(flatten)]
    Serving(serving::Command),
    Completions(Completions),
}

fn main() -> ExitCode {
    finish(match usage::parse() {
        Cli::Registry(command) => with_mirrors(Options::default(), |mirrors| command.run(mirrors)),
        Cli::Sync(sync) => with_mirrors(sync.options(), |mirrors| sync.run(mirrors)),
        Cli::Reports(command) => with_mirrors(Options::default(), |mirrors| command.run(mirrors)),
        Cli::Serving(command) => command.run(),
        Cli::Completions(completions) => completions.run::<Cli>(),
    })
}

/// Opens the registry for `work`, then waits for any sync that this process has started or taken over.
fn with_mirrors(
    options: Options,
    work: impl FnOnce(&Mirrors) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mirrors = Mirrors::open(&state()?, options).map_err(failure)?;
    let outcome = work(&mirrors);
    mirrors.finish();
    outcome
}

fn state() -> Result<StateDir, Failure> {
    StateDir::from_env().map_err(failure)
}
