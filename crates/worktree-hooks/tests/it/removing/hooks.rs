//! The hooks around a removal.
#![cfg(unix)]

use gitward_worktree_hooks::hooks::ListHooksRequest;

use super::*;

/// A worktree whose committed hooks are trusted.
fn with_hooks(hooks: Value) -> (Project, TestRepo) {
    let project = Project::new();
    let file = json!({"version": 1, "hooks": hooks}).to_string();
    let a = project.add("a");
    a.commit_file("sproutgit.hooks.json", file, "hooks");
    let worktree_path = Some(a.path().to_string_lossy().into_owned());
    let list = project
        .workspace
        .list_hooks(&ListHooksRequest { worktree_path });
    for hook in list.expect("the hooks").hooks {
        project.workspace.trust(&hook).expect("trust");
    }
    (project, a)
}

fn before(script: &str) -> Value {
    json!({"name": "before", "trigger": "before_worktree_remove", "script": script, "critical": true})
}

#[test]
fn hooks_run_on_either_side_and_not_for_a_refusal() {
    let script = r#"ls "$SPROUTGIT_WORKTREE/f" >/dev/null 2>&1; echo "$SPROUTGIT_WORKTREE_BRANCH $(($? > 0))" >> "$SPROUTGIT_WORKSPACE/log""#;
    let after = json!({"name": "after", "trigger": "after_worktree_remove", "script": script});
    let (project, a) = with_hooks(json!([before(script), after]));
    a.write("notes", "an idea");
    project.assert_refused(&a, json!({}), "uncommitted_work", "notes");
    assert_eq!(project.remove(&a, forced()).hooks.len(), 2);
    assert_eq!(project.main.read("log"), b"a 0\na 1\n");
}

#[test]
fn a_hook_can_stop_it_and_what_a_hook_leaves_is_checked() {
    for (script, code, cause) in [
        ("exit 3", "hook_failed", "repo:before"),
        ("echo dump > dump.sql", "uncommitted_work", "dump.sql"),
        (
            "git worktree lock --reason late .",
            "worktree_locked",
            "late",
        ),
    ] {
        let (project, a) = with_hooks(json!([before(script)]));
        project.assert_refused(&a, json!({}), code, cause);
    }
}

#[test]
fn a_running_hook_holds_a_second_removal_off() {
    let script = "cd \"$SPROUTGIT_WORKSPACE\"; touch began; until [ -e go ]; do sleep 0.02; done";
    let (project, a) = with_hooks(json!([before(script)]));
    std::thread::scope(|scope| {
        let first = scope.spawn(|| project.remove(&a, json!({})));
        while !project.main.path().join("began").exists() && !first.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let second = project.try_remove(&a, json!({}));
        project.main.write("go", "");
        assert_eq!(second.expect_err("a refusal").code(), "hook_running");
    });
}
