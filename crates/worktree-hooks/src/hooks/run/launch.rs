//! One run of one hook's script.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use gitward_core_git::git_program::GitProgram;
use gitward_host::{Ending, FileLock, Program, RunError, Stream};

use super::RunStatus;
use super::environment::inherited_names;
use super::log::Scratch;
use crate::hooks::{Shell, TrustedHook};

/// With `-File`, PowerShell exits with 0 even if the last command failed.
const POWERSHELL_EXIT: &str = "if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }";

/// All that it takes to start a hook.
pub(super) struct Launch {
    pub hook: TrustedHook,
    pub variables: Vec<(String, OsString)>,
    /// The working folder, if it exists when the hook's turn comes.
    pub target: Option<PathBuf>,
    pub workspace: PathBuf,
    pub git: GitProgram,
}

/// What a running hook tells its schedule.
pub(super) enum News {
    Started(u32),
    Output(Stream, Vec<u8>),
    Over(Outcome),
}

pub(super) struct Outcome {
    pub status: RunStatus,
    pub reason: Option<String>,
    pub exit_code: Option<i32>,
    pub duration: Duration,
}

#[derive(Debug, thiserror::Error)]
enum NotStarted {
    #[error("cannot write its script to the state folder: {0}")]
    Script(#[from] io::Error),
    #[error("{0}. {hint}", hint = .0.hint())]
    Shell(#[from] RunError),
}

impl Launch {
    pub fn folder(&self) -> &Path {
        let target = self.target.as_deref().filter(|folder| folder.is_dir());
        target.unwrap_or(&self.workspace)
    }

    /// Runs the script to its end. The last news is always [`News::Over`].
    pub fn run(&self, scratch: &Scratch, row: i64, tell: impl Fn(News)) {
        let start = Instant::now();
        let ending = self.run_shell(scratch, row, &tell);
        scratch.clear(row);
        let (status, reason, exit_code) = match ending {
            Ok(Ending::Exited(exit)) if exit.success() => (RunStatus::Success, None, exit.code()),
            Ok(Ending::Exited(exit)) => {
                let reason = format!("it ended with {exit}");
                (RunStatus::Failure, Some(reason), exit.code())
            }
            Ok(_) => {
                let seconds = self.hook.definition.timeout_seconds;
                let reason = format!("it timed out after {seconds} s");
                (RunStatus::Timeout, Some(reason), None)
            }
            Err(error) => (RunStatus::Failure, Some(error.to_string()), None),
        };
        tell(News::Over(Outcome {
            status,
            reason,
            exit_code,
            duration: start.elapsed(),
        }));
    }

    fn run_shell(
        &self,
        scratch: &Scratch,
        row: i64,
        tell: &impl Fn(News),
    ) -> Result<Ending, NotStarted> {
        let files = scratch.folder(row);
        fs::create_dir_all(&files)?;
        let lock = FileLock::acquire(&scratch.run_lock(row))?;
        let timeout = Duration::from_secs(self.hook.definition.timeout_seconds.into());
        scratch.set_timeout(row, timeout)?;
        let shell = self.shell(&files)?.without_env(inherited_names());
        let output = (self.git.surround(shell))
            .envs(self.variables.iter().cloned())
            .current_dir(self.folder())
            .holding(&lock)
            .deadline(timeout)
            .output_limit(0)
            .on_start(|pid| tell(News::Started(pid)))
            .on_output(|stream, bytes| tell(News::Output(stream, bytes.to_vec())))
            .run()?;
        Ok(output.ending)
    }

    /// The script goes in a file, because an argument's length is limited.
    fn shell<'a>(&self, files: &Path) -> io::Result<Program<'a>> {
        let (shell, script) = (self.hook.definition.shell, &self.hook.definition.script);
        let (name, text, options): (_, _, &[&str]) = match shell {
            Shell::Bash | Shell::Zsh => ("hook.sh", format!("{script}\n"), &[]),
            // Without a byte order mark, Windows PowerShell does not read UTF-8.
            Shell::Pwsh | Shell::Powershell => (
                "hook.ps1",
                format!("\u{feff}{script}\n{POWERSHELL_EXIT}\n"),
                &[
                    "-NoProfile",
                    "-NonInteractive",
                    "-ExecutionPolicy",
                    "Bypass",
                    "-File",
                ],
            ),
        };
        let path = files.join(name);
        fs::write(&path, text)?;
        Ok(Program::new(shell.as_str()).args(options).arg(path))
    }
}
