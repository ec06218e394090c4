//! One table of several repositories, held against the targets.

use std::path::Path;

use anyhow::Result;
use gitward_testkit::oracle::{Draw, Kind};
use gitward_testkit::{History, TestRepo};

use super::contest::{Contenders, Contest, Effort};
use super::sample::{Sample, Way, median_of, ratio, shown};
use super::{PEERS_NOTE, all_were_gits, startup};
use crate::bench::{Options, copied, describe, generated, write_commit_graph};

/// The rows, each with its warm target on the first repository without a commit-graph.
const TARGETS: [(&str, f64); 14] = [
    ("status", 3.0),
    ("diff", 3.0),
    ("branches", 3.0),
    ("log", 5.0),
    ("log-message", 20.0),
    ("log-author", 20.0),
    ("log-path", 5.0),
    ("log-code", 2.0),
    ("show", 3.0),
    ("diff-commits", 2.0),
    ("blame", 3.0),
    ("line-history", 3.0),
    ("grep", 2.0),
    ("grep-ref", 2.0),
];
const USUAL_TARGET: f64 = 2.0;
const WIDE_STATUS_TARGET: f64 = 10.0;
const COLD_TARGET: f64 = 1.0;
/// For cold calls, and for searches by code.
const FEW_SAMPLES: usize = 3;

/// Which targets a repository is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Main,
    Wide,
    Other,
}

impl Role {
    fn target(self, kind: &Kind, way: Way) -> Option<f64> {
        match (self, way) {
            (Self::Main, Way::Cold) => Some(COLD_TARGET),
            (_, Way::Cold) => None,
            (Self::Main, _) => main_target(kind),
            (Self::Wide, _) if kind.name == "status" && cfg!(target_os = "linux") => {
                Some(WIDE_STATUS_TARGET)
            }
            _ => Some(USUAL_TARGET),
        }
    }
}

fn main_target(kind: &Kind) -> Option<f64> {
    let row = TARGETS.iter().find(|(name, _)| *name == kind.name);
    row.map(|(_, target)| *target)
}

struct Suite<'a> {
    options: &'a Options,
    contenders: Contenders,
    notes: Vec<String>,
    differences: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let mut suite = Suite {
        options,
        contenders: Contenders::gather(options)?,
        notes: Vec::new(),
        differences: 0,
    };
    let seed = options.subject.seed;
    startup::report(&suite.contenders, &TestRepo::base());
    println!(
        "| Repository | Question | Rival, ms | stdio, ms | Warm, stdio | Warm, HTTP | Cold |\n\
         |---|---|--:|--:|--:|--:|--:|"
    );
    for (index, path) in options.subject.repo.iter().enumerate() {
        suite.time_real(path, index == 0)?;
    }
    let wide = History {
        commits: 200,
        files: options.wide_files,
        ..History::new(seed)
    };
    // A history adds files as it goes, so this one ends with about 20.
    let small = History {
        commits: 30,
        files: 16,
        ..History::new(seed)
    };
    for (history, role) in [(small, Role::Other), (wide, Role::Wide)] {
        let repo = generated(history);
        let name = format!("{} files", repo.git(&["ls-files"]).lines().count());
        suite.time(&name, role, &mut Draw::new(&repo, seed))?;
    }
    println!(
        "\nThe last three columns are the rival's median time over ours, on up to {} questions \
         ({FEW_SAMPLES} cold, and for `log-code`). {PEERS_NOTE}\n\n{}\n",
        options.samples(),
        suite.notes.join("\n")
    );
    all_were_gits(suite.differences)
}

impl Suite<'_> {
    fn time_real(&mut self, path: &Path, is_main: bool) -> Result<()> {
        let repo = copied(path)?;
        let mut draw = Draw::new(&repo, self.options.subject.seed);
        let path = path.canonicalize()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !is_main {
            return self.time(&name, Role::Other, &mut draw);
        }
        self.time(&name, Role::Main, &mut draw)?;
        write_commit_graph(&repo);
        self.time(&format!("{name}, commit-graph"), Role::Other, &mut draw)
    }

    fn time(&mut self, name: &str, role: Role, draw: &mut Draw) -> Result<()> {
        let (subject, size) = (&self.options.subject, describe(draw.repo()));
        let mut contest = Contest::open(&self.contenders, draw)?;
        let is_wanted = |kind: &&Kind| !subject.only.is_empty() || main_target(kind).is_some();
        for kind in subject.kinds().filter(is_wanted) {
            let samples = contest.time(kind, effort(kind, self.options.samples()))?;
            let rival = shown(median_of(&samples, |sample| Some(sample.rival())));
            let ours = shown(median_of(&samples, |sample| sample.ours(Way::Stdio)));
            let cells = Way::ALL.map(|way| cell(&samples, way, role.target(kind, way)));
            let (kind, cells) = (kind.name, cells.join(" | "));
            println!("| {name} | {kind} | {rival} | {ours} | {cells} |");
        }
        let warming = contest.warming();
        self.notes.push(format!("- {name}: {size}. {warming}"));
        self.differences += contest.differences;
        Ok(())
    }
}

fn effort(kind: &Kind, samples: usize) -> Effort {
    Effort {
        samples: match kind.name {
            "log-code" => samples.min(FEW_SAMPLES),
            _ => samples,
        },
        cold_samples: FEW_SAMPLES,
        peer_losses: 1,
    }
}

fn cell(samples: &[Sample], way: Way, target: Option<f64>) -> String {
    match (ratio(samples, way), target) {
        (Some(ratio), Some(target)) if ratio < target => format!("**{ratio:.2}, misses {target}**"),
        (ratio, _) => shown(ratio),
    }
}
