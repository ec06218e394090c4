//! `cargo xtask stress`.

use anyhow::Result;

use crate::cargo::{self, cargo};

#[derive(clap::Args)]
pub struct Options {
    /// Only the tests in modules of this name, such as sudden_death or crowds
    #[arg(default_value = "")]
    topic: String,
}

/// The stress tests run with all others, briefly. Here they run at length, one at a time.
pub fn run(options: &Options) -> Result<()> {
    let mut tests = cargo();
    tests.env(gitward_testkit::STRESS, "1");
    tests.args(["test", "--profile=stress", "--workspace", "--all-features"]);
    tests.args(["--test", "it", "--no-fail-fast", "--"]);
    tests.args(["--test-threads=1", "--nocapture"]);
    cargo::run(tests.arg(format!("stress::{}", options.topic)))
}
