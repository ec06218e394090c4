//! What each server costs before its first call.

use gitward_testkit::{McpClient, TestRepo};

use super::contest::Contenders;
use super::sample::shown;
use crate::bench::{median_ms, status_kibibytes, timed};

const STARTS: usize = 3;

pub fn report(contenders: &Contenders, repo: &TestRepo) {
    println!("| Server | Start to `tools/list`, ms | Resident then, MB |\n|---|--:|--:|");
    let ours = measure("approval-mcp", || contenders.server.start(repo));
    let peers = contenders.peers.iter().filter_map(|peer| {
        let name = format!("{} {}", peer.name(), peer.version());
        measure(&name, || peer.start(repo).client)
    });
    if let (Some(faster), Some(ours)) = (peers.reduce(f64::min), ours) {
        let ratio = faster / ours;
        println!("\nThe faster peer's start over ours: {ratio:.0}. The aim is 25, in under 15 MB.");
    }
    println!();
}

/// Prints a row, and returns its median time.
fn measure(name: &str, start: impl Fn() -> McpClient) -> Option<f64> {
    let (mut times, mut memory) = (Vec::new(), None);
    for _ in 0..STARTS {
        let (client, shaking_hands) = timed(&start);
        times.push(shaking_hands + timed(|| client.tools()).1);
        memory = status_kibibytes(client.process_id(), "VmRSS").map(|size| size * 1024.0 / 1e6);
    }
    let median = median_ms(times);
    println!("| {name} | {} | {} |", shown(median), shown(memory));
    median
}
