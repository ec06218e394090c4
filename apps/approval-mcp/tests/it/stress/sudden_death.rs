//! `kill -9` at random moments of every change, and of going back.

#![allow(clippy::print_stdout, reason = "a failure shows what led to it")]

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;
use gitward_testkit::{Blow, McpClient, Snapshot, Tangle, TestRepo, Victim, effort, git_locks};
use serde_json::{Value, json};

use crate::changes::{change, command, install_hook, listed, printed};
use crate::serve;

const KINDS: [&str; 10] = [
    "stage", "unstage", "commit", "branch", "save", "pop", "resolve", "continue", "skip", "abort",
];
const CHANGES_PER_STATE: usize = 3;

/// How often each thing happened.
type Tally = BTreeMap<&'static str, usize>;

/// An app that asks nobody.
pub fn mortal_app(repo: &TestRepo) -> Victim {
    Victim::start_until(command(repo, &["app", "--policy", "allow"]), "Ready")
}

struct Trial<'a> {
    client: McpClient,
    app: Victim,
    repo: TestRepo,
    git_dir: PathBuf,
    has_sparse_index: bool,
    rng: Rng,
    /// How long the last restore took.
    restoring: Duration,
    tally: &'a mut Tally,
}

impl<'a> Trial<'a> {
    fn new(seed: u64, tally: &'a mut Tally) -> Self {
        let Tangle {
            repo,
            other,
            traits,
            ..
        } = Tangle::new(seed);
        println!("seed {seed}: {traits:?}");
        let (main, mut rng) = (other.as_ref().unwrap_or(&repo), Rng::with_seed(!seed));
        if rng.bool() {
            // git holds its locks while this runs, so more blows find it holding one.
            install_hook(main, "reference-transaction", "sleep 0.01");
        }
        Self {
            git_dir: main.path().join(".git"),
            has_sparse_index: traits.contains("sparse index"),
            client: serve(&repo),
            app: mortal_app(&repo),
            restoring: Duration::from_millis(100),
            repo,
            rng,
            tally,
        }
    }

    /// Tries the kinds of change that have had the fewest blows first.
    fn run(&mut self, most: usize) {
        let mut kinds = KINDS;
        self.rng.shuffle(&mut kinds);
        kinds.sort_by_key(|kind| self.tally.get(kind).copied());
        let made = kinds.into_iter().filter(|kind| self.kill_around(kind));
        made.take(most).for_each(drop);
    }

    /// Makes a change and kills the going back, then kills the change. False if it is refused.
    fn kill_around(&mut self, kind: &'static str) -> bool {
        let (tool, mut arguments) = self.draw(kind);
        arguments["repo_path"] = json!(self.repo.path());
        let (before, began) = (self.state(), Instant::now());
        let Ok(done) = self.client.call(tool, arguments.clone()) else {
            return false;
        };
        let span = began.elapsed();
        println!("{tool} {arguments}");
        self.kill_going_back(done["backup"].as_str().unwrap(), &before);
        self.kill_change(tool, arguments, span);
        self.count(kind);
        true
    }

    fn kill_going_back(&mut self, id: &str, wanted: &State) {
        let changed = self.state();
        let (name, args) = match self.rng.bool() {
            true => ("undo", vec!["undo", "--yes"]),
            false => ("restore", vec!["restore", id, "--yes"]),
        };
        let mut going_back = command(&self.repo, &args);
        going_back.stdout(Stdio::null());
        let victim = Victim::start(going_back);
        self.strike(Some(&victim), self.restoring);
        self.count(name);
        match self.copies_after(id).as_slice() {
            [] => changed.assert_kept(&self.state()),
            [own] if self.rng.bool() => self.restore(own, &changed),
            [_] => {}
            several => panic!("one restore took the copies {several:?}"),
        }
        self.restore(id, wanted);
    }

    fn kill_change(&mut self, tool: &str, arguments: Value, span: Duration) {
        let (before, latest) = (self.state(), self.copies_after("").remove(0));
        let requests = listed(&self.repo, "history").len();
        let client = serve(&self.repo);
        let call = client.start_call(tool, arguments);
        self.strike(None, span);
        let answer = call.tool_result();
        // What is left of the old app lives on beside the new one.
        let _old = std::mem::replace(&mut self.app, mortal_app(&self.repo));

        let (history, copies) = (listed(&self.repo, "history"), self.copies_after(&latest));
        assert!(
            history.len() <= requests + 1 && copies.len() <= 1,
            "it ran twice"
        );
        let status = self
            .client
            .call("ffgit_change_status", json!({"id": history[0]["id"]}));
        let state = status.map_or_else(
            |error| error.code,
            |it| it["state"].as_str().unwrap().into(),
        );
        assert!(state == "done" || state == "interrupted", "it is {state}");
        assert!(
            answer.is_err() || state == "done",
            "{answer:?} is forgotten"
        );
        let Some(copy) = copies.first() else {
            return before.assert_kept(&self.state());
        };
        if state == "interrupted" {
            self.count("half done");
        }
        self.repo.write("probe", "the next change\n");
        let probe = json!({"paths": ["probe"], "repo_path": self.repo.path()});
        change(&self.client, "ffgit_stage", probe);
        self.assert_sound();
        self.restore(copy, &before);
    }

    /// Kills `victim`, or else the app.
    fn strike(&mut self, victim: Option<&Victim>, span: Duration) {
        let blow = Blow::draw(self.rng.u64(..), span);
        victim.unwrap_or(&self.app).strike(blow);
        let locks = git_locks(&self.git_dir);
        println!("{blow:?} left {locks:?}");
        self.count("kills");
        if blow.with_children && !locks.is_empty() {
            self.count("left a lock");
        }
    }

    fn restore(&mut self, id: &str, wanted: &State) {
        println!("restore {id}");
        let began = Instant::now();
        let mut restored = command(&self.repo, &["restore", id, "--yes"])
            .output()
            .unwrap();
        if String::from_utf8_lossy(&restored.stderr).contains("would now also set aside") {
            // A git that lived on was still at work when the restore was planned.
            restored = command(&self.repo, &["restore", id, "--yes"])
                .output()
                .unwrap();
        }
        assert!(restored.status.success(), "{restored:?}");
        self.restoring = began.elapsed().min(self.restoring * 2);
        wanted.assert_kept(&self.state());
        self.assert_sound();
    }

    fn assert_sound(&self) {
        assert_eq!(git_locks(&self.git_dir), [] as [PathBuf; 0]);
        if self.has_sparse_index {
            // Even after plain `git add`, fsck misses the trees that it made up to expand one.
            self.repo.try_git(&["write-tree"]);
        }
        self.repo.git(&["fsck", "--strict", "--no-dangling"]);
    }

    /// Newest first.
    fn copies_after(&self, id: &str) -> Vec<String> {
        let copies = listed(&self.repo, "backups");
        let ids = copies.iter().map(|copy| copy["id"].as_str().unwrap());
        ids.filter(|it| *it > id).map(Into::into).collect()
    }

    fn state(&self) -> State {
        let stashed = self.repo.git(&["stash", "list", "--format=%H"]);
        State {
            snapshot: Snapshot::of(&self.repo).without_stash(),
            stashed: stashed.lines().map(Into::into).collect(),
        }
    }

    fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    fn draw(&mut self, kind: &str) -> (&'static str, Value) {
        let flag = self.rng.bool();
        match kind {
            "stage" => ("ffgit_stage", json!({"paths": ["."]})),
            "unstage" => ("ffgit_unstage", json!({"paths": ["."]})),
            "commit" => (
                "ffgit_commit",
                json!({"message": "A change", "paths": ["."]}),
            ),
            "branch" => (
                "ffgit_create_branch",
                json!({"name": "feature/new", "from": "topic", "switch": flag}),
            ),
            "save" => ("ffgit_stash", json!({"include_untracked": flag})),
            "pop" => {
                let entry = self.rng.choice(self.state().stashed);
                ("ffgit_stash", json!({"action": "pop", "stash": entry}))
            }
            "resolve" => {
                let paths = self.repo.git(&["diff", "--name-only", "--diff-filter=U"]);
                let settle = |path| json!({"path": path, "content": "settled\n"});
                let files: Vec<_> = paths.lines().map(settle).collect();
                (
                    "ffgit_resolve_conflict",
                    json!({"files": files, "continue": flag}),
                )
            }
            "continue" => ("ffgit_continue", json!({})),
            "skip" => ("ffgit_skip", json!({})),
            _ => ("ffgit_abort", json!({})),
        }
    }
}

struct State {
    snapshot: Snapshot,
    stashed: BTreeSet<String>,
}

impl State {
    /// A stash entry that a killed change added may stay.
    #[track_caller]
    fn assert_kept(&self, now: &Self) {
        self.snapshot.assert_same(&now.snapshot);
        assert!(
            self.stashed.is_subset(&now.stashed),
            "a stash entry is lost"
        );
    }
}

#[test]
fn no_kill_loses_work_or_blocks_the_next_change() {
    let (mut tally, mut failed) = (Tally::new(), Vec::new());
    for seed in 0.. {
        let trial = || Trial::new(seed, &mut tally).run(effort(1, CHANGES_PER_STATE));
        if catch_unwind(AssertUnwindSafe(trial)).is_err() {
            failed.push(seed);
        }
        if tally.get("kills") >= Some(&effort(8, 400)) || failed.len() > 20 {
            break;
        }
    }
    println!("{tally:?}");
    assert_eq!(failed, [0; 0], "these seeds failed");
    let rare = ["undo", "restore", "half done", "left a lock"];
    for what in effort(Vec::new(), [&KINDS[..], &rare].concat()) {
        assert!(tally.contains_key(what), "never happened: {what}");
    }
}

/// Starts a commit, and returns once its git holds the locks of `HEAD` and the branch. That git
/// goes on when the file `go` appears beside the worktree.
fn app_holding_locks(repo: &TestRepo) -> (Victim, McpClient) {
    let script = "[ -e ../held ] && exit; : > ../held; until [ -e ../go ]; do sleep 0.02; done";
    install_hook(repo, "reference-transaction", script);
    repo.write("f", "edited\n");
    let (app, client) = (mortal_app(repo), serve(repo));
    let commit = json!({"message": "Edit", "paths": ["f"], "wait_seconds": 0});
    client.call("ffgit_commit", commit).unwrap();
    wait_for(repo, "../held");
    (app, client)
}

fn wait_for(repo: &TestRepo, path: &str) {
    let began = Instant::now();
    while !repo.path().join(path).exists() {
        assert!(began.elapsed().as_secs() < 60, "{path} never appears");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn at_once(with_children: bool) -> Blow {
    Blow {
        after: Duration::ZERO,
        with_children,
    }
}

#[test]
fn the_locks_of_a_killed_git_go_and_those_from_before_and_after_stay() {
    let repo = TestRepo::base();
    let theirs =
        ["after", "before"].map(|it| repo.path().join(format!(".git/refs/heads/{it}.lock")));
    repo.write(&theirs[1], "");
    let (app, _client) = app_holding_locks(&repo);
    app.strike(at_once(true));
    assert!(repo.path().join(".git/refs/heads/main.lock").exists());
    std::thread::sleep(Duration::from_millis(700));
    repo.write(&theirs[0], "");

    let _app = mortal_app(&repo);
    change(&serve(&repo), "ffgit_commit", json!({"message": "Again"}));
    assert_eq!(repo.git(&["log", "--format=%s"]), "Again\nbase");
    assert_eq!(
        BTreeSet::from_iter(git_locks(&repo.path().join(".git"))),
        theirs.into()
    );
}

#[test]
fn the_lock_of_a_git_that_still_runs_stays_whenever_it_was_taken() {
    let repo = TestRepo::base();
    let (app, _client) = app_holding_locks(&repo);
    let mut editing = repo.git_command(&["commit", "--all"]);
    editing.env("GIT_EDITOR", ": > ../editing; sleep 600; :");
    let _person = Victim::start(editing);
    wait_for(&repo, "../editing");
    app.strike(at_once(true));

    let refused = command(&repo, &["undo", "--yes"]).output().unwrap();
    assert!(
        String::from_utf8_lossy(&refused.stderr).contains("index.lock"),
        "{refused:?}"
    );
    assert!(repo.path().join(".git/index.lock").exists());
}

#[test]
fn a_git_that_outlives_the_app_finishes_once_and_can_be_undone() {
    let repo = TestRepo::base();
    let (app, _client) = app_holding_locks(&repo);
    app.strike(at_once(false));
    let _new = mortal_app(&repo);
    repo.write("../go", "");
    app.wait_for_orphans();
    assert_eq!(repo.git(&["log", "--format=%s"]), "Edit\nbase");
    printed(&repo, &["undo", "--yes"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), " M f");
}

#[test]
fn the_locks_of_a_git_that_was_killed_alone_go() {
    let repo = TestRepo::base();
    let script = "[ -e ../killed ] && exit; : > ../killed; kill -9 $PPID";
    install_hook(&repo, "reference-transaction", script);
    let (_app, client) = (mortal_app(&repo), serve(&repo));
    let branch = json!({"name": "new"});
    client
        .call("ffgit_create_branch", branch.clone())
        .unwrap_err();
    assert!(repo.path().join(".git/refs/heads/new.lock").exists());
    change(&client, "ffgit_create_branch", branch);
}
