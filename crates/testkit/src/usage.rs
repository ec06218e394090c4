//! What a running process costs.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

/// `/proc` counts time in these, whatever the kernel's own tick.
const TICK: Duration = Duration::from_millis(10);

/// The resources of one process at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// Processor time so far, with that of the children it has waited for.
    pub cpu: Duration,
    /// Resident memory, in MiB.
    pub resident: f64,
    /// The most that `resident` has ever been.
    pub peak: f64,
    /// The part of `resident` that is not a mapped file.
    pub heap: f64,
    /// How many threads it has.
    pub threads: usize,
    /// How many files, pipes and sockets it has open.
    pub descriptors: usize,
}

impl Usage {
    /// `None` if the process has ended, and on any system but Linux.
    pub fn of(process_id: u32) -> Option<Self> {
        let read = |name| fs::read_to_string(format!("/proc/{process_id}/{name}")).ok();
        let (status, stat) = (read("status")?, read("stat")?);
        let number = |field| {
            let line = status.lines().find_map(|line| line.strip_prefix(field))?;
            line.split_whitespace().next()?.parse::<usize>().ok()
        };
        let mebibytes = |field| Some(number(field)? as f64 / 1024.0);
        // After the name in brackets, the four times start at the 12th field.
        let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(4);
        let ticks: u32 = times.map(|time| time.parse::<u32>().unwrap()).sum();
        Some(Self {
            cpu: TICK * ticks,
            resident: mebibytes("VmRSS:")?,
            peak: mebibytes("VmHWM:")?,
            heap: mebibytes("RssAnon:")?,
            threads: number("Threads:")?,
            descriptors: fs::read_dir(format!("/proc/{process_id}/fd")).ok()?.count(),
        })
    }

    /// Waits until the process has not used the processor for `quiet`.
    pub fn once_idle(process_id: u32, quiet: Duration) -> Option<Self> {
        loop {
            let before = Self::of(process_id)?;
            sleep(quiet);
            let after = Self::of(process_id)?;
            if after.cpu == before.cpu {
                return Some(after);
            }
        }
    }
}
