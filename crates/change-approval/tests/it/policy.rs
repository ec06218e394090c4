use gitward_change_approval::{HISTORY_LENGTH, Records, Scope};

use crate::*;

fn scope(repo: &TestRepo) -> Scope {
    Scope::of(engine().open(repo.path()).unwrap().location())
}

#[test]
fn the_most_specific_policy_wins() {
    let scene = Scene::new(None);
    scene.app.shutdown();
    let records = Records::open(&scene.state).unwrap();
    let scopes = [
        Scope::Overall,
        scope(&scene.repo),
        scope(&scene.worktree("a")),
        scope(&scene.worktree("b")),
    ];
    let all = || {
        scopes
            .each_ref()
            .map(|it| records.policy(it).unwrap().name())
    };
    assert_eq!(all(), ["ask"; 4]);
    records.set_policy(&scopes[2], Policy::Ask).unwrap();
    records.set_policy(&scopes[1], Policy::Allow).unwrap();
    records.set_policy(&scopes[0], Policy::Off).unwrap();
    assert_eq!(all(), ["off", "allow", "ask", "allow"]);
}

#[test]
fn a_stored_policy_reaches_waiting_requests() {
    let scene = Scene::new(None);
    let (agent, linked) = (scene.connect(), scene.worktree("linked"));
    let records = Records::open(&scene.state).unwrap();
    let [here, there] = [&scene.repo, &linked].map(|repo| ask(&agent, repo, stage("f")));
    records.set_policy(&scope(&linked), Policy::Off).unwrap();
    assert_eq!(
        [scene.state_of(&here), scene.state_of(&there)],
        ["pending", "changes_off"]
    );
    records.set_policy(&Scope::Overall, Policy::Allow).unwrap();
    assert_eq!(scene.end_of(&here), "done");
    assert_eq!([staged(&scene.repo), staged(&linked)], ["f", ""]);
}

#[test]
fn a_policy_for_one_run_yields_to_restrictions_and_later_choices() {
    let scene = Scene::new(None);
    scene.app.shutdown();
    let records = Records::open(&scene.state).unwrap();
    let scopes = [
        Scope::Overall,
        scope(&scene.worktree("a")),
        scope(&scene.worktree("b")),
    ];
    for (scope, policy) in scopes.iter().zip([Policy::Off, Policy::Ask, Policy::Allow]) {
        records.set_policy(scope, policy).unwrap();
    }
    let run = |policy| {
        App::start(
            &scene.state,
            AppOptions {
                policy,
                ..options(&scene.repo)
            },
        )
        .unwrap()
    };
    let all = |app: &App| scopes.each_ref().map(|it| app.policy(it).unwrap().name());
    assert_eq!(all(&run(Some(Policy::Ask))), ["ask"; 3]);
    let app = run(Some(Policy::Allow));
    assert_eq!(all(&app), ["allow", "ask", "allow"]);
    assert_eq!(records.policy(&Scope::Overall).unwrap(), Policy::Off);
    records.set_policy(&Scope::Overall, Policy::Off).unwrap();
    assert_eq!(scene.connect().overall_policy().unwrap(), Policy::Off);
}

#[test]
fn racing_agents_are_never_stale_under_allow() {
    let scene = Scene::new(Some(Policy::Allow));
    std::thread::scope(|threads| {
        for name in ["a", "b", "c", "d", "e", "g"] {
            let scene = &scene;
            threads.spawn(move || {
                scene.repo.write(name, name);
                assert_done(ask_within(
                    &scene.connect(),
                    &scene.repo,
                    commit(name),
                    WAIT,
                ));
            });
        }
    });
    assert_eq!(scene.repo.git(&["rev-list", "--count", "HEAD"]), "7");
}

#[test]
fn the_history_is_bounded() {
    let scene = Scene::new(Some(Policy::Off));
    let (agent, proposal) = (scene.connect(), proposal(&scene.repo, stage("f")));
    let declined = |_| {
        agent
            .ask(proposal.clone(), WAIT, &Cancel::default())
            .unwrap()
    };
    let all: Vec<_> = (0..HISTORY_LENGTH + 5).map(declined).collect();
    let history = scene.app.records().history(usize::MAX).unwrap();
    assert_eq!(history.len(), HISTORY_LENGTH);
    assert_eq!(Some(&history[0].progress()), all.last());
    assert_eq!(history[0].state, State::ChangesOff);
}
