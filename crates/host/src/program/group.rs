//! A child together with everything that it starts: a process group on Unix, a job on Windows.

use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap};

pub(super) use platform::Group;

#[cfg(unix)]
mod platform {
    use process_wrap::std::{ProcessGroup, ProcessSession};
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};

    use super::{ChildWrapper, Command, CommandWrap, ExitStatus, io};

    pub struct Group(Box<dyn ChildWrapper>);

    impl Group {
        /// A new session has no terminal, so not even `ssh` can prompt through `/dev/tty`.
        /// Starting one costs a full `fork`, so a process with no terminal to pass on starts only a
        /// new group.
        pub fn spawn(command: Command) -> io::Result<Self> {
            let mut command = CommandWrap::from(command);
            match std::fs::File::open("/dev/tty") {
                Ok(_) => command.wrap(ProcessSession),
                Err(_) => command.wrap(ProcessGroup::leader()),
            };
            command.spawn().map(Self)
        }

        pub fn id(&self) -> u32 {
            self.0.id()
        }

        /// A function that returns when the child has exited. It leaves the child unreaped, so
        /// that its id cannot pass to a stranger while we may still signal it.
        pub fn exit_waiter(&self) -> impl FnOnce() + Send + use<> {
            let pid = Pid::from_raw(self.id().cast_signed());
            move || {
                let Some(pid) = pid else { return };
                let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
                let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), options));
            }
        }

        pub fn ask_to_stop(&mut self) {
            let _ = self.0.signal(Signal::TERM.as_raw());
        }

        pub fn kill(&mut self) {
            let _ = self.0.start_kill();
        }

        pub fn reap(&mut self) -> io::Result<ExitStatus> {
            self.0.inner_mut().wait()
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
    use std::time::Duration;

    use process_wrap::std::JobObject;

    use super::{ChildWrapper, Command, CommandWrap, ExitStatus, io};

    #[derive(Clone)]
    pub struct Group(Arc<Mutex<Box<dyn ChildWrapper>>>);

    impl Group {
        pub fn spawn(command: Command) -> io::Result<Self> {
            let child = CommandWrap::from(command).wrap(JobObject).spawn()?;
            Ok(Self(Arc::new(Mutex::new(child))))
        }

        pub fn id(&self) -> u32 {
            self.child().id()
        }

        pub fn exit_waiter(&self) -> impl FnOnce() + Send + use<> {
            let group = self.clone();
            move || {
                while matches!(group.child().inner_mut().try_wait(), Ok(None)) {
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }

        /// Windows has no polite signal for a job.
        pub fn ask_to_stop(&mut self) {
            self.kill();
        }

        pub fn kill(&mut self) {
            let _ = self.child().start_kill();
        }

        pub fn reap(&mut self) -> io::Result<ExitStatus> {
            self.child().inner_mut().wait()
        }

        fn child(&self) -> MutexGuard<'_, Box<dyn ChildWrapper>> {
            self.0.lock().unwrap_or_else(PoisonError::into_inner)
        }
    }
}
