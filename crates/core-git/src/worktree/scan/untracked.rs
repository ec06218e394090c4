//! Searching one folder for files that are neither tracked nor ignored.

use std::sync::Arc;

use gix::index::entry::Flags;

use super::Scan;
use super::listing::Listing;
use super::node::{Node, Search, Seen};
use super::visit::{Subfolders, Task};
use crate::worktree::disk::{Kind, is_denied};
use crate::worktree::ignore::{IgnoreFile, IgnoreStack};
use crate::worktree::index::Child;
use crate::worktree::watch::Report;
use crate::{Location, RepoPath, Result};

const IGNORE_FILE: &[u8] = b".gitignore";

/// The ignore rules inside a folder.
pub(super) struct Rules<'a> {
    pub stack: IgnoreStack<'a>,
    /// Whether they are those of the previous scan.
    pub same: bool,
}

impl<'a> Rules<'a> {
    pub fn within(task: &Task<'a>, own: &'a [Arc<IgnoreFile>]) -> Self {
        let same_file = |old: &Search| {
            old.ignore_file.as_ref().map(|file| file.id) == own.first().map(|file| file.id)
        };
        Self {
            stack: IgnoreStack {
                files: own,
                prefix_len: task.place.prefix.len(),
                outer: task.ignore,
            },
            same: task.same_rules && task.old_search().is_some_and(same_file),
        }
    }
}

impl<'a> Task<'a> {
    fn old_search(&self) -> Option<&'a Search> {
        self.old.and_then(|old| old.search.as_ref())
    }
}

impl Scan<'_> {
    /// Reads the folder's names and rules, unless it is not to be searched or is a repository.
    pub(super) fn start_search(
        &self,
        task: &Task<'_>,
        report: Report<'_>,
        node: &mut Node,
    ) -> Result<Option<Search>> {
        if task.ignore.is_none() {
            return Ok(None);
        }
        let old = task.old_search();
        let listing = self.listing(task, report)?;
        if listing.find(b".git").is_some() && !self.holds_tracked_files(task) {
            // What makes it a repository lies where nothing is watched.
            node.volatile = true;
            if self.is_other_repository(task) {
                if self.index.stages(task.place.path()).is_empty() {
                    node.untracked.push(RepoPath::from_git(&*task.place.prefix));
                }
                return Ok(None);
            }
        }
        let old_seen = old.map(|old| old.ignore_file_seen);
        let (ignore_file_seen, same) = self.observe(&task.place, IGNORE_FILE, old_seen, report)?;
        node.volatile |= ignore_file_seen.is_hard_linked();
        let (ignore_file, is_staged) = match old {
            Some(old) if same && (self.same_basis || !old.ignore_file_is_staged) => {
                (old.ignore_file.clone(), old.ignore_file_is_staged)
            }
            _ => self.ignore_file(task, ignore_file_seen != Seen::Absent)?,
        };
        Ok(Some(Search {
            listing,
            ignored: Vec::new(),
            ignore_file_seen,
            ignore_file,
            ignore_file_is_staged: is_staged,
        }))
    }

    /// Notes the untracked files in `node`, and marks the subfolders that are to be searched.
    /// Returns what was found out about which names are ignored.
    pub(super) fn search<'a>(
        &self,
        task: &Task<'_>,
        rules: &Rules<'_>,
        listing: &'a Listing,
        tracked: &[Child<'_>],
        subfolders: &mut Subfolders<'a>,
        node: &mut Node,
    ) -> Vec<Option<bool>> {
        let old = task.old_search().filter(|_| rules.same);
        let mut tracked = tracked.iter().peekable();
        let mut path = task.place.prefix.clone();
        let judge = |(name, kind): (&'a [u8], Kind)| {
            let mut file = tracked.next_if(|file| file.name == name);
            while file.is_none() && tracked.next_if(|file| file.name < name).is_some() {
                file = tracked.next_if(|file| file.name == name);
            }
            if (file.is_some() && kind != Kind::Folder) || kind == Kind::Special {
                return None;
            }
            path.truncate(task.place.prefix.len());
            path.extend_from_slice(name);
            if self.is_dot_git(name) || self.is_spoken_for(&path, kind, file) {
                return None;
            }
            let ignored = (old.and_then(|old| old.verdict(name, kind))).unwrap_or_else(|| {
                (rules.stack).ignores(&path, kind == Kind::Folder, self.settings.case())
            });
            match kind {
                _ if ignored => {}
                Kind::Folder => subfolders.entry(name).or_default().searched = true,
                _ => node.untracked.push(RepoPath::from_git(&*path)),
            }
            Some(ignored)
        };
        listing.iter().map(judge).collect()
    }

    fn listing(&self, task: &Task<'_>, report: Report<'_>) -> Result<Arc<Listing>> {
        let previous = task.old_search().map(|old| &old.listing);
        if let Some(unchanged) = previous.filter(|_| report.is_quiet()) {
            return Ok(Arc::clone(unchanged));
        }
        let precompose = self.settings.precompose_unicode;
        match (task.place).with(|open| Listing::of(open, previous, precompose, self.now).map(Some))
        {
            Ok(listing) => Ok(listing.unwrap_or_default()),
            Err(error) if is_denied(&error) => Ok(Arc::default()),
            Err(error) => Err(self.failed(&task.place, error)),
        }
    }

    /// The folder's rules, and whether the index was asked for them. It is if the disk has none,
    /// since a sparse checkout may have left the file out.
    fn ignore_file(
        &self,
        task: &Task<'_>,
        exists: bool,
    ) -> Result<(Option<Arc<IgnoreFile>>, bool)> {
        if exists {
            let opened = task.place.with(|folder| folder.open(IGNORE_FILE));
            if let on_disk @ Some(_) = self.repo.rules_in(opened)? {
                return Ok((on_disk, false));
            }
        }
        let staged = self.index.find([&task.place.prefix, IGNORE_FILE].concat());
        match staged.filter(|entry| entry.flags.contains(Flags::SKIP_WORKTREE)) {
            Some(entry) => Ok((self.repo.staged_rules(entry)?, true)),
            None => Ok((None, true)),
        }
    }

    fn is_dot_git(&self, name: &[u8]) -> bool {
        name == b".git" || (self.settings.ignore_case && name.eq_ignore_ascii_case(b".git"))
    }

    /// Whether the index has a file as a file, or a folder as a submodule.
    fn is_spoken_for(&self, path: &[u8], kind: Kind, exact: Option<&Child<'_>>) -> bool {
        let entries = match exact {
            Some(file) => &self.index.entries()[file.positions.clone()],
            None if self.settings.ignore_case => {
                (self.index.find_ignoring_case(path)).map_or(&[][..], std::slice::from_ref)
            }
            None => &[],
        };
        (entries.iter()).any(|entry| kind != Kind::Folder || entry.mode.is_submodule())
    }

    fn holds_tracked_files(&self, task: &Task<'_>) -> bool {
        let in_other_case = || self.index.find_ignoring_case(&task.place.prefix).is_some();
        task.place.depth == 0
            || !task.positions.is_empty()
            || (self.settings.ignore_case && in_other_case())
    }

    fn is_other_repository(&self, task: &Task<'_>) -> bool {
        let own = &self.repo.location;
        let folder = RepoPath::from_git(task.place.path()).on_disk(own.top());
        Location::of_worktree(&folder).is_some_and(|found| found.git_dir != own.git_dir)
    }
}

impl Search {
    fn verdict(&self, name: &[u8], kind: Kind) -> Option<bool> {
        let (position, listed_kind) = self.listing.find(name)?;
        self.ignored[position].filter(|_| listed_kind == kind)
    }
}
