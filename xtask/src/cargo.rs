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

/// What `command` prints; it must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs this chore again, in a release build.
pub fn rerun_optimised() -> Result<()> {
    let xtask = build_release("xtask", "--bin", "xtask")?;
    run(Command::new(xtask).args(std::env::args_os().skip(1)))
}

/// Builds one `--bin` or `--example` of an app with optimisations, and returns its file.
pub fn build_release(app: &str, sort: &str, name: &str) -> Result<PathBuf> {
    build(&["--release", "--package", app, sort, name], name)
}

/// Runs `cargo build` with `arguments`, and returns the file of the program `name`.
pub fn build(arguments: &[&str], name: &str) -> Result<PathBuf> {
    let format = "--message-format=json-render-diagnostics";
    let messages = output(cargo().args(["build", format]).args(arguments))?;
    Message::parse_stream(messages.as_bytes())
        .find_map(|message| match message {
            Ok(Message::CompilerArtifact(built)) if built.target.name == name => built.executable,
            _ => None,
        })
        .map(PathBuf::from)
        .with_context(|| format!("cargo built no binary for {name}"))
}
