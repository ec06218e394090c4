//! What the MCP project's own test tools make of the servers.

use std::path::PathBuf;
use std::process::Command;

use gitward_testkit::sdk::Language::TypeScript;
use gitward_testkit::{Sandbox, TestRepo, binary};
use serde_json::Value;

use crate::person::Person;

const STABLE: &str = "@modelcontextprotocol/conformance";
const ALPHA: &str = "conformance-alpha";

/// The other scenarios call the suite's own example tools, or need prompts, resources or tasks.
const SCENARIOS: [(&str, &str); 12] = [
    (STABLE, "server-initialize"),
    (STABLE, "ping"),
    (STABLE, "tools-list"),
    (STABLE, "server-sse-multiple-streams"),
    (STABLE, "dns-rebinding-protection"),
    (ALPHA, "server-session-lifecycle"),
    (ALPHA, "server-stateless"),
    (ALPHA, "tools-list"),
    (ALPHA, "server-sse-multiple-streams"),
    (ALPHA, "dns-rebinding-protection"),
    (ALPHA, "caching"),
    (ALPHA, "http-header-validation"),
];

/// So do these checks within them.
const NOT_FOR_US: [&str; 7] = [
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
];

#[test]
#[ignore = "needs the SDKs: cargo xtask test"]
fn the_conformance_scenarios_for_tools_pass_over_http() {
    if TypeScript.is_skipped() {
        return;
    }
    let repo = TestRepo::base();
    let person = Person(&repo);
    let serve = person.starts("workspace-mcp serve --port 0", "Endpoint: ");
    let (url, token) = (serve.expect("\n"), person.runs("workspace-mcp token"));
    for (number, (suite, scenario)) in SCENARIOS.into_iter().enumerate() {
        let results = repo.sandbox().root().join(number.to_string());
        let mut run = node(repo.sandbox(), "conformance.js");
        run.args([url.trim(), &token]);
        run.arg(installed(&format!("node_modules/{suite}/dist/index.js")));
        run.args(["--scenario", scenario, "--output-dir"])
            .arg(&results);
        let output = run.output().unwrap();
        assert!(results.exists(), "{scenario}: {output:?}");

        let folder = results.read_dir().unwrap().next().unwrap().unwrap().path();
        let checks = std::fs::read(folder.join("checks.json")).unwrap();
        let mut checks: Vec<Value> = serde_json::from_slice(&checks).unwrap();
        checks.retain(|check| !NOT_FOR_US.contains(&check["id"].as_str().unwrap()));
        let with = |status| checks.iter().find(|check| check["status"] == status);
        assert_eq!(
            with("FAILURE").or(with("WARNING")),
            None,
            "{suite} {scenario}"
        );
        assert!(with("SUCCESS").is_some(), "{suite} {scenario}");
    }
}

#[test]
#[ignore = "needs the SDKs: cargo xtask test"]
fn the_inspector_finds_every_schema_portable() {
    if TypeScript.is_skipped() {
        return;
    }
    let repo = TestRepo::base();
    let key = Person(&repo).runs("sync-mcp key");
    let script = "node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js";
    for (server, arguments) in [
        ("approval-mcp", "--allow=."),
        ("workspace-mcp", "stdio"),
        ("sync-mcp", "mcp"),
    ] {
        let mut inspector = node(repo.sandbox(), script);
        inspector.arg("--cli").arg(binary(server)).arg(arguments);
        inspector.args(["--", "--method", "tools/list", "--strict"]);
        // It hands a server only the variables that it is told to.
        inspector.args(["-e", &format!("GIT_REPO_SYNC_API_KEY={key}")]);
        for (name, value) in repo.sandbox().env() {
            inspector.args(["-e", &format!("{name}={}", value.display())]);
        }
        let output = inspector.current_dir(repo.path()).output().unwrap();
        let remarks = String::from_utf8_lossy(&output.stderr).to_lowercase();
        assert!(output.status.success(), "{server}: {remarks}");
        assert!(!remarks.contains("warning"), "{server}: {remarks}");
        let listing: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(listing["tools"][0]["inputSchema"].is_object(), "{server}");
    }
}

fn installed(path: &str) -> PathBuf {
    TypeScript.environment().join(path)
}

fn node(sandbox: &Sandbox, script: &str) -> Command {
    let mut node = sandbox.command(TypeScript.interpreter());
    node.arg(installed(script));
    node
}
