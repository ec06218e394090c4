use std::io;
use std::process::{Command, Output};

use gitward_testkit::TestRepo;
use serde_json::{Value, json};

use crate::{approval_mcp, server};

fn run(mut command: Command, args: &[&str]) -> Output {
    command.args(args).output().unwrap()
}

fn printed(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn wrong_usage_exits_with_2_and_says_why() {
    let repo = TestRepo::base();
    for (args, cause) in [
        (&[][..], "--allow"),
        (&["--allow"], "--allow"),
        (&["--allow", "no-such-folder"], "no-such-folder"),
        (&["call", "no_such\u{1b}tool"], r"no_such\u001btool"),
        (&["call", "ffgit_log", "{limit: 1}"], "not a JSON object"),
        (&["call", "ffgit_log", "[]"], "not a JSON object"),
    ] {
        let output = run(approval_mcp(&repo), args);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{args:?}");
        assert!(
            stderr.contains(cause) && output.stdout.is_empty(),
            "{stderr}"
        );
    }
}

#[test]
fn call_takes_its_folders_in_any_place_or_else_the_current_one() {
    let (repo, other) = (TestRepo::base(), TestRepo::empty());
    let (here, there) = (
        repo.path().to_str().unwrap(),
        other.path().to_str().unwrap(),
    );
    let json = &json!({"repo_path": here}).to_string();
    let head = repo.git(&["rev-parse", "HEAD"]);
    for args in [
        &["--allow", there, here, "call", "ffgit_log", json][..],
        &["--allow", here, "--allow", there, "call", "ffgit_log", json],
        &["call", "--allow", here, "ffgit_log", json],
        &["call", "ffgit_log", json, "--allow", there, here],
        &["call", "ffgit_log", "--allow", here],
    ] {
        let output = run(approval_mcp(&other), args);
        assert_eq!(printed(&output)["commits"][0]["id"], head, "{args:?}");
    }

    let from = |folder| {
        let mut command = approval_mcp(&repo);
        command.current_dir(folder);
        run(command, &["call", "ffgit_log", json])
    };
    assert_eq!(from(here).status.code(), Some(0));
    let refused = from(there);
    assert_eq!(refused.status.code(), Some(1));
    assert_eq!(printed(&refused)["error"]["code"], "not_allowed");
}

#[test]
fn a_cursor_goes_from_one_process_to_the_next_until_the_answer_changes() {
    let repo = TestRepo::base();
    for number in 0..30 {
        repo.git(&["branch", &format!("branch-{number}")]);
    }
    let page = |cursor: &Value| {
        let json = json!({"max_bytes": 2000, "cursor": cursor}).to_string();
        printed(&run(server(&repo), &["call", "ffgit_branches", &json]))
    };
    let first = page(&Value::Null);
    let second = page(&first["next_cursor"]);
    let names = |page: &Value| {
        page["branches"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["name"].clone())
            .collect::<Vec<_>>()
    };
    let seen = [names(&first), names(&second)].concat();
    let expected = repo.git(&["branch", "--format=%(refname:short)"]);
    assert_eq!(seen, expected.lines().take(seen.len()).collect::<Vec<_>>());

    repo.git(&["branch", "one-more"]);
    assert_eq!(page(&first["next_cursor"])["error"]["code"], "stale_cursor");
}

#[test]
fn completions_name_the_commands() {
    let output = run(approval_mcp(&TestRepo::empty()), &["completions", "bash"]);
    let script = String::from_utf8(output.stdout).unwrap();
    assert!(script.contains("approval-mcp") && script.contains("--allow"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let repo = TestRepo::base();
    for args in [["completions", "zsh"], ["call", "ffgit_log"]] {
        let mut command = server(&repo);
        let (_, unread) = io::pipe().unwrap();
        command.stdout(unread);
        let output = run(command, &args);
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
}
