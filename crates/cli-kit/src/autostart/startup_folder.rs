//! A batch file in the Startup folder of Windows. Unlike the Run key, it can set variables.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gitward_host::Program;

use super::{Job, Manager, user_folder};

const STARTUP: &str = r"Microsoft\Windows\Start Menu\Programs\Startup";

pub(super) struct StartupFolder;

impl Manager for StartupFolder {
    fn file(&self, name: &str) -> io::Result<PathBuf> {
        let startup = user_folder("APPDATA", r"AppData\Roaming")?.join(STARTUP);
        Ok(startup.join(format!("{name}.cmd")))
    }

    fn describe(&self, job: &Job) -> String {
        // The second line has the rest read as UTF-8.
        let preamble = [
            "@echo off",
            "chcp 65001 >nul",
            "setlocal DisableDelayedExpansion",
        ];
        let mut lines = Vec::from(preamble.map(String::from));
        let variables = job.env.iter();
        lines.extend(variables.map(|(name, value)| format!("set \"{name}={}\"", literal(value))));
        let words: Vec<_> = job.words().map(quoted).collect();
        lines.push(format!("start \"{}\" /min {}", job.name, words.join(" ")));
        lines.join("\r\n") + "\r\n"
    }

    fn start(&self, _: &str, file: &Path) -> bool {
        Program::new(file).detach(None).is_ok()
    }

    /// Nothing manages it once it runs.
    fn restart(&self, _: &str, _: &Path) {}

    fn remove(&self, _: &str, file: &Path) -> io::Result<()> {
        fs::remove_file(file)
    }
}

/// No path holds a quote. Those that `PATH` may have around a folder would end our own.
fn literal(text: &str) -> String {
    text.replace('%', "%%").replace('"', "")
}

/// Backslashes before the closing quote would escape it, unless they are doubled.
fn quoted(word: &str) -> String {
    let backslashes = &word[word.trim_end_matches('\\').len()..];
    format!("\"{}{backslashes}\"", literal(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let batch = StartupFolder.describe(&super::super::awkward_job());
        assert!(batch.contains(r#"/min "/opt/my tools/app" "-C" "/a&b <100%%> $HOME\\""#));
        assert!(batch.contains(r#"set "PATH=/50%% $x""#));
    }
}
