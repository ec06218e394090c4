//! Which hooks run, in what order, and what a failure stops.

use super::*;

#[test]
fn dependencies_run_first_and_independent_hooks_side_by_side() {
    let meet = |me, other| format!("touch {me}; until [ -e {other} ]; do sleep 0.01; done");
    let scene = Scene::new(json!([
        {"name": "last", "script": "test -e a -a -e b", "dependsOn": ["a", "b"]},
        {"name": "a", "script": meet("a", "b"), "timeoutSeconds": 30},
        {"name": "b", "script": meet("b", "a"), "timeoutSeconds": 30},
    ]));
    assert_eq!(
        outcomes(&scene.switch()),
        "last:success a:success b:success"
    );
}

#[test]
fn no_more_than_sixteen_run_at_once() {
    let script = "touch busy.$$; sleep 0.2; ls busy.* | wc -l; rm busy.$$";
    let hooks = (0..40).map(|name| json!({"name": name.to_string(), "script": script}));
    let reports = Scene::new(hooks.collect()).switch();
    let busy = |report: &HookReport| report.stdout_snippet.trim().parse::<u32>().unwrap();
    assert_eq!(reports.len(), 40);
    assert!(reports.iter().all(|report| busy(report) <= 16));
}

#[test]
fn only_a_critical_failure_skips_dependants_and_theirs() {
    let scene = Scene::new(json!([
        {"name": "vital", "script": "exit 3", "critical": true},
        {"name": "child", "script": "echo >trace", "dependsOn": ["vital"]},
        {"name": "grandchild", "script": "echo >trace", "dependsOn": ["child"]},
        {"name": "minor", "script": "false"},
        {"name": "heir", "script": "true", "dependsOn": ["minor"]},
    ]));
    let reports = scene.switch();
    assert_eq!(
        outcomes(&reports),
        "vital:failure child:skipped grandchild:skipped minor:failure heir:success"
    );
    assert_eq!(reports[0].exit_code, Some(3));
    assert!(reason(&reports[2]).contains("repo:vital"));
    assert_eq!(scene.trace(), "");
}

#[test]
fn a_hook_that_does_not_run_still_passes_its_dependencies_on() {
    let scene = Scene::untrusted(json!([
        {"name": "last", "script": "echo 2 >>trace", "dependsOn": ["off"]},
        {"name": "off", "script": "echo off >>trace", "enabled": false, "critical": true, "dependsOn": ["other"]},
        {"name": "other", "script": "echo other >>trace", "trigger": "manual", "dependsOn": ["strange"]},
        {"name": "strange", "script": "echo strange >>trace", "dependsOn": ["first"]},
        {"name": "first", "script": "sleep 0.2; echo 1 >>trace"},
    ]));
    scene.trust_all_but("strange");
    let reports = scene.switch();
    assert_eq!(
        outcomes(&reports),
        "last:success strange:skipped first:success"
    );
    assert_eq!(scene.trace(), "1\n2\n");
}

#[test]
fn an_untrusted_critical_hook_skips_its_dependants() {
    let scene = Scene::untrusted(json!([
        {"name": "it's new", "script": "echo >trace", "critical": true},
        {"name": "child", "script": "echo >trace", "dependsOn": ["it's new"]},
    ]));
    scene.trust_all_but("it's new");
    let reports = scene.switch();
    assert_eq!(outcomes(&reports), "it's new:skipped child:skipped");
    assert!(reason(&reports[0]).contains(r"workspace-mcp trust 'repo:it'\''s new'"));
    assert_eq!(scene.trace(), "");
}

#[test]
fn a_critical_before_hook_stops_the_action_unless_it_succeeds() {
    for (script, distrusted, said) in [
        ("echo no; echo never >&2; exit 1", "", "no\nnever"),
        ("sleep 60", "", "timed out"),
        ("true", "guard", "workspace-mcp trust repo:guard"),
    ] {
        let scene = Scene::untrusted(json!([
            {"name": "guard", "script": script, "trigger": BEFORE, "critical": true, "timeoutSeconds": 2},
            {"name": "after", "script": "echo >trace"},
        ]));
        scene.trust_all_but(distrusted);
        let error = scene.try_switch(None).unwrap_err();
        assert_eq!(error.code(), "hook_failed");
        assert!(error.to_string().contains(said), "{error}");
        assert_eq!(scene.trace(), "");
    }
}

#[test]
fn any_other_before_hook_may_fail() {
    let scene = Scene::new(json!([{"name": "a", "script": "false", "trigger": BEFORE}]));
    assert_eq!(outcomes(&scene.switch()), "a:failure");
}

#[test]
fn a_broken_file_is_reported_and_stops_what_it_may_guard() {
    let scene = Scene::new(json!([]));
    for (trigger, extra, stops) in [
        (BEFORE, "critical", true),
        ("befor_worktree_switch", "critical", true),
        ("before_worktree_create", "critical", false),
        (BEFORE, "enabled", false),
    ] {
        let cut_short = format!(r#"{{"hooks": [{{"trigger": "{trigger}", "{extra}": true"#);
        scene.topic.write("sproutgit.hooks.json", cut_short);
        let outcome = scene.try_switch(None);
        assert_eq!(outcome.is_err(), stops, "{trigger} {extra}");
        let said = outcome.map_or_else(|e| e.to_string(), |all| reason(&all[0]).to_owned());
        assert!(said.contains("sproutgit.hooks.json, line 1"), "{said}");
    }
}

#[test]
fn run_hook_runs_one_hook_and_refuses_what_may_not_run() {
    let scene = Scene::untrusted(json!([
        {"name": "one", "script": "echo $SPROUTGIT_TRIGGER; exit 4", "dependsOn": ["needed"]},
        {"name": "needed", "script": "echo >trace"},
        {"name": "off", "script": "echo >trace", "enabled": false},
        {"name": "strange", "script": "echo >trace"},
    ]));
    scene.trust_all_but("strange");
    let ran = serde_json::to_value(scene.run("one").unwrap()).unwrap();
    assert_eq!(ran["status"], "error");
    assert_eq!(ran["exitCode"], 4);
    assert_eq!(ran["stdoutSnippet"], "manual\n");
    let codes = ["none", "off", "strange"].map(|name| scene.run(name).unwrap_err().code());
    assert_eq!(codes, ["unknown_hook", "disabled_hook", "untrusted_hook"]);
    assert_eq!(scene.trace(), "");
}
