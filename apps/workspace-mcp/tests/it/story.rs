//! Three agents' day, as the official client sees it.

use gitward_testkit::{TestRepo, sdk};
use serde_json::json;

use crate::http::Served;
use crate::{answer, column, command, listed, printed};

#[test]
#[ignore = "needs the SDKs: cargo xtask test"]
fn agents_get_worktrees_collide_report_and_clean_up() {
    // Either opening would tell the same story.
    sdk::clients().step_by(2).for_each(story);
}

fn story(sdk: sdk::Sdk) {
    let repo = TestRepo::base();
    let trigger = "after_worktree_create";
    let hooks = json!({"version": 1, "hooks": [
        {"name": "seed", "trigger": trigger, "script": "cat deps .env >seeded", "dependsOn": ["deps"]},
        {"name": "deps", "trigger": trigger, "script": "echo $SPROUTGIT_WORKTREE_BRANCH >deps"},
    ]});
    repo.write("sproutgit.hooks.json", hooks.to_string());
    repo.write(".worktreeinclude", ".env\n");
    repo.write(".env", "KEY=1\n");
    repo.commit_file(".gitignore", ".env\ndeps\nseeded\n", "set up");

    let mut served = Served::start(&repo, &["--port", "0"]);
    let token = printed(command(&repo, &["token"]));
    let client = sdk.http(&served.url, &token);
    assert_eq!(client.tool_names().len(), 15);
    let create = |branch| client.call("create_worktree", json!({"newBranch": branch}));
    assert_eq!(create("a").unwrap_err().code, "not_permitted");

    answer(command(&repo, &["permit", "worktrees"]), true);
    answer(command(&repo, &["trust", "--all"]), true);
    let [a, b, c] = ["a", "b", "c"].map(|branch| {
        let created = create(branch).unwrap();
        assert_eq!(created["ready"], true, "{created}");
        let worktree = TestRepo::at(repo.sandbox(), created["worktreePath"].as_str().unwrap());
        assert_eq!(
            worktree.read("seeded"),
            format!("{branch}\nKEY=1\n").as_bytes()
        );
        worktree
    });
    let at = |worktree: &TestRepo| json!({"worktreePath": worktree.path()});
    let runs = client.call("list_hook_runs", at(&a)).unwrap();
    assert_eq!(column(&runs, "hookName"), json!(["seed", "deps"]));
    assert_eq!(column(&runs, "status"), json!(["success", "success"]));

    a.commit_file("f", "a's way\n", "work");
    b.write("f", "b's way\n");
    c.write("g", "apart\n");
    let predict =
        |worktree| client.call("predict_conflicts", at(worktree)).unwrap()["conflicts"].take();
    assert_eq!(column(&predict(&a), "files"), json!([["f"]]));
    assert_eq!(predict(&c), json!([]));

    let report = json!({"worktreePath": b.path(), "summary": "Rewrote f"});
    client.call("report_session_done", report).unwrap();
    assert_eq!(served.next_line(), "Done: b: Rewrote f");
    assert_eq!(
        listed(&repo, "list")[2]["lastReport"]["summary"],
        "Rewrote f"
    );

    client.call("remove_worktree", at(&b)).unwrap_err();
    let forced = json!({"worktreePath": b.path(), "force": true, "deleteBranch": true});
    let removed = client.call("remove_worktree", forced).unwrap();
    assert!(!b.path().exists());
    assert_eq!(predict(&a), json!([]));

    printed(command(
        &repo,
        &["restore", removed["backup"].as_str().unwrap()],
    ));
    assert_eq!(b.git(&["status", "--porcelain", "--branch"]), "## b\n M f");
    assert_eq!(b.read("seeded"), b"b\nKEY=1\n");
    assert_eq!(column(&predict(&a), "files"), json!([["f"]]));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}
