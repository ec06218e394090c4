//! `doctor`, `open` and `autostart`.

use std::fs;

use gitward_testkit::{Diagnosis, Terminal, TestRepo};

use crate::{add, command, run, stdout};

#[test]
fn doctor_explains_a_wrong_key_in_either_language_and_shows_none() {
    let source = TestRepo::base();
    let diagnose = |variables: &[(&str, &str)]| {
        Diagnosis::of(command(&source, &[]).envs(variables.iter().copied()))
    };
    assert!(diagnose(&[]).broken().is_empty());
    stdout(&source, &["connect", "cursor"]);
    let old = stdout(&source, &["key"]);
    let right = diagnose(&[("GIT_REPO_SYNC_API_KEY", &old)]);
    right.assert("cursor", "ok", &[]);
    right.assert("key", "ok", &[]);

    let new = format!("grs_{}", "7".repeat(32));
    fs::write(source.sandbox().state().join("sync/api-key"), &new).unwrap();
    let wrong = diagnose(&[("GIT_REPO_SYNC_API_KEY", &old)]);
    wrong.assert(
        "cursor",
        "broken",
        &["wrong API key", "sync-mcp connect cursor"],
    );
    wrong.assert("key", "broken", &["GIT_REPO_SYNC_API_KEY", "sync-mcp key"]);
    assert!(!wrong.printed.contains(&old) && !wrong.printed.contains(&new));
    let chinese = diagnose(&[("GIT_REPO_SYNC_LANG", "zh")]);
    chinese.assert("cursor", "broken", &["密钥不正确"]);
    chinese.assert("running", "warning", &["未在运行"]);

    stdout(&source, &["connect", "cursor"]);
    assert!(diagnose(&[]).broken().is_empty());
}

#[test]
fn doctor_asks_for_git_lfs_only_where_it_is_needed() {
    let source = TestRepo::base();
    let sandbox = source.sandbox();
    add(&source, "media");
    stdout(&source, &["sync"]);
    fs::create_dir_all(sandbox.home().join("repo/media/lfs/objects")).unwrap();
    sandbox.stand_in("git", r#"[ "$1" = version ] && echo git version 2.47.0"#);
    let diagnose = || Diagnosis::of(command(&source, &[]).env("PATH", sandbox.bin()));
    diagnose().assert("git-lfs", "ok", &["not installed"]);

    let path = crate::path(&source);
    stdout(
        &source,
        &["add", "media", path, "https://example.com/test/media.git"],
    );
    diagnose().assert("git-lfs", "broken", &["media", "Install git-lfs"]);
}

#[test]
fn open_needs_the_app() {
    let source = TestRepo::base();
    let (code, said) = run(&source, &["open"]);
    assert!(code == 1 && said.contains("`sync-mcp app`"), "{said}");

    let app = Terminal::start(command(&source, &["app"]));
    app.expect("Ready");
    let browser = source.sandbox().stand_in("browser", "");
    let opened = command(&source, &["open"]).env("BROWSER", browser).status();
    assert!(opened.unwrap().success());
    assert!(source.sandbox().calls("browser")[0][0].starts_with("http://127.0.0.1:"));
}

#[cfg(target_os = "linux")]
#[test]
fn autostart_carries_the_schedule_and_the_language() {
    let source = TestRepo::base();
    let sandbox = source.sandbox();
    let mut autostart = command(&source, &["autostart", "on", "--every", "6h"]);
    autostart
        .env("PATH", sandbox.bin())
        .env("GIT_REPO_SYNC_LANG", "zh");
    let said = String::from_utf8(autostart.output().unwrap().stdout).unwrap();
    assert!(said.contains("下次登录"), "{said}");
    assert!(said.contains("`sync-mcp app --every 6h`"), "{said}");
    let unit = sandbox
        .home()
        .join(".config/systemd/user/gitward-sync-mcp.service");
    let unit = fs::read_to_string(unit).unwrap();
    assert!(unit.contains(r#" "app" "--every" "6h""#) && unit.contains("GIT_REPO_SYNC_LANG=zh"));
}
