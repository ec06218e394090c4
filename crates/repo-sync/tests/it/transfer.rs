//! Faults, refusals and size limits, on real servers.

use std::time::Duration;

use gitward_testkit::{GitDaemon, GitHttp, Response, TestRepo};

use crate::{Rig, refs};

/// A rig whose only target is `remote.git`, at the URL that `url` gives.
fn rig_with<S>(serve: impl Fn(&TestRepo) -> S, url: fn(&S, &str) -> String) -> (Rig, TestRepo, S) {
    let rig = Rig::with(TestRepo::base(), |options| {
        options.remotes.timeouts.backoff = Duration::from_millis(1);
    });
    let remote = TestRepo::init(rig.source.sandbox(), "remote.git", &["--bare"]);
    let server = serve(&remote);
    (rig.add("r", rig.source.path(), url(&server, "remote.git"))).unwrap();
    (rig.mirrors
        .allow_target(&"127.0.0.1".parse().unwrap(), "test"))
    .unwrap();
    (rig, remote, server)
}

fn over_http() -> (Rig, TestRepo, GitHttp) {
    let serve = |repo: &TestRepo| {
        let server = GitHttp::start(repo.sandbox());
        server.require_login("u", "SECRET");
        server
    };
    rig_with(serve, GitHttp::url)
}

fn over_daemon() -> (Rig, TestRepo, GitDaemon) {
    rig_with(|repo| GitDaemon::start(repo.sandbox()), GitDaemon::url)
}

/// Commits files that each compress to about 40 KB.
fn commit_noise(repo: &TestRepo, seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let noise: String = (0..53_000).map(|_| random.alphanumeric()).collect();
        repo.commit_file(&format!("noise{seed}"), &noise, "noise");
    }
}

fn add_branches(repo: &TestRepo, count: usize) {
    let tip = repo.git(&["rev-parse", "HEAD"]);
    let lines = (0..count).map(|n| format!("{} refs/heads/b{n}\n", tip.trim()));
    repo.write(".git/packed-refs", lines.collect::<String>());
}

#[cfg(unix)]
fn pre_receive(remote: &TestRepo, script: &str) {
    use std::os::unix::fs::PermissionsExt;

    remote.write("hooks/pre-receive", format!("#!/bin/sh\n{script}\n"));
    let executable = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(remote.path().join("hooks/pre-receive"), executable).unwrap();
}

#[cfg(unix)]
#[test]
fn a_stalled_push_times_out_and_a_slow_one_does_not() {
    let rig = Rig::with(TestRepo::base(), |options| {
        options.remotes.timeouts.stall = Duration::from_secs(3);
    });
    rig.sync_succeeds();
    pre_receive(
        &rig.target,
        "for n in 1 2 3 4 5 6 7 8; do echo $n; sleep 0.5; done",
    );
    rig.source.commit_file("f", "slow", "slow");
    rig.sync_succeeds();
    pre_receive(&rig.target, "sleep 60");
    rig.source.commit_file("f", "stalled", "stalled");
    rig.sync_fails_saying(&["timed out"]);
}

#[test]
fn passing_faults_are_retried_and_refusals_are_not() {
    let (rig, remote, server) = over_http();
    server.fail_next(2, 500);
    server.fail_next_to("git-receive-pack", 2, 503);
    rig.sync_succeeds();
    assert_eq!(refs(&remote), refs(&rig.source));

    for (status, words) in [(403, "403"), (404, "not found")] {
        server.fail_next(1, status);
        rig.sync_fails_saying(&[words]);
    }
}

#[test]
fn a_source_with_a_password_is_fetched_despite_faults() {
    let (rig, remote, server) = over_http();
    (rig.add("r", server.url("repo"), server.url("remote.git"))).unwrap();
    server.fail_next_to("git-upload-pack", 2, 502);
    rig.sync_succeeds();
    assert_eq!(refs(&remote), refs(&rig.source));
}

#[test]
fn an_unchanged_target_costs_one_request() {
    let (rig, remote, server) = over_http();
    rig.sync_succeeds();
    let before = server.requests();
    rig.sync_succeeds();
    let logs_in_at_once = remote.git(&["help", "--config"]).contains("proactiveAuth");
    assert_eq!(
        server.requests() - before,
        if logs_in_at_once { 1 } else { 2 }
    );
}

#[test]
fn an_http_url_that_the_user_rewrites_is_followed() {
    let (rig, remote, server) = over_http();
    let daemon = GitDaemon::start(remote.sandbox());
    let key = format!("url.{}.insteadOf", daemon.url(""));
    remote.git(&[
        "config",
        "--global",
        &key,
        &format!("http://{}/", server.address()),
    ]);
    add_branches(&rig.source, 100);
    rig.sync_succeeds();
    assert_eq!(refs(&remote), refs(&rig.source));
}

#[test]
fn a_push_over_the_size_limit_goes_in_slices() {
    let (rig, remote, _daemon) = over_daemon();
    remote.git(&["config", "receive.maxInputSize", "100000"]);
    commit_noise(&rig.source, 0..4);
    rig.source.git(&["tag", "--annotate", "--message=v1", "v1"]);
    rig.sync_succeeds();
    assert_eq!(refs(&remote), refs(&rig.source));

    rig.source.git(&["checkout", "--quiet", "--detach"]);
    commit_noise(&rig.source, 4..9);
    rig.source.git(&["checkout", "--quiet", "main"]);
    rig.source
        .git(&["merge", "--no-ff", "--message=merge", "HEAD@{1}"]);
    rig.sync_succeeds();
    assert_eq!(refs(&remote), refs(&rig.source));
}

#[test]
fn http_413_is_sliced_until_one_commit_is_too_large() {
    let (rig, remote, server) = over_http();
    let limit = |bytes: usize| {
        server.route(move |request| {
            (request.body.len() > bytes).then(|| Response::new(413, "text/plain", ""))
        });
    };
    limit(100_000);
    commit_noise(&rig.source, 0..6);
    rig.sync_succeeds();
    assert_eq!(refs(&remote), refs(&rig.source));

    limit(10_000);
    commit_noise(&rig.source, 6..7);
    rig.sync_fails_saying(&["refs/heads/main", "413"]);
}

#[cfg(unix)]
#[test]
fn a_hook_that_refuses_a_whole_push_stops_only_the_ref_at_fault() {
    let (rig, remote, _server) = over_http();
    pre_receive(
        &remote,
        "if grep -q 'heads/b7$'; then echo frozen; exit 1; fi",
    );
    add_branches(&rig.source, 100);
    rig.sync_fails_saying(&["refs/heads/b7", "frozen"]);
    rig.source.git(&["branch", "--delete", "b7"]);
    assert_eq!(refs(&remote), refs(&rig.source));
}

#[test]
fn many_refs_are_created_and_advanced() {
    let ((first, by_http, _server), (second, by_daemon, _daemon)) = (over_http(), over_daemon());
    for (rig, remote) in [(first, by_http), (second, by_daemon)] {
        for round in ["one", "two"] {
            rig.source.commit_file("f", round, round);
            add_branches(&rig.source, 200);
            rig.sync_succeeds();
            assert_eq!(refs(&remote), refs(&rig.source));
        }
    }
}

#[test]
fn many_refs_are_deleted_in_one_transaction_and_kept() {
    let ((first, by_http, _server), (second, by_daemon, _daemon)) = (over_http(), over_daemon());
    let count = gitward_testkit::effort(70, 10_000);
    for (rig, remote) in [(first, by_http), (second, by_daemon)] {
        add_branches(&rig.source, 2 * count);
        rig.sync_succeeds();
        remote.git(&["pack-refs", "--all"]);
        remote.git(&["branch", "theirs", "main"]);
        #[cfg(unix)]
        let hooks = {
            let hook = remote
                .sandbox()
                .stand_in("reference-transaction", "cat >/dev/null");
            remote.git(&[
                "config",
                "core.hooksPath",
                hook.parent().unwrap().to_str().unwrap(),
            ]);
            || remote.sandbox().calls("reference-transaction").len()
        };
        add_branches(&rig.source, count);
        rig.sync_succeeds();
        #[cfg(unix)]
        assert!((1..10).contains(&hooks()), "{} calls", hooks());
        remote.git(&["branch", "--delete", "theirs"]);
        assert_eq!(refs(&remote), refs(&rig.source));
        assert_eq!(rig.mirrors.kept("r").unwrap().len(), count);
    }
}

#[cfg(unix)]
#[test]
fn one_refused_deletion_among_many_stops_no_other() {
    let ((first, by_http, _server), (second, by_daemon, _daemon)) = (over_http(), over_daemon());
    for (rig, remote) in [(first, by_http), (second, by_daemon)] {
        add_branches(&rig.source, 140);
        rig.sync_succeeds();
        pre_receive(
            &remote,
            "if grep -q 'heads/b99$'; then echo frozen; exit 1; fi",
        );
        add_branches(&rig.source, 70);
        rig.sync_fails_saying(&["refs/heads/b99", "frozen"]);
        remote.git(&["branch", "--delete", "b99"]);
        assert_eq!(refs(&remote), refs(&rig.source));
    }
}

#[test]
fn a_ref_that_has_moved_is_not_deleted_among_many() {
    use gitward_core_git::mirror::{RefUpdate, Relay, RemoteUrl};

    let (rig, by_http, server) = over_http();
    let tip = rig.source.git(&["rev-parse", "HEAD"]).parse().unwrap();
    add_branches(&rig.source, 100);
    rig.sync_succeeds();
    let lock = gitward_host::FileLock::acquire(rig.at("lock").path()).unwrap();
    let relay = Relay::open(&rig.remotes, &lock, rig.at("base/r").path(), tip).unwrap();
    let deletions = Vec::from_iter((0..100).map(|n| RefUpdate {
        name: format!("refs/heads/b{n}").into(),
        lease: Some(tip),
        new: None,
    }));
    let folder = rig.target.path().display().to_string();
    for (remote, url) in [(&by_http, server.url("remote.git")), (&rig.target, folder)] {
        let theirs = remote.git(&["commit-tree", "-m", "theirs", "main^{tree}"]);
        remote.git(&["update-ref", "refs/heads/b5", &theirs]);
        let report = relay.push(&RemoteUrl::parse(&url).unwrap(), &deletions);
        assert_eq!((report.accepted.len(), report.rejected.len()), (99, 1));
        assert!(!report.explanation.contains("packed-refs"), "{report:?}");
        assert_eq!(remote.git(&["branch"]), "  b5\n* main");
    }
}
