//! How a script is run, and what it is told.

use std::collections::BTreeMap;

use gitward_worktree_hooks::hooks::RunHookStatus;

use super::*;

#[test]
fn every_variable_has_its_value() {
    let scene = Scene::new(json!([{
        "name": "$(show)", "script": "env | grep ^SPROUTGIT_", "shell": "bash", "critical": true,
        "scope": "workspace", "timeoutSeconds": 77, "keepOpenOnCompletion": true,
    }]));
    let reports = scene.switch();
    let lines = reports[0].stdout_snippet.lines();
    let found: BTreeMap<_, _> = lines
        .map(|line| line["SPROUTGIT_".len()..].split_once('=').unwrap())
        .collect();
    let main = text(scene.main.path());
    let expected = json!({
        "WORKSPACE": main,
        "WORKSPACE_NAME": main.rsplit('/').next(),
        "ROOT_PATH": format!("{main}/.git"),
        "WORKTREES_PATH": format!("{main}/.sproutgit/worktrees"),
        "WORKTREE": scene.topic.path(),
        "WORKTREE_NAME": "it's $(a) topic",
        "WORKTREE_BRANCH": "team/topic",
        "SOURCE_REF": "",
        "TRIGGER": AFTER,
        "INITIATING_WORKTREE": main,
        "HOOK_ID": "repo:$(show)",
        "HOOK_NAME": "$(show)",
        "HOOK_SCOPE": "workspace",
        "HOOK_SHELL": "bash",
        "HOOK_CRITICAL": "true",
        "HOOK_TIMEOUT_SECONDS": "77",
        "OS": if cfg!(target_os = "macos") { "macos" } else { "linux" },
    });
    assert_eq!(json!(found), expected);
}

#[test]
fn the_target_is_the_working_folder_or_else_the_workspace_is() {
    let hook = |target| json!({"name": target, "executionTarget": target, "script": "pwd"});
    let targets = ["trigger_worktree", "initiating_worktree", "workspace"];
    let scene = Scene::new(targets.map(hook).into_iter().collect());
    scene.main.git(&["worktree", "add", "-q", "../asker"]);
    let asker = scene.main.path().with_file_name("asker");
    let folder = |target, initiating_worktree_path| {
        let request = RunHookRequest {
            initiating_worktree_path,
            ..scene.request(target)
        };
        let ran = scene.workspace.run_hook(&request, Caller::Agent).unwrap();
        ran.stdout_snippet.trim_end().to_owned()
    };
    assert_eq!(
        targets.map(|target| folder(target, Some(text(&asker)))),
        [scene.topic.path(), &asker, scene.main.path()].map(text)
    );
    assert_eq!(folder(targets[1], None), text(scene.main.path()));
    fs::remove_dir_all(&asker).unwrap();
    assert_eq!(
        folder(targets[1], Some(text(&asker))),
        text(scene.main.path())
    );
}

#[test]
fn the_shell_is_the_one_named_or_the_platforms() {
    let script = "echo ${BASH_VERSION:+bash}${ZSH_VERSION:+zsh}";
    let scene = Scene::new(json!([
        {"name": "default", "script": script},
        {"name": "zsh", "script": script, "shell": "zsh"},
    ]));
    let default = if cfg!(target_os = "macos") {
        "zsh\n"
    } else {
        "bash\n"
    };
    assert_eq!(scene.run("default").unwrap().stdout_snippet, default);
    if scene.main.sandbox().has_program("zsh") {
        assert_eq!(scene.run("zsh").unwrap().stdout_snippet, "zsh\n");
    }
}

#[test]
fn a_missing_shell_is_named() {
    let mut scene = Scene::new(json!([{"name": "a", "script": "1", "shell": "pwsh"}]));
    let no_programs = GitProgram::with_env([("PATH", scene.main.sandbox().home())]);
    scene.workspace = scene.workspace.with_git(no_programs);
    let reports = scene.switch();
    assert_eq!(outcomes(&reports), "a:failure");
    assert!(reason(&reports[0]).contains("`pwsh` was not found"));
}

#[test]
fn a_long_script_runs_with_no_input_and_the_end_of_its_output_is_kept() {
    let script = format!("{}\ncat\nseq 300000\nseq 300000 >&2", "#".repeat(500_000));
    let scene = Scene::new(json!([{"name": "a", "script": script}]));
    let ran = scene.run("a").unwrap();
    for snippet in [ran.stdout_snippet, ran.stderr_snippet] {
        assert_eq!(snippet.len(), 4096);
        assert!(snippet.ends_with("\n300000\n"));
    }
}

/// A job that answers `ping` with `pong`, and gives up by itself after half a minute.
const BACKGROUND_JOB: &str =
    "(for _ in {1..600}; do [ -e ping ] && echo pong >trace && break; sleep 0.05; done) <&0 &";

#[test]
fn a_hook_is_over_when_its_shell_exits() {
    let scene = Scene::new(json!([{"name": "a", "script": BACKGROUND_JOB}]));
    assert_eq!(scene.run("a").unwrap().status, RunHookStatus::Success);
    let running = scene.workspace.running_hooks(scene.topic.path());
    assert!(running.unwrap().is_empty());
    scene.topic.write("ping", "");
    eventually(|| scene.trace() == "pong\n");
}

#[test]
fn the_timeout_ends_the_whole_group() {
    let script = format!("trap '' TERM; {BACKGROUND_JOB} echo started; wait");
    let scene = Scene::new(json!([{"name": "a", "script": script, "timeoutSeconds": 1}]));
    let ran = scene.run("a").unwrap();
    assert_eq!(ran.status, RunHookStatus::TimedOut);
    assert_eq!(ran.stdout_snippet, "started\n");
    assert_eq!(outcomes([&scene.runs(None, None)[0].report]), "a:timeout");
    scene.topic.write("ping", "");
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert_eq!(scene.trace(), "");
}
