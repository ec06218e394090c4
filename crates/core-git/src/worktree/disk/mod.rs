//! Looking into the worktree without ever following a symlink, entering `.git` or waiting on a FIFO.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod platform;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use gix::index::entry::stat::Time;

use crate::cache::has_settled;

/// What a name in a folder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Link,
    Folder,
    /// A FIFO, socket or device.
    Special,
}

/// The metadata that changes when a file does. What a platform lacks is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stat {
    pub kind: Kind,
    pub executable: bool,
    /// Whether the file has other names, through which it can be written.
    pub hard_linked: bool,
    pub size: u64,
    pub modified: Time,
    pub changed: Time,
    pub inode: u64,
    pub user: u32,
    pub group: u32,
}

impl Stat {
    /// Whether any write after `now` must lead to another `Stat`.
    pub fn has_settled(&self, now: SystemTime) -> bool {
        let since_epoch = Duration::new(self.changed.secs.into(), self.changed.nsecs);
        has_settled(SystemTime::UNIX_EPOCH + since_epoch, now)
    }
}

/// The content of a file or symlink, not yet read.
pub(crate) enum Opened {
    File(File, u64),
    Link(Vec<u8>),
}

impl Opened {
    pub fn into_bytes(self) -> io::Result<Vec<u8>> {
        match self {
            Self::Link(target) => Ok(target),
            Self::File(file, size) => {
                let mut content = Vec::new();
                content.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX))?;
                // A bare `File` would ask for its size and position again.
                file.take(u64::MAX)
                    .read_to_end(&mut content)
                    .map(|_| content)
            }
        }
    }
}

/// An open folder. Its methods give `None` where a name is missing or is another kind of thing.
pub(crate) struct Folder(platform::Handle);

impl Folder {
    /// Opens the folder at `path` below `root`.
    pub fn at(root: &Path, path: &[u8]) -> io::Result<Option<Self>> {
        let names = path.split(|byte| *byte == b'/').filter(|n| !n.is_empty());
        #[cfg(target_os = "linux")]
        if names.clone().all(is_plain)
            && let Some(folder) = platform::Handle::in_one_step(root, path)
        {
            return Ok(Some(Self(folder)));
        }
        let mut folder = Self(platform::Handle::root(root)?);
        for name in names {
            match folder.child(name)? {
                Some(child) => folder = child,
                None => return Ok(None),
            }
        }
        Ok(Some(folder))
    }

    /// Opens the file or symlink at `path` below `root`.
    pub fn open_below(root: &Path, path: &[u8]) -> io::Result<Option<Opened>> {
        let (folder, name) = split_name(path);
        Self::at(root, folder)?.map_or(Ok(None), |folder| folder.open(name))
    }

    pub fn child(&self, name: &[u8]) -> io::Result<Option<Self>> {
        Ok(if_plain(name, || self.0.child(name))?.map(Self))
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Option<Stat>> {
        if_plain(name, || self.0.stat(name))
    }

    pub fn own_stat(&self) -> io::Result<Stat> {
        self.0.own_stat()
    }

    /// Calls `each` with every name in the folder, in no order.
    pub fn list(&self, each: impl FnMut(&[u8], Kind)) -> io::Result<()> {
        self.0.list(each)
    }

    pub fn open(&self, name: &[u8]) -> io::Result<Option<Opened>> {
        // Merely opening a FIFO or a device can have an effect, so look first.
        (self.stat(name)?).map_or(Ok(None), |stat| self.open_as(name, stat.kind))
    }

    /// Like [`open`](Self::open), for a name that [`stat`](Self::stat) has just found.
    pub fn open_as(&self, name: &[u8], kind: Kind) -> io::Result<Option<Opened>> {
        match kind {
            Kind::File => Ok(self.0.file(name)?.map(|(file, n)| Opened::File(file, n))),
            Kind::Link => Ok(self.0.link_target(name)?.map(Opened::Link)),
            Kind::Folder | Kind::Special => Ok(None),
        }
    }
}

#[cfg(target_os = "linux")]
impl std::os::fd::AsFd for Folder {
    fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
        self.0.0.as_fd()
    }
}

/// A crafted index can hold any name.
fn is_plain(name: &[u8]) -> bool {
    !matches!(name, b"" | b"." | b"..") && !name.eq_ignore_ascii_case(b".git")
}

fn if_plain<T>(name: &[u8], look: impl FnOnce() -> io::Result<Option<T>>) -> io::Result<Option<T>> {
    if is_plain(name) { look() } else { Ok(None) }
}

/// A path's folder, with its final slash, and its last name.
pub(crate) fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1))
}

pub(crate) fn is_denied(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
}
