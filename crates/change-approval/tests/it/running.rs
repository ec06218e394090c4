use std::os::unix::fs::PermissionsExt;

use crate::*;

fn pre_commit(repo: &TestRepo, script: &str) {
    let hook = ".git/hooks/pre-commit";
    repo.write(hook, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(repo.path().join(hook), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn a_running_change_shows_output_and_outlasts_its_client_and_a_shutdown() {
    let scene = Scene::new(Some(Policy::Allow));
    let linked = scene.worktree("linked");
    pre_commit(
        &scene.repo,
        "echo checking; for _ in $(seq 800); do [ -e go ] && exit; sleep 0.05; done; exit 1",
    );
    let agent = scene.connect();
    let id = ask(&agent, &scene.repo, commit("f"));
    loop {
        let brief = Duration::from_millis(20);
        let progress = agent.follow(&id, &access(&scene.repo), brief, &Cancel::default());
        match progress.unwrap().state {
            State::Running { output } if output.contains("checking") => break,
            state => assert!(state.is_open(), "{state:?}"),
        }
    }
    assert_done(ask_within(&agent, &linked, stage("f"), WAIT));
    assert_eq!(scene.state_of(&id), "running");

    drop(agent);
    scene.repo.write("go", "");
    scene.app.shutdown();
    assert_eq!(scene.state_of(&id), "done");
    assert_eq!(scene.repo.git(&["log", "-1", "--format=%s"]), "Change f");
}

#[test]
fn a_failure_has_the_hook_output_and_the_backup() {
    let scene = Scene::new(Some(Policy::Allow));
    pre_commit(&scene.repo, "echo not like this; exit 1");
    let ended = ask_within(&scene.connect(), &scene.repo, commit("f"), WAIT).unwrap();
    let failure = ended.failure().unwrap();
    assert_eq!(failure.code, "git_failed");
    assert!(failure.message.contains("not like this"));
    assert!(
        failure
            .message
            .contains(&format!("backup {}", ended.backup.unwrap()))
    );
}

#[test]
fn another_program_s_index_lock_is_left_alone() {
    let scene = Scene::new(Some(Policy::Allow));
    scene.repo.write(".git/index.lock", "theirs");
    let ended = ask_within(&scene.connect(), &scene.repo, stage("f"), WAIT).unwrap();
    assert_eq!(ended.failure().unwrap().code, "busy");
    assert_eq!(scene.repo.read(".git/index.lock"), b"theirs");
}
