//! The audit log.

use gitward_host::Cancel;

use super::*;

fn logged(runs: &[HookRun]) -> String {
    outcomes(runs.iter().map(|run| &run.report))
}

#[test]
fn runs_and_skips_are_listed_newest_first() {
    let scene = Scene::untrusted(json!([
        {"name": "a", "script": "echo out; echo err >&2; exit 2"},
        {"name": "b", "script": "true"},
    ]));
    scene.trust_all_but("b");
    scene.switch();
    let runs = scene.runs(None, None);
    assert_eq!(logged(&runs), "b:skipped a:failure");
    assert_eq!(logged(&scene.runs(Some(1), None)), "b:skipped");
    assert_eq!(scene.workspace.all_hook_runs(None).unwrap().len(), 2);

    let entry = serde_json::to_value(&runs[1]).unwrap();
    let expected = json!({
        "id": 1, "hookId": "repo:a", "hookName": "a", "trigger": AFTER, "status": "failure",
        "worktreePath": scene.topic.path(), "stdoutSnippet": "out\n", "stderrSnippet": "err\n",
        "errorMessage": "it ended with exit status: 2", "exitCode": 2,
        "ranAt": entry["ranAt"].as_str().unwrap(),
        "durationMs": entry["durationMs"].as_u64().unwrap(),
    });
    assert_eq!(entry, expected);

    let elsewhere = HookRunsRequest {
        worktree_path: text(scene.main.path()),
        ..HookRunsRequest::default()
    };
    assert!(
        scene
            .workspace
            .list_hook_runs(&elsewhere)
            .unwrap()
            .is_empty()
    );
}

#[test]
fn hooks_outlast_a_cancelled_call_and_can_be_waited_for() {
    let slow = "echo begun; until [ -e go ]; do sleep 0.01; done";
    let scene = Scene::new(json!([
        {"name": "slow", "script": slow, "timeoutSeconds": 60},
        {"name": "next", "script": "sleep 0.2; echo 1 >trace", "dependsOn": ["slow"]},
    ]));
    let cancel = Cancel::default();
    let (call, from) = (
        scene.workspace.with_cancel(&cancel),
        text(scene.main.path()),
    );
    let call = std::thread::spawn(move || call.switch("team/topic", from.as_ref(), None));
    eventually(|| {
        (scene.runs(None, None).iter()).any(|run| run.report.stdout_snippet == "begun\n")
    });
    cancel.cancel();
    assert_eq!(call.join().unwrap().unwrap_err().code(), "cancelled");

    let running = || scene.workspace.running_hooks(scene.topic.path()).unwrap();
    assert_eq!(logged(&running()), "slow:running next:running");
    scene.topic.write("go", "");
    assert_eq!(
        logged(&scene.runs(None, Some(45))),
        "next:success slow:success"
    );
    assert_eq!(scene.trace(), "1\n");
    assert!(running().is_empty());
    scene.workspace.wait_for_hooks();
}

#[test]
fn the_log_keeps_the_latest_five_thousand() {
    let hooks = (0..1000).map(|name| json!({"name": name.to_string(), "script": "true"}));
    let scene = Scene::untrusted(hooks.collect());
    for _ in 0..6 {
        scene.switch();
    }
    let all = scene.workspace.all_hook_runs(Some(u32::MAX)).unwrap();
    assert_eq!((all.len(), all[0].id), (5000, 6000));
    assert_eq!(scene.runs(None, None).len(), 50);
    assert_eq!(scene.runs(Some(501), None).len(), 500);
}

#[test]
fn with_no_hooks_there_is_no_log() {
    let scene = Scene::untrusted(json!([{"name": "a", "script": "true", "trigger": "manual"}]));
    assert!(scene.switch().is_empty());
    assert!(scene.runs(None, Some(45)).is_empty());
    let state = fs::read_dir(scene.main.sandbox().state()).unwrap();
    assert_eq!(state.count(), 0);
}
