//! Times `sync-mcp sync` beside a script of `git fetch --prune` and `git push --mirror`.
//!
//! Both read the same sources and fill targets of their own. A time counts only if every target
//! then has its source's refs.

use std::path::Path;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use gitward_testkit::{GitHttp, Sandbox, TestRepo};

use super::{median_ms, timed};

const REPOSITORIES: usize = 100;
/// How many repositories the script works on at a time.
const SCRIPT_JOBS: usize = 8;
const DELAY: Duration = Duration::from_millis(50);
/// The most rounds of a case that takes seconds.
const SLOW_SAMPLES: usize = 3;
const MIRRORED: [&str; 4] = ["for-each-ref", "refs/heads", "refs/tags", "refs/notes"];

/// How long the script took, and how long we did.
type Pair = (Duration, Duration);

/// One source, and what each contender mirrors it to.
struct Mirror {
    source: TestRepo,
    script_relay: TestRepo,
    targets: [TestRepo; 2],
}

/// Repositories that are registered with both contenders.
struct Fleet<'a> {
    binary: &'a Path,
    sandbox: Sandbox,
    mirrors: Vec<Mirror>,
}

pub fn run(binary: &Path, large: &TestRepo, samples: usize) -> Result<()> {
    println!("| Case | Script, ms | Ours, ms | Script / ours |");
    println!("|---|--:|--:|--:|");
    let slow = samples.min(SLOW_SAMPLES);

    let local = Fleet::of_small_repositories(binary, Sandbox::new(), None)?;
    report("unchanged, local paths", samples, |_| local.race())?;
    report("one new commit each, local paths", slow, |round| {
        local.commit_everywhere(round);
        local.race()
    })?;

    let sandbox = Sandbox::new();
    let server = GitHttp::start(&sandbox);
    let remote = Fleet::of_small_repositories(binary, sandbox, Some(&server))?;
    server.delay(DELAY);
    report("unchanged, HTTP", slow, |_| remote.race())?;
    report("one new commit each, HTTP", 1, |round| {
        remote.commit_everywhere(round);
        remote.race()
    })?;

    report("first mirror", 1, |_| {
        let mut fleet = Fleet::new(binary, Sandbox::new());
        fleet.add("large", TestRepo::at(&fleet.sandbox, large.path()), None)?;
        fleet.race()
    })?;
    println!("\nAll but the first mirror are of {REPOSITORIES} small repositories.");
    println!("HTTP adds {DELAY:?} to each request. The script runs {SCRIPT_JOBS} at a time.");
    println!("Slow cases have at most {SLOW_SAMPLES} rounds, and the last two have one.");
    Ok(())
}

fn report(case: &str, rounds: usize, round: impl Fn(usize) -> Result<Pair>) -> Result<()> {
    let pairs = (0..rounds).map(round).collect::<Result<Vec<_>>>()?;
    let (script, ours) = pairs.into_iter().unzip();
    if let Some((script, ours)) = median_ms(script).zip(median_ms(ours)) {
        let ratio = script / ours;
        println!("| {case:<32} | {script:>8.0} | {ours:>8.0} | {ratio:>6.2} |");
    }
    Ok(())
}

impl<'a> Fleet<'a> {
    fn new(binary: &'a Path, sandbox: Sandbox) -> Self {
        Self {
            binary,
            sandbox,
            mirrors: Vec::new(),
        }
    }

    /// Each has been mirrored once.
    fn of_small_repositories(
        binary: &'a Path,
        sandbox: Sandbox,
        server: Option<&GitHttp>,
    ) -> Result<Self> {
        let mut fleet = Self::new(binary, sandbox);
        let model = TestRepo::init(&fleet.sandbox, "model", &[]);
        for number in 0..10 {
            model.commit_file(&format!("file-{number}"), number.to_string(), "Add a file");
            model.git(&[["branch", "tag"][number % 2], &format!("v{number}")]);
        }
        model.git(&["gc", "--quiet"]);
        for number in 0..REPOSITORIES {
            let name = format!("r{number}");
            let source = TestRepo::at(&fleet.sandbox, fleet.sandbox.root().join(&name));
            model.git(&[
                "clone",
                "--quiet",
                "--bare",
                "--template=",
                ".",
                &source.path().to_string_lossy(),
            ]);
            fleet.add(&name, source, server)?;
        }
        fleet.race()?;
        Ok(fleet)
    }

    fn add(&mut self, name: &str, source: TestRepo, server: Option<&GitHttp>) -> Result<()> {
        let bare = |role| {
            TestRepo::init(
                &self.sandbox,
                &format!("{name}-{role}"),
                &["--bare", "--template="],
            )
        };
        let url = |repo: &TestRepo| match server.zip(repo.path().file_name()) {
            Some((server, folder)) => server.url(&folder.to_string_lossy()),
            None => repo.path().display().to_string(),
        };
        let (script_relay, targets) = (bare("relay"), ["script", "ours"].map(bare));
        script_relay.git(&["remote", "add", "--mirror=fetch", "origin", &url(&source)]);
        script_relay.git(&["config", "remote.backup.url", &url(&targets[0])]);
        self.product(&["add", name, &url(&source), &url(&targets[1])])?;
        self.mirrors.push(Mirror {
            source,
            script_relay,
            targets,
        });
        Ok(())
    }

    fn commit_everywhere(&self, round: usize) {
        let message = format!("Round {round}");
        for Mirror { source, .. } in &self.mirrors {
            let commit = source.git(&["commit-tree", "-p", "HEAD", "-m", &message, "HEAD^{tree}"]);
            source.git(&["update-ref", "HEAD", &commit]);
        }
    }

    fn race(&self) -> Result<Pair> {
        let ((), script) = timed(|| self.script());
        let (outcome, ours) = timed(|| self.product(&["sync"]));
        outcome?;
        for Mirror {
            source, targets, ..
        } in &self.mirrors
        {
            let wanted = source.git(&MIRRORED);
            for target in targets {
                let path = target.path().display();
                ensure!(
                    target.git(&MIRRORED) == wanted,
                    "{path} differs from its source"
                );
            }
        }
        Ok((script, ours))
    }

    fn script(&self) {
        let waiting = Mutex::new(self.mirrors.iter());
        let next = || waiting.lock().ok()?.next();
        thread::scope(|scope| {
            for _ in 0..SCRIPT_JOBS {
                scope.spawn(|| {
                    while let Some(Mirror { script_relay, .. }) = next() {
                        script_relay.git(&["fetch", "--quiet", "--prune", "origin"]);
                        script_relay.git(&["push", "--quiet", "--mirror", "backup"]);
                    }
                });
            }
        });
    }

    fn product(&self, args: &[&str]) -> Result<()> {
        let output = self.sandbox.command(self.binary).args(args).output()?;
        ensure!(output.status.success(), "{args:?} failed: {output:?}");
        Ok(())
    }
}
