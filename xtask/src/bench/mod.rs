//! `cargo xtask bench`.
//!
//! Each question goes to a live server that has not heard it before (warm), to a new process
//! (cold) and to git. A time runs from the request to the last byte of the answer, and counts only
//! if the answer is git's. Changes are timed last, since they add commits.

mod changes;
mod sync;
mod workspace;

use std::path::Path;
use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use gitward_testkit::oracle::{Draw, Kind, Question};
use gitward_testkit::{History, McpClient, TestRepo};

use crate::subject::{Server, Subject};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    subject: Subject,
    /// How many questions of each kind to time.
    #[arg(long, value_name = "N", default_value_t = 9)]
    samples: usize,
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
}

/// A process that is ended when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// How long each contender took over one question.
struct Sample {
    git: Duration,
    warm: Duration,
    cold: Duration,
}

struct Bench {
    server: Server,
    repo: TestRepo,
    live: McpClient,
    draw: Draw,
    /// How long the live server has worked unasked.
    warming: Duration,
    /// From starting a process to its list of tools.
    startups: Vec<Duration>,
}

pub fn run(options: &Options) -> Result<()> {
    if options.sync {
        let binary = options.subject.binary("sync-mcp")?;
        let repo = repository(options)?;
        print_setting(&binary, &repo, options.samples);
        return sync::run(&binary, &repo, options.samples);
    }
    if options.workspace {
        let binary = options.subject.binary("workspace-mcp")?;
        let repo = repository(options)?;
        print_setting(&binary, &repo, options.samples);
        return workspace::run(&binary, &repo, options.samples);
    }
    let mut bench = Bench::prepare(options)?;
    print_setting(bench.server.path(), &bench.repo, options.samples);
    if !options.changes {
        time_reads(&mut bench, options)?;
    }
    if options.subject.only.is_empty() {
        drop(bench.live);
        changes::run(&bench.server, &bench.repo, options.samples)?;
    }
    Ok(())
}

fn repository(options: &Options) -> Result<TestRepo> {
    let subject = &options.subject;
    let repo = subject.repository(History {
        seed: subject.seed,
        commits: options.commits,
        files: options.files,
        branches: options.branches,
    })?;
    if subject.repo.is_none() {
        // fast-import's deltas are far worse than those of a real repository.
        repo.git(&["repack", "--quiet", "-a", "-d", "-f"]);
    }
    if options.commit_graph {
        repo.git(&["commit-graph", "write", "--reachable"]);
    }
    settle(std::slice::from_ref(&repo));
    Ok(repo)
}

/// git reads every file that is as new as the index, which after a checkout is all of them.
fn settle(worktrees: &[TestRepo]) {
    sleep(Duration::from_millis(1_100));
    for worktree in worktrees {
        worktree.git(&["update-index", "--refresh", "--force-write-index"]);
    }
}

fn print_setting(binary: &Path, repo: &TestRepo, samples: usize) {
    let commits = repo.git(&["rev-list", "--count", "--all"]);
    let files = repo.git(&["ls-files"]).lines().count();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    println!("{} against {}", binary.display(), repo.git(&["--version"]));
    println!("{commits} commits, {files} files, {cores} cores; medians of {samples} questions\n");
}

fn time_reads(bench: &mut Bench, options: &Options) -> Result<()> {
    println!("| Question | git, ms | Warm, ms | Cold, ms | git / warm | git / cold |");
    println!("|---|--:|--:|--:|--:|--:|");
    for kind in options.subject.kinds() {
        let samples = bench.time(kind, options.samples)?;
        let columns: [fn(&Sample) -> Duration; 3] = [|s| s.git, |s| s.warm, |s| s.cold];
        let medians = columns.map(|column| median_ms(samples.iter().map(column).collect()));
        if let [Some(git), Some(warm), Some(cold)] = medians {
            let ratios = format!("{:>6.1} | {:>6.1}", git / warm, git / cold);
            println!(
                "| {:<12} | {git:>8.2} | {warm:>8.2} | {cold:>8.2} | {ratios} |",
                kind.name
            );
        }
    }
    if let Some(startup) = median_ms(bench.startups.clone()) {
        println!("\nFrom start to `tools/list`: {startup:.1} ms, which cold times leave out.");
    }
    if cfg!(target_os = "linux") {
        println!("The live server worked unasked for {:.1?}.", bench.warming);
    }
    Ok(())
}

impl Bench {
    fn prepare(options: &Options) -> Result<Self> {
        let subject = &options.subject;
        let server = subject.server()?;
        let repo = repository(options)?;
        Ok(Self {
            live: server.start(&repo),
            draw: Draw::new(&repo, subject.seed),
            server,
            repo,
            warming: Duration::ZERO,
            startups: Vec::new(),
        })
    }

    /// Times `count` questions, after one more that only wakes the live server's caches.
    fn time(&mut self, kind: &Kind, count: usize) -> Result<Vec<Sample>> {
        self.draw.start(kind);
        let mut samples = Vec::new();
        for _ in 0..=count {
            if let Some(question) = self.draw.question(kind) {
                samples.extend(self.sample(&question)?);
            }
        }
        Ok(samples.into_iter().skip(1).collect())
    }

    /// `None` if git has no answer.
    fn sample(&mut self, question: &Question) -> Result<Option<Sample>> {
        let timed = |client: &McpClient| {
            let before = client.waited();
            let answer = question.ask(client, self.repo.path());
            (answer, client.waited() - before)
        };
        let (warm_answer, warm) = timed(&self.live);
        self.warming += wait_until_idle(self.live.process_id());

        let started = Instant::now();
        let fresh = self.server.start(&self.repo);
        fresh.tools();
        self.startups.push(started.elapsed());
        let (cold_answer, cold) = timed(&fresh);
        drop(fresh);

        let Some(git) = question.ask_git(&self.repo) else {
            return Ok(None);
        };
        for answer in [warm_answer, cold_answer] {
            (question.check(answer, &git))
                .map_err(|difference| anyhow!("an answer differs from git's:\n{difference}"))?;
        }
        let git_took = git.expected.is_ok().then_some(git.took);
        Ok(git_took.map(|git| Sample { git, warm, cold }))
    }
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

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}

fn median_ms(mut times: Vec<Duration>) -> Option<f64> {
    times.sort();
    let median = times.get(times.len() / 2)?;
    Some(median.as_secs_f64() * 1e3)
}
