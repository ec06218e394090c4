//! Linux's inotify, read without a thread.

use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::{Event, Folder, MarkId, Topic};

/// The file systems that change only through this kernel, by the numbers that `statfs` gives.
/// Network, FUSE and overlay file systems can change underneath it.
const LOCAL_FILE_SYSTEMS: [u32; 7] = [
    0xef53,      // ext2, ext3 and ext4
    0x5846_5342, // XFS
    0x9123_683e, // Btrfs
    0x0102_1994, // tmpfs
    0xf2f5_2010, // F2FS
    0x2fc1_2fc1, // ZFS
    0xca45_1a4e, // bcachefs
];
/// A program that never stops writing must not keep a scan from starting.
const MOST_EVENTS: usize = 1 << 16;

static MARKS: AtomicUsize = AtomicUsize::new(0);
/// Editors and other programs of this user draw on the same allowance.
static MOST_MARKS: LazyLock<usize> = LazyLock::new(|| user_limit("max_user_watches") / 4);
static QUEUES: AtomicUsize = AtomicUsize::new(0);
static MOST_QUEUES: LazyLock<usize> = LazyLock::new(|| user_limit("max_user_instances") / 8);

pub(super) struct Queue {
    fd: OwnedFd,
    flags: WatchFlags,
}

/// One folder in one queue.
pub(super) struct Mark {
    queue: Arc<Queue>,
    id: MarkId,
}

impl Queue {
    pub fn new(root: &Folder, topic: Topic) -> Option<Arc<Self>> {
        if !is_local(root) || QUEUES.load(Ordering::Relaxed) >= *MOST_QUEUES {
            return None;
        }
        let flags = match topic {
            Topic::Opens => WatchFlags::OPEN | WatchFlags::CLOSE,
            Topic::Changes => {
                WatchFlags::ALL_EVENTS
                    - (WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE)
            }
        };
        let fd = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        QUEUES.fetch_add(1, Ordering::Relaxed);
        Some(Arc::new(Self { fd, flags }))
    }

    /// A folder that is marked already keeps its number, and so its `previous` mark.
    pub fn mark(
        self: &Arc<Self>,
        folder: &Folder,
        previous: Option<&Arc<Mark>>,
    ) -> Option<Arc<Mark>> {
        let at_limit = previous.is_none() && MARKS.load(Ordering::Relaxed) >= *MOST_MARKS;
        if at_limit || !is_local(folder) {
            return None;
        }
        // This names the very folder that is open, whatever has been renamed since.
        let path = format!("/proc/self/fd/{}", folder.as_fd().as_raw_fd());
        let flags = self.flags | WatchFlags::MASK_ADD;
        let id = inotify::add_watch(&self.fd, path, flags).ok()?;
        Some(
            previous
                .filter(|mark| mark.id == id)
                .cloned()
                .unwrap_or_else(|| {
                    MARKS.fetch_add(1, Ordering::Relaxed);
                    let queue = Arc::clone(self);
                    Arc::new(Mark { queue, id })
                }),
        )
    }

    pub fn drain(&self, mut each: impl FnMut(Event<'_>)) {
        let mut buffer = [MaybeUninit::uninit(); 1 << 15];
        let mut reader = inotify::Reader::new(&self.fd, &mut buffer);
        for _ in 0..MOST_EVENTS {
            match reader.next() {
                Ok(event) => translate(&event).into_iter().for_each(&mut each),
                Err(Errno::AGAIN) => return,
                Err(_) => break,
            }
        }
        each(Event::Lost);
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        QUEUES.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Mark {
    pub fn id(&self) -> MarkId {
        self.id
    }
}

impl Drop for Mark {
    /// If a moved folder shares the number, the event that this raises gets it scanned and marked anew.
    fn drop(&mut self) {
        MARKS.fetch_sub(1, Ordering::Relaxed);
        // The kernel has removed the mark already if the folder was deleted.
        let _ = inotify::remove_watch(&self.queue.fd, self.id);
    }
}

fn translate<'a>(event: &'a inotify::Event<'_>) -> Option<Event<'a>> {
    let (flags, folder) = (event.events(), event.wd());
    let name = event.file_name().map(|name| name.to_bytes());
    let uses = ReadFlags::OPEN | ReadFlags::CLOSE_NOWRITE | ReadFlags::CLOSE_WRITE;
    if flags.contains(ReadFlags::QUEUE_OVERFLOW) {
        Some(Event::Lost)
    } else if !flags.intersects(uses) {
        Some(Event::Changed(folder, name))
    } else if flags.contains(ReadFlags::ISDIR) {
        None
    } else if flags.contains(ReadFlags::OPEN) {
        Some(Event::Opened(folder, name?))
    } else {
        Some(Event::Closed(folder, name?))
    }
}

fn is_local(folder: &Folder) -> bool {
    rustix::fs::fstatfs(folder).is_ok_and(|fs| LOCAL_FILE_SYSTEMS.contains(&(fs.f_type as u32)))
}

fn user_limit(name: &str) -> usize {
    let text = std::fs::read_to_string(format!("/proc/sys/fs/inotify/{name}"));
    text.ok()
        .and_then(|text| text.trim().parse().ok())
        .unwrap_or(0)
}
