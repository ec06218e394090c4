//! Finding, from metadata alone, the files that may differ from the index and those that it lacks.
//!
//! A scan yields an immutable tree of folders, and shares with the previous tree whatever has not
//! changed. So scans run side by side, and hold a lock only as they start and finish.

mod files;
mod listing;
mod node;
mod place;
mod untracked;
mod visit;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};

pub(super) use node::{Seen, Suspect};

use super::attributes::OuterFiles;
use super::disk::Folder;
use super::settings::Settings;
use super::watch::{News, Queues, TRUSTED_FOR, Turn, Watcher};
use super::{Index, run_both};
use crate::cache::Charge;
use crate::repo::Config;
use crate::{Error, Repo, RepoPath, Result};
use node::Node;

/// Fewer files than this are scanned in about a millisecond, which is not worth a watcher.
const WATCHED_FROM: usize = 500;

/// What lasts from one scan of a worktree to the next.
#[derive(Default)]
pub(super) struct Scans {
    turn: Turn,
    watcher: Option<Watcher>,
    latest: Option<Arc<Snapshot>>,
}

/// A worktree as one scan saw it.
pub(super) struct Snapshot {
    pub index: Arc<Index>,
    /// The turn since which the configuration and the attributes, staged or not, have been the same.
    pub epoch: Turn,
    turn: Turn,
    root: Arc<Node>,
    root_inode: u64,
    config: Arc<Config>,
    /// `None` if untracked files were not looked for.
    outer_ignores: Option<Vec<ObjectId>>,
    outer_attributes: Vec<ObjectId>,
    /// When a scan last skipped nothing.
    verified: Instant,
    _charge: Charge,
}

impl Snapshot {
    /// The tracked files that need a closer look, in the index's order.
    pub fn suspects(&self) -> Vec<&Suspect> {
        let nodes = self.root.with_findings();
        let mut suspects: Vec<_> = nodes.flat_map(|node| &node.suspects).collect();
        suspects.sort_unstable_by_key(|suspect| suspect.position);
        suspects
    }

    /// The files that are neither tracked nor ignored, sorted. A nested repository ends in a slash.
    pub fn untracked(&self) -> Vec<RepoPath> {
        let nodes = self.root.with_findings();
        let mut paths: Vec<_> = nodes.flat_map(|node| &node.untracked).cloned().collect();
        paths.sort_unstable();
        paths
    }
}

/// What one scan starts from.
struct Start {
    turn: Turn,
    previous: Option<Arc<Snapshot>>,
    news: News,
    queues: Option<Queues>,
}

/// What all the threads of one scan share.
struct Scan<'a> {
    repo: &'a Repo,
    scope: &'a RepoPath,
    settings: Settings,
    index: &'a Index,
    previous_index: &'a Index,
    same_config: bool,
    /// Whether files are compared with their entries as in the previous scan.
    same_settings: bool,
    /// Whether both the index and the configuration are those of the previous scan.
    same_basis: bool,
    /// The paths whose entries are not those of `previous_index`, if that is known and of use.
    restaged: Option<Vec<&'a BStr>>,
    start: &'a Start,
    now: SystemTime,
    attributes_changed: AtomicBool,
    /// Set if a changed file has other names, which may have changed with it and raised no event.
    met_hard_link: AtomicBool,
}

impl Repo {
    /// Scans the tracked files in `scope`, and with `untracked`, looks for other files too.
    pub(super) fn scan(&self, scope: &RepoPath, untracked: bool) -> Result<Arc<Snapshot>> {
        let path = self.root()?;
        let root = Folder::at(path, b"").map_err(|error| Error::io(path, error))?;
        let root = root.ok_or_else(|| Error::NotARepository(path.to_owned()))?;
        let scans = &self.resident.worktree.scans;
        // The git that wrote a new index has also left an event for each folder that it opened.
        let is_watched = scans.lock().watcher.is_some();
        let (start, index) = run_both(
            is_watched && self.resident.worktree.index.is_outdated(),
            || scans.lock().begin(&root, scope),
            || self.index(),
        );
        let snapshot = Arc::new(self.take_snapshot(&root, &start, index?, scope, untracked)?);
        if scope.is_root() {
            scans.lock().finish(&snapshot);
        }
        Ok(snapshot)
    }

    fn take_snapshot(
        &self,
        root: &Folder,
        start: &Start,
        index: Arc<Index>,
        scope: &RepoPath,
        untracked: bool,
    ) -> Result<Snapshot> {
        let began = Instant::now();
        let stat = root.own_stat();
        let root_inode = stat.map_err(|e| Error::io(self.location.top(), e))?.inode;
        let previous = start.previous.as_deref();
        let same_config = previous.filter(|old| Arc::ptr_eq(&old.config, &self.config));
        let same_basis = same_config.filter(|old| Arc::ptr_eq(&old.index, &index));
        // Once wanted, untracked files are kept up, so that a diff does not slow the next status.
        let had_untracked = previous.is_some_and(|old| old.outer_ignores.is_some());
        let ignore_files = (untracked || (had_untracked && scope.is_root()))
            .then(|| self.outer_ignore_files())
            .transpose()?;
        let outer_ignores = (ignore_files.as_ref()).map(|all| all.iter().map(|f| f.id).collect());
        let outer_attributes = OuterFiles::load(self)?.ids();
        let mut trusted = previous.filter(|old| {
            start.news.is_complete()
                && old.root_inode == root_inode
                && old.verified.elapsed() < TRUSTED_FOR
        });
        let settings = Settings::of(&self.config);
        let scan = Scan {
            repo: self,
            scope,
            settings,
            index: &index,
            previous_index: previous.map_or(&index, |old| &old.index),
            same_config: same_config.is_some(),
            same_settings: same_config.is_some()
                || previous.is_some_and(|old| Settings::of(&old.config) == settings),
            same_basis: same_basis.is_some(),
            restaged: trusted.and_then(|old| match Arc::ptr_eq(&old.index, &index) {
                true => Some(Vec::new()),
                false => index.changed_since(&old.index),
            }),
            start,
            now: SystemTime::now(),
            attributes_changed: AtomicBool::new(false),
            met_hard_link: AtomicBool::new(false),
        };
        let same_rules = same_config.is_some_and(|old| old.outer_ignores == outer_ignores);
        let visit = |vouched| scan.visit_root(root, ignore_files.as_deref(), same_rules, vouched);
        let mut tree = visit(trusted.is_some())?;
        if scan.met_hard_link.load(Ordering::Relaxed) && trusted.take().is_some() {
            tree = visit(false)?;
        }
        let same_epoch = same_config
            .filter(|old| old.outer_attributes == outer_attributes && scan.met_same_attributes());
        Ok(Snapshot {
            epoch: same_epoch.map_or(start.turn, |old| old.epoch),
            turn: start.turn,
            _charge: self.engine.memory.charge(tree.totals.bytes),
            root: tree,
            root_inode,
            config: Arc::clone(&self.config),
            outer_ignores,
            outer_attributes,
            verified: trusted.map_or(began, |old| old.verified),
            index,
        })
    }
}

impl Scan<'_> {
    /// Those of `restaged` that are below a folder.
    fn restaged_below(&self, prefix: &[u8]) -> Option<&[&BStr]> {
        let all = self.restaged.as_deref()?;
        let rest = &all[all.partition_point(|path| path.as_bytes() < prefix)..];
        Some(&rest[..rest.partition_point(|path| path.starts_with(prefix))])
    }

    fn met_same_attributes(&self) -> bool {
        let has_none = |paths: &[&BStr]| !paths.iter().any(|p| p.ends_with(b".gitattributes"));
        !self.attributes_changed.load(Ordering::Relaxed)
            && (self.same_basis || self.restaged.as_deref().is_some_and(has_none))
    }
}

impl Scans {
    fn begin(&mut self, root: &Folder, scope: &RepoPath) -> Start {
        self.turn += 1;
        // Watching starts with the second scan, so that a single question does not pay for it.
        let is_large = |old: &Arc<Snapshot>| old.root.totals.names >= WATCHED_FROM;
        if self.watcher.is_none() && self.latest.as_ref().is_some_and(is_large) {
            self.watcher = Watcher::start(root);
        }
        let news = (self.watcher.as_mut()).map(|watcher| watcher.catch_up(self.turn));
        let watcher = self.watcher.as_ref().filter(|_| scope.is_root());
        Start {
            turn: self.turn,
            previous: self.latest.clone(),
            news: news.unwrap_or_default(),
            queues: watcher.map(|watcher| watcher.queues.clone()),
        }
    }

    /// Keeps `snapshot`, unless a scan that started later has finished already.
    fn finish(&mut self, snapshot: &Arc<Snapshot>) {
        if self
            .latest
            .as_ref()
            .is_none_or(|old| old.turn < snapshot.turn)
        {
            self.latest = Some(Arc::clone(snapshot));
            if let Some(watcher) = &mut self.watcher {
                watcher.settle(snapshot.turn);
            }
        }
    }
}
