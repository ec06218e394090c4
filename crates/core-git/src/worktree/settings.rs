//! What the configuration says about comparing files with the index, and the rules that follow.

use gix::glob::pattern::Case;
use gix::index::Entry as IndexEntry;
use gix::index::entry::Flags;
use gix::index::entry::stat::Time;

use super::Index;
use super::disk::{Kind, Stat};
use crate::objects::Mode;
use crate::repo::Config;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Settings {
    pub ignore_case: bool,
    pub precompose_unicode: bool,
    /// Whether a file that a sparse checkout leaves out counts as checked out if it is there.
    sparse_files_may_return: bool,
    trust_executable_bit: bool,
    has_symlinks: bool,
    trust_change_time: bool,
    /// Whether more than the size and the second of modification is compared.
    full_stat: bool,
}

impl Settings {
    pub fn of(config: &Config) -> Self {
        let flag = |key, default| config.boolean(key).unwrap_or(default);
        let check_stat = config.string("core.checkStat");
        Self {
            ignore_case: flag("core.ignoreCase", false),
            precompose_unicode: cfg!(target_os = "macos") && flag("core.precomposeUnicode", false),
            sparse_files_may_return: flag("core.sparseCheckout", false)
                && !flag("sparse.expectFilesOutsideOfPatterns", false),
            trust_executable_bit: cfg!(unix) && flag("core.fileMode", true),
            has_symlinks: flag("core.symlinks", true),
            trust_change_time: flag("core.trustCtime", true),
            full_stat: cfg!(unix) && check_stat.is_none_or(|v| !v.eq_ignore_ascii_case(b"minimal")),
        }
    }

    pub fn case(&self) -> Case {
        if self.ignore_case {
            Case::Fold
        } else {
            Case::Sensitive
        }
    }

    /// Whether the entry stands for its file, whatever is on disk.
    pub fn is_taken_on_trust(&self, entry: &IndexEntry) -> bool {
        entry.flags.contains(Flags::ASSUME_VALID)
            || (entry.flags.contains(Flags::SKIP_WORKTREE) && !self.sparse_files_may_return)
    }

    /// The mode that `git add` would give a file whose entry has the mode `staged`.
    pub fn mode_on_disk(&self, staged: Mode, stat: &Stat) -> Mode {
        match (stat.kind, staged) {
            (Kind::Folder, _) => Mode::Commit,
            (Kind::Link, _) => Mode::Link,
            (Kind::File, Mode::Link) if !self.has_symlinks => Mode::Link,
            (Kind::File, Mode::BlobExecutable) if !self.trust_executable_bit => staged,
            _ if stat.executable && self.trust_executable_bit => Mode::BlobExecutable,
            _ => Mode::Blob,
        }
    }

    /// Whether a file has the metadata that its entry records.
    pub fn is_untouched(&self, entry: &IndexEntry, stat: &Stat) -> bool {
        let noted = &entry.stat;
        // Some writers of the index leave out the nanoseconds.
        let same_time = |noted: Time, now: Time| {
            noted.secs == now.secs && (noted.nsecs == now.nsecs || noted.nsecs == 0)
        };
        let same_details = || {
            same_time(noted.mtime, stat.modified)
                && (!self.trust_change_time || same_time(noted.ctime, stat.changed))
                && (noted.ino, noted.uid, noted.gid) == (stat.inode as u32, stat.user, stat.group)
        };
        let mode = Index::tree_entry(entry).mode;
        matches!(stat.kind, Kind::File | Kind::Link)
            && self.mode_on_disk(mode, stat) == mode
            && noted.size == recorded_size(stat)
            // git sets the size to zero to mark an entry as doubtful.
            && (noted.size != 0 || entry.id.is_empty_blob())
            && noted.mtime.secs == stat.modified.secs
            && (!self.full_stat || same_details())
    }
}

/// Whether the size alone is enough for `git status` to call a file modified.
pub(super) fn is_resized(entry: &IndexEntry, stat: &Stat) -> bool {
    entry.stat.size != 0 && entry.stat.size != recorded_size(stat)
}

/// The index keeps 32 bits of a size, and never zero for a file with content.
fn recorded_size(stat: &Stat) -> u32 {
    match stat.size as u32 {
        0 if stat.size != 0 => 1 << 31,
        low => low,
    }
}
