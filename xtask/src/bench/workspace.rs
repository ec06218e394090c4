//! Times `workspace-mcp` beside git: a list with status, a creation and a removal.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gitward_testkit::{McpClient, Opening, TestRepo};
use serde_json::{Value, json};

use super::changes::files_to_edit;
use super::{Running, median_ms, settle, timed, wait_until_idle};

const WORKTREES: usize = 20;
const STATUS: [&str; 3] = ["status", "--porcelain", "--untracked-files=all"];

/// A way to reach the product.
#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
enum Route {
    Server { client: McpClient, process_id: u32 },
    CommandLine,
}

/// How long git took, and how long we did.
type Pair = (Duration, Duration);

struct Bench<'a> {
    binary: &'a Path,
    repo: &'a TestRepo,
    /// The main checkout first.
    worktrees: Vec<TestRepo>,
    edited_file: String,
}

pub fn run(binary: &Path, repo: &TestRepo, samples: usize) -> Result<()> {
    let bench = Bench::prepare(binary, repo)?;
    let mut serve = bench.command(&["serve", "--port", "0", "--permit", "worktrees"]);
    let mut served = Running(serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
    let mut lines = BufReader::new(served.0.stdout.take().context("no pipe")?).lines();
    let line = lines.next().context("the server did not start")??;
    let url = line.strip_prefix("Endpoint: ").context("no endpoint")?;
    let token = bench.output(&["token"])?;

    println!("| Call | Through | Beside | git, ms | Ours, ms | git / ours |");
    println!("|---|---|---|--:|--:|--:|");
    let client = McpClient::http(url, token.trim(), Opening::Handshake);
    let process_id = served.0.id();
    bench.report("HTTP", &Route::Server { client, process_id }, samples)?;
    drop(served);

    let stdio = bench.command(&["stdio", "--permit", "worktrees"]);
    let client = McpClient::stdio(stdio, Opening::Handshake);
    let process_id = client.process_id();
    bench.report("stdio", &Route::Server { client, process_id }, samples)?;
    bench.report("CLI", &Route::CommandLine, samples)
}

impl<'a> Bench<'a> {
    fn prepare(binary: &'a Path, repo: &'a TestRepo) -> Result<Self> {
        let mut worktrees = vec![TestRepo::at(repo.sandbox(), repo.path())];
        for number in 1..WORKTREES {
            let path = repo.sandbox().root().join(format!("listed-{number:02}"));
            repo.git(&["worktree", "add", "--quiet", &path.to_string_lossy()]);
            worktrees.push(TestRepo::at(repo.sandbox(), path));
        }
        settle(&worktrees);
        Ok(Self {
            edited_file: files_to_edit(repo)?.swap_remove(0),
            binary,
            repo,
            worktrees,
        })
    }

    fn report(&self, through: &str, route: &Route, samples: usize) -> Result<()> {
        // The first round only wakes the caches.
        let lists = (0..=samples).map(|round| self.list(route, round));
        let lists = lists.collect::<Result<Vec<_>>>()?.split_off(1);
        let lives =
            (0..=samples).map(|round| self.create_and_remove(route, &format!("{through}-{round}")));
        let lives = lives.collect::<Result<Vec<_>>>()?.split_off(1);
        let (creations, removals) = lives.into_iter().unzip();
        for (name, rival, pairs) in [
            (
                "list with status",
                format!("git status × {WORKTREES}"),
                lists,
            ),
            ("create", "git worktree add".into(), creations),
            ("remove", "git worktree remove".into(), removals),
        ] {
            let (git, ours) = pairs.into_iter().unzip();
            if let Some((git, ours)) = median_ms(git).zip(median_ms(ours)) {
                let figures = format!("{git:>8.2} | {ours:>8.2} | {:>6.2}", git / ours);
                println!("| {name:<16} | {through:<5} | {rival:<19} | {figures} |");
            }
        }
        Ok(())
    }

    /// Edits a file, so that no answer can be the last one again.
    fn list(&self, route: &Route, round: usize) -> Result<Pair> {
        let (edited, name) = (&self.worktrees[round % WORKTREES], &self.edited_file);
        let original = edited.read(name);
        edited.write(name, [&original[..], b"edit\n"].concat());
        let (listed, ours) = self.call(route, "list_worktrees", json!({"withStatus": true}))?;
        let listed = listed.as_array().context("the answer is no list")?;
        let mut git = Duration::ZERO;
        for worktree in &self.worktrees {
            let (status, took) = timed(|| worktree.git(&STATUS));
            git += took;
            let found = listed
                .iter()
                .find(|one| one["path"] == json!(worktree.path()));
            ensure!(
                found.is_some_and(|one| one["changedFiles"] == status.lines().count()),
                "the answer {found:?} differs from git's:\n{status}"
            );
        }
        edited.write(name, original);
        Ok((git, ours))
    }

    fn create_and_remove(&self, route: &Route, branch: &str) -> Result<(Pair, Pair)> {
        let by_git = self.repo.sandbox().root().join(format!("git-{branch}"));
        let by_git = by_git.to_string_lossy();
        let (_, git_add) = timed(|| self.repo.git(&["worktree", "add", "--quiet", &by_git]));
        let (created, create) =
            self.call(route, "create_worktree", json!({"newBranch": branch}))?;
        let path = PathBuf::from(created["worktreePath"].as_str().context("no path")?);
        let status = TestRepo::at(self.repo.sandbox(), &path).git(&STATUS);
        ensure!(
            status.is_empty(),
            "the new worktree is not clean:\n{status}"
        );

        // Nobody removes a worktree within a second of making it, when its index proves nothing.
        settle(&[Path::new(&*by_git), &path].map(|path| TestRepo::at(self.repo.sandbox(), path)));
        let (_, git_remove) = timed(|| self.repo.git(&["worktree", "remove", &by_git]));
        let (_, remove) = self.call(route, "remove_worktree", json!({"worktreePath": path}))?;
        ensure!(!path.exists(), "{} is still there", path.display());
        Ok(((git_add, create), (git_remove, remove)))
    }

    fn call(&self, route: &Route, tool: &str, arguments: Value) -> Result<(Value, Duration)> {
        let Route::Server { client, process_id } = route else {
            let args = [
                "call",
                tool,
                &arguments.to_string(),
                "--permit",
                "worktrees",
            ];
            let (output, took) = timed(|| self.output(&args));
            return Ok((serde_json::from_str(&output?)?, took));
        };
        let before = client.waited();
        let answer = client.call(tool, arguments)?;
        wait_until_idle(*process_id);
        Ok((answer, client.waited() - before))
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.repo.sandbox().command(self.binary);
        command.args(args).current_dir(self.repo.path());
        command
    }

    fn output(&self, args: &[&str]) -> Result<String> {
        let output = self.command(args).output()?;
        ensure!(output.status.success(), "{args:?} failed: {output:?}");
        Ok(String::from_utf8(output.stdout)?)
    }
}
