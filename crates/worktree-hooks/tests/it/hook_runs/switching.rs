//! The fields that are for switch hooks.

use gitward_worktree_hooks::SwitchCause;

use super::*;

#[test]
fn once_per_session_is_once_per_worktree_and_shell() {
    let scene = Scene::new(json!([
        {"name": "once", "script": "test -e ok", "switchOncePerSession": true, "trigger": BEFORE, "critical": true},
        {"name": "always", "script": "true", "trigger": BEFORE, "dependsOn": ["once"]},
    ]));
    assert!(scene.try_switch(Some("a")).is_err());
    scene.topic.write("ok", "");
    let switch = |session| outcomes(&scene.try_switch(session).unwrap());
    assert_eq!(switch(Some("a")), "once:success always:success");
    assert_eq!(switch(Some("a")), "once:skipped always:success");
    for session in [Some("b"), None, None] {
        assert_eq!(switch(session), "once:success always:success");
    }

    for file in ["sproutgit.hooks.json", "ok"] {
        scene.main.write(file, scene.topic.read(file));
    }
    let elsewhere = scene
        .workspace
        .switch("main", scene.topic.path(), Some("a"));
    assert_eq!(
        outcomes(&elsewhere.unwrap().hooks),
        "once:success always:success"
    );

    scene.main.commit_all("Share the hooks");
    let path = text(scene.topic.path());
    scene.main.git(&["worktree", "remove", "--force", &path]);
    scene
        .main
        .git(&["worktree", "add", "-q", "-B", "team/topic", &path]);
    assert_eq!(switch(Some("a")), "once:success always:success");
}

#[test]
fn a_switch_caused_by_creation_or_removal_runs_the_hooks_meant_for_it() {
    let scene = Scene::new(json!([
        {"name": "default", "script": "true"},
        {"name": "opposite", "script": "true", "switchRunOnCreate": false, "switchRunOnDelete": true},
    ]));
    let (to, from) = (text(scene.topic.path()), scene.main.path());
    let switch = |cause| {
        let switched = scene.workspace.switch_because(cause, &to, from, None);
        outcomes(&switched.unwrap().hooks)
    };
    assert_eq!(switch(SwitchCause::Creation), "default:success");
    assert_eq!(switch(SwitchCause::Removal), "opposite:success");
    assert_eq!(
        outcomes(&scene.switch()),
        "default:success opposite:success"
    );
}

#[test]
fn there_must_be_a_worktree_to_switch_to() {
    let scene = Scene::new(json!([]));
    let unknown = scene.workspace.switch("nowhere", scene.main.path(), None);
    assert_eq!(unknown.unwrap_err().code(), "unknown_worktree");
    fs::remove_dir_all(scene.topic.path()).unwrap();
    assert_eq!(
        scene.try_switch(None).unwrap_err().code(),
        "missing_worktree"
    );
}
