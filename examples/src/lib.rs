//! A throwaway repository for the examples to work on.
//!
//! [`Scratch`] keeps them away from the user's files and git configuration. A real program uses
//! `Engine::default()`, `GitProgram::default()` and a state folder that lasts.
//!
//! ```
//! let scratch = gitward_examples::Scratch::new()?;
//! assert_eq!(scratch.git(&["branch", "--show-current"])?, "main");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use gitward_core_git::git_program::GitProgram;
use gitward_core_git::{Engine, EngineOptions};
use tempfile::TempDir;

/// Any failure ends an example.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const GIT_CONFIG: &str = "[user]\nname = Test\nemail = test@example.com\n";

/// A temporary folder with a repository in it, deleted on drop.
pub struct Scratch(TempDir);

impl Scratch {
    /// Makes the repository, with one commit on `main` that adds `notes.txt`.
    pub fn new() -> Result<Self> {
        let scratch = Self(TempDir::new()?);
        fs::write(scratch.path(".gitconfig"), GIT_CONFIG)?;
        fs::create_dir(scratch.repo())?;
        scratch.git(&["init", "--initial-branch=main"])?;
        scratch.commit("notes.txt", "Buy milk\n", "Start the notes")?;
        Ok(scratch)
    }

    /// The repository's folder.
    pub fn repo(&self) -> PathBuf {
        self.path("project")
    }

    /// A path beside the repository.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file and commits it. Gives the commit's id.
    pub fn commit(&self, file: &str, content: &str, message: &str) -> Result<String> {
        fs::write(self.repo().join(file), content)?;
        self.git(&["add", file])?;
        self.git(&["commit", "--message", message])?;
        self.git(&["rev-parse", "HEAD"])
    }

    /// Runs git in the repository, and gives what it printed.
    #[allow(clippy::disallowed_methods, reason = "stands for the user's own git")]
    pub fn git(&self, args: &[&str]) -> Result<String> {
        // Such as `GIT_DIR`, which would lead to another repository.
        let is_for_git = |name: &OsString| name.as_encoded_bytes().starts_with(b"GIT_");
        let output = Command::new("git")
            .args(args)
            .current_dir(self.repo())
            .env_clear()
            .envs(env::vars_os().filter(|(name, _)| !is_for_git(name)))
            .envs(self.env())
            .output()?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        Ok(String::from_utf8(output.stdout)?.trim_end().to_owned())
    }

    /// An engine that does not read the user's git configuration.
    pub fn engine(&self) -> Engine {
        Engine::new(EngineOptions {
            user_config: false,
            ..EngineOptions::default()
        })
    }

    /// The git program, with this folder as its home.
    pub fn git_program(&self) -> GitProgram {
        GitProgram::with_env(self.env())
    }

    fn env(&self) -> [(&'static str, OsString); 4] {
        [
            ("HOME", self.0.path().into()),
            ("XDG_CONFIG_HOME", self.path(".config").into()),
            ("GIT_CONFIG_GLOBAL", self.path(".gitconfig").into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ]
    }
}
