//! One repository with two worktrees, its two servers, and the person who uses plain git there.

use std::collections::HashSet;
use std::fs;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;
use gitward_testkit::oracle::{Draw, KINDS};
use gitward_testkit::{History, McpClient, Opening, TestRepo, effort};
use serde_json::{Value, json};

use super::Tally;
use super::timeline::Timeline;
use super::views::{BUSY, STILL, VIEWS};
use crate::stress::servers::{Served, reader};

/// Enough for the servers to watch the worktree instead of scanning it.
const FILES: usize = 600;
const PAUSE: Duration = Duration::from_millis(60);

pub struct Site {
    served: Served,
    reader: McpClient,
    /// On `main`, and on `moving`, which is rebased on it.
    worktrees: [Timeline; 2],
    /// Calls about fixed commits, each with the answer that git agreed with.
    past: Vec<(&'static str, Value, Value)>,
    heads_told: Mutex<HashSet<String>>,
}

impl Site {
    pub fn new(seed: u64) -> Self {
        let main = History::new(seed).build();
        // Left alone, abbreviations lengthen as the repository grows.
        main.git(&["config", "core.abbrev", "12"]);
        main.git(&["config", "gc.reflogExpire", "never"]);
        main.git(&["config", "gc.reflogExpireUnreachable", "never"]);
        for number in 0..FILES {
            main.write(format!("bulk/{}/{number}", number % 20), number.to_string());
        }
        main.write(BUSY, "0\n");
        main.commit_file(STILL, STILL, "Add what stays");
        main.git(&["worktree", "add", "--quiet", "../moving"]);
        let moving = TestRepo::at(main.sandbox(), main.sandbox().root().join("moving"));
        let reader = reader(&main);
        Self {
            served: Served::start(&main),
            past: questions_about_the_past(&main, &reader, seed),
            reader,
            worktrees: [main, moving].map(Timeline::new),
            heads_told: Mutex::default(),
        }
    }

    pub fn connect(&self) -> McpClient {
        self.served.client(Opening::Handshake)
    }

    pub fn process_ids(&self) -> [u32; 2] {
        [self.served.process_id(), self.reader.process_id()]
    }

    /// Any git command that fails, on a lock or otherwise, panics.
    pub fn work_until(&self, end: Instant) {
        let [main, moving] = &self.worktrees;
        let git = |worktree: &Timeline, gradual, command: &[&str]| {
            worktree.step(gradual, |repo| drop(repo.git(command)));
            sleep(PAUSE);
        };
        let mut round = 0;
        while Instant::now() < end {
            round += 1;
            for (worktree, folder) in [(main, "main"), (moving, "moving")] {
                for file in [0, round] {
                    let path = format!("{folder}/{file}");
                    worktree.step(false, |repo| {
                        save(repo, &path, &format!("{round} {path}\n"))
                    });
                    git(worktree, false, &["add", &path]);
                }
                git(worktree, false, &["commit", "--message", folder]);
            }
            git(moving, true, &["rebase", "main"]);
            match round % 8 {
                1 => git(main, false, &["gc", "--quiet"]),
                4 => git(main, true, &["merge", "--ff-only", "moving"]),
                _ => git(main, false, &["status"]),
            }
        }
        eprintln!("{round} rounds of two commits and a rebase");
    }

    pub fn ask_about_the_past(&self, rng: &mut Rng, tally: &Tally) {
        let (tool, arguments, expected) = rng.choice(&self.past).unwrap();
        match self.reader.call_all(tool, arguments.clone()) {
            Ok(answer) if answer == *expected => tally.count("exact, about fixed commits"),
            other => tally.fault(format!("{tool}: past"), format!("{arguments}: {other:?}")),
        }
    }

    pub fn look(&self, workspace: &McpClient, number: usize, rng: &mut Rng, tally: &Tally) {
        let (view, worktree) = (&VIEWS[number], rng.choice(&self.worktrees).unwrap());
        let (tool, mut arguments) = (view.tool, (view.arguments)());
        let (client, place) = match tool.starts_with("ffgit_") {
            true => (&self.reader, "repo_path"),
            false => (workspace, "worktreePath"),
        };
        if tool != "list_worktrees" {
            arguments[place] = json!(worktree.repo.path());
            arguments["max_bytes"] = json!(1_000_000);
        }
        let (answer, truths) = worktree.during(number, || client.call(tool, arguments));
        let answer = match answer {
            Ok(answer) => answer,
            Err(error) => return tally.fault(format!("{tool}: {}", error.code), error.to_string()),
        };
        let heads = [&answer["head"], &answer["commits"][0]["id"]];
        let heads = heads.into_iter().filter_map(Value::as_str);
        (self.heads_told.lock().unwrap()).extend(heads.map(str::to_owned));
        let gist = (view.gist)(&answer);
        match truths {
            None => tally.count("no error, in the middle of a rebase or of many steps"),
            Some(truths) if truths.contains(&gist) => tally.count("true during the call"),
            Some(truths) => {
                let example = format!("{tool} said {gist}, and git {}", json!(truths));
                tally.fault(format!("{tool}: never true"), example);
            }
        }
    }

    /// Each commit that was given as a `HEAD`, even in the middle of a rebase, has been one.
    pub fn check_heads(&self) {
        let reflog = |worktree: &Timeline| worktree.repo.git(&["reflog", "--format=%H"]);
        let real = self.worktrees.each_ref().map(reflog).join("\n");
        for head in self.heads_told.lock().unwrap().iter() {
            assert!(real.contains(head), "{head} was never checked out");
        }
    }
}

/// Replaces a file in one step, as an editor does.
fn save(repo: &TestRepo, path: &str, content: &str) {
    let (draft, file) = (repo.sandbox().root().join("draft"), repo.path().join(path));
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&draft, content).unwrap();
    fs::rename(draft, file).unwrap();
}

fn questions_about_the_past(
    repo: &TestRepo,
    reader: &McpClient,
    seed: u64,
) -> Vec<(&'static str, Value, Value)> {
    let fixed = [
        "show",
        "diff-commits",
        "blame-ref",
        "line-history",
        "grep-ref",
        "log-range",
    ];
    let kinds = KINDS.iter().filter(|kind| fixed.contains(&kind.name));
    let (mut draw, mut past) = (Draw::new(repo, seed), Vec::new());
    for kind in kinds.cycle().take(effort(18, 180)) {
        let Some(question) = draw.question(kind) else {
            continue;
        };
        let mut arguments = question.arguments();
        let revisions = ["commit", "from", "to", "ref"].map(|name| arguments[name].as_str());
        let revisions = revisions.into_iter().flatten().collect::<String>();
        if revisions.is_empty() || !revisions.chars().all(|digit| digit.is_ascii_hexdigit()) {
            continue;
        }
        arguments["repo_path"] = json!(repo.path());
        let answer = reader.call_all(question.tool(), arguments.clone());
        if let (Ok(answer), Some(git)) = (answer, question.ask_git(repo)) {
            question.check(Ok(answer.clone()), &git).unwrap();
            past.push((question.tool(), arguments, answer));
        }
    }
    past
}
