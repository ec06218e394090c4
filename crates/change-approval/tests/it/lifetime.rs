use gitward_change_approval::Records;

use crate::*;

#[test]
fn a_state_folder_has_one_app_at_a_time() {
    let scene = Scene::new(None);
    let start = || App::start(&scene.state, options(&scene.repo));
    assert_eq!(start().err().unwrap().code(), "already_running");
    assert_eq!(scene.connect().pending().unwrap(), []);
    scene.app.shutdown();
    let stopped = AppClient::connect(scene.state.path());
    assert_eq!(stopped.err().unwrap().code(), "app_not_running");
    start().unwrap();
}

#[test]
fn a_deep_state_folder_works() {
    let repo = TestRepo::base();
    let state = StateDir::at(repo.sandbox().root().join("deep".repeat(50))).unwrap();
    let app = App::start(&state, options(&repo)).unwrap();
    assert_eq!(
        AppClient::connect(state.path()).unwrap().pending().unwrap(),
        []
    );
    drop(app);
    let stopped = AppClient::connect(state.path());
    assert_eq!(stopped.err().unwrap().code(), "app_not_running");
}

#[test]
fn a_request_expires() {
    let scene = Scene::new(None);
    scene.app.shutdown();
    let brief = AppOptions {
        expire_after: Duration::from_millis(50),
        ..options(&scene.repo)
    };
    let _app = App::start(&scene.state, brief).unwrap();
    let ended = ask_within(&scene.connect(), &scene.repo, stage("f"), WAIT);
    assert_eq!(ended.unwrap().state, State::Expired);
}

#[test]
fn stopping_answers_those_who_wait() {
    let scene = Scene::new(None);
    let (agent, events) = (scene.connect(), scene.app.subscribe());
    std::thread::scope(|threads| {
        let call = threads.spawn(|| ask_within(&agent, &scene.repo, stage("f"), WAIT));
        events.recv_timeout(WAIT).unwrap();
        scene.app.shutdown();
        assert_eq!(call.join().unwrap().unwrap_err().code(), "app_not_running");
    });
    let rest: Vec<_> = events.iter().map(|it| it.state).collect();
    assert_eq!(rest, [State::Interrupted { begun: false }]);
}

/// A copy of a running app's folder is what a crash leaves.
#[test]
fn what_a_crash_left_open_never_runs() {
    let scene = Scene::new(None);
    let agent = scene.connect();
    let id = ask(&agent, &scene.repo, stage("f"));
    let crashed = StateDir::at(scene.repo.sandbox().root().join("crashed")).unwrap();
    for name in ["approval/approval.db", "approval/approval.db-wal"] {
        std::fs::copy(scene.state.path().join(name), crashed.file(name).unwrap()).unwrap();
    }
    #[cfg(unix)]
    std::os::unix::net::UnixListener::bind(crashed.path().join("approval/app.sock")).unwrap();

    let interrupted = State::Interrupted { begun: false };
    let history = Records::open(&crashed).unwrap().history(1).unwrap();
    assert_eq!(history[0].state, interrupted);
    let app = App::start(&crashed, options(&scene.repo)).unwrap();
    assert_eq!(app.request(&id).unwrap().state, interrupted);
    assert_eq!(app.approve(&id).unwrap_err().code(), "not_pending");
}

#[cfg(unix)]
#[test]
fn the_socket_is_private_and_names_another_release() {
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::fs::PermissionsExt;

    let scene = Scene::new(None);
    let path = scene.state.path().join("approval/app.sock");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    let mut socket = std::os::unix::net::UnixStream::connect(path).unwrap();
    writeln!(socket, r#"{{"version":0,"number":7,"call":"pending"}}"#).unwrap();
    let reply = BufReader::new(socket).lines().next().unwrap().unwrap();
    assert!(reply.contains("version_mismatch"), "{reply}");
}
