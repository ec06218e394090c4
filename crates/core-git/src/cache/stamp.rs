//! Telling from its metadata alone that a file or folder has not changed.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Two writes closer together than this can get the same timestamp. Kernels stamp files with a
/// clock that ticks every 1 to 16 ms.
const FINE_TICK: Duration = Duration::from_millis(20);
/// The same, on file systems that keep whole seconds only. FAT keeps even ones.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// The state of a path at one moment. Take it *before* reading the content.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stamp {
    Absent,
    Settled(Identity),
    /// Written so recently that another write could go unnoticed, so it vouches for nothing.
    Recent,
    /// Only which file it is, and its length.
    Extent {
        size: u64,
        inode: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    changed: SystemTime,
    size: u64,
    inode: u64,
}

impl Stamp {
    /// Stamps `path`, following symlinks.
    pub fn of(path: &Path) -> Self {
        let now = SystemTime::now();
        Identity::of(path).map_or(Self::Absent, |identity| {
            if has_settled(identity.changed, now) {
                Self::Settled(identity)
            } else {
                Self::Recent
            }
        })
    }

    /// A stamp that holds until `path` is replaced or resized.
    pub fn of_extent(path: &Path) -> Self {
        Identity::of(path).map_or(Self::Absent, |Identity { size, inode, .. }| Self::Extent {
            size,
            inode,
        })
    }

    /// Whether `path` is certainly as it was when stamped.
    pub fn still_holds(&self, path: &Path) -> bool {
        match self {
            Self::Absent => Identity::of(path).is_none(),
            Self::Settled(identity) => Identity::of(path) == Some(*identity),
            Self::Recent => false,
            Self::Extent { size, inode } => {
                Identity::of(path).is_some_and(|now| (now.size, now.inode) == (*size, *inode))
            }
        }
    }
}

/// Whether any write after `now` must get a later timestamp than `changed`.
pub(crate) fn has_settled(changed: SystemTime, now: SystemTime) -> bool {
    let since_epoch = changed.duration_since(SystemTime::UNIX_EPOCH);
    let tick = match since_epoch.map(|time| time.subsec_nanos()) {
        Ok(1..) => FINE_TICK,
        _ => COARSE_TICK,
    };
    now.duration_since(changed).is_ok_and(|age| age > tick)
}

impl Identity {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from_metadata)
    }

    /// Uses the change time, which unlike the modification time cannot be set back.
    #[cfg(unix)]
    fn from_metadata(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let seconds = metadata.ctime().try_into().unwrap_or_default();
        let nanos = metadata.ctime_nsec().try_into().unwrap_or_default();
        Self {
            changed: SystemTime::UNIX_EPOCH + Duration::new(seconds, nanos),
            size: metadata.len(),
            inode: metadata.ino(),
        }
    }

    #[cfg(not(unix))]
    fn from_metadata(metadata: &Metadata) -> Self {
        Self {
            changed: metadata.modified().unwrap_or_else(|_| SystemTime::now()),
            size: metadata.len(),
            inode: 0,
        }
    }
}
