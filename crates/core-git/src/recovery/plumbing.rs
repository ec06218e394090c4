//! Running git for a restore.

use std::ffi::OsString;

use gitward_host::Program;
use gix::bstr::ByteSlice;

use super::Result;
use crate::Repo;
use crate::change::Lock;
use crate::git_program::{self, GitProgram};

/// What reflogs say about the refs that a restore moves.
pub(super) const REASON: &str = "gitward: restore";

/// The git program in one worktree, with the user's hooks turned off.
pub(super) struct Plumbing<'a> {
    pub repo: &'a Repo,
    pub git: &'a GitProgram,
    pub lock: &'a Lock,
}

impl Plumbing<'_> {
    pub fn command<'input>(&self, args: &[&[u8]]) -> Result<Program<'input>> {
        let args = args.iter().map(|arg| OsString::from(arg.to_os_str_lossy()));
        Ok(self.git.without_hooks(self.repo.root()?)?.args(args))
    }

    pub fn run(&self, args: &[&[u8]]) -> Result<()> {
        self.finish(self.command(args)?, None)
    }

    pub fn finish(&self, command: Program<'_>, input: Option<&[u8]>) -> Result<()> {
        Ok(git_program::check(&self.lock.run(command, input)?)?)
    }

    /// Runs a command that reads its work from stdin, unless there is none.
    pub fn feed(&self, args: &[&[u8]], input: &[u8]) -> Result<()> {
        if !input.is_empty() {
            self.finish(self.command(args)?, Some(input))?;
        }
        Ok(())
    }
}
