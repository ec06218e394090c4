//! Watching a child until it exits or has to be ended.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::capture::Tap;
use super::group::Group;
use super::{Captured, Ending, Limits, Output, OutputCallback, Program, Stream};

/// How often the limits are checked. Output and exit are noticed at once.
const TICK: Duration = Duration::from_millis(20);
/// How long a child has to clean up after it is asked to stop.
const GRACE: Duration = Duration::from_secs(2);
/// How long the rest of the group has once the child itself has stopped.
const STRAGGLER_GRACE: Duration = Duration::from_millis(100);
/// Chunks of output that may wait for a slow callback.
const BACKLOG: usize = 16;

pub(super) enum Event {
    Output(Stream, Vec<u8>),
    Exited,
}

pub(super) fn run(program: Program<'_>) -> io::Result<Output> {
    let Program {
        mut command,
        input,
        limits,
        on_start,
        on_output,
    } = program;
    let (sender, events) = mpsc::sync_channel(BACKLOG);
    let mut watch = Watch::new(events, limits.output, on_output);
    if limits.cancel.is_cancelled() {
        return Ok(watch.into_output(Ending::Cancelled));
    }

    let (stdout_tap, stdout) = Tap::open(Stream::Stdout, sender.clone())?;
    let (stderr_tap, stderr) = Tap::open(Stream::Stderr, sender.clone())?;
    command.stdin(input.open()?).stdout(stdout).stderr(stderr);
    let mut group = Group::spawn(command)?;
    let wait_for_exit = group.exit_waiter();
    let waiter = thread::Builder::new().spawn(move || {
        wait_for_exit();
        let _ = sender.send(Event::Exited);
        stdout_tap.finish();
        stderr_tap.finish();
    });
    if let Err(error) = waiter {
        group.kill();
        group.reap()?;
        return Err(error);
    }
    if let Some(on_start) = on_start {
        on_start(group.id());
    }

    let interruption = watch.until_exit_or_limit(&limits);
    if interruption.is_some() {
        watch.end(&mut group);
    }
    watch.drain();
    let status = group.reap()?;
    Ok(watch.into_output(interruption.unwrap_or(Ending::Exited(status))))
}

struct Watch<'a> {
    events: Receiver<Event>,
    stdout: Captured,
    stderr: Captured,
    on_output: Option<OutputCallback<'a>>,
    last_output: Instant,
    exited: bool,
}

impl<'a> Watch<'a> {
    fn new(events: Receiver<Event>, limit: usize, on_output: Option<OutputCallback<'a>>) -> Self {
        Self {
            events,
            stdout: Captured::with_limit(limit),
            stderr: Captured::with_limit(limit),
            on_output,
            last_output: Instant::now(),
            exited: false,
        }
    }

    /// Returns the limit that was reached, or `None` if the child exited first.
    fn until_exit_or_limit(&mut self, limits: &Limits) -> Option<Ending> {
        let start = Instant::now();
        loop {
            self.tick();
            if self.exited {
                return None;
            } else if limits.cancel.is_cancelled() {
                return Some(Ending::Cancelled);
            } else if start.elapsed() >= limits.deadline {
                return Some(Ending::TimedOut);
            } else if self.last_output.elapsed() >= limits.stall {
                return Some(Ending::Stalled);
            }
        }
    }

    fn end(&mut self, group: &mut Group) {
        group.ask_to_stop();
        let asked = Instant::now();
        while !self.exited && asked.elapsed() < GRACE {
            self.tick();
        }
        // A shell dies at once, while the git that it started is still removing its locks.
        thread::sleep(STRAGGLER_GRACE);
        group.kill();
    }

    fn tick(&mut self) {
        match self.events.recv_timeout(TICK) {
            Ok(event) => self.handle(event),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => self.exited = true,
        }
    }

    fn drain(&mut self) {
        while let Ok(event) = self.events.recv() {
            self.handle(event);
        }
    }

    fn handle(&mut self, event: Event) {
        let Event::Output(stream, bytes) = event else {
            self.exited = true;
            return;
        };
        match stream {
            Stream::Stdout => self.stdout.push(&bytes),
            Stream::Stderr => self.stderr.push(&bytes),
        }
        if let Some(on_output) = &mut self.on_output {
            on_output(stream, &bytes);
        }
        self.last_output = Instant::now();
    }

    fn into_output(self, ending: Ending) -> Output {
        Output {
            ending,
            stdout: self.stdout,
            stderr: self.stderr,
        }
    }
}
