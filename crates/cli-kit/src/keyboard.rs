//! Single keys from the terminal, and the signals that end a long-running command.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::Instant;

pub use console::Key;
use console::Term;

use crate::Failure;

/// A key, and when it was read.
#[derive(Clone, Debug)]
pub struct Keystroke {
    /// [`Key::CtrlC`] also stands for a terminal that has gone.
    pub key: Key,
    /// Tells a key that was typed before a question from its answer.
    pub at: Instant,
}

/// Keeps the terminal from echoing or waiting for Enter. Dropping it restores the terminal.
pub struct Keyboard {
    _mode: mode::Unechoed,
}

impl Keyboard {
    /// Whether stdin and stdout are a terminal, and this is not a shell's background job, which
    /// would be stopped for reading a key.
    pub fn is_available() -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal() && !mode::is_background_job()
    }

    /// Passes on each key from now on, from a thread of its own, up to and including Ctrl-C.
    pub fn listen(mut on_key: impl FnMut(Keystroke) + Send + 'static) -> Result<Self, Failure> {
        let mode = mode::Unechoed::enter().map_err(Failure::io("use the terminal"))?;
        thread::spawn(move || {
            let terminal = Term::stdout();
            loop {
                let key = match terminal.read_key_raw() {
                    Err(error) if error.kind() == io::ErrorKind::InvalidData => continue,
                    read => read.unwrap_or(Key::CtrlC),
                };
                let (last, at) = (key == Key::CtrlC, Instant::now());
                on_key(Keystroke { key, at });
                if last {
                    return;
                }
            }
        });
        Ok(Self { _mode: mode })
    }
}

/// Calls `handler`, in place of ending the process, on SIGINT, SIGTERM and SIGHUP.
pub fn on_termination(handler: impl FnMut() + Send + 'static) -> Result<(), Failure> {
    ctrlc::set_handler(handler).map_err(Failure::new)
}

#[cfg(unix)]
mod mode {
    use std::io::{self, stdin};

    use nix::sys::termios::{self, LocalFlags, SetArg, Termios};
    use nix::unistd::{getpgrp, tcgetpgrp};

    pub fn is_background_job() -> bool {
        tcgetpgrp(stdin()).is_ok_and(|foreground| foreground != getpgrp())
    }

    pub struct Unechoed(Termios);

    impl Unechoed {
        pub fn enter() -> io::Result<Self> {
            let original = termios::tcgetattr(stdin())?;
            let mut unechoed = original.clone();
            unechoed.local_flags -= LocalFlags::ECHO | LocalFlags::ICANON;
            termios::tcsetattr(stdin(), SetArg::TCSAFLUSH, &unechoed)?;
            Ok(Self(original))
        }
    }

    impl Drop for Unechoed {
        fn drop(&mut self) {
            // It fails only if the terminal has gone.
            let _ = termios::tcsetattr(stdin(), SetArg::TCSANOW, &self.0);
        }
    }
}

/// A Windows console gives single keys without a change of mode.
#[cfg(not(unix))]
mod mode {
    pub fn is_background_job() -> bool {
        false
    }

    pub struct Unechoed;

    impl Unechoed {
        pub fn enter() -> std::io::Result<Self> {
            Ok(Self)
        }
    }
}
