//! An MCP server that mirrors git repositories to backups.

mod app;
mod connecting;
mod dry_run;
mod kept;
mod progress;
mod registry;
mod reports;
mod running;
mod serving;
mod syncing;
mod usage;
mod words;

use std::process::ExitCode;

use clap::Parser;
use gitward_cli_kit::{Completions, Failure, ManPages, finish, on_termination};
use gitward_host::Cancel;
use gitward_repo_sync::{Mirrors, Operator, Options};
use gitward_store::StateDir;

use crate::words::failure;

/// Who the log says did something.
const OPERATOR: &str = "command line";
const PERSON: Operator = Operator::Person(OPERATOR);

/// Mirrors git repositories to backups, destroying nothing
#[derive(Parser)]
#[command(version)]
enum Cli {
    #[command(flatten)]
    Registry(registry::Command),
    Sync(syncing::Sync),
    #[command(flatten)]
    Kept(kept::Command),
    #[command(flatten)]
    Reports(reports::Command),
    App(app::App),
    #[command(flatten)]
    Serving(serving::Command),
    #[command(flatten)]
    Connecting(connecting::Command),
    #[command(flatten)]
    Running(running::Command),
    Completions(Completions),
    ManPages(ManPages),
}

fn main() -> ExitCode {
    finish(match usage::parse() {
        Cli::Registry(command) => with_mirrors(Options::default(), |mirrors| command.run(mirrors)),
        Cli::Sync(sync) => with_mirrors(sync.options(), |mirrors| sync.run(mirrors)),
        Cli::Reports(command) => with_mirrors(Options::default(), |mirrors| command.run(mirrors)),
        Cli::Kept(command) => with_mirrors(Options::default(), |mirrors| command.run(mirrors)),
        Cli::App(app) => with_mirrors(Options::default(), |mirrors| app.run(mirrors)),
        Cli::Connecting(command) => command.run(),
        Cli::Running(command) => command.run(),
        Cli::Serving(command) => command.run(),
        Cli::Completions(completions) => completions.run::<Cli>(),
        Cli::ManPages(pages) => pages.run::<Cli>(),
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

/// Is cancelled by SIGINT, SIGTERM or SIGHUP, which then no longer end the process. They also
/// unpark this thread.
fn termination() -> Result<Cancel, Failure> {
    let ending = Cancel::default();
    let (signalled, waiter) = (ending.clone(), std::thread::current());
    on_termination(move || {
        signalled.cancel();
        waiter.unpark();
    })?;
    Ok(ending)
}

fn state() -> Result<StateDir, Failure> {
    StateDir::from_env().map_err(failure)
}
