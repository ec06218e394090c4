//! Repositories built by the git program.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Sandbox;

/// 2023-11-14, the date of a repository's first git command.
const EPOCH: u64 = 1_700_000_000;

/// A repository in a [`Sandbox`]. Its clock moves one minute for each git command, so commit ids
/// are the same on every run.
#[derive(Clone)]
pub struct TestRepo {
    sandbox: Sandbox,
    path: PathBuf,
    clock: Arc<AtomicU64>,
}

impl TestRepo {
    /// Runs `git init` with `options` in the folder `name` of the sandbox.
    pub fn init(sandbox: &Sandbox, name: &str, options: &[&str]) -> Self {
        let repo = Self::at(sandbox, sandbox.root().join(name));
        std::fs::create_dir_all(&repo.path).unwrap();
        repo.git(&[&["init", "--quiet"], options].concat());
        repo
    }

    /// Wraps a repository or worktree that exists already.
    pub fn at(sandbox: &Sandbox, path: impl Into<PathBuf>) -> Self {
        Self {
            sandbox: sandbox.clone(),
            path: path.into(),
            clock: Arc::new(AtomicU64::new(EPOCH)),
        }
    }

    /// A repository with no commit, in a new sandbox.
    pub fn empty() -> Self {
        Self::init(&Sandbox::new(), "repo", &[])
    }

    /// A repository on `main` with one committed file, `f`.
    pub fn base() -> Self {
        let repo = Self::empty();
        repo.commit_file("f", "base\n", "base");
        repo
    }

    /// [`base`](Self::base) and a branch `t`, with `f` changed differently on `t` and on `main`.
    pub fn fork() -> Self {
        let repo = Self::base();
        repo.git(&["switch", "--quiet", "--create", "t"]);
        repo.commit_file("f", "t\n", "on t");
        repo.git(&["switch", "--quiet", "main"]);
        repo.commit_file("f", "main\n", "on main");
        repo
    }

    /// The sandbox that holds it.
    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    /// The worktree's root, or the git folder if it is bare.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A git command in this repository, not yet started.
    pub fn git_command(&self, args: &[&str]) -> Command {
        let date = format!("{} +0100", self.clock.fetch_add(60, Ordering::Relaxed));
        let mut command = self.sandbox.command("git");
        command
            .args(args)
            .current_dir(&self.path)
            .env("GIT_AUTHOR_DATE", &date)
            .env("GIT_COMMITTER_DATE", &date);
        command
    }

    /// Runs git, which may fail.
    pub fn try_git(&self, args: &[&str]) -> Output {
        self.git_command(args).output().unwrap()
    }

    /// Runs git, which must succeed, and returns exactly what it printed.
    pub fn git_bytes(&self, args: &[&str]) -> Vec<u8> {
        let output = self.try_git(args);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "git {args:?} failed: {errors}");
        output.stdout
    }

    /// Runs git, which must succeed, and returns its output without the last newline.
    pub fn git(&self, args: &[&str]) -> String {
        let output = self.git_bytes(args);
        String::from_utf8_lossy(output.strip_suffix(b"\n").unwrap_or(&output)).into_owned()
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// Reads a file.
    pub fn read(&self, path: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.path.join(path)).unwrap()
    }

    /// Stages everything and commits it. Returns the commit's id.
    pub fn commit_all(&self, message: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Writes one file, then does [`commit_all`](Self::commit_all).
    pub fn commit_file(&self, path: &str, content: impl AsRef<[u8]>, message: &str) -> String {
        self.write(path, content);
        self.commit_all(message)
    }
}
