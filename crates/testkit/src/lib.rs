//! What gitward's tests share: throwaway folders and repositories, an MCP client, and the git
//! program as the oracle.
//!
//! - [`Sandbox`] and [`TestRepo`] build repositories by hand; [`History`] and [`dirty`] generate
//!   them from a seed.
//! - [`McpClient`] talks to a server over stdio or HTTP, by itself or through the official
//!   Python and TypeScript clients ([`sdk`]).
//! - [`oracle`] puts random questions to both a server and git.
//! - [`Tangle`] is a seeded worktree with work in progress, and [`Snapshot`] all that undoing a
//!   change there has to bring back.
//! - [`GitHttp`] and [`GitDaemon`] serve the repositories of a sandbox on loopback.
//! - [`Browser`] is headless Chromium, to click through a console.
//! - [`binary()`] finds any of the three products, for a test that spans them.
//! - [`Diagnosis`] holds what a product's `doctor` finds.
//! - On Linux, `SmallDisk` is a file system to fill up or make read-only.
//! - [`Fingerprint`] proves that a folder has not changed.
//! - [`garbled`] and [`jumble`] make bad input for the [`trials`] of a property test.
//! - On Unix, `Terminal` runs a program on a pseudo-terminal, to type at it and read its screen,
//!   and a `Victim` is killed by a `Blow` at a seeded random moment.
//! - [`Usage`] is what a process costs in time, memory, threads and descriptors.
//!
//! Everything here panics on failure, as a test should.
//!
//! ```
//! use gitward_testkit::{Fingerprint, History, dirty};
//!
//! let repo = History::new(7).build();
//! let before = Fingerprint::of(repo.path());
//! repo.git(&["log"]);
//! before.assert_unchanged();
//!
//! dirty(&repo, 7, 5);
//! assert!(!before.changes().is_empty());
//! ```

#![allow(
    clippy::disallowed_methods,
    clippy::unwrap_used,
    reason = "tests start programs directly, and fail by panicking"
)]

mod binary;
mod browser;
mod client;
pub mod configured;
mod diagnosis;
mod fingerprint;
mod garble;
mod history;
pub mod oracle;
mod path;
#[cfg(target_os = "linux")]
mod ref_hook;
mod repo;
mod sandbox;
mod server;
#[cfg(target_os = "linux")]
mod small_disk;
mod snapshot;
#[cfg(unix)]
mod stand_in;
#[cfg(target_os = "linux")]
mod sudden_death;
mod tangle;
#[cfg(unix)]
mod terminal;
mod usage;

pub use binary::binary;
pub use browser::Browser;
pub use client::{McpClient, Opening, Pending, RpcError, ToolFailure, join_pages, sdk};
pub use diagnosis::Diagnosis;
pub use fingerprint::Fingerprint;
pub use garble::{garbled, jumble, trials};
pub use history::{History, dirty};
#[cfg(target_os = "linux")]
pub use ref_hook::RefHook;
pub use repo::TestRepo;
pub use sandbox::Sandbox;
pub use server::{GitDaemon, GitHttp, Request, Response};
#[cfg(target_os = "linux")]
pub use small_disk::SmallDisk;
pub use snapshot::Snapshot;
#[cfg(target_os = "linux")]
pub use sudden_death::{Blow, Victim, git_locks};
pub use tangle::Tangle;
#[cfg(unix)]
pub use terminal::Terminal;
pub use usage::Usage;

/// The seeds of a property test. `GITWARD_SEEDS` asks for a longer run.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("GITWARD_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// The variable that `cargo xtask stress` sets.
pub const STRESS: &str = "GITWARD_STRESS";

/// How hard a stress test tries: `quick` among the other tests, `long` under `cargo xtask stress`.
pub fn effort<T>(quick: T, long: T) -> T {
    std::env::var_os(STRESS).map_or(quick, |_| long)
}
