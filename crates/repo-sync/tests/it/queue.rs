use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use gitward_core_git::Cancel;
use gitward_repo_sync::Language::English;
use gitward_repo_sync::{Mirrors, Options, Skip, Stage, Status, StopSyncs, SyncRepos, UpdateRepo};
use gitward_store::StateDir;
use gitward_testkit::TestRepo;

use crate::Rig;

fn second_process(rig: &Rig) -> Mirrors {
    let options = Options {
        base_dir: rig.mirrors.base_dir().unwrap(),
        remotes: rig.remotes.clone(),
        ..Options::default()
    };
    Mirrors::open(
        &StateDir::at(rig.source.sandbox().state()).unwrap(),
        options,
    )
    .unwrap()
}

#[test]
fn a_batch_reports_what_it_skips() {
    let rig = Rig::new();
    rig.mirrors
        .import(
            r#"{"version": 1, "repos": [{"name": "bare"}]}"#,
            "test",
            English,
        )
        .unwrap();
    let skips = |request| {
        let started = rig.mirrors.start_syncs(&request, "test", English).unwrap();
        rig.mirrors
            .follow(&[], English, &Cancel::default(), |_| {})
            .unwrap();
        Vec::from_iter(started.results.iter().map(|result| result.skip))
    };
    let ids = Some(["r", "R", "bare", "nobody"].map(String::from).into());
    assert_eq!(
        skips(SyncRepos {
            ids,
            ..SyncRepos::default()
        }),
        [None, Some(Skip::Incomplete), Some(Skip::Unknown)]
    );
    assert_eq!(
        skips(SyncRepos {
            days: Some(1),
            ..SyncRepos::default()
        }),
        [Some(Skip::Incomplete)]
    );
    assert_eq!(
        skips(SyncRepos {
            days: Some(0),
            ..SyncRepos::default()
        }),
        [Some(Skip::Incomplete), None]
    );
    rig.mirrors.finish();
}

#[test]
fn another_process_stops_running_and_queued_syncs() {
    let rig = Rig::with(TestRepo::base(), |options| options.jobs = 1);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/a", silent.local_addr().unwrap());
    rig.add("a", url, rig.at("a.git").path()).unwrap();
    rig.mirrors
        .start_syncs(&SyncRepos::default(), "test", English)
        .unwrap();
    let _connection = silent.accept().unwrap();

    let other = second_process(&rig);
    let stages =
        |mirrors: &Mirrors| Vec::from_iter(mirrors.progress().unwrap().iter().map(|one| one.stage));
    assert_eq!(stages(&rig.mirrors), [Stage::Comparing, Stage::Queued]);
    assert_eq!(stages(&other), [Stage::Elsewhere, Stage::Queued]);
    assert!(!other.start_sync("a", "test").unwrap());
    let rename = UpdateRepo {
        id: "a".into(),
        name: Some("b".into()),
        ..UpdateRepo::default()
    };
    assert_eq!(
        other.update(&rename, "test", English).unwrap_err().code(),
        "not_ready"
    );

    assert_eq!(
        other.stop(&StopSyncs::default(), "test").unwrap().stopped,
        2
    );
    assert!(
        rig.repos()
            .iter()
            .all(|repo| repo.last.status == Status::Stopped)
    );
    rig.sync_succeeds();
}

#[test]
fn the_schedule_announces_each_failure_once() {
    static NOTIFIED: AtomicUsize = AtomicUsize::new(0);
    let rig = Rig::with(TestRepo::base(), |options| {
        options.notify = |_, _| _ = NOTIFIED.fetch_add(1, Ordering::Relaxed);
    });
    let (cancel, away, mut counts) = (Cancel::default(), rig.at("away"), Vec::new());
    rig.mirrors
        .run_schedule(Duration::from_millis(1), &cancel, |round| {
            round.unwrap();
            counts.push(NOTIFIED.load(Ordering::Relaxed));
            match counts.len() {
                1 | 4 => std::fs::rename(rig.source.path(), away.path()).unwrap(),
                3 => std::fs::rename(away.path(), rig.source.path()).unwrap(),
                5 => cancel.cancel(),
                _ => {}
            }
        });
    assert_eq!(counts, [0, 1, 1, 1, 2]);
}
