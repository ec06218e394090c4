use std::time::Duration;

use gitward_host::{Cancel, Ending, FileLock, Program, RunError};
use tempfile::tempdir;

const SOON: Duration = Duration::from_millis(200);

fn sh<'a>(script: &str) -> Program<'a> {
    Program::new("sh").args(["-c", script])
}

fn is_running(pid: &str) -> bool {
    let listing = Program::new("ps").args(["-o", "stat=", "-p", pid]);
    let state = listing.run().unwrap().stdout.text().trim().to_owned();
    !state.is_empty() && !state.starts_with('Z')
}

#[test]
fn streams_and_exit_code_are_reported_apart() {
    let program = sh("cat; echo $WORD >/dev/stderr; exit 3").env("WORD", "err");
    let output = program.input(b"in").run().unwrap();
    assert_eq!(output.stdout.text(), "in");
    assert_eq!(output.stderr.text(), "err\n");
    assert!(matches!(output.ending, Ending::Exited(status) if status.code() == Some(3)));
}

#[test]
fn there_is_nothing_to_prompt_on() {
    let output = sh("cat; echo prompt >/dev/tty").run().unwrap();
    assert!(!output.success());
    assert_eq!(output.stdout.text(), "");
}

#[test]
fn long_output_is_all_reported_and_its_end_is_kept() {
    let mut seen = 0;
    let program = sh("seq 200000").output_limit(7);
    let output = program
        .on_output(|_, bytes| seen += bytes.len())
        .run()
        .unwrap();
    assert_eq!(output.stdout.text(), "200000\n");
    assert!(output.stdout.is_truncated());
    assert_eq!(seen, 1_288_895);
}

#[test]
fn a_background_process_neither_delays_the_end_nor_is_ended() {
    let output = sh("sleep 600 & echo $!").run().unwrap();
    let pid = output.stdout.text().trim().to_owned();
    assert!(output.success());
    assert!(is_running(&pid));
    sh(&format!("kill {pid}")).run().unwrap();
}

#[test]
fn cancelling_asks_first_and_then_ends_the_whole_group() {
    let cancel = Cancel::default();
    let script = "trap 'echo tidied >&2; exit' TERM
                  sh -c 'trap \"\" TERM; echo $$; exec sleep 600' & wait";
    let program = sh(script).cancel_on(&cancel);
    let output = program.on_output(|_, _| cancel.cancel()).run().unwrap();
    assert_eq!(output.ending, Ending::Cancelled);
    assert_eq!(output.stderr.text(), "tidied\n");
    let pid = output.stdout.text().trim().to_owned();
    assert!((0..100).any(|_| !is_running(&pid)));
}

#[test]
fn deadlines_end_the_chatty_and_the_silent() {
    let chatty = sh("yes").deadline(SOON).run().unwrap();
    assert_eq!(chatty.ending, Ending::TimedOut);
    let silent = sh("sleep 600").stall_after(SOON).run().unwrap();
    assert_eq!(silent.ending, Ending::Stalled);
}

#[test]
fn a_child_shares_the_lock_that_it_is_holding() {
    let dir = tempdir().unwrap();
    let path = dir.path().join("lock");
    let lock = FileLock::acquire(&path).unwrap();
    let program = sh("cat; test /dev/stdin -ef \"$LOCK\"").env("LOCK", &path);
    assert!(program.holding(&lock).run().unwrap().success());
    assert!(FileLock::try_acquire(&path).unwrap().is_none());
}

#[test]
fn a_missing_program_is_told_from_a_missing_folder() {
    let dir = tempdir().unwrap();
    let missing = dir.path().join("missing");
    let no_program = Program::new(&missing).run();
    assert!(matches!(no_program, Err(RunError::NotFound { .. })));
    let no_folder = sh("true").current_dir(&missing).run();
    assert!(matches!(no_folder, Err(RunError::NoFolder { .. })));
}
