use std::fs;
use std::time::Duration;

use gitward_testkit::{GitHttp, Response, TestRepo};

use super::server::offer_lfs;
use super::{SPREAD, bring_back, commit, holds, oid, pointer, spread, tracking};
use crate::{Rig, refs};

/// Content all over history, and a server with a password. `None` without git-lfs.
fn served() -> Option<(Rig, GitHttp)> {
    let rig = tracking();
    spread(&rig.source);
    let server = allowed_server(&rig);
    (rig.source.sandbox().has_program("git-lfs")).then_some((rig, server))
}

fn allowed_server(rig: &Rig) -> GitHttp {
    let server = GitHttp::start(rig.source.sandbox());
    server.require_login("u", "SECRET");
    let host = server.address().to_string().parse().unwrap();
    rig.mirrors.allow_target(&host, "test").unwrap();
    server
}

fn add_target(rig: &Rig, server: &GitHttp) -> TestRepo {
    let target = TestRepo::init(rig.source.sandbox(), "far.git", &["--bare"]);
    rig.add("r", rig.source.path(), server.url("far.git"))
        .unwrap();
    target
}

/// Makes a copy of the source on `server` the source.
fn serve_source(rig: &Rig, server: &GitHttp) {
    let copy = rig.at("from.git");
    rig.source
        .git(&["clone", "--mirror", ".", copy.path().to_str().unwrap()]);
    rig.add("r", server.url("from.git"), rig.target.path())
        .unwrap();
}

#[test]
fn content_goes_only_where_the_urls_say_and_comes_back_by_the_manual() {
    let Some((rig, server)) = served() else {
        return;
    };
    let elsewhere = GitHttp::start(rig.source.sandbox());
    let decoy = elsewhere.url("x.git/info/lfs");
    let settings = format!("[lfs]\nurl = {decoy}\npushurl = {decoy}\n");
    rig.source.commit_file(".lfsconfig", settings, "redirect");
    let (from, to) = (
        offer_lfs(&server, "from.git"),
        offer_lfs(&server, "far.git"),
    );
    from.lock().objects = SPREAD.map(|content| (oid(content), content.into())).into();
    add_target(&rig, &server);
    serve_source(&rig, &server);

    rig.sync_succeeds();
    assert_eq!(to.lock().objects, from.lock().objects);
    assert!(SPREAD.iter().all(|content| holds(&rig.target, content)));
    let requests = || from.lock().requests + to.lock().requests;
    let before = requests();
    rig.sync_succeeds();
    assert_eq!(requests(), before);
    let relay = rig.at("base/r");
    assert!(
        !String::from_utf8(relay.read("config"))
            .unwrap()
            .contains("SECRET")
    );
    assert!(!relay.path().join("hooks/pre-push").exists());

    bring_back(rig, &server.url("far.git"));
    assert_eq!(elsewhere.requests(), 0);
}

#[test]
fn a_global_lfs_url_does_not_divert_a_target() {
    let Some((rig, server)) = served() else {
        return;
    };
    let elsewhere = GitHttp::start(rig.source.sandbox());
    rig.source
        .git(&["config", "--global", "lfs.url", &elsewhere.url("lfs")]);
    let lfs = offer_lfs(&server, "far.git");
    add_target(&rig, &server);
    rig.sync_succeeds();
    assert_eq!(lfs.lock().objects.len(), SPREAD.len());
    assert_eq!(elsewhere.requests(), 0);
}

#[test]
fn a_target_without_lfs_gets_the_refs_that_need_none() {
    let Some((rig, server)) = served() else {
        return;
    };
    rig.source.git(&["branch", "plain", "main~2"]);
    let target = add_target(&rig, &server);
    server.fail_next_to("/batch", usize::MAX, 404);
    rig.sync_fails_saying(&["does not offer Git LFS", "refs/heads/side", "refs/tags/v1"]);
    assert_eq!(
        target
            .git(&["for-each-ref", "--format=%(refname:short)"])
            .trim(),
        "plain"
    );

    let lfs = offer_lfs(&server, "far.git");
    rig.sync_succeeds();
    assert_eq!(refs(&target), refs(&rig.source));
    assert_eq!(lfs.lock().objects.len(), SPREAD.len());
}

#[test]
fn a_refused_object_keeps_back_only_the_refs_that_need_it() {
    let Some((rig, server)) = served() else {
        return;
    };
    let target = add_target(&rig, &server);
    offer_lfs(&server, "far.git").lock().too_large = Some(oid(SPREAD[1]));
    rig.sync_fails_saying(&["too large", &oid(SPREAD[1]), "refs/heads/side"]);
    let names = target.git(&["for-each-ref", "--format=%(refname:short)"]);
    assert_eq!(Vec::from_iter(names.lines()), ["main", "v1"]);
}

#[test]
fn a_tip_is_not_let_go_until_its_content_is_kept() {
    let Some((rig, server)) = served() else {
        return;
    };
    let target = add_target(&rig, &server);
    let lfs = offer_lfs(&server, "far.git");
    rig.sync_succeeds();
    let relay = rig.at("base/r");
    for copy in [&relay, &rig.target] {
        fs::remove_dir_all(copy.path().join("lfs")).unwrap();
    }
    rig.source.git(&["branch", "-D", "side"]);
    server.fail_next_to("/batch", usize::MAX, 403);
    rig.sync_fails_saying(&["refs/heads/side"]);
    assert!(refs(&target).contains("refs/heads/side"));

    offer_lfs(&server, "far.git").lock().objects = lfs.lock().objects.clone();
    rig.sync_succeeds();
    assert!(holds(&relay, SPREAD[1]) && !refs(&target).contains("refs/heads/side"));
}

#[test]
fn passing_faults_are_retried() {
    let Some((rig, server)) = served() else {
        return;
    };
    add_target(&rig, &server);
    let lfs = offer_lfs(&server, "far.git");
    server.fail_next_to("/batch", 1, 500);
    server.fail_next_to("/batch", 1, 503);
    rig.sync_succeeds();
    assert_eq!(lfs.lock().objects.len(), SPREAD.len());
}

#[test]
fn a_silent_lfs_server_times_out() {
    let stall = Duration::from_secs(3);
    let rig = Rig::with(TestRepo::base(), |options| {
        options.remotes.timeouts.stall = stall
    });
    if !rig.source.sandbox().has_program("git-lfs") {
        return;
    }
    commit(&rig.source, "file", "content");
    let server = allowed_server(&rig);
    add_target(&rig, &server);
    server.route(move |request| {
        if request.path.ends_with("/batch") {
            std::thread::sleep(stall * 10);
        }
        None
    });
    rig.sync_fails_saying(&["could not be sent", "refs/heads/main"]);
}

#[test]
fn a_refusal_is_reported_without_the_password() {
    let Some((rig, server)) = served() else {
        return;
    };
    add_target(&rig, &server);
    server.route(|request| {
        let body = r#"{"message": "over quota for SECRET"}"#;
        let refusal = Response::new(403, "application/vnd.git-lfs+json", body);
        request.path.ends_with("/batch").then_some(refusal)
    });
    let repo = rig.sync_fails_saying(&["could not be sent", "over quota"]);
    assert!(!repo.last.message.unwrap().contains("SECRET"));
}

#[test]
fn a_source_that_fails_is_told_from_one_that_lacks_the_content() {
    let Some((rig, server)) = served() else {
        return;
    };
    rig.source
        .commit_file("fixture.txt", pointer("never stored"), "add");
    commit(&rig.source, "late.bin", "late");
    serve_source(&rig, &server);
    server.fail_next_to("/batch", usize::MAX, 403);
    rig.sync_fails_saying(&["could not be fetched", "refs/heads/main"]);
    assert_eq!(refs(&rig.target), "");

    let lfs = offer_lfs(&server, "from.git");
    lfs.lock().objects = SPREAD.map(|content| (oid(content), content.into())).into();
    let repo = rig.sync_fails_saying(&["late.bin", &oid("late")]);
    assert!(!repo.last.message.unwrap().contains("fixture"));
    assert_eq!(refs(&rig.target), refs(&rig.source));

    lfs.lock().objects.insert(oid("late"), "late".into());
    rig.sync_succeeds();
    assert!(holds(&rig.target, "late"));
}

#[cfg(unix)]
#[test]
fn only_a_network_remote_needs_the_program() {
    use gitward_core_git::git_program::GitProgram;

    let source = TestRepo::base();
    let bin = source.sandbox().root().join("bin");
    fs::create_dir(&bin).unwrap();
    let path = std::env::var_os("PATH").unwrap();
    let mut places = std::env::split_paths(&path).map(|folder| folder.join("git"));
    std::os::unix::fs::symlink(places.find(|git| git.is_file()).unwrap(), bin.join("git")).unwrap();
    let env = [
        source.sandbox().env(),
        vec![("PATH", bin), ("no_proxy", "*".into())],
    ]
    .concat();
    let rig = Rig::with(source, |options| {
        options.remotes.git = GitProgram::with_env(env)
    });
    commit(&rig.source, "file", "content");
    let server = allowed_server(&rig);
    add_target(&rig, &server);
    rig.sync_fails_saying(&["git-lfs is not installed"]);
    assert!(holds(&rig.target, "content"));
}
