//! `cargo xtask bench`.
//!
//! Changes are timed after the reads, since they add commits.

mod changes;
mod memory;
mod reads;
mod sync;
mod workspace;

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use gitward_testkit::{History, TestRepo};

use crate::subject::{Running, Subject, checked_copy};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    subject: Subject,
    /// How many questions of each kind to time. [default: 9, or 5 with --suite]
    #[arg(long, value_name = "N")]
    samples: Option<usize>,
    /// Time HTTP through this build of the read_over_http example.
    #[arg(long, value_name = "PATH")]
    http_server: Option<PathBuf>,
    /// Hold the reads against their targets: on each --repo, on the first with a commit-graph too,
    /// and on a small and a wide generated repository.
    #[arg(long, conflicts_with_all = [
        "changes", "workspace", "sync", "commit_graph", "commits", "files", "branches",
    ])]
    suite: bool,
    /// How many files the suite's wide repository has.
    #[arg(long, value_name = "N", default_value_t = 80_000, requires = "suite")]
    wide_files: usize,
    /// How many commits the generated repository has.
    #[arg(
        long,
        value_name = "N",
        default_value_t = 5_000,
        conflicts_with = "repo"
    )]
    commits: usize,
    /// How many files it starts with.
    #[arg(
        long,
        value_name = "N",
        default_value_t = 2_000,
        conflicts_with = "repo"
    )]
    files: usize,
    /// How many branches it has.
    #[arg(long, value_name = "N", default_value_t = 50, conflicts_with = "repo")]
    branches: usize,
    /// Write a commit-graph first, as `git gc` does.
    #[arg(long)]
    commit_graph: bool,
    /// Time only a stage, a commit and their recovery copies.
    #[arg(long, conflicts_with = "only")]
    changes: bool,
    /// Time only workspace-mcp: a list of worktrees with status, a creation and a removal.
    #[arg(long, conflicts_with_all = ["only", "changes", "server"])]
    workspace: bool,
    /// Time only sync-mcp, beside a script of `git fetch` and `git push --mirror`.
    #[arg(long, conflicts_with_all = ["only", "changes", "server", "workspace"])]
    sync: bool,
    /// Measure only the server's heap, over questions about 50 copies, of each --repo in turn.
    #[arg(long, requires = "repo", conflicts_with_all = ["suite", "changes", "workspace", "sync"])]
    memory: bool,
}

impl Options {
    fn samples(&self) -> usize {
        self.samples.unwrap_or(if self.suite { 5 } else { 9 })
    }
}

pub fn run(options: &Options) -> Result<()> {
    if options.suite {
        return reads::suite::run(options);
    }
    if options.memory {
        return memory::run(&options.subject);
    }
    if options.sync {
        let binary = options.subject.binary("sync-mcp")?;
        let repo = repository(options)?;
        print_setting(&binary, &repo, options.samples());
        return sync::run(&binary, &repo, options.samples());
    }
    if options.workspace {
        let binary = options.subject.binary("workspace-mcp")?;
        let repo = repository(options)?;
        print_setting(&binary, &repo, options.samples());
        return workspace::run(&binary, &repo, options.samples());
    }
    let server = options.subject.server()?;
    let repo = repository(options)?;
    print_setting(server.path(), &repo, options.samples());
    if !options.changes {
        reads::run(options, &repo)?;
    }
    if options.subject.only.is_empty() {
        changes::run(&server, &repo, options.samples())?;
    }
    Ok(())
}

fn repository(options: &Options) -> Result<TestRepo> {
    let repo = match options.subject.one_repo()? {
        Some(path) => copied(path)?,
        None => generated(History {
            seed: options.subject.seed,
            commits: options.commits,
            files: options.files,
            branches: options.branches,
        }),
    };
    if options.commit_graph {
        write_commit_graph(&repo);
    }
    Ok(repo)
}

/// A scratch copy, without the commit-graph that the original may have.
fn copied(path: &Path) -> Result<TestRepo> {
    let repo = checked_copy(path)?;
    let info = repo.path().join(".git/objects/info");
    let (whole, split) = (info.join("commit-graph"), info.join("commit-graphs"));
    if whole.exists() {
        std::fs::remove_file(whole)?;
    }
    if split.exists() {
        std::fs::remove_dir_all(split)?;
    }
    settle(std::slice::from_ref(&repo));
    Ok(repo)
}

fn generated(history: History) -> TestRepo {
    let repo = history.build();
    // fast-import's deltas are far worse than those of a real repository.
    repo.git(&["repack", "--quiet", "-a", "-d", "-f"]);
    settle(std::slice::from_ref(&repo));
    repo
}

fn write_commit_graph(repo: &TestRepo) {
    repo.git(&["commit-graph", "write", "--reachable"]);
}

/// git reads every file that is as new as the index, which after a checkout is all of them.
fn settle(worktrees: &[TestRepo]) {
    sleep(Duration::from_millis(1_100));
    for worktree in worktrees {
        worktree.git(&["update-index", "--refresh", "--force-write-index"]);
    }
}

fn print_setting(binary: &Path, repo: &TestRepo, samples: usize) {
    let setting = describe(repo);
    println!(
        "{}: {setting}; medians of {samples} questions\n",
        binary.display()
    );
}

fn describe(repo: &TestRepo) -> String {
    let commits = repo.git(&["rev-list", "--count", "--all"]);
    let files = repo.git(&["ls-files"]).lines().count();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let git = repo.git(&["--version"]);
    format!("{commits} commits, {files} files, {git}, {cores} cores")
}

/// Waits while a process keeps using the processor, so that it slows no rival down, and returns
/// how long that was. Only Linux tells.
fn wait_until_idle(process_id: u32) -> Duration {
    const POLL: Duration = Duration::from_millis(30);
    let ticks = || {
        let stat = std::fs::read_to_string(format!("/proc/{process_id}/stat")).ok()?;
        // After the name in brackets, user and system time are the 12th and 13th fields.
        let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        Some(times.map(str::to_owned).collect::<Vec<_>>())
    };
    let mut busy = Duration::ZERO;
    loop {
        let before = ticks();
        sleep(POLL);
        if ticks() == before {
            return busy;
        }
        busy += POLL;
    }
}

/// A size such as `VmRSS` from a process's status. Only Linux tells.
fn status_kibibytes(process_id: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process_id}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    line.split_whitespace().nth(1)?.parse().ok()
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}

fn median_ms(mut times: Vec<Duration>) -> Option<f64> {
    times.sort();
    let median = times.get(times.len() / 2)?;
    Some(median.as_secs_f64() * 1e3)
}
