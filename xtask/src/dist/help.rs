//! Man pages and completion scripts, from the programs themselves.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::archive::Archive;
use crate::cargo;

/// Adds those of `app`, each where its reader looks under a prefix such as `/usr/local`.
pub fn add(archive: &mut Archive, app: &str, program: &Path) -> Result<()> {
    let pages = tempfile::tempdir()?;
    cargo::run(Command::new(program).arg("man-pages").arg(pages.path()))?;
    archive.copy("share/man/man1", pages.path())?;

    for (shell, file) in [
        ("bash", format!("bash-completion/completions/{app}")),
        ("fish", format!("fish/vendor_completions.d/{app}.fish")),
        ("powershell", format!("powershell/{app}.ps1")),
        ("zsh", format!("zsh/site-functions/_{app}")),
    ] {
        let script = cargo::output(Command::new(program).args(["completions", shell]))?;
        archive.add(&format!("share/{file}"), script);
    }
    Ok(())
}
