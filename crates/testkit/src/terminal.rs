//! A program on a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::os::fd::OwnedFd;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::Pid;

const ROWS: NonZeroU16 = NonZeroU16::new(24).unwrap();
const COLUMNS: NonZeroU16 = NonZeroU16::new(80).unwrap();
const PATIENCE: Duration = Duration::from_secs(60);

struct Output {
    screen: vt100::Parser,
    bytes: Vec<u8>,
    /// How many of the bytes an [`expect`](Terminal::expect) has passed.
    consumed: usize,
}

/// A program whose stdin, stdout and stderr are a terminal of 24 by 80. Dropping this ends it.
pub struct Terminal {
    child: Child,
    keyboard: File,
    device: OwnedFd,
    output: Arc<(Mutex<Output>, Condvar)>,
}

impl Terminal {
    /// Starts `command`, with colours on unless it sets `NO_COLOR` itself.
    pub fn start(mut command: Command) -> Self {
        let size = Winsize {
            ws_row: ROWS.get(),
            ws_col: COLUMNS.get(),
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        // Unlike the originals, clones are closed on exec.
        let (keyboard, device) = openpty(&size, None)
            .map(|pair| (pair.master.try_clone(), pair.slave.try_clone()))
            .unwrap();
        let (keyboard, device) = (File::from(keyboard.unwrap()), device.unwrap());
        if !command.get_envs().any(|(name, _)| name == "NO_COLOR") {
            command.env_remove("NO_COLOR");
        }
        let end = || device.try_clone().unwrap();
        command.stdin(end()).stdout(end()).stderr(end());
        let child = command.env("TERM", "xterm").spawn().unwrap();
        let output = Mutex::new(Output {
            screen: vt100::Parser::new(ROWS, COLUMNS, 0),
            bytes: Vec::new(),
            consumed: 0,
        });
        let output = Arc::new((output, Condvar::new()));
        let (mut display, shared) = (keyboard.try_clone().unwrap(), output.clone());
        thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(count @ 1..) = display.read(&mut buffer) {
                let mut output = shared.0.lock().unwrap();
                output.screen.process(&buffer[..count]);
                output.bytes.extend(&buffer[..count]);
                shared.1.notify_all();
            }
        });
        Self {
            child,
            keyboard,
            device,
            output,
        }
    }

    /// Waits for `text`, and returns what was printed from the last match to the end of this one.
    #[track_caller]
    pub fn expect(&self, text: &str) -> String {
        let find = |output: &Output| {
            let mut windows = output.bytes[output.consumed..].windows(text.len());
            windows.position(|window| window == text.as_bytes())
        };
        let (output, grown) = &*self.output;
        let absent = |output: &mut Output| find(output).is_none();
        let waited = grown.wait_timeout_while(output.lock().unwrap(), PATIENCE, absent);
        let (mut output, _) = waited.unwrap();
        let Some(at) = find(&output) else {
            let screen = output.screen.screen().contents();
            panic!("{text:?} did not appear. The screen:\n{screen}");
        };
        let start = output.consumed;
        output.consumed += at + text.len();
        String::from_utf8_lossy(&output.bytes[start..output.consumed]).into_owned()
    }

    /// What a person would see now, one line a row.
    pub fn screen(&self) -> String {
        let output = self.output.0.lock().unwrap();
        let rows = output.screen.screen().rows(0, COLUMNS.get());
        rows.collect::<Vec<_>>().join("\n")
    }

    /// Types `keys`.
    pub fn press(&self, keys: &str) {
        (&self.keyboard).write_all(keys.as_bytes()).unwrap();
    }

    /// Sends a signal, such as `SIGTERM`.
    pub fn signal(&self, name: &str) {
        let process = Pid::from_raw(self.child.id().try_into().unwrap());
        kill(process, name.parse::<Signal>().unwrap()).unwrap();
    }

    /// Waits for the program to exit.
    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }

    /// Whether the terminal echoes and edits lines, as a shell expects to find it.
    pub fn is_in_line_mode(&self) -> bool {
        let flags = tcgetattr(&self.device).unwrap().local_flags;
        flags.contains(LocalFlags::ECHO | LocalFlags::ICANON | LocalFlags::ISIG)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
