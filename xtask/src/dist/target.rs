//! The platform that a release is for.

use std::process::Command;

use anyhow::{Result, bail};

use crate::cargo;

#[derive(Clone, PartialEq)]
pub struct Target {
    pub triple: String,
    /// The system, as MCPB names it.
    pub platform: &'static str,
}

impl Target {
    pub fn host() -> Result<Self> {
        Self::named(&rustc_print("host-tuple")?)
    }

    pub fn named(triple: &str) -> Result<Self> {
        let platform = triple.split('-').find_map(|part| match part {
            "linux" => Some("linux"),
            "darwin" => Some("darwin"),
            "windows" => Some("win32"),
            _ => None,
        });
        let Some(platform) = platform else {
            bail!("{triple} is not Linux, macOS or Windows: see `rustc --print target-list`");
        };
        let triple = triple.to_owned();
        Ok(Self { triple, platform })
    }

    pub fn is_windows(&self) -> bool {
        self.platform == "win32"
    }

    /// The file name of an app.
    pub fn program(&self, app: &str) -> String {
        format!("{app}{}", if self.is_windows() { ".exe" } else { "" })
    }
}

/// One fact about the compiler.
pub fn rustc_print(fact: &str) -> Result<String> {
    let printed = cargo::output(Command::new("rustc").args(["--print", fact]))?;
    Ok(printed.trim_end().to_owned())
}
