//! What only separate processes can show about hooks: environments, deaths and real shells.

#![cfg(unix)]

use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use gitward_store::StateDir;
use gitward_testkit::TestRepo;
use gitward_worktree_hooks::Workspace;
use serde_json::{Value, json};

use crate::{add_worktree, command, printed};

fn with_hooks(hooks: Value) -> TestRepo {
    let repo = TestRepo::base();
    let file = json!({"version": 1, "hooks": hooks}).to_string();
    repo.write(".sproutgit/local-hooks.json", file);
    let state = StateDir::at(repo.sandbox().state()).unwrap();
    let workspace = Workspace::discover(Default::default(), state, repo.path()).unwrap();
    for hook in workspace.list_hooks(&Default::default()).unwrap().hooks {
        workspace.trust(&hook).unwrap();
    }
    repo
}

/// The statuses in the log, newest first.
fn statuses(repo: &TestRepo) -> Vec<String> {
    let runs = printed(command(repo, &["runs", "--json"]));
    let runs: Vec<Value> = serde_json::from_str(&runs).unwrap();
    let status = |run: &Value| run["status"].as_str().unwrap().to_owned();
    runs.iter().map(status).collect()
}

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let mut tries = (0..600).inspect(|_| thread::sleep(Duration::from_millis(50)));
    assert!(tries.any(|_| condition()));
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_hook_gets_no_variable_that_is_about_another_repository_or_event() {
    let script =
        "echo ${GIT_INDEX_FILE-unset} ${SPROUTGIT_OLD-unset} [$SPROUTGIT_SOURCE_REF] $OTHER";
    let repo = with_hooks(json!([{"name": "a", "trigger": "manual", "script": script}]));
    let mut run = command(&repo, &["run", "local:a"]);
    let names = [
        "GIT_INDEX_FILE",
        "SPROUTGIT_OLD",
        "SPROUTGIT_SOURCE_REF",
        "OTHER",
    ];
    run.envs(names.map(|name| (name, "inherited")));
    assert_eq!(printed(run), "unset unset [] inherited");
}

#[test]
fn each_trigger_of_a_worktrees_life_runs_at_its_moment() {
    let script = r#"[ -d "$SPROUTGIT_WORKTREE" ] && here=yes
        echo $SPROUTGIT_TRIGGER ${here-no} "<$SPROUTGIT_SOURCE_REF>" >>"$HOME/trace""#;
    let triggers = ["create", "remove"]
        .into_iter()
        .flat_map(|action| ["before", "after"].map(|moment| format!("{moment}_worktree_{action}")));
    let hooks = triggers.map(|name| json!({"name": name, "trigger": name, "script": script}));
    let repo = with_hooks(hooks.collect());
    printed(command(&repo, &["add", "fresh", "--from", "main"]));
    printed(command(&repo, &["remove", "fresh"]));
    assert_eq!(
        fs::read_to_string(repo.sandbox().home().join("trace")).unwrap(),
        "before_worktree_create no <main>\nafter_worktree_create yes <main>\n\
         before_worktree_remove yes <>\nafter_worktree_remove no <>\n"
    );
}

#[test]
fn after_a_kill_a_hook_runs_for_as_long_as_its_shell_does() {
    // The background job keeps the hook's stdin, and with it the lock, until the test is over.
    let script = "wait_while() { for _ in {1..1200}; do [ -e $1 ] && sleep 0.05; done; }
        touch job shell; wait_while job <&0 & wait_while shell";
    let trigger = "after_worktree_switch";
    let repo = with_hooks(json!([
        {"name": "a", "trigger": trigger, "script": script},
        {"name": "b", "trigger": trigger, "script": "true", "dependsOn": ["a"]},
    ]));
    let mut switch = command(&repo, &["switch", "main"]);
    let runner = switch.stdout(Stdio::null()).spawn().unwrap();
    eventually(|| repo.path().join("shell").exists());
    assert_eq!(statuses(&repo), ["running", "running"]);

    kill(runner);
    assert_eq!(statuses(&repo), ["failure", "running"]);
    fs::remove_file(repo.path().join("shell")).unwrap();
    eventually(|| statuses(&repo) == ["failure", "failure"]);
}

#[test]
fn the_shell_function_changes_folder_and_names_its_shell() {
    let trigger = "after_worktree_switch";
    let once = r#"echo once >>"$HOME/trace""#;
    let repo = with_hooks(json!([
        {"name": "once", "trigger": trigger, "script": once, "switchOncePerSession": true},
    ]));
    let topic = add_worktree(&repo, "../a$b'c");
    let binaries = Path::new(env!("CARGO_BIN_EXE_workspace-mcp"))
        .parent()
        .unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let trace = repo.sandbox().home().join("trace");
    for (shell, init) in [
        ("bash", r#"eval "$(workspace-mcp shell-init bash)""#),
        ("zsh", r#"eval "$(workspace-mcp shell-init zsh)""#),
        ("fish", "workspace-mcp shell-init fish | source"),
    ] {
        if !repo.sandbox().has_program(shell) {
            continue;
        }
        let to_topic = r#"wsw "a\$b'c""#;
        let script = format!("{init}; {to_topic}; {init}; {to_topic}; wsw nowhere || pwd");
        fs::write(&trace, "").unwrap();
        for _ in 0..2 {
            let mut session = repo.sandbox().command(shell);
            session
                .args(["-c", &script])
                .current_dir(repo.path())
                .env("PATH", &path);
            assert_eq!(Path::new(&printed(session)), topic.path(), "{shell}");
        }
        assert_eq!(
            fs::read_to_string(&trace).unwrap(),
            "once\nonce\n",
            "{shell}"
        );
    }
}

#[test]
fn creating_and_removing_cause_a_switch_only_when_the_shell_moves() {
    let trigger = "after_worktree_switch";
    let script = r#"echo $SPROUTGIT_HOOK_NAME $SPROUTGIT_WORKTREE_BRANCH >>"$HOME/trace""#;
    let repo = with_hooks(json!([
        {"name": "made", "trigger": trigger, "script": script},
        {"name": "left", "trigger": trigger, "script": script, "switchRunOnCreate": false, "switchRunOnDelete": true},
    ]));
    printed(command(&repo, &["add", "quiet"]));
    printed(command(&repo, &["remove", "quiet"]));
    let fresh = printed(command(&repo, &["switch", "--create", "fresh"]));
    let mut leave = repo.sandbox().command(env!("CARGO_BIN_EXE_workspace-mcp"));
    leave
        .args(["switch", "--remove", "main"])
        .current_dir(fresh);
    assert_eq!(Path::new(&printed(leave)), repo.path());
    let trace = fs::read_to_string(repo.sandbox().home().join("trace"));
    assert_eq!(trace.unwrap(), "made fresh\nleft main\n");
}
