//! `cargo xtask test`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use gitward_testkit::sdk;

use crate::cargo::{self, cargo};

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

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
    let missing = missing_for_python();

    // The tests that need an outside client are the ones marked `#[ignore]`.
    let mut tests = cargo();
    tests.args(["test", "--workspace", "--all-features", "--no-fail-fast"]);
    match missing {
        None => {
            install_sdk().context("cannot install the Python SDK")?;
            tests.args(["--", "--include-ignored"]);
        }
        Some(name) => ensure!(
            std::env::var_os("CI").is_none(),
            "{name} is missing, and CI may skip no test"
        ),
    }
    let outcome = cargo::run(&mut tests);
    if let Some(name) = missing {
        println!(
            "Skipped the tests that use the Python SDK, listed as ignored: {name} is missing."
        );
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

/// Makes the virtual environment, unless it holds the pinned versions already.
fn install_sdk() -> Result<()> {
    let wanted = fs::read(sdk::requirements())?;
    let receipt = sdk::environment().join("installed.txt");
    if sdk::interpreter().exists() && fs::read(&receipt).is_ok_and(|installed| installed == wanted)
    {
        return Ok(());
    }
    let mut venv = Command::new(PYTHON);
    cargo::run(venv.args(["-m", "venv", "--clear"]).arg(sdk::environment()))?;
    let mut pip = Command::new(sdk::interpreter());
    pip.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
    ]);
    cargo::run(pip.arg("--requirement").arg(sdk::requirements()))?;
    Ok(fs::write(receipt, wanted)?)
}
