//! Scanning one folder: its tracked files, and then its subfolders.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::Scan;
use super::node::{Cover, Node};
use super::place::Place;
use super::untracked::Rules;
use crate::worktree::disk::Folder;
use crate::worktree::ignore::{IgnoreFile, IgnoreStack};
use crate::worktree::map_each;
use crate::worktree::watch::Report;
use crate::{Error, RepoPath, Result};

/// Each level takes stack space and a file descriptor.
const DEEPEST_FOLDER: usize = 200;
/// Looking at fewer names than this takes less time than waking other threads.
pub(super) const PARALLEL_FROM: usize = 256;
/// The work in a folder that has not been seen before, in names.
const UNSEEN_FOLDER: usize = 32;

/// A folder to be scanned.
pub(super) struct Task<'a> {
    pub place: Place<'a>,
    /// The index entries below it.
    pub positions: Range<usize>,
    pub old: Option<&'a Arc<Node>>,
    /// The rules from further out. `None` if untracked files are not looked for here.
    pub ignore: Option<&'a IgnoreStack<'a>>,
    /// Whether those rules are the ones that `old` was judged by.
    pub same_rules: bool,
    /// Whether the watcher vouches that this is still the folder that `old` describes.
    vouched: bool,
    /// Whether the replacement of this folder would be reported.
    watchable: bool,
}

/// Why a subfolder is visited.
#[derive(Default)]
pub(super) struct Subfolder {
    pub positions: Range<usize>,
    pub searched: bool,
}

pub(super) type Subfolders<'a> = BTreeMap<&'a [u8], Subfolder>;

impl Scan<'_> {
    pub(super) fn visit_root(
        &self,
        root: &Folder,
        ignore_files: Option<&[Arc<IgnoreFile>]>,
        same_rules: bool,
        vouched: bool,
    ) -> Result<Arc<Node>> {
        let stack = ignore_files.map(|files| IgnoreStack {
            files,
            prefix_len: 0,
            outer: None,
        });
        let task = Task {
            place: Place::root(root),
            positions: 0..self.index.entries().len(),
            old: self.start.previous.as_ref().map(|old| &old.root),
            ignore: stack.as_ref(),
            same_rules,
            vouched,
            watchable: true,
        };
        self.unchanged(&task).map_or_else(|| self.visit(&task), Ok)
    }

    /// The previous result, if nothing that it depends on has changed.
    fn unchanged(&self, task: &Task<'_>) -> Option<Arc<Node>> {
        let same_question = |old: &Node| match task.ignore {
            Some(_) => task.same_rules && old.search.is_some(),
            None => old.search.is_none(),
        };
        (task.old.filter(|_| task.vouched && self.same_config))
            .filter(|old| same_question(old) && old.is_quiet(&self.start.news))
            .filter(|old| self.same_basis || self.outlives_index(task, old))
            .cloned()
    }

    /// Whether a result from the previous index holds for this one. A suspect is tied to a position,
    /// and where case is ignored, entries in other folders have a say.
    fn outlives_index(&self, task: &Task<'_>, old: &Node) -> bool {
        old.totals.suspects == 0
            && !self.settings.ignore_case
            && task.place.depth > 0
            && (self.restaged_below(&task.place.prefix)).is_some_and(<[_]>::is_empty)
    }

    fn visit(&self, task: &Task<'_>) -> Result<Arc<Node>> {
        self.repo.check_cancelled()?;
        if task.place.depth > DEEPEST_FOLDER {
            let problem = format!("folders nest more than {DEEPEST_FOLDER} deep");
            return Err(self.failed(&task.place, io::Error::other(problem)));
        }
        let report = self.report(task)?;
        let mut node = Node {
            name: task.place.name().into(),
            // The watch comes first, so that no change falls between it and the look.
            cover: match task.old {
                Some(old) if report.vouches => old.cover.clone(),
                _ => self.cover(task),
            },
            ..Node::default()
        };
        let mut files = Vec::with_capacity(task.old.map_or(0, |old| old.files + 1));
        let mut subfolders = Subfolders::new();
        for child in (self.index).children(task.positions.clone(), task.place.prefix.len()) {
            if child.is_folder {
                subfolders.entry(child.name).or_default().positions = child.positions;
            } else {
                files.push(child);
            }
        }
        self.check_attributes(task, report, &mut node)?;
        self.check_files(task, report, &files, &mut node)?;
        let mut search = self.start_search(task, report, &mut node)?;
        let listing = search.as_ref().map(|search| Arc::clone(&search.listing));
        let own_rules = search.as_ref().and_then(|s| s.ignore_file.clone());
        let rules = Rules::within(task, own_rules.as_slice());
        if let (Some(search), Some(listing)) = (&mut search, &listing) {
            search.ignored = self.search(task, &rules, listing, &files, &mut subfolders, &mut node);
        }
        node.search = search;
        node.children = self.visit_children(task, report, &rules, subfolders, &node.cover)?;
        Ok(node.sealed())
    }

    fn visit_children(
        &self,
        parent: &Task<'_>,
        report: Report<'_>,
        rules: &Rules<'_>,
        subfolders: Subfolders<'_>,
        cover: &Cover,
    ) -> Result<Vec<Arc<Node>>> {
        let (mut children, mut tasks) = (Vec::new(), Vec::new());
        for (name, subfolder) in subfolders {
            let task = Task {
                place: parent.place.child(name),
                positions: subfolder.positions,
                old: parent.old.and_then(|old| old.child(name)),
                ignore: subfolder.searched.then_some(&rules.stack),
                same_rules: rules.same,
                vouched: report.vouches && !report.mentions(name),
                watchable: parent.watchable && !matches!(cover, Cover::Unwatched),
            };
            if self.scope.overlaps_folder(&task.place.prefix) {
                match self.unchanged(&task) {
                    Some(old) => children.push(old),
                    None => tasks.push(task),
                }
            }
        }
        let work: usize = tasks.iter().map(|task| self.expected_work(task)).sum();
        children.extend(map_each(tasks, work >= PARALLEL_FROM, |task| {
            self.visit(&task)
        })?);
        children.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(children)
    }

    fn expected_work(&self, task: &Task<'_>) -> usize {
        match task.old {
            Some(_) if task.vouched && self.same_basis => 1,
            // With no system calls, a name takes a fraction of the time.
            Some(old) if task.vouched => old.totals.names / 64,
            Some(old) => old.totals.names,
            None => task.positions.len().max(UNSEEN_FOLDER),
        }
    }

    fn report(&self, task: &Task<'_>) -> Result<Report<'_>> {
        let mut report =
            (task.old).map_or_else(Report::default, |old| old.report(&self.start.news));
        // Events spell a name as the disk does, which may not be as the index does.
        let may_misspell = self.settings.ignore_case && report.changed_names().next().is_some();
        report.vouches &= task.vouched && !may_misspell;
        for name in report.changed_names() {
            if self.look(&task.place, name)?.is_hard_linked() {
                self.met_hard_link.store(true, Ordering::Relaxed);
            }
        }
        Ok(report)
    }

    fn cover(&self, task: &Task<'_>) -> Cover {
        let Some(queues) = self.start.queues.as_ref().filter(|_| task.watchable) else {
            return Cover::Unwatched;
        };
        let previous = task.old.and_then(|old| match &old.cover {
            Cover::Watched(watch) => Some(watch),
            _ => None,
        });
        match task.place.folder() {
            Ok(Some(open)) => queues
                .watch(open, previous)
                .map_or(Cover::Unwatched, Cover::Watched),
            Ok(None) => Cover::Missing,
            Err(_) => Cover::Unwatched,
        }
    }

    pub(super) fn failed(&self, place: &Place<'_>, error: io::Error) -> Error {
        let path = RepoPath::from_git(place.path());
        Error::io(&path.on_disk(self.repo.location.top()), error)
    }
}
