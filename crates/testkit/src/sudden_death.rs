//! `kill -9` at a seeded random moment. It finds a program's children in `/proc`, so it needs Linux.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use fastrand::Rng;
use nix::sys::signal::{Signal, kill};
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

/// A program that is going to be killed. Whatever is left of it and its children dies when this is
/// dropped.
pub struct Victim {
    child: Child,
    /// It, and its descendants as last seen. They have process groups of their own.
    family: Mutex<Vec<Process>>,
}

impl Victim {
    /// Starts `command`.
    pub fn start(mut command: Command) -> Self {
        let child = command.process_group(0).spawn().unwrap();
        let itself = Process::read(&child.id().to_string());
        let family = Mutex::new(Vec::from_iter(itself));
        Self { child, family }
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

    /// Waits for the blow's moment, and kills. Children that are to die are caught as soon after
    /// that moment as they can be found.
    pub fn strike(&self, blow: Blow) {
        thread::sleep(blow.after);
        let id = self.child.id();
        // Stopped first, since the children of a dead process cannot be told from strangers.
        send(id, Signal::SIGSTOP);
        self.running();
        if blow.with_children {
            self.kill_all();
        } else {
            send(id, Signal::SIGKILL);
            self.wait_while(|running| running.contains(&id));
        }
    }

    /// Waits until the program and all of its children have ended.
    pub fn wait_for_orphans(&self) {
        self.wait_while(|running| !running.is_empty());
    }

    fn kill_all(&self) {
        let mut stopped = Vec::new();
        while let Some(id) = (self.running().into_iter()).rfind(|id| !stopped.contains(id)) {
            send(id, Signal::SIGSTOP);
            stopped.push(id);
        }
        self.wait_while(|running| {
            // Children first: the death of a parent wakes them with a signal that git tidies up on.
            running
                .iter()
                .rev()
                .for_each(|id| send(*id, Signal::SIGKILL));
            !running.is_empty()
        });
    }

    fn wait_while(&self, holds: impl Fn(&[u32]) -> bool) {
        let start = Instant::now();
        while holds(&self.running()) {
            assert!(start.elapsed() < PATIENCE, "{:?} go on", self.running());
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Brings the family up to date, and gives its ids, parents first.
    fn running(&self) -> Vec<u32> {
        let names = fs::read_dir("/proc").unwrap().flatten();
        let mut others: Vec<_> = names
            .filter_map(|name| Process::read(name.file_name().to_str()?))
            .collect();
        let mut family = self.family.lock().unwrap();
        family.retain(|known| others.iter().any(|it| it.is(known)));
        others.retain(|it| !family.iter().any(|known| it.is(known)));
        while let Some(found) = others.iter().position(|it| it.descends_from(&family)) {
            family.push(others.swap_remove(found));
        }
        family.iter().map(|member| member.id).collect()
    }
}

impl Drop for Victim {
    fn drop(&mut self) {
        self.kill_all();
        let _ = self.child.wait();
    }
}

fn send(id: u32, signal: Signal) {
    // It may have ended by itself.
    let _ = kill(Pid::from_raw(id.cast_signed()), signal);
}

/// A process that has not ended.
struct Process {
    id: u32,
    parent: u32,
    group: u32,
    /// Tells it from a later one with the same id.
    started: u64,
}

impl Process {
    fn read(id: &str) -> Option<Self> {
        let id = id.parse().ok()?;
        let line = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let fields: Vec<_> = line.rsplit_once(") ")?.1.split(' ').collect();
        // A zombie keeps its files open until its last thread is gone.
        let has_ended = matches!(fields[0], "Z" | "X") && matches!(fields[17], "0" | "1");
        (!has_ended).then_some(Self {
            id,
            parent: fields[1].parse().ok()?,
            group: fields[2].parse().ok()?,
            started: fields[19].parse().ok()?,
        })
    }

    fn is(&self, other: &Self) -> bool {
        (self.id, self.started) == (other.id, other.started)
    }

    fn descends_from(&self, family: &[Self]) -> bool {
        (family.iter()).any(|member| member.id == self.parent || member.id == self.group)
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
