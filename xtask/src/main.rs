//! Project chores: test, stress, bench and compare.

#![allow(
    clippy::disallowed_methods,
    clippy::print_stdout,
    reason = "a chore runs programs on the developer's terminal, and prints its report there"
)]

mod bench;
mod cargo;
mod compare;
mod dist;
mod docs;
mod stress;
mod subject;
mod test;

use anyhow::Result;
use clap::Parser;

/// Project chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Install the outside clients under target/, then run all tests and doctests.
    Test,
    /// Run the tests of faults, crowds and bad input at full length.
    Stress(stress::Options),
    /// Write the tool reference in docs/tools.
    Docs(docs::Options),
    /// Check the answers of approval-mcp against git's, on random questions.
    Compare(compare::Options),
    /// Time every read tool beside git and the peers.
    Bench(bench::Options),
    /// Build a release: the archive, the MCPB bundles, checksums and registry entries.
    Dist(dist::Options),
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Test => test::run(),
        Chore::Stress(options) => stress::run(&options),
        Chore::Docs(options) => docs::run(&options),
        Chore::Compare(options) => compare::run(&options),
        Chore::Dist(options) => dist::run(&options),
        // The client's own work is part of every time, and git's is optimised.
        Chore::Bench(_) if cfg!(debug_assertions) => cargo::rerun_optimised(),
        Chore::Bench(options) => bench::run(&options),
    }
}
