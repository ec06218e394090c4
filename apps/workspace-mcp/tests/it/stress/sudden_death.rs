//! `kill -9` during each operation that writes. Every edit is then in place or in the trash, and the
//! next operation succeeds with no help.

#![allow(clippy::print_stdout, reason = "a failure shows the rounds before it")]

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use gitward_testkit::{Blow, RefHook, Sandbox, TestRepo, Victim, effort, git_locks};
use serde_json::{Value, json};

use crate::{column, command, listed, printed};

const PERMIT: &str = "--permit=worktrees,edit-hooks,run-hooks";
pub(super) const REMOVE: [&str; 4] = ["remove", "w", "--force", "--delete-branch"];

/// What is killed.
#[derive(Clone, Copy)]
enum Operation<'a> {
    Command(&'a [&'a str]),
    /// A server, once it has been sent a call of this tool.
    Tool(&'a str, &'a Value),
}

pub(super) fn run(repo: &TestRepo, args: &[&str]) -> String {
    printed(command(repo, args))
}

fn call(repo: &TestRepo, tool: &str, arguments: &Value) -> String {
    run(repo, &["call", PERMIT, tool, &arguments.to_string()])
}

pub(super) fn worktree(repo: &TestRepo, name: &str) -> TestRepo {
    let folder = repo.path().join(".sproutgit/worktrees").join(name);
    TestRepo::at(repo.sandbox(), folder)
}

/// A workspace with files to check out and one to copy.
pub(super) fn project(sandbox: &Sandbox, folder: &str) -> TestRepo {
    let repo = TestRepo::init(sandbox, folder, &[]);
    (0..30).for_each(|n| repo.write(format!("d{}/f{n}", n % 4), n.to_string()));
    for file in [".gitignore", ".worktreeinclude", ".env"] {
        repo.write(file, ".env\n");
    }
    repo.commit_all("base");
    repo
}

/// Adds the worktree `w`, with work of every kind that exists nowhere else.
pub(super) fn add_work(repo: &TestRepo) {
    run(repo, &["add", "w"]);
    let work = worktree(repo, "w");
    work.commit_file("work", "committed", "work");
    work.write("work", "staged");
    work.git(&["add", "work"]);
    for file in ["work", "untracked", ".env"] {
        work.write(file, "edited");
    }
    repo.git(&["config", "branch.w.description", "mine"]);
}

fn with_work() -> TestRepo {
    let repo = project(&Sandbox::new(), "repo");
    add_work(&repo);
    repo
}

/// The work of [`add_work`] is in place, or is once it has been restored.
pub(super) fn assert_work_survives(repo: &TestRepo) {
    let trashed = column(&listed(repo, "trash"), "id");
    assert!(trashed[1].is_null(), "{trashed}");
    if let Some(id) = trashed[0].as_str() {
        run(repo, &["restore", id]);
    }
    let work = worktree(repo, "w");
    assert_eq!(work.git(&["branch", "--show-current"]), "w");
    assert_eq!(work.git(&["show", "HEAD:work", ":work"]), "committedstaged");
    for file in ["work", "untracked", ".env"] {
        assert_eq!(work.read(file), b"edited");
    }
    assert_eq!(repo.git(&["config", "branch.w.description"]), "mine");
}

pub(super) fn assert_sound(repo: &TestRepo) {
    repo.git(&["fsck", "--full", "--strict"]);
    assert_eq!(git_locks(&repo.path().join(".git")), [] as [PathBuf; 0]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    let listing = repo.git(&["worktree", "list", "--porcelain"]);
    assert!(
        !listing.contains("\nlocked") && !listing.contains("\nprunable"),
        "{listing}"
    );
    let registered = fs::read_dir(repo.path().join(".git/worktrees")).map_or(0, Iterator::count);
    assert_eq!(registered + 1, listing.matches("\nHEAD ").count());
    let statuses = column(
        &serde_json::from_str(&run(repo, &["runs", "--all", "--json"])).unwrap(),
        "status",
    );
    assert!(!statuses.to_string().contains("running"), "{statuses}");
}

impl Operation<'_> {
    fn start(self, repo: &TestRepo) -> Victim {
        let args = match self {
            Self::Command(args) => args,
            Self::Tool(..) => &["stdio", PERMIT],
        };
        let mut program = command(repo, args);
        (program.stdin(Stdio::piped()).stdout(Stdio::null())).stderr(Stdio::null());
        let mut victim = Victim::start(program);
        if let Self::Tool(name, arguments) = self {
            let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {},
                "clientInfo": {"name": "test", "version": "1"}});
            let messages = [
                json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
                json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
                json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call",
                    "params": {"name": name, "arguments": arguments}}),
            ];
            let input = victim.child().stdin.as_mut().unwrap();
            (messages.iter()).for_each(|message| writeln!(input, "{message}").unwrap());
        }
        victim
    }

    /// How long it takes undisturbed.
    fn span(self, repo: &TestRepo) -> Duration {
        let start = Instant::now();
        match self {
            Self::Command(args) => run(repo, args),
            Self::Tool(name, arguments) => call(repo, name, arguments),
        };
        start.elapsed()
    }

    /// Kills it at random moments, each time in a fresh `scene`. `next` is what a person does then.
    fn kill(self, scene: fn() -> TestRepo, next: impl Fn(&TestRepo)) {
        let stage = |dawdles: bool| {
            let repo = scene();
            if dawdles {
                RefHook::dawdle(repo.sandbox());
            }
            repo
        };
        let mut spans = [None, None];
        for round in 0..effort(1, 30) {
            let dawdles = round % 2 == 0;
            let span =
                *spans[usize::from(dawdles)].get_or_insert_with(|| self.span(&stage(dawdles)));
            let name = std::thread::current().name().unwrap().to_owned();
            let blow = Blow::draw(
                name.bytes().map(u64::from).sum::<u64>() * 1000 + round,
                span,
            );
            println!("round {round}: {blow:?} of {span:?}");
            let repo = stage(dawdles);
            let victim = self.start(&repo);
            victim.strike(blow);
            victim.wait_for_orphans();
            next(&repo);
            assert_sound(&repo);
        }
    }
}

/// A project whose hook notes each of its runs.
fn with_hook(trigger: &str) -> TestRepo {
    let repo = project(&Sandbox::new(), "repo");
    let script = r#"echo ran >>"$HOME/runs"; sleep 0.05"#;
    let hook = json!({"name": "h", "trigger": trigger, "script": script});
    call(&repo, "create_local_hook", &hook);
    repo
}

fn hook_runs(repo: &TestRepo) -> usize {
    let noted = fs::read_to_string(repo.sandbox().home().join("runs"));
    noted.unwrap_or_default().lines().count()
}

/// After a restart the worktree is whole, or nothing of it is left and it can be made.
pub(super) fn create_unless_whole(repo: &TestRepo) {
    run(repo, &["stdio"]);
    let made = worktree(repo, "w");
    if !made.path().exists() {
        assert_eq!(repo.git(&["branch"]), "* main");
        run(repo, &["add", "w"]);
    }
    assert_eq!(made.git(&["status", "--porcelain", "--branch"]), "## w");
    assert_eq!(made.read(".env"), b".env\n");
}

#[test]
fn a_create() {
    let scene = || with_hook("after_worktree_create");
    let request = json!({"newBranch": "w"});
    for operation in [
        Operation::Command(&["add", "w"]),
        Operation::Tool("create_worktree", &request),
    ] {
        operation.kill(scene, |repo| {
            create_unless_whole(repo);
            assert!(hook_runs(repo) <= 1);
        });
    }
}

#[test]
fn a_removal() {
    let request =
        json!({"worktreePath": ".sproutgit/worktrees/w", "force": true, "deleteBranch": true});
    for operation in [
        Operation::Command(&REMOVE),
        Operation::Tool("remove_worktree", &request),
    ] {
        operation.kill(with_work, |repo| {
            assert_work_survives(repo);
            run(repo, &REMOVE);
            assert_eq!(repo.git(&["branch"]), "* main");
        });
    }
}

/// The work is in the trash alone, under this id.
const ID: &str = "fffffffffff";

fn with_work_in_the_trash() -> TestRepo {
    let repo = with_work();
    run(&repo, &REMOVE);
    repo.git(&["gc", "--quiet", "--prune=now"]);
    let trash = repo.path().join(".git/gitward/trash");
    let id = listed(&repo, "trash")[0]["id"].take();
    fs::rename(trash.join(id.as_str().unwrap()), trash.join(ID)).unwrap();
    repo
}

#[test]
fn a_restore() {
    Operation::Command(&["restore", ID]).kill(with_work_in_the_trash, assert_work_survives);
}

#[test]
fn emptying_the_trash() {
    let empty = ["trash", "--empty", "--yes"];
    Operation::Command(&empty).kill(with_work_in_the_trash, |repo| {
        if listed(repo, "trash") != json!([]) {
            assert_work_survives(repo);
        }
        run(repo, &empty);
        let trash = fs::read_dir(repo.path().join(".git/gitward/trash"));
        assert_eq!(trash.unwrap().count(), 0);
    });
}

#[test]
fn a_prune() {
    let scene = || {
        let repo = with_work();
        for name in ["a", "b"] {
            run(&repo, &["add", name]);
            worktree(&repo, name).commit_file(name, name, name);
            worktree(&repo, name).write(".env", name);
            repo.git(&["merge", "--quiet", name]);
        }
        repo
    };
    Operation::Command(&["prune"]).kill(scene, |repo| {
        run(repo, &["prune"]);
        assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 2);
        for id in column(&listed(repo, "trash"), "id").as_array().unwrap() {
            run(repo, &["restore", id.as_str().unwrap()]);
        }
        for name in ["a", "b"] {
            assert_eq!(worktree(repo, name).read(".env"), name.as_bytes());
        }
        assert_work_survives(repo);
    });
}

#[test]
fn a_hook_edit() {
    let edit = json!({"id": "local:h", "script": "echo new"});
    let scene = || with_hook("manual");
    Operation::Tool("update_local_hook", &edit).kill(scene, |repo| {
        let hooks = listed(repo, "hooks");
        assert_eq!(column(&hooks, "trusted"), json!([true]), "{hooks}");
        call(repo, "update_local_hook", &edit);
        assert!(run(repo, &["run", "local:h"]).contains("new"));
    });
}

#[test]
fn a_hook_run() {
    let scene = || with_hook("manual");
    Operation::Command(&["run", "local:h"]).kill(scene, |repo| {
        let (before, logged) = (hook_runs(repo), listed(repo, "runs"));
        assert!(before <= logged.as_array().unwrap().len() && logged[1].is_null());
        run(repo, &["run", "local:h"]);
        assert_eq!(hook_runs(repo), before + 1);
    });
}

const THEIRS: &str = r#"{"mcpServers": {"theirs": {"command": "theirs"}}}"#;

fn with_a_client() -> TestRepo {
    let repo = project(&Sandbox::new(), "repo");
    run(&repo, &["add", "w"]);
    repo.write(".mcp.json", THEIRS);
    repo
}

/// Nothing that could hold the token shows in `git status`, and each entry has the present one.
fn assert_connected(repo: &TestRepo) {
    let token = run(repo, &["token"]);
    for folder in [repo, &worktree(repo, "w")] {
        assert!(String::from_utf8_lossy(&folder.read(".mcp.json")).contains(&token));
        assert_eq!(folder.git(&["status", "--porcelain"]), "");
    }
    assert!(String::from_utf8_lossy(&repo.read(".mcp.json")).contains("theirs"));
}

#[test]
fn a_connect() {
    Operation::Command(&["connect", "claude"]).kill(with_a_client, |repo| {
        run(repo, &["connect", "claude"]);
        assert_connected(repo);
    });
}

#[test]
fn a_token_rotation() {
    let scene = || {
        let repo = with_a_client();
        run(&repo, &["connect", "claude"]);
        repo
    };
    Operation::Command(&["token", "--rotate"]).kill(scene, |repo| {
        Victim::start_until(command(repo, &["serve", "--port=0"]), "Endpoint:");
        assert_connected(repo);
    });
}

#[test]
fn the_locks_of_a_git_killed_in_a_create_are_cleared() {
    let repo = project(&Sandbox::new(), "repo");
    let trap = RefHook::trap(repo.sandbox(), " refs/heads/w$");
    trap.strike(&Operation::Command(&["add", "w"]).start(&repo), true);
    assert!(repo.path().join(".git/refs/heads/w.lock").exists());
    run(&repo, &["add", "w"]);
    assert_sound(&repo);
}

#[test]
fn a_half_written_registration_is_cleared() {
    let repo = project(&Sandbox::new(), "repo");
    let trap = RefHook::trap(repo.sandbox(), " refs/heads/w$");
    let victim = Operation::Command(&["add", "w"]).start(&repo);
    trap.strike(&victim, false);
    trap.release();
    victim.wait_for_orphans();
    // This is how far `git worktree add` can get, and every later one dies of the empty file.
    let pointer = worktree(&repo, "w").path().join(".git");
    repo.write(".git/worktrees/w/locked", "added with --lock\n");
    repo.write(
        ".git/worktrees/w/gitdir",
        format!("{}\n", pointer.display()),
    );
    repo.write(".git/worktrees/w/commondir", "");
    repo.write(
        pointer,
        format!("gitdir: {}/.git/worktrees/w\n", repo.path().display()),
    );
    create_unless_whole(&repo);
    assert_sound(&repo);
}

#[test]
fn a_file_written_in_a_half_checked_out_worktree_stays() {
    for (file, stays) in [("mine", true), ("d0/f0", true), ("d1/f1", false)] {
        let repo = project(&Sandbox::new(), "repo");
        let trap = RefHook::trap(repo.sandbox(), " ORIG_HEAD$");
        trap.strike(&Operation::Command(&["add", "w"]).start(&repo), true);
        fs::remove_file(repo.path().join(".git/worktrees/w/index")).unwrap();
        let made = worktree(&repo, "w");
        made.write(file, if stays { "mine" } else { "" });
        run(&repo, &["stdio"]);
        assert_eq!(made.path().join(file).exists(), stays, "{file}");
        assert_sound(&repo);
    }
}

#[test]
fn a_restore_waits_for_the_git_of_a_killed_removal_or_clears_its_locks() {
    for with_children in [true, false] {
        let repo = with_work();
        let trap = RefHook::trap(repo.sandbox(), "0000 refs/heads/w$");
        let victim = Operation::Command(&REMOVE).start(&repo);
        trap.strike(&victim, with_children);
        std::thread::scope(|scope| {
            scope.spawn(|| assert_work_survives(&repo));
            std::thread::sleep(Duration::from_millis(500));
            trap.release();
        });
        victim.wait_for_orphans();
        assert_work_survives(&repo);
        assert_sound(&repo);
    }
}

#[test]
fn a_hook_that_outlives_its_process_stops_counting_at_its_timeout() {
    let repo = with_hook("manual");
    let script = r#"echo ran >"$HOME/runs"; sleep 60"#;
    let edit = json!({"id": "local:h", "script": script, "timeoutSeconds": 3});
    call(&repo, "update_local_hook", &edit);
    let victim = Operation::Command(&["run", "local:h"]).start(&repo);
    let status = || listed(&repo, "runs")[0]["status"].take();
    let tries = || (0..300).inspect(|_| std::thread::sleep(Duration::from_millis(100)));
    assert!(tries().any(|_| hook_runs(&repo) == 1));
    victim.strike(Blow {
        after: Duration::from_millis(300),
        with_children: false,
    });
    assert!(tries().any(|_| status() == "timeout"), "{}", status());
}
