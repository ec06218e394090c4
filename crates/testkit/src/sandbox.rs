//! A temporary folder with a home of its own.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

const GIT_CONFIG: &str = "\
[user]
\tname = Test
\temail = test@example.com
[init]
\tdefaultBranch = main
[protocol \"file\"]
\tallow = always
[maintenance]
\tauto = false
[gc]
\tauto = 0
";

/// A temporary folder, deleted when the last clone is dropped. Programs started from it see a
/// private home, git identity and state folder.
#[derive(Clone)]
pub struct Sandbox {
    root: PathBuf,
    _guard: Arc<TempDir>,
}

impl Sandbox {
    /// Creates an empty sandbox.
    pub fn new() -> Self {
        let guard = TempDir::new().unwrap();
        let sandbox = Self {
            root: dunce::canonicalize(guard.path()).unwrap(),
            _guard: Arc::new(guard),
        };
        std::fs::create_dir(sandbox.home()).unwrap();
        std::fs::write(sandbox.home().join(".gitconfig"), GIT_CONFIG).unwrap();
        sandbox
    }

    /// The sandbox's own folder, with symlinks resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The private home folder.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// The private `GITWARD_HOME`.
    pub fn state(&self) -> PathBuf {
        self.root.join("state")
    }

    /// The variables that keep a program inside the sandbox.
    pub fn env(&self) -> Vec<(&'static str, PathBuf)> {
        vec![
            ("HOME", self.home()),
            ("USERPROFILE", self.home()),
            ("XDG_CONFIG_HOME", self.home().join(".config")),
            ("XDG_DATA_HOME", self.home().join(".local/share")),
            ("APPDATA", self.home().join("AppData/Roaming")),
            ("CLAUDE_CONFIG_DIR", self.home()),
            ("CODEX_HOME", self.home().join(".codex")),
            ("GEMINI_CLI_HOME", self.home()),
            ("GITWARD_HOME", self.state()),
            ("GITWARD_NOTIFY", "off".into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_EDITOR", "true".into()),
            ("GIT_TERMINAL_PROMPT", "0".into()),
            ("LC_ALL", "C".into()),
            ("TZ", "UTC".into()),
        ]
    }

    /// A command that runs in the sandbox, without the caller's `GIT_*` variables.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"GIT_") {
                command.env_remove(name);
            }
        }
        command
            .envs(self.env())
            .current_dir(&self.root)
            .stdin(Stdio::null());
        command
    }

    /// Whether an optional program is installed. In CI it must be.
    pub fn has_program(&self, program: &str) -> bool {
        let found = self.command(program).arg("--version").output().is_ok();
        assert!(
            found || std::env::var_os("CI").is_none(),
            "{program} is not installed"
        );
        found
    }
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}
