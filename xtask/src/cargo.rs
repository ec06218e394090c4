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

/// Builds one app with optimisations, and returns its binary.
pub fn build_release(app: &str) -> Result<PathBuf> {
    let output = cargo()
        .args(["build", "--release", "--package", app])
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "cannot build {app}");
    Message::parse_stream(output.stdout.as_slice())
        .find_map(|message| match message {
            Ok(Message::CompilerArtifact(built)) if built.target.name == app => built.executable,
            _ => None,
        })
        .map(PathBuf::from)
        .with_context(|| format!("cargo built no binary for {app}"))
}
