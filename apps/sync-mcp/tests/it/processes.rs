use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::thread::{self, sleep};
use std::time::Duration;

use gitward_testkit::{McpClient, Terminal, TestRepo};
use serde_json::json;

use crate::{add, assert_mirrored, command, connect, listing, outcome, register, start, stdout};

/// Notes its start, then waits for the file `go`, or for the sandbox to vanish.
pub const HOOK: &str =
    "#!/bin/sh\ntouch pushing\nwhile [ ! -e go ] && [ -e HEAD ]; do sleep 0.02; done\n";

pub fn on_push(target: &TestRepo, script: &str) {
    target.write("hooks/pre-receive", script);
    let hook = target.path().join("hooks/pre-receive");
    fs::set_permissions(hook, PermissionsExt::from_mode(0o755)).unwrap();
}

/// A server in the middle of a push, which lasts until the target has a file `go`.
fn mid_push(source: &TestRepo) -> (McpClient, TestRepo) {
    let client = connect(source);
    let target = register(&client, source, "r");
    on_push(&target, HOOK);
    assert!(start(&client, "r"));
    let is_pushing = |_| {
        sleep(Duration::from_millis(10));
        target.path().join("pushing").exists()
    };
    assert!((0..6000).any(is_pushing));
    (client, target)
}

fn signal(source: &TestRepo, process: u32, name: &str) {
    let script = format!("kill -{name} {process}");
    assert!(
        source
            .sandbox()
            .command("sh")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_second_process_joins_the_running_sync() {
    let source = TestRepo::base();
    let (first, target) = mid_push(&source);
    let second = connect(&source);
    assert!(!start(&first, "r") && !start(&second, "r"));
    target.write("go", "");
    assert_eq!(outcome(&second, "r")["lastStatus"], "success");
}

#[test]
fn a_server_that_is_told_to_end_finishes_its_sync() {
    let source = TestRepo::base();
    let (client, target) = mid_push(&source);
    let process = client.process_id();
    thread::scope(|scope| {
        // As clients do it: close stdin, lose patience, send SIGTERM.
        scope.spawn(|| {
            sleep(Duration::from_millis(200));
            signal(&source, process, "TERM");
            sleep(Duration::from_millis(200));
            target.write("go", "");
        });
        assert!(client.close().success());
    });
    assert_mirrored(&source, &target);
    assert_eq!(outcome(&connect(&source), "r")["lastStatus"], "success");
}

#[test]
fn a_killed_run_shows_as_failed_and_the_next_succeeds() {
    let source = TestRepo::base();
    let (killed, target) = mid_push(&source);
    signal(&source, killed.process_id(), "KILL");
    killed.close();
    let client = connect(&source);
    assert_eq!(outcome(&client, "r")["lastStatus"], "failed");

    source.commit_file("f", "more", "more");
    assert!(start(&client, "r"));
    target.write("go", "");
    let repo = outcome(&client, "r");
    assert_eq!(repo["lastStatus"], "success", "{repo}");
    assert_mirrored(&source, &target);
}

#[test]
fn two_servers_and_the_command_line_never_sync_one_repository_at_once() {
    const NAMES: [&str; 3] = ["a", "b", "c"];
    const ROUNDS: usize = 8;
    let source = &TestRepo::base();
    let targets = NAMES.map(|name| add(source, name));
    for target in &targets {
        on_push(
            target,
            "#!/bin/sh\nmkdir busy || touch overlap\nsleep 0.05\nrmdir busy\n",
        );
    }
    // Each round has a new ref to push, so that any two runs would meet in the hook.
    let rounds = |who: &str, sync: &dyn Fn(&str)| {
        for round in 0..ROUNDS {
            let name = format!("{who}-{round}");
            source.git(&["tag", &name]);
            sync(&name);
        }
    };
    thread::scope(|scope| {
        for who in ["first", "second"] {
            let client = connect(source);
            scope.spawn(move || {
                rounds(who, &|name| {
                    client.call("sync_repos", json!({"ids": NAMES})).unwrap();
                    register(&client, source, name);
                    client.call("remove_repo", json!({"id": name})).unwrap();
                    assert_ne!(outcome(&client, "a")["lastStatus"], "failed");
                });
                assert!(client.close().success());
            });
        }
        rounds("person", &|_| {
            drop(stdout(source, &["sync", "a", "b", "c"]))
        });
    });
    stdout(source, &["sync"]);
    for target in &targets {
        assert_mirrored(source, target);
        assert!(!target.path().join("overlap").exists());
    }
    assert!(!stdout(source, &["logs", "--limit", "1000"]).contains("failed"));
}

#[test]
fn a_terminal_shows_progress_and_ctrl_c_stops_the_sync() {
    let source = TestRepo::base();
    let target = add(&source, "notes");
    on_push(&target, HOOK);
    let mut sync = command(&source, &["sync"]);
    sync.env("TERM", "xterm");
    let mut terminal = Terminal::start(sync);
    terminal.expect("notes: pushing");
    terminal.expect("0/1");
    terminal.signal("SIGINT");
    assert_eq!(terminal.wait().code(), Some(1));
    assert_eq!(listing(&source, &["list"])[0]["lastStatus"], "stopped");
}

#[test]
fn the_app_syncs_on_its_schedule_until_it_is_told_to_end() {
    let source = TestRepo::base();
    let target = add(&source, "r");
    let mut terminal = Terminal::start(command(&source, &["app", "--every", "1h"]));
    terminal.expect("Ready");
    let has_synced = |_| {
        sleep(Duration::from_millis(50));
        listing(&source, &["list"])[0]["lastStatus"] == "success"
    };
    assert!((0..600).any(has_synced));
    terminal.signal("SIGTERM");
    assert!(terminal.wait().success());
    assert_mirrored(&source, &target);
}
