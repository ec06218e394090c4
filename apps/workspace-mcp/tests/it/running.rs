//! `doctor`, `open` and `autostart`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use gitward_testkit::{Diagnosis, TestRepo};

use crate::http::Served;
use crate::{command, command_in, printed, refusal};

fn diagnose(repo: &TestRepo) -> Diagnosis {
    Diagnosis::of(&mut command(repo, &[]))
}

#[test]
fn doctor_works_outside_a_repository_and_in_a_fresh_one() {
    let repo = TestRepo::base();
    let outside = Diagnosis::of(&mut command_in(&repo, &repo.sandbox().home(), &[]));
    outside.assert("git", "ok", &[]);
    outside.assert("workspace", "warning", &["-C DIR"]);

    let fresh = diagnose(&repo);
    assert!(outside.broken().is_empty() && fresh.broken().is_empty());
    fresh.assert("running", "warning", &["not running", " serve`"]);
    fresh.assert("permissions", "warning", &["permit worktrees"]);
}

#[test]
fn doctor_explains_a_stale_token_or_port_and_connect_mends_it() {
    let repo = TestRepo::base();
    let served = Served::start(&repo, &["--port", "0"]);
    printed(command(&repo, &["connect", "claude"]));
    let connected = diagnose(&repo);
    connected.assert("claude", "ok", &[".mcp.json"]);
    connected.assert("running", "ok", &[]);

    let (file, token) = (
        repo.path().join(".mcp.json"),
        printed(command(&repo, &["token"])),
    );
    let (good, stale) = (fs::read_to_string(&file).unwrap(), "5".repeat(64));
    let bad = good
        .replace(&token, &stale)
        .replace(&served.url, "http://127.0.0.1:1/mcp");
    fs::write(&file, &bad).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    let found = diagnose(&repo);
    found.assert(
        "claude",
        "broken",
        &[".mcp.json", "stale token", "connect claude"],
    );
    found.assert("claude", "broken", &["stale port", &served.url]);
    found.assert("claude", "broken", &["other users", "chmod 600"]);
    assert!(!found.printed.contains(&token) && !found.printed.contains(&stale));

    printed(command(&repo, &["connect", "claude"]));
    assert!(diagnose(&repo).broken().is_empty());

    // Written by hand, and committed.
    repo.commit_file(".cursor/mcp.json", &bad, "Add settings");
    let found = diagnose(&repo);
    found.assert("cursor", "broken", &["stale token"]);
    found.assert("cursor", "broken", &["git tracks it"]);
}

#[test]
fn open_finds_this_workspaces_console() {
    let repo = TestRepo::base();
    let browser = repo.sandbox().stand_in("browser", "");
    let open = |repo| {
        let mut open = command(repo, &["open"]);
        open.env("BROWSER", &browser);
        open
    };
    let served = Served::start(&repo, &["--port", "0"]);
    let console = served.console.clone();
    printed(open(&repo));
    let origin = |url: &str| url.split('?').next().unwrap().to_owned();
    assert_eq!(
        origin(&repo.sandbox().calls("browser")[0][0]),
        origin(&console)
    );
    let other = TestRepo::init(repo.sandbox(), "other", &[]);
    assert!(refusal(open(&other)).contains("other serve`"));
}

#[cfg(target_os = "linux")]
#[test]
fn each_workspace_has_a_service_which_can_be_removed_after_it() {
    let sandbox = gitward_testkit::Sandbox::new();
    sandbox.stand_in("systemctl", "");
    let repos = ["plain", "a \"b\" 5% $c"].map(|name| TestRepo::init(&sandbox, name, &[]));
    let autostart = |repo, switch| {
        let mut autostart = command(repo, &["autostart", switch]);
        autostart.env("PATH", sandbox.bin());
        printed(autostart);
    };
    let units = || -> Vec<String> {
        let wanted = sandbox
            .home()
            .join(".config/systemd/user/default.target.wants");
        let links = fs::read_dir(wanted).unwrap();
        links
            .map(|link| fs::read_to_string(link.unwrap().path()).unwrap())
            .collect()
    };
    repos.iter().for_each(|repo| autostart(repo, "on"));
    assert_eq!(units().len(), 2);

    fs::remove_dir_all(repos[0].path()).unwrap();
    autostart(&repos[0], "off");
    let [unit] = units().try_into().unwrap();
    assert!(unit.contains(r#"/a \"b\" 5%% $$c" "serve""#), "{unit}");
}
