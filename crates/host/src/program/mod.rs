//! The one place where child processes start.

mod capture;
mod group;
mod supervise;
mod unsupervised;

use std::ffi::OsStr;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

pub use capture::{Captured, Stream};
pub use unsupervised::Detached;

use crate::{Cancel, FileLock};

const DEFAULT_DEADLINE: Duration = Duration::from_secs(300);
const DEFAULT_OUTPUT_LIMIT: usize = 1 << 20;

/// A child process, described and then [`run`](Self::run).
///
/// It gets an argument vector, an empty stdin and no terminal. It runs in a process group of its
/// own, all of which is ended on cancellation or at the deadline: first with SIGTERM, so that git
/// removes its lock files, then by force. The run is over when the child exits, whatever it has
/// left running in the background.
pub struct Program<'a> {
    command: Command,
    input: Input<'a>,
    limits: Limits,
    on_start: Option<Box<dyn FnOnce(u32) + 'a>>,
    on_output: Option<OutputCallback<'a>>,
}

type OutputCallback<'a> = Box<dyn FnMut(Stream, &[u8]) + 'a>;

enum Input<'a> {
    Nothing,
    Bytes(&'a [u8]),
    Lock(&'a FileLock),
    Pipe(io::PipeReader),
}

struct Limits {
    deadline: Duration,
    stall: Duration,
    output: usize,
    cancel: Cancel,
}

impl<'a> Program<'a> {
    /// The program of this name or path, with five minutes to run and 1 MiB kept of each stream.
    #[allow(clippy::disallowed_methods, reason = "this is the runner")]
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            command: Command::new(program),
            input: Input::Nothing,
            limits: Limits {
                deadline: DEFAULT_DEADLINE,
                stall: Duration::MAX,
                output: DEFAULT_OUTPUT_LIMIT,
                cancel: Cancel::default(),
            },
            on_start: None,
            on_output: None,
        }
    }

    /// Adds one argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Sets the working folder.
    pub fn current_dir(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Sets one variable.
    pub fn env(self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.envs([(name, value)])
    }

    /// Sets variables.
    pub fn envs(
        mut self,
        variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        self.command.envs(variables);
        self
    }

    /// Keeps these variables from the child.
    pub fn without_env(mut self, names: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        for name in names {
            self.command.env_remove(name);
        }
        self
    }

    /// Gives the child these bytes on stdin, in place of [`holding`](Self::holding) a lock.
    pub fn input(mut self, bytes: &'a [u8]) -> Self {
        self.input = Input::Bytes(bytes);
        self
    }

    /// Gives the child this pipe as stdin, in place of [`holding`](Self::holding) a lock.
    pub fn input_from(mut self, pipe: io::PipeReader) -> Self {
        self.input = Input::Pipe(pipe);
        self
    }

    /// Keeps `lock` taken for as long as the child lives, even if this process is killed.
    ///
    /// The empty lock file becomes the child's stdin, in place of any [`input`](Self::input).
    /// Windows does not pass locks on to children.
    pub fn holding(mut self, lock: &'a FileLock) -> Self {
        self.input = Input::Lock(lock);
        self
    }

    /// Ends the child once it has run for this long.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.limits.deadline = deadline;
        self
    }

    /// Ends the child once it has printed nothing for this long.
    pub fn stall_after(mut self, silence: Duration) -> Self {
        self.limits.stall = silence;
        self
    }

    /// Keeps only the last `bytes` of each stream.
    pub fn output_limit(mut self, bytes: usize) -> Self {
        self.limits.output = bytes;
        self
    }

    /// Ends the child when `cancel` is set.
    pub fn cancel_on(mut self, cancel: &Cancel) -> Self {
        self.limits.cancel = cancel.clone();
        self
    }

    /// Reports the child's process id, which is also its group's, as soon as it has started.
    pub fn on_start(mut self, callback: impl FnOnce(u32) + 'a) -> Self {
        self.on_start = Some(Box::new(callback));
        self
    }

    /// Reports all output as it arrives, on the thread that called [`run`](Self::run).
    pub fn on_output(mut self, callback: impl FnMut(Stream, &[u8]) + 'a) -> Self {
        self.on_output = Some(Box::new(callback));
        self
    }

    /// Runs it to its end. A child that fails, or has to be ended, is still an [`Output`].
    pub fn run(self) -> Result<Output, RunError> {
        let explain = self.explainer();
        supervise::run(self).map_err(explain)
    }

    /// A function that says why this program could not be run.
    fn explainer(&self) -> impl FnOnce(io::Error) -> RunError + use<> {
        let program = self.command.get_program().display().to_string();
        let folder = self.command.get_current_dir().map(Path::to_owned);
        move |source| match folder {
            // The system gives the same error for a missing folder as for a missing program.
            Some(folder) if !folder.is_dir() => RunError::NoFolder { program, folder },
            _ if source.kind() == io::ErrorKind::NotFound => RunError::NotFound { program },
            _ => RunError::Io { program, source },
        }
    }
}

impl Input<'_> {
    fn open(&self) -> io::Result<Stdio> {
        match self {
            Self::Bytes(bytes) => {
                // Unlike a pipe, a file cannot block us when the child does not read it.
                let mut file = tempfile::tempfile().map_err(io::Error::other)?;
                file.write_all(bytes)?;
                file.rewind()?;
                Ok(file.into())
            }
            Self::Pipe(pipe) => Ok(pipe.try_clone()?.into()),
            Self::Lock(lock) if cfg!(unix) => Ok(lock.share()?.into()),
            Self::Lock(_) | Self::Nothing => Ok(Stdio::null()),
        }
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The child ended without our doing.
    Exited(ExitStatus),
    /// It was ended at its [`deadline`](Program::deadline).
    TimedOut,
    /// It was ended for [printing nothing](Program::stall_after).
    Stalled,
    /// It was [cancelled](Program::cancel_on).
    Cancelled,
}

/// What a run left behind.
#[derive(Debug)]
pub struct Output {
    /// How it ended.
    pub ending: Ending,
    /// The end of its standard output.
    pub stdout: Captured,
    /// The end of its standard error.
    pub stderr: Captured,
}

impl Output {
    /// Whether the child exited with code 0.
    pub fn success(&self) -> bool {
        matches!(self.ending, Ending::Exited(status) if status.success())
    }
}

/// Why a program could not be run at all.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// There is no such program.
    #[error("the program `{program}` was not found")]
    NotFound {
        /// Its name.
        program: String,
    },
    /// Its working folder is missing.
    #[error("cannot run `{program}` in {}: there is no such folder", folder.display())]
    NoFolder {
        /// Its name.
        program: String,
        /// The folder.
        folder: std::path::PathBuf,
    },
    /// The system refused.
    #[error("cannot run `{program}`: {source}")]
    Io {
        /// Its name.
        program: String,
        /// The system's reason.
        source: io::Error,
    },
}

impl RunError {
    /// A stable word for this kind of error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotFound { .. } => "program_not_found",
            Self::NoFolder { .. } => "not_found",
            Self::Io { .. } => "io",
        }
    }

    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NotFound { .. } => "Install it, or add its folder to PATH.",
            Self::NoFolder { .. } => "Check that the folder has not been moved or deleted.",
            Self::Io { .. } => "Check the program's permissions and the system's limits.",
        }
    }
}
