use std::fs;

use gitward_testkit::{GitHttp, TestRepo};

use crate::{add, assert_mirrored, bare, command, listing, path, run, stdout};

#[test]
fn one_failure_fails_sync_and_check_but_stops_no_other() {
    let source = TestRepo::base();
    let [good, broken] = ["good", "broken"].map(|name| add(&source, name));
    assert_eq!(run(&source, &["check"]).0, 1);
    assert!(stdout(&source, &["sync", "--dry-run"]).contains("refs/heads/main"));
    assert_eq!(good.git(&["for-each-ref"]), "");
    stdout(&source, &["sync"]);
    stdout(&source, &["check"]);

    fs::remove_dir_all(broken.path()).unwrap();
    source.commit_file("f", "more", "more");
    assert!(!stdout(&source, &["sync", "--days", "1"]).contains("good"));
    for args in [&["sync", "--jobs", "1"][..], &["check"]] {
        let (code, printed) = run(&source, args);
        assert!(code == 1 && printed.contains("broken"), "{printed}");
    }
    assert_mirrored(&source, &good);
    stdout(&source, &["remove", "broken"]);
    stdout(&source, &["check"]);
}

#[test]
fn adding_takes_all_targets_or_none() {
    let source = TestRepo::base();
    let [one, two] = ["one", "two"].map(|name| bare(&source, name));
    let add = |last| run(&source, &["add", "r", path(&source), path(&one), last]).0;
    assert_eq!(add(path(&source)), 1);
    assert!(listing(&source, &["list"])[0].is_null());
    assert_eq!(add(path(&two)), 0);
    assert_eq!(
        listing(&source, &["list"])[0]["targets"][1]["remote"],
        "backup-2"
    );

    stdout(
        &source,
        &[
            "update",
            "r",
            "--name",
            "s",
            "--target",
            "spare",
            path(&two),
        ],
    );
    let repo = listing(&source, &["list"])[0].take();
    assert!(
        repo["name"] == "s" && repo["targets"][1].is_null(),
        "{repo}"
    );
    assert_eq!(repo["targets"][0]["url"], path(&two));
}

#[test]
fn an_overwritten_tip_is_kept_restored_and_dropped() {
    let source = TestRepo::base();
    let target = add(&source, "r");
    stdout(&source, &["sync"]);
    let stray = target.git(&["commit-tree", "-p", "main", "-m", "stray", "main^{tree}"]);
    target.git(&["update-ref", "refs/heads/main", &stray]);
    source.commit_file("f", "more", "more");
    assert_eq!(run(&source, &["sync"]).0, 1);
    stdout(&source, &["sync", "r", "--overwrite"]);
    assert_mirrored(&source, &target);

    let kept = listing(&source, &["kept", "r"]);
    let name = kept[0]["ref"].as_str().unwrap();
    stdout(&source, &["restore", "r", name, "--to", path(&source)]);
    assert_ne!(source.git(&["branch", "--points-at", &stray]), "");
    stdout(&source, &["kept", "r", "--drop", name]);
    assert!(listing(&source, &["kept", "r"])[0].is_null());
}

#[test]
fn discovered_repositories_are_exported_and_imported() {
    let source = TestRepo::base();
    let root = source.sandbox().root().to_str().unwrap();
    source.git(&["clone", "--quiet", ".", &format!("{root}/code/team/notes")]);
    let (code, template) = (format!("{root}/code"), format!("{root}/{{name}}.git"));
    stdout(
        &source,
        &["discover", &code, "--depth", "2", "--target", &template],
    );
    let exported = stdout(&source, &["export"]);

    let elsewhere = TestRepo::empty();
    elsewhere.write(
        "saved",
        format!("\u{feff}{}", exported.replace('\n', "\r\n")),
    );
    stdout(
        &elsewhere,
        &["import", &format!("{}/saved", path(&elsewhere))],
    );
    stdout(&elsewhere, &["sync", "notes"]);
    let target = TestRepo::at(source.sandbox(), format!("{root}/notes.git"));
    assert_mirrored(&source, &target);
}

#[test]
fn a_person_needs_no_consent_and_their_password_is_never_shown() {
    let source = TestRepo::base();
    let target = bare(&source, "t");
    let server = GitHttp::start(source.sandbox());
    server.require_login("me", "SECRET");
    let url = &server.url("t.git");
    let flag = &format!("--jobs={url}");
    let mut printed = stdout(&source, &["add", "r", path(&source), url]);
    for args in [
        &["sync"][..],
        &["sync", "--dry-run"],
        &["list"],
        &["logs"],
        &["export"],
    ] {
        printed += &stdout(&source, args);
    }
    assert_mirrored(&source, &target);
    for mistake in [
        &[url.as_str()][..],
        &["list", url],
        &["sync", url],
        &["sync", flag],
        &["add", url, url, url],
        &["remove", url],
        &["import", url],
        &["discover", url],
        &["kept", "r", "--drop", url],
        &["restore", "r", url, "--to", url],
        &["mcp", "grs_SECRET"],
    ] {
        let (code, complaint) = run(&source, mistake);
        assert_ne!(code, 0, "{mistake:?}");
        printed += &complaint;
    }
    assert!(!printed.contains("SECRET"), "{printed}");
}

#[test]
fn the_language_follows_the_variable_and_then_the_system() {
    let source = TestRepo::base();
    add(&source, "r");
    for (chosen, system, is_english) in [
        ("", "zh_CN.UTF-8", false),
        ("en", "zh_CN", true),
        ("zh", "C", false),
        ("", "C", true),
    ] {
        for args in [&["list"][..], &["sync", "--help"]] {
            let mut command = command(&source, args);
            command
                .env("GIT_REPO_SYNC_LANG", chosen)
                .env("LC_ALL", system);
            assert_eq!(command.output().unwrap().stdout.is_ascii(), is_english);
        }
    }
}

#[test]
fn a_forges_private_refs_stay_behind() {
    let source = TestRepo::base();
    let target = add(&source, "r");
    source.git(&["update-ref", "refs/pull/1/head", "HEAD"]);
    target.git(&["config", "receive.hideRefs", "refs/pull"]);
    stdout(&source, &["sync"]);
    let refs = target.git(&["for-each-ref", "--format=%(refname)"]);
    assert_eq!(refs, "refs/heads/main");
}
