//! Times the read tools beside git and the peers.
//!
//! Each question follows an edit or a commit, and goes to live servers that have not heard it
//! (warm), to a new process (cold), to git and to the peers. A time runs from the request to the
//! last byte of the answer, and ours count only if the answer is git's.

mod branches;
mod contest;
mod peer_calls;
mod peers;
mod sample;
mod startup;
pub mod suite;

use anyhow::{Result, ensure};
use gitward_testkit::TestRepo;
use gitward_testkit::oracle::Draw;

use self::contest::{Contenders, Contest, Effort};
use self::sample::{Way, median_of, ratio, shown};
use super::Options;

const PEERS_NOTE: &str = "The rival is the fastest of git and the peers on each question. A peer's \
    answer is not checked, and its log covers HEAD alone where ours and git's cover every ref. \
    Cold times leave out start-up.";
const HASH_NOTE: &str = "git cannot search by hash, so in `log-hash` it does less than we do: it \
    prints one commit, given its full id, while we find every reachable commit with the prefix.";

/// Prints every contender's time on one repository.
pub fn run(options: &Options, repo: &TestRepo) -> Result<()> {
    let contenders = Contenders::gather(options)?;
    let mut draw = Draw::new(repo, options.subject.seed);
    let mut contest = Contest::open(&contenders, &mut draw)?;
    let peers = contenders.peers.iter();
    let names: String = peers
        .map(|peer| format!(" {}, ms |", peer.name()))
        .collect();
    println!(
        "| Question | git, ms |{names} stdio, ms | HTTP, ms | Cold, ms \
         | Rival / stdio | Rival / HTTP | Rival / cold |"
    );
    println!("|---|{}", "--:|".repeat(7 + contenders.peers.len()));
    for kind in options.subject.kinds() {
        let samples = contest.time(kind, Effort::full(options.samples()))?;
        let peers = 0..contenders.peers.len();
        let times = std::iter::once(median_of(&samples, |sample| Some(sample.git)))
            .chain(peers.map(|peer| median_of(&samples, |sample| sample.peers[peer])))
            .chain(Way::ALL.map(|way| median_of(&samples, |sample| sample.ours(way))));
        let ratios = Way::ALL.map(|way| ratio(&samples, way));
        let cells: Vec<_> = times.chain(ratios).map(shown).collect();
        println!("| {:<12} | {} |", kind.name, cells.join(" | "));
    }
    println!("\n{PEERS_NOTE}\n{HASH_NOTE}\n{}\n", contest.warming());
    let differences = contest.differences;
    drop(contest);
    startup::report(&contenders, repo);
    all_were_gits(differences)
}

fn all_were_gits(differences: usize) -> Result<()> {
    ensure!(differences == 0, "{differences} answers differ from git's");
    println!("Every answer of ours was git's.\n");
    Ok(())
}
