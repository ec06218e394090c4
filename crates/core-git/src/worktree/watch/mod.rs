//! Knowing which files have not changed since the last scan, without looking at them.
//!
//! The kernel queues an event before the call that caused it returns, and the queue is emptied at
//! the start of each scan, so there is no delay in which a change could be missed. A watcher only
//! ever says what a scan may skip.
//!
//! Some writes raise no event in a watched folder:
//!
//! - Through a hard link elsewhere. Files known to have several names are never skipped.
//! - Through a memory map. Files seen being opened are not skipped until they are closed, and
//!   closing one that was open for writing counts as a change.
//! - Through a link or map that came about unseen, or a new mount. For these, nothing is skipped
//!   once the last complete scan is [`TRUSTED_FOR`] old.

#[cfg_attr(target_os = "linux", path = "inotify.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod platform;

use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::disk::Folder;
use platform::{Mark, Queue};

pub(super) const TRUSTED_FOR: Duration = Duration::from_secs(10);
/// With more changed names than this, a folder is scanned as a whole.
const MOST_NAMES: usize = 4096;
/// The kernel reports two opens of a file in a row as one, so a file that seems closed may not be.
/// Up to this many of those are not skipped.
const MOST_SEEMINGLY_CLOSED: usize = 64;

/// Counts the scans of one worktree, in the order in which they start.
pub(super) type Turn = u64;
/// A queue's number for a folder.
type MarkId = i32;

/// What a queue reports.
#[derive(Clone, Copy)]
enum Topic {
    Changes,
    /// Kept apart, so that a program which reads every file does not crowd out the changes.
    Opens,
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
enum Event<'a> {
    /// Something happened to a name in the folder, or with no name, to the folder itself.
    Changed(MarkId, Option<&'a [u8]>),
    Opened(MarkId, &'a [u8]),
    Closed(MarkId, &'a [u8]),
    /// Some events were dropped.
    Lost,
}

/// Starts watches.
#[derive(Clone)]
pub(super) struct Queues {
    changes: Arc<Queue>,
    opens: Arc<Queue>,
}

/// Keeps a folder watched until its last clone is dropped.
#[derive(Clone)]
pub(super) struct Watch {
    opens: Arc<Mark>,
    changes: Arc<Mark>,
}

impl Queues {
    /// `None` if the folder's file system is not known to report everything, or a limit is reached.
    pub fn watch(&self, folder: &Folder, previous: Option<&Watch>) -> Option<Watch> {
        Some(Watch {
            changes: self
                .changes
                .mark(folder, previous.map(|old| &old.changes))?,
            opens: self.opens.mark(folder, previous.map(|old| &old.opens))?,
        })
    }
}

#[derive(Clone, Default)]
struct Changes {
    last_turn: Turn,
    everything: bool,
    names: HashSet<Box<[u8]>>,
}

/// What has happened since the scan that is remembered.
#[derive(Clone, Default)]
pub(super) struct News {
    lost_in: Option<Turn>,
    changes: HashMap<MarkId, Changes>,
    /// How many times each file is open.
    open: HashMap<MarkId, HashMap<Box<[u8]>, u32>>,
}

pub(super) struct Watcher {
    pub queues: Queues,
    news: News,
}

impl Watcher {
    /// `None` where changes below `root` cannot be followed reliably.
    pub fn start(root: &Folder) -> Option<Self> {
        let queues = Queues {
            changes: Queue::new(root, Topic::Changes)?,
            opens: Queue::new(root, Topic::Opens)?,
        };
        let news = News::default();
        Some(Self { queues, news })
    }

    /// Takes in every event so far.
    pub fn catch_up(&mut self, turn: Turn) -> News {
        self.queues.opens.drain(|event| self.news.note_open(&event));
        self.news.trim_open();
        (self.queues.changes).drain(|event| self.news.note_change(&event, turn));
        self.news.clone()
    }

    /// Forgets what the scan of `turn` has dealt with.
    pub fn settle(&mut self, turn: Turn) {
        self.news.lost_in.take_if(|lost_in| *lost_in <= turn);
        (self.news.changes).retain(|_, changes| changes.last_turn > turn);
    }
}

impl News {
    /// Whether every event since the remembered scan is accounted for.
    pub fn is_complete(&self) -> bool {
        self.lost_in.is_none()
    }

    pub fn about(&self, watch: &Watch) -> Report<'_> {
        let changes = self.changes.get(&watch.changes.id());
        Report {
            vouches: changes.is_none_or(|changes| !changes.everything),
            changed: changes.map(|changes| &changes.names),
            open: self.open.get(&watch.opens.id()),
        }
    }

    fn note_change(&mut self, event: &Event<'_>, turn: Turn) {
        let (folder, name) = match *event {
            Event::Changed(folder, name) => (folder, name),
            // This queue hears only of files that were open for writing.
            Event::Opened(folder, name) | Event::Closed(folder, name) => (folder, Some(name)),
            Event::Lost => {
                self.lost_in = Some(turn);
                return;
            }
        };
        let changes = self.changes.entry(folder).or_default();
        changes.last_turn = turn;
        match name {
            Some(name) if changes.names.len() < MOST_NAMES => {
                changes.names.insert(name.into());
            }
            _ => changes.everything = true,
        }
    }

    fn trim_open(&mut self) {
        let counts = self.open.values().flat_map(HashMap::values);
        let too_many = counts.filter(|count| **count == 0).count() > MOST_SEEMINGLY_CLOSED;
        self.open.retain(|_, names| {
            names.retain(|_, count| *count > 0 || !too_many);
            (1..MOST_NAMES).contains(&names.len())
        });
    }

    fn note_open(&mut self, event: &Event<'_>) {
        match *event {
            Event::Opened(folder, name) => {
                *(self.open.entry(folder).or_default().entry(name.into())).or_default() += 1;
            }
            Event::Closed(folder, name) => {
                let names = self.open.entry(folder).or_default();
                match names.get_mut(name) {
                    // Each run of git reads its rule files, and nothing maps them for writing.
                    Some(1) if name.starts_with(b".git") => {
                        names.remove(name);
                    }
                    Some(count) => *count = count.saturating_sub(1),
                    None => {}
                }
            }
            Event::Changed(folder, None) => drop(self.open.remove(&folder)),
            Event::Changed(..) | Event::Lost => {}
        }
    }
}

/// The news about one folder. The default knows nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Report<'a> {
    /// Whether the names that it does not mention are unchanged.
    pub vouches: bool,
    changed: Option<&'a HashSet<Box<[u8]>>>,
    open: Option<&'a HashMap<Box<[u8]>, u32>>,
}

impl<'a> Report<'a> {
    pub const QUIET: Self = Self {
        vouches: true,
        changed: None,
        open: None,
    };

    pub fn is_quiet(&self) -> bool {
        self.vouches && self.changed.is_none() && self.open.is_none()
    }

    /// Whether the name may have been written, even if its metadata is the same.
    pub fn mentions(&self, name: &[u8]) -> bool {
        self.changed.is_some_and(|names| names.contains(name))
            || self.times_open(name).is_some_and(|count| count > 0)
    }

    /// Whether the name need not be looked at.
    pub fn clears(&self, name: &[u8]) -> bool {
        self.vouches
            && self.changed.is_none_or(|names| !names.contains(name))
            && self.times_open(name).is_none()
    }

    fn times_open(&self, name: &[u8]) -> Option<u32> {
        self.open?.get(name).copied()
    }

    /// The names that it does not [clear](Self::clears), if it vouches.
    pub fn names(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let opened = self.open.into_iter().flat_map(HashMap::keys);
        self.changed_names().chain(opened.map(|name| &**name))
    }

    pub fn changed_names(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.changed.into_iter().flatten().map(|name| &**name)
    }
}
