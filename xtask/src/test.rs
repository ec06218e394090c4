//! `cargo xtask test`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use gitward_testkit::sdk::{self, Language};

use crate::cargo::{self, cargo};

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// What the Python client's tests need, each with a script that succeeds if it is there.
const PYTHON_NEEDS: [(&str, &str); 2] = [
    (
        "Python 3.11 or newer",
        "import sys; sys.exit(sys.version_info < (3, 11))",
    ),
    (
        "Python's venv module (python3-venv on Debian)",
        "import venv, ensurepip",
    ),
];

pub fn run() -> Result<()> {
    ensure!(
        succeeds("git", &["--version"]),
        "git is missing: install it, since every test needs it"
    );
    let mut skipped = Vec::new();
    for sdk in Language::ALL {
        let missing = match sdk {
            Language::Python => missing_for_python(),
            Language::TypeScript => missing_for_node(),
        };
        match missing {
            None => install(sdk).with_context(|| format!("cannot install the {sdk:?} SDK"))?,
            Some(name) if std::env::var_os("CI").is_some() => {
                bail!("{name} is missing, and CI may skip no test")
            }
            Some(name) => skipped.push((sdk, name)),
        }
    }

    // The tests that need an outside client are the ones marked `#[ignore]`.
    let mut tests = cargo();
    tests.args(["test", "--workspace", "--all-features", "--no-fail-fast"]);
    let names: Vec<_> = skipped.iter().map(|(sdk, _)| format!("{sdk:?}")).collect();
    tests.env(sdk::SKIPPED, names.join(","));
    let outcome = cargo::run(tests.args(["--", "--include-ignored"]));
    for (sdk, name) in skipped {
        let tools = match sdk {
            Language::Python => "the Python SDK",
            Language::TypeScript => "the TypeScript SDK, the conformance suite or the inspector",
        };
        println!("Skipped any tests that run {tools}, listed as passed: {name} is missing.");
    }
    for program in ["chromedriver", "git-lfs", "strace", "zsh", "fish"] {
        if !succeeds(program, &["--version"]) {
            println!("Skipped any tests that run {program}, listed as passed: it is missing.");
        }
    }
    outcome
}

/// What Python lacks to install a package, if anything.
pub fn missing_for_python() -> Option<&'static str> {
    let mut needs = PYTHON_NEEDS.into_iter();
    needs.find_map(|(name, probe)| (!succeeds(PYTHON, &["-c", probe])).then_some(name))
}

pub fn succeeds(program: &str, args: &[&str]) -> bool {
    let output = Command::new(program).args(args).output();
    output.is_ok_and(|output| output.status.success())
}

fn missing_for_node() -> Option<&'static str> {
    let is_recent = "process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)";
    if !succeeds("node", &["--eval", is_recent]) {
        return Some("Node 22 or newer");
    }
    (!succeeds(NPM, &["--version"])).then_some("npm")
}

/// Fills the SDK's environment, unless it holds the pinned versions already.
fn install(sdk: Language) -> Result<()> {
    let (wanted, folder) = (fs::read(sdk.requirements())?, sdk.environment());
    let receipt = folder.join("installed.txt");
    let is_current = fs::read(&receipt).is_ok_and(|installed| installed == wanted);
    match sdk {
        Language::Python if is_current && sdk.interpreter().exists() => {}
        Language::Python => {
            cargo::run(
                Command::new(PYTHON)
                    .args(["-m", "venv", "--clear"])
                    .arg(&folder),
            )?;
            let mut pip = Command::new(sdk.interpreter());
            pip.args(["-m", "pip", "install", "--quiet"]);
            pip.args(["--disable-pip-version-check", "--requirement"]);
            cargo::run(pip.arg(sdk.requirements()))?;
        }
        Language::TypeScript => {
            fs::create_dir_all(&folder)?;
            for source in fs::read_dir(sdk.sources())? {
                let source = source?;
                fs::copy(source.path(), folder.join(source.file_name()))?;
            }
            if !is_current {
                let mut npm = Command::new(NPM);
                npm.args(["install", "--no-package-lock", "--ignore-scripts"]);
                cargo::run(npm.args(["--no-audit", "--no-fund"]).current_dir(&folder))?;
            }
        }
    }
    Ok(fs::write(receipt, wanted)?)
}
