//! `doctor`, `open`, `autostart` and `setup`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};

use gitward_testkit::{Diagnosis, McpClient, Opening, Terminal, TestRepo};
use serde_json::{Value, json};

use crate::approval_mcp;

/// The binary in the worktree, with only stand-ins on `PATH`.
pub fn isolated(repo: &TestRepo, args: &[&str]) -> Command {
    let mut command = approval_mcp(repo);
    command.args(args).current_dir(repo.path());
    command.env("PATH", repo.sandbox().bin());
    for name in [
        "BROWSER",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
    ] {
        command.env_remove(name);
    }
    command
}

pub fn said(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    said(&output)
}

pub fn start_app(repo: &TestRepo) -> Terminal {
    let app = Terminal::start(isolated(repo, &["app"]));
    app.expect("Ready");
    app
}

fn diagnose(repo: &TestRepo) -> Diagnosis {
    Diagnosis::of(isolated(repo, &[]).env("PATH", std::env::var_os("PATH").unwrap()))
}

#[test]
fn doctor_explains_a_missing_or_old_git() {
    let repo = TestRepo::base();
    let diagnose = || Diagnosis::of(&mut isolated(&repo, &[]));
    diagnose().assert("git", "broken", &["not found", "Install git 2.31"]);
    let output = isolated(&repo, &["doctor"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(said(&output).starts_with("broken   git "), "{output:?}");

    repo.sandbox().stand_in("git", "echo git version 2.30.9");
    diagnose().assert("git", "broken", &["2.30.9 is too old"]);
    repo.sandbox().stand_in("git", "echo git version 2.33.0");
    diagnose().assert("git", "warning", &["sparse", "2.34"]);
}

#[test]
fn doctor_explains_a_stopped_app_without_failing() {
    let repo = TestRepo::base();
    let fresh = diagnose(&repo);
    assert!(fresh.broken().is_empty());
    fresh.assert(
        "running",
        "warning",
        &["not running", "Run `approval-mcp app`"],
    );
    fresh.assert("clients", "warning", &["approval-mcp connect"]);

    let _app = start_app(&repo);
    succeed(&mut isolated(&repo, &["policy", "off", "--repo", "."]));
    let running = diagnose(&repo);
    running.assert("running", "ok", &[]);
    running.assert("policy", "warning", &["declined", "policy ask --repo"]);
}

#[test]
fn doctor_finds_unusable_state_and_leaves_databases_alone() {
    let repo = TestRepo::base();
    let state = repo.sandbox().state();
    fs::write(&state, "").unwrap();
    diagnose(&repo).assert("state", "broken", &["GITWARD_HOME"]);
    fs::remove_file(&state).unwrap();
    diagnose(&repo).assert("database", "ok", &[]);
    fs::set_permissions(&state, fs::Permissions::from_mode(0o755)).unwrap();
    diagnose(&repo).assert("state", "warning", &["other users"]);

    let file = state.join("approval/approval.db");
    let (mut newer, mut damaged) = (fs::read(&file).unwrap(), fs::read(&file).unwrap());
    // The header's `user_version`, and all pages but the first.
    newer[63] = 99;
    damaged[4096..].fill(0xab);
    for (bytes, advice) in [
        (newer, "Upgrade"),
        (damaged, "aside"),
        (vec![b'x'; 999], "aside"),
    ] {
        fs::write(&file, &bytes).unwrap();
        diagnose(&repo).assert("database", "broken", &["approval.db", advice]);
        assert_eq!(fs::read(&file).unwrap(), bytes);
    }
}

#[test]
fn doctor_finds_entries_that_cannot_work() {
    let repo = TestRepo::base();
    succeed(&mut isolated(&repo, &["connect", "kiro"]));
    let gone =
        json!({"command": "/gone/approval-mcp", "args": ["--allow", repo.path(), "/gone/too"]});
    repo.write(
        ".mcp.json",
        json!({"mcpServers": {"ffgit": gone}}).to_string(),
    );
    repo.write(".cursor/mcp.json", "{\n  \"mcpServers\": {\n  oops");
    let found = diagnose(&repo);
    found.assert("kiro", "ok", &[]);
    found.assert(
        "claude",
        "broken",
        &["/gone/approval-mcp", "connect claude"],
    );
    found.assert("claude", "broken", &["folder /gone/too"]);
    found.assert("cursor", "broken", &["line 3"]);
}

#[test]
fn open_starts_a_browser_that_outlives_it_or_prints_the_address() {
    let repo = TestRepo::base();
    let stopped = isolated(&repo, &["open"]).output().unwrap();
    assert_eq!(stopped.status.code(), Some(1));
    assert!(said(&stopped).contains("Run `approval-mcp app`"));

    let _app = start_app(&repo);
    assert!(succeed(&mut isolated(&repo, &["open"])).contains("http://127.0.0.1:"));

    let sandbox = repo.sandbox();
    sandbox.stand_in("failing", "exit 1");
    // It stays until the sandbox is gone.
    let stay = r#"echo $$ > "$0.pid"; while [ -e "$0" ]; do /bin/sleep 0.1; done"#;
    sandbox.stand_in("browser", stay);
    let mut open = isolated(&repo, &["open"]);
    assert_eq!(
        succeed(open.env("BROWSER", "absent:failing:browser --url=%s")),
        ""
    );
    assert!(sandbox.calls("failing")[0][0].starts_with("http://127.0.0.1:"));
    assert!(sandbox.calls("browser")[0][0].starts_with("--url=http://127.0.0.1:"));
    let id = fs::read_to_string(sandbox.bin().join("browser.pid")).unwrap();
    // Only a process that leads its own group has a group of its id.
    succeed(
        sandbox
            .command("sh")
            .args(["-c", &format!("kill -0 -{id}")]),
    );
}

#[cfg(target_os = "linux")]
#[test]
fn autostart_writes_one_unit_with_or_without_a_session() {
    let repo = TestRepo::base();
    let sandbox = repo.sandbox();
    let name = "gitward-approval-mcp.service";
    let units = sandbox.home().join(".config/systemd/user");
    let link = units.join("default.target.wants").join(name);
    let autostart = |switch| succeed(&mut isolated(&repo, &["autostart", switch]));

    assert!(autostart("on").contains("next login"));
    let unit = fs::read_to_string(&link).unwrap();
    for line in [
        format!(
            "ExecStart=\"{}\" \"app\"",
            env!("CARGO_BIN_EXE_approval-mcp")
        ),
        format!("Environment=\"GITWARD_HOME={}\"", sandbox.state().display()),
        format!("Environment=\"PATH={}\"", sandbox.bin().display()),
        "StandardOutput=null".into(),
    ] {
        assert!(unit.lines().any(|it| it == line), "{line} in {unit}");
    }
    sandbox.stand_in("systemctl", "echo Failed to connect to bus >&2; exit 1");
    assert!(autostart("on").contains("next login"));
    sandbox.stand_in("systemctl", "");
    assert!(autostart("on").contains("has been started"));
    assert_eq!(
        sandbox.calls("systemctl").pop().unwrap(),
        ["--user", "enable", "--now", name]
    );

    let (_app, calls) = (start_app(&repo), sandbox.calls("systemctl").len());
    assert!(autostart("on").contains("It is running"));
    assert_eq!(fs::read_to_string(&link).unwrap(), unit);

    autostart("off");
    assert_eq!(
        sandbox.calls("systemctl")[calls],
        ["--user", "disable", "--now", name]
    );
    assert!(!link.is_symlink() && !units.join(name).exists());
    autostart("off");
}

#[test]
fn what_setup_prints_can_be_pasted() {
    let repo = TestRepo::init(&gitward_testkit::Sandbox::new(), "it's $HOME", &[]);
    repo.write("deep/file", "");
    let printed = succeed(isolated(&repo, &["setup"]).current_dir(repo.path().join("deep")));
    let (commands, json) = printed.split_once("# Any other client").unwrap();

    let sandbox = repo.sandbox();
    let agents = ["claude", "codex"];
    agents.iter().for_each(|it| drop(sandbox.stand_in(it, "")));
    succeed(
        sandbox
            .command("/bin/sh")
            .args(["-c", commands])
            .env("PATH", sandbox.bin()),
    );
    for args in agents.map(|agent| sandbox.calls(agent).remove(0)) {
        assert_eq!(args[..3], ["mcp", "add", "ffgit"]);
        assert_eq!(args.last().unwrap(), repo.path().to_str().unwrap());
    }
    let json: Value = serde_json::from_str(json).unwrap();
    let client = McpClient::configured(&repo, &json["mcpServers"]["ffgit"], Opening::Handshake);
    assert_eq!(
        client.call("ffgit_status", json!({})).unwrap()["branch"],
        "main"
    );
}
