//! `cargo xtask dist`, with small scripts that stand for the programs by starting the debug ones.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use gitward_testkit::sdk::Language::TypeScript;
use gitward_testkit::{McpClient, Opening, Sandbox, TestRepo, binary};
use serde_json::{Value, json};

use crate::person::Person;

const APPS: [&str; 3] = ["approval-mcp", "workspace-mcp", "sync-mcp"];
const VERSION: &str = env!("CARGO_PKG_VERSION");
const LINUX: &str = "x86_64-unknown-linux-gnu";
const MACOS: &str = "aarch64-apple-darwin";
const WINDOWS: &str = "x86_64-pc-windows-msvc";

#[test]
fn the_archive_holds_programs_help_and_licences() {
    let sandbox = Sandbox::new();
    let printed = pack(&sandbox, LINUX);
    let stem = format!("gitward-{VERSION}-{LINUX}");
    run(&sandbox, "tar", &["-xzf", &format!("{stem}.tar.gz")]);
    let text = |name: &str| fs::read_to_string(out(&sandbox).join(&stem).join(name)).unwrap();

    for app in APPS {
        let program = out(&sandbox).join(&stem).join("bin").join(app);
        let version = run(&sandbox, program, &["--version"]);
        assert_eq!(version, format!("{app} {VERSION}\n"));
        assert!(text(&format!("share/man/man1/{app}-doctor.1")).contains(r"\-\-json"));
        assert!(text(&format!("share/zsh/site-functions/_{app}")).starts_with("#compdef"));
    }
    assert!(text("LICENSE-MIT").contains("The gitward authors"));
    assert!(text("README.md").starts_with("# gitward"));
    assert!(text("docs/installing.md").contains("SHA256SUMS"));
    let notices = text("THIRD-PARTY-NOTICES.txt");
    for linked in [
        "\ngix ",
        "libgit2/COPYING",
        "LINKING EXCEPTION",
        "jemalloc/COPYING",
    ] {
        assert!(notices.contains(linked), "{linked}");
    }
    for unlinked in ["\ninsta ", "\ncc ", "\nserde_derive ", "\nwindows-sys "] {
        assert!(!notices.contains(unlinked), "{unlinked}");
    }

    assert!(printed.contains("PLACEHOLDER"), "{printed}");
    let name = &registry_entry(&sandbox, "sync-mcp")["name"];
    assert_eq!(name, "io.github.PLACEHOLDER--OWNER/sync-mcp");
}

#[test]
fn files_for_several_platforms_are_listed_together() {
    let sandbox = Sandbox::new();
    if !sandbox.has_program("unzip") || !sandbox.has_program("sha256sum") {
        return;
    }
    pack(&sandbox, WINDOWS);
    let stem = format!("gitward-{VERSION}-{WINDOWS}");
    run(&sandbox, "unzip", &[&format!("{stem}.zip")]);
    assert!(out(&sandbox).join(stem).join("bin/sync-mcp.exe").is_file());
    let bundles = [MACOS, WINDOWS].map(|target| format!("sync-mcp-{VERSION}-{target}.mcpb"));
    let manifest = run(&sandbox, "unzip", &["-p", &bundles[1], "manifest.json"]);
    let manifest: Value = serde_json::from_str(&manifest).unwrap();
    assert_eq!(manifest["server"]["entry_point"], "server/sync-mcp.exe");
    assert_eq!(manifest["compatibility"]["platforms"], json!(["win32"]));

    pack(&sandbox, MACOS);
    fs::write(out(&sandbox).join("sync-mcp-0.0.1-old.mcpb"), "stale").unwrap();
    let mut index = dist(&sandbox);
    index
        .arg("--index-only")
        .env("GITHUB_REPOSITORY", "owner/name");
    succeeds(&mut index);

    assert_eq!(
        run(&sandbox, "sha256sum", &["-c", "SHA256SUMS"])
            .lines()
            .count(),
        6
    );
    let entry = registry_entry(&sandbox, "sync-mcp");
    assert_eq!(entry["name"], "io.github.owner/sync-mcp");
    assert_eq!(entry["packages"].as_array().unwrap().len(), 2);
    for (number, bundle) in bundles.iter().enumerate() {
        let listed = &entry["packages"][number];
        let address =
            format!("https://github.com/owner/name/releases/download/v{VERSION}/{bundle}");
        assert_eq!(listed["identifier"], address);
        assert_eq!(
            listed["fileSha256"],
            run(&sandbox, "sha256sum", &[bundle])[..64]
        );
    }
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    for (arguments, complaint) in [
        ("--repository=https://example.com/a/b", "give OWNER/NAME"),
        ("--target=wasm32-wasip1", "not Linux, macOS or Windows"),
        ("--binaries=missing", "cannot read missing/approval-mcp"),
        ("--index-only", "run `cargo xtask dist`"),
    ] {
        let Output { status, stderr, .. } = dist(&sandbox).arg(arguments).output().unwrap();
        let said = String::from_utf8_lossy(&stderr);
        assert!(!status.success() && said.contains(complaint), "{said}");
    }
}

#[test]
#[ignore = "needs the SDKs: cargo xtask test"]
fn the_official_tool_accepts_each_bundle_and_its_server_answers() {
    if TypeScript.is_skipped() {
        return;
    }
    let repo = TestRepo::base();
    let sandbox = repo.sandbox();
    pack(sandbox, LINUX);

    let folders = json!({"allowed_folders": [sandbox.home(), repo.path()]});
    let log = install(sandbox, "approval-mcp", folders)
        .call("ffgit_log", json!({"repo_path": repo.path()}));
    assert!(
        log.unwrap()
            .to_string()
            .contains(&repo.git(&["rev-parse", "HEAD"]))
    );

    let key = Person(&repo).runs("sync-mcp key");
    let settings = json!({"api_key": key, "state_folder": sandbox.state()});
    let listed = install(sandbox, "sync-mcp", settings).call("list_repos", json!({}));
    assert_eq!(listed.unwrap(), json!([]));
}

/// Unpacks a bundle and starts its server, as a client would with the user's `settings`.
fn install(sandbox: &Sandbox, app: &str, settings: Value) -> McpClient {
    let node = |arguments: &[&str]| {
        let mut node = sandbox.command(TypeScript.interpreter());
        succeeds(node.args(arguments).current_dir(TypeScript.environment()))
    };
    let bundle = out(sandbox).join(format!("{app}-{VERSION}-{LINUX}.mcpb"));
    let folder = sandbox.root().join(format!("installed {app}"));
    let (bundle, folder) = (bundle.to_str().unwrap(), folder.to_str().unwrap());
    let mcpb = "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js";
    node(&[mcpb, "unpack", bundle, folder]);
    node(&[mcpb, "validate", folder]);

    let manifest = read_json(&Path::new(folder).join("manifest.json"));
    let question = json!({"manifest": manifest, "extensionPath": folder, "userConfig": settings});
    let script = "import('@anthropic-ai/mcpb')
        .then(mcpb => mcpb.getMcpConfigForManifest(JSON.parse(process.argv[1])))
        .then(entry => console.log(JSON.stringify(entry)))";
    let entry = serde_json::from_str(&node(&["--eval", script, &question.to_string()])).unwrap();
    McpClient::configured(&TestRepo::at(sandbox, folder), &entry, Opening::Handshake)
}

/// Returns what was printed.
fn pack(sandbox: &Sandbox, target: &str) -> String {
    let folder = sandbox.root().join("programs");
    fs::create_dir_all(&folder).unwrap();
    for app in APPS {
        let script = folder
            .join(app)
            .with_extension(if target == WINDOWS { "exe" } else { "" });
        let text = format!("#!/bin/sh\nexec '{}' \"$@\"\n", binary(app).display());
        fs::write(&script, text).unwrap();
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    }
    succeeds(
        dist(sandbox)
            .args(["--target", target, "--binaries"])
            .arg(folder),
    )
}

#[allow(
    clippy::disallowed_methods,
    reason = "it needs the developer's own cargo"
)]
fn dist(sandbox: &Sandbox) -> Command {
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    xtask.args(["dist", "--out"]).arg(out(sandbox));
    xtask.env_remove("GITHUB_REPOSITORY");
    xtask
}

fn out(sandbox: &Sandbox) -> PathBuf {
    sandbox.root().join("dist")
}

fn registry_entry(sandbox: &Sandbox, app: &str) -> Value {
    read_json(&out(sandbox).join(app).join("server.json"))
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[track_caller]
fn run(sandbox: &Sandbox, program: impl AsRef<Path>, arguments: &[&str]) -> String {
    succeeds(
        sandbox
            .command(program.as_ref())
            .args(arguments)
            .current_dir(out(sandbox)),
    )
}

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}
