//! A token, a key and a URL's password are planted. Then everything is run, well and badly, and
//! searched for them.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use gitward_testkit::{GitHttp, McpClient, Opening, Response, Terminal, TestRepo, effort};
use serde_json::{Value, json};

use crate::person::Person;

const PASSWORD: &str = "planted-password";
const KEY_VARIABLE: &str = "GIT_REPO_SYNC_API_KEY";

struct Scene {
    repo: TestRepo,
    host: GitHttp,
    /// Of a repository on `host`, with the password.
    url: String,
    token: String,
    key: String,
}

impl Scene {
    fn new() -> Self {
        let repo = TestRepo::base();
        let sandbox = repo.sandbox();
        TestRepo::init(sandbox, "target.git", &["--bare"]);
        let host = GitHttp::start(sandbox);
        host.require_login("me", PASSWORD);
        let git = sandbox
            .command("sh")
            .args(["-c", "command -v git"])
            .output();
        let git = String::from_utf8(git.unwrap().stdout).unwrap();
        // This records git's arguments in the sandbox, where the search finds them.
        sandbox.stand_in("git", &format!("exec {} \"$@\"", git.trim()));
        let person = Person(&repo);
        person.agrees_to(&format!("sync-mcp allow-target {}/target", host.address()));
        Self {
            url: host.url("target.git"),
            token: person.runs("workspace-mcp token"),
            key: person.runs("sync-mcp key"),
            host,
            repo,
        }
    }

    /// As for somebody who has exported the secrets.
    fn command(&self, line: &str) -> Command {
        let mut command = Person(&self.repo).command(line);
        let (bin, path) = (self.repo.sandbox().bin(), std::env::var("PATH").unwrap());
        command.env("PATH", format!("{}:{path}", bin.display()));
        command.envs([
            (KEY_VARIABLE, &self.key),
            ("GITWARD_MCP_TOKEN_0", &self.token),
        ]);
        command
    }

    /// Runs a command, which may fail, and returns what it printed.
    #[track_caller]
    fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        self.assert_clean(line, &printed);
        printed
    }

    fn connect(&self, line: &str) -> McpClient {
        McpClient::stdio(self.command(line), Opening::Handshake)
    }

    #[track_caller]
    fn call(&self, client: &McpClient, tool: &str, arguments: Value) -> String {
        let call = json!({"name": tool, "arguments": arguments});
        let said = format!("{:?}", client.request("tools/call", call.clone()));
        self.assert_clean(&call.to_string(), &said);
        said
    }

    #[track_caller]
    fn assert_clean(&self, place: &str, text: &str) {
        for secret in [PASSWORD, &self.token, &self.key] {
            assert!(!text.contains(secret), "{place} shows a secret: {text}");
        }
    }

    /// The names of the files that hold a secret. Nobody else may be able to read one.
    fn keepers(&self) -> BTreeSet<String> {
        use std::os::unix::fs::PermissionsExt;
        let files = walkdir::WalkDir::new(self.repo.sandbox().root())
            .into_iter()
            .flatten();
        let keepers = files
            .filter(|file| file.file_type().is_file())
            .filter(|file| {
                let content = fs::read(file.path()).unwrap_or_default();
                let text = String::from_utf8_lossy(&content);
                [PASSWORD, &self.token, &self.key]
                    .iter()
                    .any(|secret| text.contains(secret))
            });
        let name = |file: walkdir::DirEntry| {
            assert_eq!(
                file.metadata().unwrap().permissions().mode() & 0o077,
                0,
                "{file:?}"
            );
            file.file_name().to_string_lossy().replace("-wal", "")
        };
        keepers.map(name).collect()
    }

    /// Searches each page that links lead to from the console's first.
    fn search_console(&self, app: &Terminal) -> usize {
        app.expect("Console: ");
        let entry = app.expect("\n");
        let origin = entry.split("/?").next().unwrap().trim();
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0);
        let agent: ureq::Agent = config.http_status_as_error(false).build().into();
        let welcome = agent.get(entry.trim()).call().unwrap();
        let cookie = welcome.headers()["set-cookie"].to_str().unwrap();
        let (cookie, rest) = cookie.split_once("; Path=").unwrap();
        let base = format!("{origin}{}", rest.split(';').next().unwrap());
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![String::new()]);
        while let Some(page) = waiting.pop() {
            let request = agent.get(format!("{base}{page}")).header("Cookie", cookie);
            let mut response = request.call().unwrap();
            assert_ne!(response.status().as_u16(), 404, "{page}");
            let html = response.body_mut().read_to_string().unwrap();
            // A button that copies a client's entry holds the token or key, as it must.
            let mut parts = html.split(" data-copy=\"");
            let first = parts.next();
            let shown: String = first
                .into_iter()
                .chain(parts.map(|part| part.split_once('"').unwrap().1))
                .collect();
            self.assert_clean(&format!("the page {page}"), &shown);
            assert!(!html.contains(PASSWORD), "{page}");
            let links = html
                .split(" href=\"")
                .skip(1)
                .map(|rest| rest.split(['"', '#']).next().unwrap());
            let links = links.filter(|link| !link.contains("://") && !link.starts_with('/'));
            waiting.extend(
                links
                    .map(|link| link.trim_start_matches("./").replace("&amp;", "&"))
                    .filter(|link| seen.insert(link.clone())),
            );
        }
        seen.len()
    }
}

const SERVERS: [&str; 3] = [
    "approval-mcp --allow .",
    "workspace-mcp stdio",
    "sync-mcp mcp",
];

#[test]
fn secrets_in_use_reach_only_the_files_that_keep_them() {
    let scene = Scene::new();
    let (repo, source) = (&scene.repo, scene.repo.path().display());
    let hook = json!({"name": "env", "trigger": "after_worktree_create", "script": "env | tee ~/hook-saw"});
    repo.commit_file(
        "sproutgit.hooks.json",
        json!({"version": 1, "hooks": [hook]}).to_string(),
        "Hook",
    );
    let git_hook = repo
        .sandbox()
        .stand_in("hook", "env | tee -a ~/git-hook-saw");
    std::os::unix::fs::symlink(
        git_hook,
        repo.path().join(".git/hooks/reference-transaction"),
    )
    .unwrap();
    Person(repo).agrees_to("workspace-mcp trust --all");
    let apps = [
        "approval-mcp app --policy allow",
        "workspace-mcp serve --port 0",
        "sync-mcp app",
    ];
    let apps = apps.map(|line| Terminal::start(scene.command(line)));

    scene.run(&format!("sync-mcp add r {source} {}", scene.url));
    scene.run("sync-mcp sync");
    assert_eq!(
        repo.git(&["-C", "../target.git", "rev-parse", "main"]),
        repo.git(&["rev-parse", "main"])
    );
    scene.run(&format!(
        "sync-mcp add back {} {source}/../back.git",
        scene.url
    ));
    scene.run("sync-mcp sync back");
    scene.run("workspace-mcp add topic");
    assert!(repo.sandbox().home().join("hook-saw").exists());
    let branch = r#"approval-mcp call ffgit_create_branch {"name":"new","repo_path":"."}"#;
    assert!(scene.run(branch).contains("done"));
    assert!(repo.sandbox().home().join("git-hook-saw").exists());
    // A server that refuses, and repeats the password as it does.
    scene
        .host
        .route(|_| Some(Response::new(403, "text/plain", format!("no: {PASSWORD}"))));
    assert!(scene.run("sync-mcp sync").contains("403"));

    for client in ["claude", "cursor", "gemini", "codex"] {
        for product in ["approval", "workspace", "sync"] {
            scene.run(&format!("{product}-mcp connect {client}"));
        }
    }
    for (product, commands) in [
        (
            "approval",
            "doctor,history,history --json,pending,backups,undo",
        ),
        (
            "workspace",
            "doctor,list,list --json,reports,hooks,runs,remove topic,trash",
        ),
        (
            "sync",
            "doctor,list,list --json,logs,logs --json,export,check,kept r,sync --dry-run",
        ),
    ] {
        for command in commands.split(',') {
            scene.run(&format!("{product}-mcp {command}"));
        }
    }
    for app in &apps {
        assert!(scene.search_console(app) > 2);
    }
    for line in SERVERS {
        let client = scene.connect(line);
        for tool in client.tools() {
            let arguments = required(&tool, &json!(repo.path()));
            scene.call(&client, tool["name"].as_str().unwrap(), arguments);
        }
        client.close();
        scene.assert_clean(line, &client.stderr());
    }
    for app in &apps {
        scene.assert_clean("a terminal", &app.screen());
    }

    assert!(
        repo.sandbox()
            .calls("git")
            .iter()
            .flatten()
            .any(|word| word.contains("credential"))
    );
    let client_files = [
        ".claude.json",
        ".mcp.json",
        "mcp.json",
        "settings.json",
        "config.toml",
    ];
    let mut keepers = scene.keepers();
    keepers.retain(|name| !client_files.contains(&name.as_str()));
    assert_eq!(
        keepers,
        ["api-key", "sync.db", "token"].map(String::from).into()
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

/// A value for each argument that `tool` requires, with `text` for any free text.
fn required(tool: &Value, text: &Value) -> Value {
    let schema = &tool["inputSchema"];
    let names = schema["required"].as_array().into_iter().flatten();
    let entries = names.map(|name| name.as_str().unwrap()).map(|name| {
        let property = &schema["properties"][name];
        let value = match property["type"].as_str().unwrap() {
            "string" if name == "id" => json!("r"),
            "string" => property["enum"].get(0).unwrap_or(text).clone(),
            "array" => json!([text]),
            "boolean" => json!(true),
            _ => json!(1),
        };
        (name, value)
    });
    entries.collect()
}

#[test]
fn a_secret_in_the_wrong_place_of_a_call_is_not_echoed() {
    let scene = Scene::new();
    let _app = Person(&scene.repo).starts("approval-mcp app --policy allow", "Ready");
    Person(&scene.repo).agrees_to("workspace-mcp permit worktrees");
    for line in SERVERS {
        let client = scene.connect(line);
        for secret in [&scene.url, &scene.key, &scene.token] {
            let said = scene.call(&client, secret, json!({}));
            assert!(said.contains("***"), "{said}");
            scene.assert_clean(
                "a method",
                &format!("{:?}", client.request(secret, json!({}))),
            );
            for tool in client.tools() {
                let name = tool["name"].as_str().unwrap();
                assert!(
                    scene
                        .call(&client, name, json!({secret: 1}))
                        .contains("***")
                );
                for (argument, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
                    // As a free value, a token cannot be told from a SHA-256 id, nor a key from a name.
                    if schema["enum"].is_null() && secret != &scene.url {
                        continue;
                    }
                    let mut arguments = required(&tool, &json!("f"));
                    arguments[argument] = match schema["type"] == "array" {
                        true => json!([secret]),
                        false => json!(secret),
                    };
                    // Text that a tool accepts is the caller's own, and may come back.
                    if let Err(failure) = client.call(name, arguments) {
                        scene.assert_clean(&format!("{name}'s {argument}"), &failure.to_string());
                    }
                }
            }
        }
        client.close();
        scene.assert_clean(line, &client.stderr());
    }
}

#[test]
fn a_secret_in_the_wrong_place_of_a_command_is_not_echoed() {
    let scene = Scene::new();
    let Scene {
        url, key, token, ..
    } = &scene;
    for product in ["approval-mcp", "workspace-mcp", "sync-mcp"] {
        for secret in [url, key, token] {
            for start in ["", "--", "connect ", "call "] {
                assert!(
                    scene
                        .run(&format!("{product} {start}{secret}"))
                        .contains("***")
                );
            }
        }
        let help = scene.run(&format!("{product} --help"));
        let listed = help.split("Commands:\n").nth(1).unwrap().lines();
        let commands = listed.map_while(|line| line.split_whitespace().next());
        for command in commands {
            for form in effort(&["{}"][..], &["{}", "--{}", "x {}", "{} {}"]) {
                let line = format!("{product} {command} {}", form.replace("{}", url));
                scene.run(&line);
            }
        }
    }
}
