//! Runs cargo and other programs.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;

/// The cargo that started this chore.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Runs `command` on this terminal; it must succeed.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status();
    let status = status.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// Runs this chore again, in a release build.
pub fn rerun_optimised() -> Result<()> {
    let xtask = build_release("xtask", "--bin", "xtask")?;
    run(Command::new(xtask).args(std::env::args_os().skip(1)))
}

/// Builds one `--bin` or `--example` of an app with optimisations, and returns its file.
pub fn build_release(app: &str, sort: &str, name: &str) -> Result<PathBuf> {
    let output = cargo()
        .args(["build", "--release", "--package", app, sort, name])
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "cannot build {name}");
    Message::parse_stream(output.stdout.as_slice())
        .find_map(|message| match message {
            Ok(Message::CompilerArtifact(built)) if built.target.name == name => built.executable,
            _ => None,
        })
        .map(PathBuf::from)
        .with_context(|| format!("cargo built no binary for {name}"))
}
