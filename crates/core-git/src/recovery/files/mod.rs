//! The files of a worktree that its index alone would not bring back.

mod disk;
mod put_back;
mod survey;
mod write;

use std::collections::BTreeMap;

use gix::ObjectId;
use serde::{Deserialize, Serialize};

pub(super) use disk::Disk;
pub(super) use put_back::PutBack;
pub(super) use survey::Survey;
pub(super) use write::{remove, write};

use super::Result;
use super::manifest::{Bytes, Id, damaged};
use super::vault::Vault;
use crate::worktree::disk::Stat;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct FileList {
    /// Any other path held what a checkout of the index gives, or was ignored.
    pub files: BTreeMap<Bytes, File>,
    /// Where the index differs from `HEAD`, and what it has there.
    pub staged: BTreeMap<Bytes, Option<Id>>,
}

/// What was at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum File {
    Regular {
        id: Id,
        /// Its permission bits, if they matter.
        mode: Option<u32>,
        /// Metadata that vouches for the content, so that it need not be read again.
        stat: Option<Signature>,
    },
    Link(Id),
    /// Neither a file nor a symlink.
    Absent,
    /// A folder whose files are all accounted for, even the ignored ones.
    Folder,
    /// Something large, unreadable or special.
    NotCopied,
}

/// A file's size and inode, and its times of modification and change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Signature(u64, u64, [u32; 4]);

impl From<&Stat> for Signature {
    fn from(stat: &Stat) -> Self {
        let (modified, changed) = (stat.modified, stat.changed);
        let times = [modified.secs, modified.nsecs, changed.secs, changed.nsecs];
        Self(stat.size, stat.inode, times)
    }
}

impl File {
    /// A regular file with the permissions that any new one gets.
    pub fn plain(id: Id) -> Self {
        let (mode, stat) = (None, None);
        Self::Regular { id, mode, stat }
    }

    pub fn content(&self) -> Option<ObjectId> {
        match self {
            Self::Regular { id, .. } | Self::Link(id) => Some(id.0),
            _ => None,
        }
    }

    /// Without what merely tells when it was written.
    pub fn essence(mut self) -> Self {
        if let Self::Regular { stat, .. } = &mut self {
            *stat = None;
        }
        self
    }
}

impl FileList {
    pub fn load(id: Id, vault: &Vault) -> Result<Self> {
        Ok(serde_json::from_slice(&id.read(vault)?).map_err(|error| damaged(id.0, error))?)
    }

    pub fn contents(&self) -> impl Iterator<Item = ObjectId> {
        self.files.values().filter_map(File::content)
    }

    /// Whether `file` is what this list has at `path`.
    pub fn has(&self, path: &Bytes, file: &File) -> bool {
        (self.files.get(path)).is_some_and(|own| own.essence() == file.essence())
    }
}
