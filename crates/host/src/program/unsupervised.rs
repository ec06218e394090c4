//! Programs that a person asked for, and that get no deadline: a browser, an app, an agent.

use std::fs::File;
use std::io;
use std::process::{Command, ExitStatus, Stdio};

use process_wrap::std::ChildWrapper;

use super::{Program, RunError};
use crate::FileLock;

/// A program that runs on its own. Dropping this leaves it running.
pub struct Detached(Box<dyn ChildWrapper>);

impl Detached {
    /// How it ended, if it has.
    pub fn ending(&mut self) -> Option<ExitStatus> {
        self.0.inner_mut().try_wait().ok().flatten()
    }
}

impl Program<'_> {
    /// Starts it and lets it go. It has no terminal and is in no process group of ours, so it
    /// outlives this process and our Ctrl-C. Its stdout is dropped, and its stderr goes to `log`.
    pub fn detach(self, log: Option<File>) -> Result<Detached, RunError> {
        let explain = self.explainer();
        let mut command = self.command;
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command.stderr(log.map_or_else(Stdio::null, Stdio::from));
        spawn_apart(command).map(Detached).map_err(explain)
    }

    /// Gives it our terminal, and keeps `lock` taken for as long as it runs.
    ///
    /// On Unix it takes the place of this process, so signals and the exit code need no relay, and
    /// only a failure returns.
    pub fn hand_over(self, lock: &FileLock) -> Result<ExitStatus, RunError> {
        let explain = self.explainer();
        replace_with(self.command, lock).map_err(explain)
    }
}

#[cfg(unix)]
fn spawn_apart(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    use process_wrap::std::{CommandWrap, ProcessSession};

    CommandWrap::from(command).wrap(ProcessSession).spawn()
}

#[cfg(windows)]
fn spawn_apart(mut command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    use std::os::windows::process::CommandExt;

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    Ok(Box::new(command.spawn()?))
}

#[cfg(unix)]
fn replace_with(mut command: Command, lock: &FileLock) -> io::Result<ExitStatus> {
    use std::os::unix::process::CommandExt;

    let inherited = lock.share()?;
    rustix::io::fcntl_setfd(&inherited, rustix::io::FdFlags::empty())?;
    Err(command.exec())
}

#[cfg(windows)]
fn replace_with(mut command: Command, _held_by_the_caller: &FileLock) -> io::Result<ExitStatus> {
    command.status()
}
