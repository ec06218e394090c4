//! `launch`, with stand-ins for the agents. A test then reaches the servers as its agent would.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use gitward_testkit::{Fingerprint, McpClient, Opening, Terminal, TestRepo, binary};
use serde_json::{Value, json};

use crate::running::{isolated, said, start_app};

/// Survives Ctrl-C, as agents do, and ends when it is told to.
const AGENT: &str = r#"trap : INT; /usr/bin/env > "$0.env"; echo started
while [ -e "$0" ] && [ ! -e "$0.end" ]; do /bin/sleep 0.05; done; exit 7"#;

struct Launched<'a> {
    repo: &'a TestRepo,
    agent: &'static str,
    child: Child,
}

impl<'a> Launched<'a> {
    fn start(repo: &'a TestRepo, agent: &'static str, args: &[&str]) -> Self {
        repo.sandbox().stand_in(agent, AGENT);
        let mut launch = isolated(repo, &[&["launch", agent], args].concat());
        launch.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = launch.process_group(0).spawn().unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
        if first.is_none() {
            panic!("{:?}", child.wait_with_output());
        }
        Self { repo, agent, child }
    }

    fn args(&self) -> Vec<String> {
        self.repo.sandbox().calls(self.agent).remove(0)
    }

    fn env(&self) -> BTreeMap<String, String> {
        let file = self
            .repo
            .sandbox()
            .bin()
            .join(format!("{}.env", self.agent));
        let text = fs::read_to_string(file).unwrap();
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        pairs
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }

    /// The entries that the real agent would find, by name.
    fn servers(&self) -> Value {
        let file = match self.agent {
            "claude" => self.args()[0].replace("--mcp-config=", ""),
            "gemini" => format!("{}/.gemini/settings.json", self.env()["GEMINI_CLI_HOME"]),
            _ => return self.codex_servers(),
        };
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o077, 0);
        serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap()["mcpServers"].take()
    }

    fn codex_servers(&self) -> Value {
        fn to_json(value: &toml_edit::Value) -> Value {
            match (value.as_array(), value.as_inline_table()) {
                (Some(items), _) => items.iter().map(to_json).collect(),
                (_, Some(pairs)) => pairs.iter().map(|(key, it)| (key, to_json(it))).collect(),
                _ => value.as_str().into(),
            }
        }
        let mut servers = json!({});
        for pair in self.args().windows(2).filter(|pair| pair[0] == "-c") {
            let (key, value) = pair[1].split_once('=').unwrap();
            if let ["mcp_servers", name, field] = key.split('.').collect::<Vec<_>>()[..] {
                servers[name][field] = to_json(&value.parse().unwrap());
                if let Some(variable) = servers[name]["bearer_token_env_var"].as_str() {
                    let header = format!("Bearer {}", self.env()[variable]);
                    servers[name]["headers"] = json!({"Authorization": header});
                }
            }
        }
        servers
    }

    fn client(&self, name: &str) -> McpClient {
        McpClient::configured(self.repo, &self.servers()[name], Opening::Handshake)
    }

    /// Ends the agent, and gives what was printed to stderr.
    fn end(self) -> String {
        fs::write(
            self.repo
                .sandbox()
                .bin()
                .join(format!("{}.end", self.agent)),
            "",
        )
        .unwrap();
        let output = self.child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(7));
        said(&output)
    }
}

fn is_app_running(repo: &TestRepo) -> bool {
    isolated(repo, &["open"]).output().unwrap().status.success()
}

#[test]
fn each_agent_reaches_both_servers_and_no_file_of_the_user_changes() {
    let repo = TestRepo::init(&gitward_testkit::Sandbox::new(), "it's \"日本\"", &[]);
    let sandbox = repo.sandbox();
    let mine = sandbox.home().join(".gemini");
    fs::create_dir(&mine).unwrap();
    fs::write(
        mine.join("settings.json"),
        r#"{"mcpServers": {"mine": {"command": "x"}}}"#,
    )
    .unwrap();
    fs::write(mine.join("oauth_creds.json"), "login").unwrap();
    let workspace = |args: &[&str]| {
        let mut command = sandbox.command(binary("workspace-mcp"));
        command.args(args).current_dir(repo.path());
        command
    };
    let (_app, server) = (
        start_app(&repo),
        Terminal::start(workspace(&["serve", "--port", "0"])),
    );
    server.expect("Console: ");
    let token = said(&workspace(&["token"]).output().unwrap());
    let before = [&sandbox.home(), repo.path()].map(Fingerprint::of);

    for agent in ["claude", "codex", "gemini"] {
        let own = ["--help", "--allow", "fix it", "--", "-c"];
        let launched = Launched::start(&repo, agent, &own);
        assert!(launched.args().ends_with(&own.map(String::from)));
        assert!(!launched.args().concat().contains(token.trim()));
        let status = launched.client("ffgit").call("ffgit_status", json!({}));
        assert_eq!(status.unwrap()["branch"], "main");
        launched
            .client("sproutgit")
            .call("list_worktrees", json!({}))
            .unwrap();
        if let Some(home) = launched.env().get("GEMINI_CLI_HOME") {
            assert_eq!(launched.servers()["mine"]["command"], "x");
            assert_eq!(
                fs::read(Path::new(home).join(".gemini/oauth_creds.json")).unwrap(),
                b"login"
            );
        }
        launched.end();
    }
    before.iter().for_each(Fingerprint::assert_unchanged);
    assert!(is_app_running(&repo));
}

#[test]
fn the_app_survives_ctrl_c_and_ends_with_the_last_agent() {
    let repo = TestRepo::base();
    repo.write("new", "");
    let first = Launched::start(&repo, "claude", &["a prompt"]);
    let second = Launched::start(&repo, "codex", &["exec", "go"]);
    assert_eq!(first.args()[1..], ["a prompt"]);
    assert_eq!(second.args().last().unwrap(), "go");
    assert!(first.servers().get("sproutgit").is_none());

    let interrupt = format!("kill -INT -{}", first.child.id());
    assert!(
        repo.sandbox()
            .command("sh")
            .args(["-c", &interrupt])
            .status()
            .unwrap()
            .success()
    );
    assert!(first.end().contains("Console: http://127.0.0.1:"));
    let client = second.client("ffgit");
    let asked = client.call("ffgit_stage", json!({"paths": ["new"], "wait_seconds": 0}));
    assert_eq!(asked.unwrap()["state"], "pending");
    assert!(!second.end().contains("Approve?"));

    let ended = Instant::now();
    while is_app_running(&repo) {
        assert!(
            ended.elapsed() < Duration::from_secs(60),
            "the app never stopped"
        );
    }
}

#[test]
fn the_agent_has_the_terminal() {
    let repo = TestRepo::base();
    repo.sandbox().stand_in(
        "claude",
        r#"[ -t 0 ] && [ -t 1 ] && echo Code? && read code && exit "$code""#,
    );
    let mut terminal = Terminal::start(isolated(&repo, &["launch", "claude"]));
    terminal.expect("Code?");
    terminal.press("42\n");
    assert_eq!(terminal.wait().code(), Some(42));
}

#[test]
fn nothing_starts_unless_everything_can() {
    let repo = TestRepo::base();
    repo.sandbox().stand_in("codex", "");
    let refused = |args: &[&str], code, words| {
        let output = isolated(&repo, &[&["launch"], args].concat())
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(code) && said(&output).contains(words),
            "{output:?}"
        );
    };
    refused(&["cursor"], 2, "claude, codex or gemini");
    refused(&["claude"], 1, "Install Claude Code");
    refused(&["--allow", "missing", "codex"], 2, "missing");
    let approval = repo.sandbox().state().join("approval");
    fs::create_dir_all(&approval).unwrap();
    fs::write(approval.join("approval.db"), [b'x'; 999]).unwrap();
    refused(&["codex"], 1, "approval.db");
    assert!(repo.sandbox().calls("codex").is_empty());
}
