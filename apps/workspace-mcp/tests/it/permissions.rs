//! What agents may do, and how a person changes that.

use gitward_testkit::{Fingerprint, McpClient, Opening, TestRepo};
use serde_json::{Value, json};

use crate::{command, printed, refusal};

/// Each guarded tool, with its permission and arguments that are in order.
fn guarded() -> [(&'static str, &'static str, Value); 7] {
    let hook = json!({"name": "h", "trigger": "manual", "script": "exit 0"});
    [
        ("worktrees", "create_worktree", json!({"newBranch": "a"})),
        (
            "worktrees",
            "remove_worktree",
            json!({"worktreePath": ".sproutgit/worktrees/a"}),
        ),
        ("edit-hooks", "create_local_hook", hook),
        (
            "edit-hooks",
            "update_local_hook",
            json!({"id": "local:h", "critical": true}),
        ),
        (
            "run-hooks",
            "run_hook",
            json!({"hookId": "local:h", "worktreePath": "."}),
        ),
        (
            "edit-hooks",
            "toggle_local_hook",
            json!({"id": "local:h", "enabled": false}),
        ),
        ("edit-hooks", "delete_local_hook", json!({"id": "local:h"})),
    ]
}

#[test]
fn each_guarded_tool_needs_its_own_permission_for_each_run() {
    let repo = TestRepo::base();
    let plain = McpClient::stdio(command(&repo, &["stdio"]), Opening::Handshake);
    for (needed, tool, arguments) in guarded() {
        let before = Fingerprint::of(repo.path());
        let refused = plain.call(tool, arguments.clone()).unwrap_err();
        assert_eq!(refused.code, "not_permitted");
        assert!(
            refused
                .message
                .contains(&format!("`workspace-mcp permit {needed}`"))
        );

        let call = |names: &str| {
            command(
                &repo,
                &["call", tool, &arguments.to_string(), "--permit", names],
            )
        };
        let mut others = vec!["worktrees", "edit-hooks", "run-hooks"];
        others.retain(|name| *name != needed);
        let refused = call(&others.join(",")).output().unwrap().stdout;
        assert!(
            String::from_utf8(refused)
                .unwrap()
                .contains("not_permitted")
        );
        before.assert_unchanged();
        printed(call(needed));
    }
}

#[test]
fn nothing_is_granted_without_a_terminal() {
    let repo = TestRepo::base();
    let hook = json!({"name": "h", "trigger": "manual", "script": "exit 0"});
    repo.write(
        "sproutgit.hooks.json",
        json!({"version": 1, "hooks": [hook]}).to_string(),
    );
    for args in [
        ["permit", "worktrees"],
        ["trust", "repo:h"],
        ["trust", "--all"],
    ] {
        assert!(refusal(command(&repo, &args)).contains("terminal"));
    }
    let misspelt = command(&repo, &["stdio", "--permit", "worktree"]).output();
    assert_eq!(misspelt.unwrap().status.code(), Some(2));
}

#[cfg(unix)]
#[test]
fn a_stored_permission_applies_at_once_and_to_one_workspace() {
    use crate::{answer, call_in};

    let repo = TestRepo::base();
    let client = McpClient::stdio(command(&repo, &["stdio"]), Opening::Handshake);
    let granted = || client.call("get_workspace_info", json!({})).unwrap()["permissions"].take();
    let none = json!({"worktrees": false, "edit-hooks": false, "run-hooks": false});

    let question = answer(command(&repo, &["permit", "edit-hooks"]), false);
    assert!(question.contains("run any command"));
    assert_eq!(granted(), none);
    answer(command(&repo, &["permit", "edit-hooks"]), true);
    assert_eq!(
        granted(),
        json!({"worktrees": false, "edit-hooks": true, "run-hooks": false})
    );
    let other = TestRepo::init(repo.sandbox(), "other", &[]);
    assert_eq!(
        call_in(&repo, other.path(), "get_workspace_info")["permissions"],
        none
    );
    printed(command(&repo, &["revoke", "edit-hooks"]));
    assert_eq!(granted(), none);
}
