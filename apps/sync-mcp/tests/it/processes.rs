use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::thread::sleep;
use std::time::Duration;

use gitward_testkit::{McpClient, TestRepo};

use crate::{assert_mirrored, connect, outcome, register, start};

/// Notes its start, then waits for the file `go`, or for the sandbox to vanish.
const HOOK: &str =
    "#!/bin/sh\ntouch pushing\nwhile [ ! -e go ] && [ -e HEAD ]; do sleep 0.02; done\n";

/// A server in the middle of a push, which lasts until the target has a file `go`.
fn mid_push(source: &TestRepo) -> (McpClient, TestRepo) {
    let client = connect(source);
    let target = register(&client, source, "r");
    target.write("hooks/pre-receive", HOOK);
    fs::set_permissions(
        target.path().join("hooks/pre-receive"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    assert!(start(&client, "r"));
    let is_pushing = |_| {
        sleep(Duration::from_millis(10));
        target.path().join("pushing").exists()
    };
    assert!((0..6000).any(is_pushing));
    (client, target)
}

fn signal(source: &TestRepo, client: &McpClient, name: &str) {
    let script = format!("kill -{name} {}", client.process_id());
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
    signal(&source, &client, "TERM");
    sleep(Duration::from_millis(200));
    target.write("go", "");
    assert!(client.close().success());
    assert_mirrored(&source, &target);
    assert_eq!(outcome(&connect(&source), "r")["lastStatus"], "success");
}

#[test]
fn a_killed_run_shows_as_failed_and_the_next_succeeds() {
    let source = TestRepo::base();
    let (killed, target) = mid_push(&source);
    signal(&source, &killed, "KILL");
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
