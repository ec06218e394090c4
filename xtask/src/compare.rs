//! `cargo xtask compare`.

use anyhow::{Result, ensure};
use gitward_testkit::History;
use gitward_testkit::oracle::{Draw, Tally};

use crate::subject::{Server, Subject};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    subject: Subject,
    /// How many questions of each kind to ask.
    #[arg(long, value_name = "N", default_value_t = 20)]
    samples: usize,
    /// How many seeds to go through, counting up. [default: 1 with --repo, else 3]
    #[arg(long, value_name = "N")]
    rounds: Option<u64>,
}

pub fn run(options: &Options) -> Result<()> {
    let subject = &options.subject;
    let server = subject.server()?;
    let rounds = options
        .rounds
        .unwrap_or(if subject.repo.is_empty() { 3 } else { 1 });
    let mut differences = 0;
    for seed in (subject.seed..).take(rounds.try_into()?) {
        differences += round(options, &server, seed)?;
    }
    ensure!(differences == 0, "{differences} answers differ from git's");
    println!("Every answer was git's.");
    Ok(())
}

/// Prints a line for each kind, then each kind's first difference. Returns how many there were.
fn round(options: &Options, server: &Server, seed: u64) -> Result<usize> {
    let repo = options.subject.repository(History {
        commits: 400,
        files: 40,
        ..History::new(seed)
    })?;
    let client = server.start(&repo);
    let mut draw = Draw::new(&repo, seed);
    let mut faults = Vec::new();
    let title = format!("seed {seed}");
    println!(
        "{title:<14} {:>6} {:>6} {:>18}",
        "same", "differ", "git has no answer"
    );
    for kind in options.subject.kinds() {
        let tally = Tally::of(kind, options.samples, &mut draw, &client, repo.path());
        let (same, differ) = (tally.agreed, tally.differences.len());
        println!(
            "{:<14} {same:>6} {differ:>6} {:>18}",
            kind.name, tally.unanswered
        );
        faults.push((kind.name, tally.differences));
    }
    for (kind, differences) in &faults {
        if let Some(first) = differences.first() {
            println!("\n{first}\nTo see it again: {}", again(options, seed, kind));
        }
    }
    println!();
    Ok(faults.iter().map(|(_, found)| found.len()).sum())
}

fn again(options: &Options, seed: u64, kind: &str) -> String {
    let repo = options.subject.repo.first();
    let repo = repo.map_or(String::new(), |path| format!(" --repo {path:?}"));
    let samples = options.samples;
    format!("cargo xtask compare{repo} --seed {seed} --rounds 1 --samples {samples} --only {kind}")
}
