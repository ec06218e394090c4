//! The only place where the git program is started.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use gitward_host::{Ending, Output, Program, RunError, secret_variables};
use parking_lot::Mutex;

/// The first release with `--config-env`, which keeps credentials out of arguments.
pub const OLDEST: (u32, u32) = (2, 31);

/// Variables with which a caller, such as a hook, would point git at its own repository.
const LOCATING: [&str; 17] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_CEILING_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const UNATTENDED: [(&str, &str); 8] = [
    ("GIT_EDITOR", ":"),
    ("GIT_SEQUENCE_EDITOR", ":"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // Set but empty, it also stops git from trying `core.askPass` and `SSH_ASKPASS`.
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
    // These two turn translation off, and leave the user's character set to their hooks.
    ("LANGUAGE", "C"),
    ("LC_MESSAGES", "C"),
];

/// How many of git's last lines explain a failure, and how many characters of each.
const REASON_LINES: usize = 6;
const REASON_WIDTH: usize = 300;

/// The user's git, set up so that it never waits for a person.
#[derive(Clone, Debug, Default)]
pub struct GitProgram {
    env: Arc<[(OsString, OsString)]>,
    version_checked: Arc<Mutex<bool>>,
}

impl GitProgram {
    /// A git that also gets these variables, such as another `HOME` or `PATH`.
    pub fn with_env(
        env: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        Self {
            env: (env
                .into_iter()
                .map(|(name, value)| (name.into(), value.into())))
            .collect(),
            version_checked: Arc::default(),
        }
    }

    /// A git command to run in `folder`, still without arguments. Finish it with [`run`].
    pub(crate) fn command<'a>(&self, folder: &Path) -> Result<Program<'a>, GitError> {
        // Held meanwhile, so that threads which start together do not all ask.
        let mut checked = self.version_checked.lock();
        if !*checked {
            self.version()?;
            *checked = true;
        }
        Ok(self.program().current_dir(folder))
    }

    /// Like [`command`](Self::command), with the user's hooks and file system monitor turned off.
    pub(crate) fn without_hooks<'a>(&self, folder: &Path) -> Result<Program<'a>, GitError> {
        // Empty, because git before 2.36 takes `false` for the name of a program.
        let settings = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor="];
        Ok(self.command(folder)?.args(settings))
    }

    /// Its major and minor version, provided that it is there and new enough.
    pub fn version(&self) -> Result<(u32, u32), GitError> {
        check_version(&run(self.program().arg("version"))?.stdout.text())
    }

    /// Whether `git lfs` works.
    pub fn has_lfs(&self) -> bool {
        run(self.program().args(["lfs", "version"])).is_ok()
    }

    /// Gives a program that may start git this git's variables, and none that locate a repository
    /// or hold a key of ours, which a hook has no need of.
    pub fn surround<'a>(&self, program: Program<'a>) -> Program<'a> {
        (program
            .without_env(LOCATING)
            .without_env(secret_variables()))
        .envs(self.env.iter().cloned())
    }

    fn program<'a>(&self) -> Program<'a> {
        self.surround(Program::new("git")).envs(UNATTENDED)
    }
}

/// Runs a command that must succeed.
pub(crate) fn run(command: Program<'_>) -> Result<Output, GitError> {
    let output = command.run()?;
    check(&output)?;
    Ok(output)
}

/// Turns any ending but success into an error, in git's words.
pub(crate) fn check(output: &Output) -> Result<(), GitError> {
    match output.ending {
        Ending::Exited(status) if status.success() => Ok(()),
        Ending::Exited(status) => {
            let reason = Some(reason(&output.stderr.text())).filter(|text| !text.is_empty());
            Err(GitError::Failed(
                reason.unwrap_or_else(|| status.to_string()),
            ))
        }
        Ending::TimedOut | Ending::Stalled => Err(GitError::TimedOut),
        Ending::Cancelled => Err(GitError::Cancelled),
    }
}

/// The end of git's stderr on one line, without progress meters and advice.
pub(crate) fn reason(stderr: &str) -> String {
    let is_noise = |line: &str| {
        matches!(line, "" | "remote:" | "remote: error:")
            || line.ends_with(", done.")
            || ["% (", "(delta ", " objects: "]
                .iter()
                .any(|meter| line.contains(meter))
            || ["hint:", "Delta compression"]
                .iter()
                .any(|start| line.starts_with(start))
    };
    let lines = stderr.split(['\r', '\n']).map(str::trim);
    let lines: Vec<_> = lines.filter(|line| !is_noise(line)).collect();
    let last = &lines[lines.len().saturating_sub(REASON_LINES)..];
    // Whole words only, so that a secret is never cut in half before it can be redacted.
    let shortened =
        last.iter().map(
            |line| match line.get(..line.floor_char_boundary(REASON_WIDTH)) {
                Some(start) if start.len() < line.len() => {
                    start.rsplit_once(' ').map_or("", |cut| cut.0)
                }
                _ => line,
            },
        );
    shortened.collect::<Vec<_>>().join("; ")
}

fn check_version(printed: &str) -> Result<(u32, u32), GitError> {
    let version = printed.trim().trim_start_matches("git version ");
    let mut numbers = version.split('.').map(str::parse::<u32>);
    match (numbers.next(), numbers.next()) {
        (Some(Ok(major)), Some(Ok(minor))) if (major, minor) >= OLDEST => Ok((major, minor)),
        _ => Err(GitError::TooOld(version.to_owned())),
    }
}

/// Why git did not do what it was asked.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    /// There is no git on `PATH`.
    #[error("the git program was not found")]
    Missing,
    /// The version that was found is too old.
    #[error("git {0} is too old")]
    TooOld(String),
    /// It could not be started.
    #[error(transparent)]
    NotStarted(RunError),
    /// It failed, for this reason.
    #[error("{0}")]
    Failed(String),
    /// It took too long, or went silent.
    #[error("git timed out")]
    TimedOut,
    /// It was cancelled.
    #[error("git was cancelled")]
    Cancelled,
}

impl From<RunError> for GitError {
    fn from(error: RunError) -> Self {
        match error {
            RunError::NotFound { .. } => Self::Missing,
            other => Self::NotStarted(other),
        }
    }
}

impl GitError {
    /// A stable word for this kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Missing => "git_missing",
            Self::TooOld(_) => "git_too_old",
            Self::NotStarted(error) => error.code(),
            Self::Failed(_) => "git_failed",
            Self::TimedOut => "timed_out",
            Self::Cancelled => "cancelled",
        }
    }

    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Missing | Self::TooOld(_) => "Install git 2.31 or newer, and put it on PATH.",
            Self::NotStarted(error) => error.hint(),
            Self::Failed(_) => "Mend what git reports, and try again.",
            Self::TimedOut | Self::Cancelled => "Try again.",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_by_number() {
        assert!(check_version("git version 2.39.5 (Apple Git-154)\n").is_ok());
        assert!(check_version("git version 3.0.0.windows.1").is_ok());
        assert!(
            matches!(check_version("git version 2.9.5"), Err(GitError::TooOld(v)) if v == "2.9.5")
        );
    }

    #[test]
    fn a_reason_leaves_out_progress() {
        let stderr = "Writing objects:  50% (1/2)\rTotal 3 (delta 0)\nremote: no  \nfatal: gone\n";
        assert_eq!(reason(stderr), "remote: no; fatal: gone");
    }
}
