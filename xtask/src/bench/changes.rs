//! Times an allowed stage and commit, through stdio and the app, with their recovery copies.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use gitward_testkit::{McpClient, TestRepo};
use serde_json::{Value, json};

use super::{Running, median_ms, wait_until_idle};
use crate::subject::Server;

const EDITED_FILES: usize = 3;

/// Starts an app that allows every change.
fn start_app(server: &Server, repo: &TestRepo) -> Result<Running> {
    let mut command = repo.sandbox().command(server.path());
    command.args(["app", "--policy", "allow"]);
    let mut app = Running(command.stdout(Stdio::piped()).spawn()?);
    let mut lines = BufReader::new(app.0.stdout.take().context("no pipe")?).lines();
    let is_ready = lines.any(|line| line.is_ok_and(|line| line == "Ready"));
    ensure!(is_ready, "the app did not start");
    Ok(app)
}

/// One round of edits for git, and one like it for the server.
struct Round {
    git_status: Duration,
    git_add: Duration,
    git_commit: Duration,
    stage: Duration,
    commit: Duration,
    /// The slower of the two copies.
    copy: Duration,
    /// What the two copies added to the disk together.
    copy_bytes: u64,
}

struct Bench<'a> {
    server: &'a Server,
    repo: &'a TestRepo,
    client: McpClient,
    app: Running,
    files: Vec<String>,
}

pub fn run(server: &Server, repo: &TestRepo, samples: usize) -> Result<()> {
    repo.commit_all("Start from a clean worktree");
    let bench = Bench {
        app: start_app(server, repo)?,
        client: server.start(repo),
        files: files_to_edit(repo)?,
        server,
        repo,
    };
    // The first round only wakes the caches.
    let rounds = (0..=samples).map(|_| bench.round());
    let rounds = rounds.collect::<Result<Vec<_>>>()?.split_off(1);
    let median = |column: fn(&Round) -> Duration| median_ms(rounds.iter().map(column).collect());

    println!(
        "\n| Change of {} files | Beside | git, ms | Ours, ms | git / ours |",
        bench.files.len()
    );
    println!("|---|---|--:|--:|--:|");
    for (name, rival, git, ours) in [
        (
            "stage",
            "git add",
            median(|r| r.git_add),
            median(|r| r.stage),
        ),
        (
            "commit",
            "git commit",
            median(|r| r.git_commit),
            median(|r| r.commit),
        ),
        (
            "its copy alone",
            "git status",
            median(|r| r.git_status),
            median(|r| r.copy),
        ),
    ] {
        if let (Some(git), Some(ours)) = (git, ours) {
            let ratio = git / ours;
            println!("| {name:<14} | {rival:<10} | {git:>8.2} | {ours:>8.2} | {ratio:>6.2} |");
        }
    }
    if let Some(bytes) = rounds.iter().map(|round| round.copy_bytes / 2).max() {
        println!("\nA copy added up to {bytes} bytes, averaged over a stage and its commit.");
    }
    Ok(())
}

/// Plain files, spread over the tree.
pub fn files_to_edit(repo: &TestRepo) -> Result<Vec<String>> {
    let listing = repo.git(&["ls-files", "-z"]);
    let is_file = |name: &&str| {
        repo.path()
            .join(name)
            .symlink_metadata()
            .is_ok_and(|m| m.is_file())
    };
    let names = listing.split('\0').filter(|name| !name.contains(".git"));
    let files: Vec<_> = names.filter(is_file).collect();
    ensure!(!files.is_empty(), "the repository has no file to edit");
    let spread = files.iter().step_by(files.len().div_ceil(EDITED_FILES));
    Ok(spread.map(|name| (*name).to_owned()).collect())
}

impl Bench<'_> {
    fn round(&self) -> Result<Round> {
        let files: Vec<_> = self.files.iter().map(String::as_str).collect();
        self.edit();
        let git_status = self.time_git(&["status", "--porcelain"]);
        let git_add = self.time_git(&[&["--literal-pathspecs", "add", "--"], &files[..]].concat());
        let git_commit = self.time_git(&["commit", "--quiet", "--message", "By git"]);

        self.edit();
        let copies = self.repo.path().join(".git/gitward");
        let size_before = size_of(&copies);
        let stage = self.time_tool("ffgit_stage", json!({"paths": files}))?;
        let commit = self.time_tool("ffgit_commit", json!({"message": "By the app"}))?;
        let committed = self.repo.git(&["show", "--format=", "--name-only", "-z"]);
        ensure!(
            committed.split_terminator('\0').eq(files),
            "the commit holds {committed:?}"
        );
        Ok(Round {
            git_status,
            git_add,
            git_commit,
            stage,
            commit,
            copy: self.slower_of_last_two_copies()?,
            copy_bytes: size_of(&copies).saturating_sub(size_before),
        })
    }

    fn edit(&self) {
        for name in &self.files {
            self.repo
                .write(name, [self.repo.read(name), b"edit\n".into()].concat());
        }
    }

    fn time_git(&self, args: &[&str]) -> Duration {
        let started = Instant::now();
        self.repo.git(args);
        started.elapsed()
    }

    fn time_tool(&self, tool: &str, arguments: Value) -> Result<Duration> {
        let before = self.client.waited();
        let reply = self.client.call(tool, arguments)?;
        ensure!(reply["state"] == "done", "{tool} did not finish: {reply}");
        wait_until_idle(self.app.0.id());
        Ok(self.client.waited() - before)
    }

    fn slower_of_last_two_copies(&self) -> Result<Duration> {
        let mut command = self.repo.sandbox().command(self.server.path());
        let history = command.args(["history", "--json"]).output()?;
        let records: Vec<Value> = serde_json::from_slice(&history.stdout)?;
        let times = records
            .iter()
            .take(2)
            .map(|one| one["copy_microseconds"].as_u64());
        let slower = times.max().flatten().context("the history has no copy")?;
        Ok(Duration::from_micros(slower))
    }
}

fn size_of(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter_map(|entry| entry.metadata().ok().filter(|found| found.is_file()));
    files.map(|file| file.len()).sum()
}
