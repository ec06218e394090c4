//! `kill -9` at a seeded random moment.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use fastrand::Rng;
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;
use walkdir::WalkDir;

/// How long the children of a killed program may take to end by themselves.
const PATIENCE: Duration = Duration::from_secs(120);

/// When a program is killed, and who dies with it.
#[derive(Clone, Copy, Debug)]
pub struct Blow {
    /// How long it may still run.
    pub after: Duration,
    /// Whether its children die too. Otherwise a git that it started lives on.
    pub with_children: bool,
}

impl Blow {
    /// The blow that `seed` stands for, within `span`: the time that the work takes undisturbed.
    pub fn draw(seed: u64, span: Duration) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            with_children: rng.bool(),
            after: span.mul_f64(rng.f64()),
        }
    }
}

/// A program that is going to be killed. It leads a process group of its own, and whatever is left
/// of that group dies when this is dropped.
pub struct Victim {
    /// Not waited for before the drop, so that no stranger can get its id.
    child: Child,
}

impl Victim {
    /// Starts `command`.
    pub fn start(mut command: Command) -> Self {
        let child = command.process_group(0).spawn().unwrap();
        Self { child }
    }

    /// Starts `command`, and waits until it prints a line that holds `sign`.
    #[track_caller]
    pub fn start_until(mut command: Command, sign: &str) -> Self {
        command.stdout(Stdio::piped());
        let mut victim = Self::start(command);
        let mut output = BufReader::new(victim.child.stdout.take().unwrap());
        let is_ready = (&mut output)
            .lines()
            .any(|line| line.unwrap().contains(sign));
        assert!(is_ready, "the program ended without printing {sign:?}");
        thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        victim
    }

    /// The process, to take its pipes. Do not wait for it.
    pub fn child(&mut self) -> &mut Child {
        &mut self.child
    }

    /// Waits for the blow's moment, and kills.
    pub fn strike(&self, blow: Blow) {
        thread::sleep(blow.after);
        // It may have ended by itself.
        let _ = if blow.with_children {
            killpg(self.id(), Signal::SIGKILL)
        } else {
            kill(self.id(), Signal::SIGKILL)
        };
        self.wait_while(|running| running.contains(&self.id()));
    }

    /// Waits until the program and all of its children have ended.
    pub fn wait_for_orphans(&self) {
        self.wait_while(|running| !running.is_empty());
    }

    fn wait_while(&self, holds: impl Fn(&[Pid]) -> bool) {
        let start = Instant::now();
        while holds(&self.running()) {
            assert!(start.elapsed() < PATIENCE, "{:?} go on", self.running());
            thread::sleep(Duration::from_millis(10));
        }
    }

    /// The group's members. A zombie is gone once its last thread is.
    fn running(&self) -> Vec<Pid> {
        let mut ps = Command::new("ps");
        let listing = ps.args(["-A", "-o", "pid=,pgid=,stat="]).output().unwrap();
        let group = self.id().to_string();
        let member = |line: &str| {
            let [id, its_group, state] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                return None;
            };
            let is_gone = state.starts_with('Z') && !state.contains('l');
            (its_group == group && !is_gone).then(|| Pid::from_raw(id.parse().unwrap()))
        };
        let listing = String::from_utf8_lossy(&listing.stdout);
        listing.lines().filter_map(member).collect()
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.child.id().try_into().unwrap())
    }
}

impl Drop for Victim {
    fn drop(&mut self) {
        let _ = killpg(self.id(), Signal::SIGKILL);
        let _ = self.child.wait();
    }
}

/// The `*.lock` files in a git folder, outside gitward's own part of it.
pub fn git_locks(git_dir: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(git_dir).into_iter();
    (walk.filter_entry(|found| found.file_name() != "gitward"))
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|ending| ending == "lock"))
        .collect()
}
