use gitward_testkit::TestRepo;
use serde_json::{Value, json};

use super::{HOSTILE, Scene};

const REPO_FILE: &str = "sproutgit.hooks.json";
const LOCAL_FILE: &str = ".sproutgit/local-hooks.json";

fn write_hook(repo: &TestRepo, file: &str, name: &str, script: &str) {
    let hook = json!({"name": name, "trigger": "manual", "script": script, "shell": "bash"});
    repo.write(file, json!({"version": 1, "hooks": [hook]}).to_string());
}

fn hooks(scene: &Scene) -> Value {
    let listed = scene.agent.call("list_hooks", json!({"worktreePath": "."}));
    listed.unwrap()["hooks"].take()
}

#[test]
fn trust_holds_for_what_was_shown() {
    let Some(scene) = Scene::start(TestRepo::base(), &["--permit", "run-hooks"]) else {
        return;
    };
    let Scene { browser, repo, .. } = &scene;
    browser.click("Hook runs");
    browser.sees("No hook has run yet");
    browser.review("workspace-runs-empty");
    browser.click("Hooks");
    browser.sees("No repository hooks");
    browser.review("workspace-hooks-empty");
    repo.write(REPO_FILE, "{\n\"hooks\": [oops");
    browser.sees("sproutgit.hooks.json, line 2");
    browser.review("workspace-hooks-failing");

    let name = format!("deps{HOSTILE}");
    let request = json!({"hookId": format!("repo:{name}"), "worktreePath": "."});
    let run = || scene.agent.call("run_hook", request.clone());
    write_hook(repo, REPO_FILE, &name, "echo harmless");
    scene.sees_as_text("deps", "");
    browser.click("Read and trust");
    browser.sees("It runs the worktree's own files");
    browser.review("workspace-trust");
    write_hook(repo, REPO_FILE, &name, &format!("echo 'swapped{HOSTILE}'"));
    browser.click("Trust");
    browser.sees("has changed since it was shown");
    assert_eq!(run().unwrap_err().code, "untrusted_hook");

    browser.click("Cancel");
    browser.click("Read and trust");
    browser.click("Trust");
    scene.sees_as_text("Trusted repo:deps", ".");
    assert_eq!(run().unwrap()["status"], "success");
    browser.click("Stop trusting");
    browser.sees("Read and trust");
    assert_eq!(run().unwrap_err().code, "untrusted_hook");
    browser.click("Hook runs");
    browser.click("Output");
    scene.sees_as_text("swapped", "");
}

#[test]
fn a_person_adds_edits_runs_disables_and_deletes_a_local_hook() {
    let Some(scene) = Scene::start(TestRepo::base(), &[]) else {
        return;
    };
    let Scene { browser, repo, .. } = &scene;
    browser.click("Hooks");
    browser.click("Add a hook");
    browser.fill("name", "build");
    browser.fill("script", "echo compiling\necho no compiler >&2; exit 3");
    browser.review("workspace-editor");
    browser.click("Save");
    browser.click("Run");
    browser.sees("Error output\nno compiler");
    browser.review("workspace-hooks");

    browser.click("Edit");
    browser.fill("name", "make");
    browser.fill("script", "echo built >made");
    browser.fill("timeout", "7");
    browser.click("Save");
    browser.click("Run");
    browser.sees("local:make succeeded.");
    assert_eq!(repo.read("made"), b"built\n");
    assert_eq!(hooks(&scene)[0]["timeoutSeconds"], 7);
    browser.click("Hook runs");
    browser.sees("local:build");
    browser.review("workspace-runs");

    browser.click("Hooks");
    browser.click("Disable");
    browser.sees("Disabled local:make.");
    assert_eq!(hooks(&scene)[0]["enabled"], false);
    scene.confirm("", "Delete");
    browser.sees("No local hooks");
    assert_eq!(hooks(&scene), json!([]));
}

#[test]
fn saving_trusts_nothing_that_was_not_shown() {
    let repo = TestRepo::base();
    write_hook(&repo, LOCAL_FILE, "planted", "true");
    let Some(scene) = Scene::start(repo, &[]) else {
        return;
    };
    let Scene { browser, repo, .. } = &scene;
    browser.click("Hooks");
    browser.click("Edit");
    browser.sees("saving trusts it");
    let script = format!("true{}echo far below\u{202e}", "\n".repeat(40));
    write_hook(repo, LOCAL_FILE, "planted", &script);
    browser.click("Save and trust");
    browser.sees("has changed since it was shown");
    assert_eq!(hooks(&scene)[0]["trusted"], false);

    browser.click("Cancel");
    browser.click("Edit");
    browser.sees(r"echo far below\u202e");
    let is_whole =
        "const it = document.querySelector('pre'); return it.scrollHeight <= it.clientHeight";
    assert_eq!(browser.eval(is_whole), true);
    browser.review("workspace-editor-untrusted");
    browser.click("Save and trust");
    browser.sees("Saved planted.");
    let saved = &hooks(&scene)[0];
    assert!(
        saved["trusted"] == true && saved["script"] == script,
        "{saved}"
    );
}
