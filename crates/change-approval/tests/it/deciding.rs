use gitward_change_approval::MOST_OPEN_REQUESTS;

use crate::*;

#[test]
fn an_approved_change_runs_once() {
    let scene = Scene::new(None);
    let (agent, person) = (scene.connect(), scene.connect());
    let events = scene.app.subscribe();
    let id = ask(&agent, &scene.repo, commit("f"));

    let [shown] = &person.pending().unwrap()[..] else {
        panic!("one request waits")
    };
    assert_eq!((&shown.id, shown.branch.as_deref()), (&id, Some("main")));
    assert_eq!(shown.worktree, scene.repo.path());
    assert!(shown.preview.patch.contains("+edited"));

    let outcome = person.approve(&id).unwrap();
    assert_eq!(outcome.head, Some(scene.repo.git(&["rev-parse", "HEAD"])));
    assert_eq!(person.approve(&id).unwrap_err().code(), "not_pending");
    assert_eq!(scene.repo.git(&["rev-list", "--count", "HEAD"]), "2");
    let states: Vec<_> = events.try_iter().map(|it| it.state.name()).collect();
    assert_eq!(states, ["pending", "running", "done"]);
    let past = scene.app.records().history(10).unwrap().remove(0);
    assert_eq!(
        (past.state.name(), past.backup),
        ("done", Some(outcome.backup))
    );
}

#[test]
fn an_approval_holds_only_for_what_was_shown() {
    let scene = Scene::new(None);
    let agent = scene.connect();
    let id = ask(&agent, &scene.repo, stage("f"));
    scene.repo.write("f", "edited again\n");
    assert_eq!(agent.approve(&id).unwrap_err().code(), "stale");
    assert_eq!(staged(&scene.repo), "");

    let superseded = ask(&agent, &scene.repo, stage("f"));
    scene.repo.write("f", "and once more\n");
    let id = ask(&agent, &scene.repo, stage("f"));
    assert_eq!(scene.state_of(&superseded), "stale");
    scene.repo.write("unrelated", "x");
    agent.approve(&id).unwrap();
    assert_eq!(staged(&scene.repo), "f");
}

#[test]
fn nobody_is_asked_about_a_change_that_would_do_nothing() {
    let scene = Scene::new(None);
    let events = scene.app.subscribe();
    let empty = Action::Commit(CommitRequest {
        message: "m".into(),
        paths: vec![],
    });
    assert!(ask_within(&scene.connect(), &scene.repo, empty, WAIT).is_err());
    assert!(events.try_recv().is_err());
}

#[test]
fn a_request_is_shared_and_lasts_until_all_have_left() {
    let scene = Scene::new(None);
    let (first, second) = (scene.connect(), scene.connect());
    let id = ask(&first, &scene.repo, stage("f"));
    assert_eq!(ask(&first, &scene.repo, stage("f")), id);
    assert_eq!(ask(&second, &scene.repo, stage("f")), id);
    first.leave();
    assert_eq!(first.pending().unwrap().len(), 1);
    drop(second);
    assert_eq!(scene.end_of(&id), "withdrawn");
}

#[test]
fn cancelling_withdraws() {
    let scene = Scene::new(None);
    let (agent, cancel, events) = (scene.connect(), Cancel::default(), scene.app.subscribe());
    std::thread::scope(|threads| {
        let call = threads.spawn(|| agent.ask(proposal(&scene.repo, stage("f")), WAIT, &cancel));
        let id = events.recv_timeout(WAIT).unwrap().id;
        cancel.cancel();
        assert_eq!(call.join().unwrap().unwrap_err().code(), "cancelled");
        assert_eq!(scene.end_of(&id), "withdrawn");
    });
}

#[test]
fn an_hour_covers_one_connection_in_one_worktree() {
    let scene = Scene::new(None);
    let linked = scene.worktree("linked");
    let (trusted, other) = (scene.connect(), scene.connect());
    for name in ["a", "b", "c"] {
        scene.repo.write(name, name);
    }
    let first = ask(&trusted, &scene.repo, stage("f"));
    let waiting = ask(&trusted, &scene.repo, stage("a"));
    scene.app.approve_for_an_hour(&first).unwrap();
    assert_eq!([scene.end_of(&first), scene.end_of(&waiting)], ["done"; 2]);
    assert_done(ask_within(&trusted, &scene.repo, stage("b"), WAIT));

    assert_eq!(
        scene.state_of(&ask(&trusted, &linked, stage("f"))),
        "pending"
    );
    assert_eq!(
        scene.state_of(&ask(&other, &scene.repo, stage("c"))),
        "pending"
    );

    scene.repo.commit_all("ours");
    linked.commit_all("theirs");
    scene.repo.try_git(&["merge", "linked"]);
    assert_eq!(
        scene.state_of(&ask(&trusted, &scene.repo, Action::Abort)),
        "pending"
    );
}

#[test]
fn open_requests_are_limited() {
    let scene = Scene::new(None);
    let agent = scene.connect();
    let ask_for = |number: usize| {
        let commit = CommitRequest {
            message: number.to_string(),
            paths: vec!["f".into()],
        };
        ask_within(&agent, &scene.repo, Action::Commit(commit), Duration::ZERO)
    };
    let ids: Vec<_> = (0..MOST_OPEN_REQUESTS)
        .map(|it| ask_for(it).unwrap().id)
        .collect();
    assert_eq!(ask_for(MOST_OPEN_REQUESTS).unwrap_err().code(), "busy");
    agent.decline(&ids[0], None).unwrap();
    ask_for(MOST_OPEN_REQUESTS).unwrap();
}

#[test]
fn a_huge_request_is_refused_and_the_connection_goes_on() {
    let scene = Scene::new(None);
    let agent = scene.connect();
    let refused = ask_within(&agent, &scene.repo, stage(&"x".repeat(33 << 20)), WAIT);
    assert_eq!(refused.unwrap_err().code(), "too_large");
    assert_eq!(agent.pending().unwrap(), []);
}
