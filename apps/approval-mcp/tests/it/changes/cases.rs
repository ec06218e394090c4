//! Faults that users of similar tools have reported.

use gitward_testkit::TestRepo;
use serde_json::json;

use super::*;
use crate::serve;

#[test]
fn staging_everything_adds_and_deletes() {
    let repo = TestRepo::base();
    let (_app, client) = allowing(&repo);
    repo.write("n", "x\n");
    std::fs::remove_file(repo.path().join("f")).unwrap();
    change(&client, "ffgit_stage", json!({"paths": ["."]}));
    assert_eq!(staged(&repo), "D\tf\nA\tn");
}

#[test]
fn changes_work_before_the_first_commit() {
    let repo = TestRepo::empty();
    let (_app, client) = allowing(&repo);
    repo.write("a", "a\n");
    repo.git(&["add", "a"]);
    change(&client, "ffgit_unstage", json!({"paths": ["a"]}));
    assert_eq!(repo.git(&["status", "--short"]), "?? a");
    change(&client, "ffgit_stage", json!({"paths": ["a"]}));
    let done = change(&client, "ffgit_commit", json!({"message": "first"}));
    assert_eq!(done["head"], repo.git(&["rev-parse", "HEAD"]));
    assert_eq!(repo.git(&["show", "HEAD:a"]), "a");
}

/// Commits an edit, which must fail and leave `HEAD` alone. Returns the error's message.
fn failed_commit(repo: &TestRepo) -> String {
    let (_app, client) = allowing(repo);
    let head = repo.git(&["rev-parse", "HEAD"]);
    repo.write("f", "edit\n");
    let failure = client.call("ffgit_commit", json!({"message": "m", "paths": ["f"]}));
    assert_eq!(repo.git(&["rev-parse", "HEAD"]), head);
    failure.unwrap_err().message
}

#[test]
fn a_commit_that_cannot_be_signed_is_not_made() {
    let repo = TestRepo::base();
    repo.git(&["config", "commit.gpgsign", "true"]);
    repo.git(&["config", "gpg.program", "false"]);
    assert!(failed_commit(&repo).contains("sign"));
}

#[test]
fn a_refusing_hook_is_quoted() {
    let repo = TestRepo::base();
    install_hook(&repo, "pre-commit", "echo no; exit 1");
    assert!(failed_commit(&repo).lines().any(|line| line == "no"));
}

/// The message of a request that is refused although nobody is there to answer.
fn refusal(repo: &TestRepo, tool: &str, mut arguments: Value) -> String {
    let _app = app(repo, &[]);
    arguments["wait_seconds"] = json!(1);
    let failure = serve(repo).call(tool, arguments).unwrap_err();
    assert!(listed(repo, "pending").is_empty());
    failure.to_string()
}

#[test]
fn an_empty_commit_is_refused_without_a_prompt() {
    let message = refusal(&TestRepo::base(), "ffgit_commit", json!({"message": "m"}));
    assert!(message.contains("nothing"), "{message}");
}

#[test]
fn a_stash_that_would_drop_a_merge_is_refused() {
    let repo = TestRepo::fork();
    repo.try_git(&["merge", "t"]);
    repo.write("f", "resolved\n");
    repo.git(&["add", "f"]);
    let message = refusal(&repo, "ffgit_stash", json!({}));
    assert!(message.contains("merge"), "{message}");
    assert!(repo.path().join(".git/MERGE_HEAD").exists());
}

#[test]
fn an_edit_after_the_request_makes_it_stale() {
    let repo = TestRepo::base();
    let (app, client) = (app(&repo, &[]), serve(&repo));
    repo.write("f", "shown\n");
    let id = ask(&client, "ffgit_stage", json!({"paths": ["f"]}));
    app.expect(QUESTION);
    repo.write("f", "never shown\n");
    app.press("y");
    assert_eq!(ending(&client, &id), "stale");
    assert_eq!(staged(&repo), "");
}

#[test]
fn a_late_approval_commits_exactly_once() {
    let repo = TestRepo::base();
    let (app, client) = (app(&repo, &[]), serve(&repo));
    repo.write("f", "edit\n");
    let request = json!({"message": "late", "paths": ["f"], "wait_seconds": 1});
    let first = client.call("ffgit_commit", request.clone()).unwrap();
    assert_eq!(first["state"], "pending");
    let id = ask(&client, "ffgit_commit", request);
    assert_eq!(first["id"], id);
    app.expect(QUESTION);
    app.press("y");
    assert_eq!([ending(&client, &id), ending(&client, &id)], ["done"; 2]);
    assert_eq!(repo.git(&["log", "--format=%s"]), "late\nbase");
}

#[test]
fn a_skip_warns_of_an_unrelated_edit_and_undo_brings_it_back() {
    let repo = TestRepo::fork();
    repo.git(&["switch", "--quiet", "t"]);
    repo.commit_file("unrelated", "old\n", "another file");
    repo.git(&["switch", "--quiet", "main"]);
    repo.try_git(&["rebase", "t"]);
    repo.write("unrelated", "precious\n");
    let (app, client) = (app(&repo, &[]), serve(&repo));
    let id = ask(&client, "ffgit_skip", json!({}));
    app.expect("Will lose");
    let losses = app.expect(QUESTION);
    assert!(losses.contains("unrelated") && !losses.contains("hour"));
    app.press("y");
    assert_eq!(ending(&client, &id), "done");
    assert_eq!(repo.read("unrelated"), b"old\n");

    assert!(answer(&repo, &["undo"], "y").1);
    assert_eq!(repo.read("unrelated"), b"precious\n");
    assert_eq!(repo.git(&["status", "--short"]), "UU f\n M unrelated");
}

#[test]
fn worktrees_keep_to_their_own_stash_entries() {
    let a = TestRepo::base();
    a.git(&["worktree", "add", "--quiet", "../b"]);
    let b = TestRepo::at(a.sandbox(), a.sandbox().root().join("b"));
    let (_app, client) = allowing(&a);
    let [_, entry_of_b] = [(&a, "in a\n"), (&b, "in b\n")].map(|(worktree, edit)| {
        worktree.write("f", edit);
        change(
            &client,
            "ffgit_stash",
            json!({"repo_path": worktree.path()}),
        )["stash"]
            .clone()
    });
    let entries = || a.git(&["stash", "list", "--format=%H"]);
    let both = entries();

    let pop = json!({"repo_path": a.path(), "action": "pop"});
    change(&client, "ffgit_stash", pop);
    assert_eq!(a.read("f"), b"in a\n");
    assert_eq!(entry_of_b, entries());

    printed(&a, &["undo", "--yes"]);
    assert_eq!([a.read("f"), b.read("f")], [b"base\n"; 2]);
    assert!(both.lines().all(|entry| entries().contains(entry)));
}

#[test]
fn a_file_written_after_the_copy_is_not_lost_by_restoring() {
    let repo = TestRepo::base();
    let (_app, client) = allowing(&repo);
    repo.write("f", "edit\n");
    let done = change(&client, "ffgit_stage", json!({"paths": ["f"]}));
    repo.write("out", "x\n");
    printed(
        &repo,
        &["restore", done["backup"].as_str().unwrap(), "--yes"],
    );
    assert_eq!(staged(&repo), "");
    if !repo.path().join("out").exists() {
        let newest = listed(&repo, "backups").remove(0);
        printed(&repo, &["restore", newest["id"].as_str().unwrap(), "--yes"]);
    }
    assert_eq!(repo.read("out"), b"x\n");
}

#[test]
fn somebody_elses_lock_is_waited_for_and_left_alone() {
    let repo = TestRepo::base();
    let (_app, client) = allowing(&repo);
    repo.write("f", "edit\n");
    repo.write(".git/index.lock", "theirs");
    let failure = client.call("ffgit_stage", json!({"paths": ["f"]}));
    assert_eq!(failure.unwrap_err().code, "busy");
    assert_eq!(repo.read(".git/index.lock"), b"theirs");
}
