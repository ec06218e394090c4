//! The commands around the app.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use gitward_testkit::{Fingerprint, TestRepo};
use serde_json::json;

use super::*;
use crate::serve;

#[test]
fn without_a_terminal_the_app_prints_only_its_console_and_ready_and_serves_call() {
    let repo = TestRepo::base();
    let mut app = command(&repo, &["app", "--policy", "allow"]);
    let mut app = app.stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, mut said) = (BufReader::new(app.stdout.take().unwrap()), String::new());
    output.read_line(&mut said).unwrap();
    assert!(std::mem::take(&mut said).starts_with("Console: http://127.0.0.1:"));
    output.read_line(&mut said).unwrap();
    repo.write("f", "edit\n");
    let called = run(&repo, &["call", "ffgit_stage", r#"{"paths": ["f"]}"#]);
    let second_app = run(&repo, &["app"]);
    app.kill().and_then(|()| app.wait()).unwrap();
    output.read_to_string(&mut said).unwrap();
    assert_eq!(said, "Ready\n");
    assert!(called.status.success() && !second_app.status.success());
    assert_eq!(staged(&repo), "M\tf");
    assert!(printed(&repo, &["policy"]).starts_with("ask"));
}

#[test]
fn approve_needs_a_yes_at_a_terminal() {
    let repo = TestRepo::base();
    let (_app, client) = (app(&repo, &[]), agent(&repo, "helper"));
    repo.write("f", "edit\n");
    let id = ask(&client, "ffgit_stage", json!({"paths": ["f"]}));
    let table = printed(&repo, &["pending"]);
    assert!(table.contains(&id) && table.contains("helper"), "{table}");

    assert_eq!(run(&repo, &["approve", &id]).status.code(), Some(1));
    assert!(!answer(&repo, &["approve", &id], "").1);
    assert_eq!(listed(&repo, "pending")[0]["id"], id);

    let (shown, succeeded) = answer(&repo, &["approve", &id], "y");
    assert!(shown.contains("+edit") && succeeded);
    assert_eq!(staged(&repo), "M\tf");
    assert_eq!(listed(&repo, "history")[0]["id"], id);
    assert_eq!(run(&repo, &["decline", &id]).status.code(), Some(1));
}

#[test]
fn decline_passes_on_its_reason() {
    let repo = TestRepo::base();
    let (_app, client) = (app(&repo, &[]), serve(&repo));
    let id = ask(&client, "ffgit_create_branch", json!({"name": "x"}));
    printed(&repo, &["decline", &id, "--reason", "use a longer name"]);
    let declined = client.call("ffgit_change_status", json!({"id": id}));
    assert!(declined.unwrap_err().message.contains("use a longer name"));
    assert!(printed(&repo, &["history"]).contains("declined"));
}

#[test]
fn only_a_wider_policy_asks_and_it_applies_at_once() {
    let repo = TestRepo::base();
    let (_app, client) = (app(&repo, &[]), serve(&repo));
    let branch = |name| client.call("ffgit_create_branch", json!({"name": name}));
    assert_eq!(run(&repo, &["policy", "allow"]).status.code(), Some(1));
    printed(&repo, &["policy", "off"]);
    assert_eq!(branch("a").unwrap_err().code, "changes_off");
    assert_eq!(run(&repo, &["policy", "ask"]).status.code(), Some(1));

    assert!(answer(&repo, &["policy", "allow", "--repo", "."], "y").1);
    assert_eq!(branch("b").unwrap()["state"], "done");
    assert!(printed(&repo, &["policy"]).starts_with("off"));
    assert!(printed(&repo, &["policy", "--repo", "."]).starts_with("allow"));
}

#[test]
fn a_repositorys_policy_can_be_unset_which_asks_if_that_widens_it() {
    let repo = TestRepo::base();
    let (show, unset) = (
        ["policy", "--repo", "."],
        ["policy", "--repo", ".", "--unset"],
    );
    printed(&repo, &["policy", "off", "--repo", "."]);
    assert_eq!(run(&repo, &unset).status.code(), Some(1));
    assert_eq!(printed(&repo, &show), "off\n");
    assert!(answer(&repo, &unset, "y").1);
    assert_eq!(printed(&repo, &show), "ask\n");

    printed(&repo, &["policy", "ask", "--repo", "."]);
    printed(&repo, &["policy", "off"]);
    let allowing = app(&repo, &["--policy", "allow"]);
    assert_eq!(run(&repo, &unset).status.code(), Some(1));
    drop(allowing);
    printed(&repo, &unset);
    assert_eq!(printed(&repo, &show), "off\n");
}

#[test]
fn undo_says_what_it_sets_aside_and_steps_further_back_each_time() {
    let repo = TestRepo::base();
    let (_app, client) = allowing(&repo);
    for message in ["first try", "second try"] {
        repo.write("f", message);
        change(
            &client,
            "ffgit_commit",
            json!({"message": message, "paths": ["f"]}),
        );
    }
    assert_eq!(run(&repo, &["undo"]).status.code(), Some(1));
    let (shown, succeeded) = answer(&repo, &["undo"], "n");
    assert!(shown.contains("second try") && !succeeded, "{shown}");
    for subjects in ["first try\nbase", "base"] {
        printed(&repo, &["undo", "--yes"]);
        assert_eq!(repo.git(&["log", "--format=%s"]), subjects);
    }
}

#[test]
fn restoring_to_a_folder_leaves_the_repository_alone() {
    let repo = TestRepo::base();
    let (_app, client) = allowing(&repo);
    repo.write("f", "saved\n");
    let done = change(&client, "ffgit_stash", json!({}));
    let id = done["backup"].as_str().unwrap();
    assert!(printed(&repo, &["backups"]).contains(id));
    let before = Fingerprint::of(repo.path());
    printed(&repo, &["restore", id, "--to", "~/out"]);
    before.assert_unchanged();
    assert_eq!(repo.read(repo.sandbox().home().join("out/f")), b"saved\n");
}
