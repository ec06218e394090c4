//! The three versions of each path that either side changed.

use std::collections::{BTreeMap, BTreeSet};

use super::changes::Changes;
use crate::RepoPath;
use crate::objects::Entry;

/// Positions in every array of three.
pub(super) const BASE: usize = 0;
pub(super) const OURS: usize = 1;
pub(super) const THEIRS: usize = 2;

pub(super) fn opposite(side: usize) -> usize {
    OURS + THEIRS - side
}

/// What git calls a side in a virtual base. The words end up in file names and conflict markers,
/// and so have a say in which files count as renamed.
pub(super) fn branch_label(side: usize) -> String {
    format!("Temporary merge branch {side}")
}

/// Where a virtual base keeps the file of `side` if a folder has taken its name.
pub(super) fn set_aside(path: &RepoPath, side: usize) -> RepoPath {
    RepoPath::from_git([path.as_ref(), b"~", branch_label(side).as_bytes()].concat())
}

/// The name that a file had before any [`set_aside`], since no worktree knows the other.
pub(super) fn before_set_aside(path: &RepoPath) -> RepoPath {
    let endings = [OURS, THEIRS].map(|side| format!("~{}", branch_label(side)));
    let mut name: &[u8] = path.as_ref();
    while let Some(shorter) = endings
        .iter()
        .find_map(|end| name.strip_suffix(end.as_bytes()))
    {
        name = shorter;
    }
    RepoPath::from_git(name)
}

/// A version of a file, and where its content can be read.
#[derive(Clone)]
pub(super) struct File {
    pub entry: Entry,
    pub side: usize,
    pub path: RepoPath,
}

/// What competes for one path.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub versions: [Option<File>; 3],
    /// The side to take, if two versions were alike before any rename was followed.
    pub winner: Option<usize>,
    /// Whether the path itself is in dispute, whatever the content.
    pub disputed: bool,
}

pub(super) struct Table {
    pub rows: BTreeMap<RepoPath, Row>,
    /// Renamed folders with no clear new name, and files that cannot follow their folder.
    pub unplaced: BTreeSet<RepoPath>,
}

impl Table {
    pub fn new(ours: &Changes, theirs: &Changes) -> Self {
        let mut entries = BTreeMap::new();
        for (side, changes) in [(OURS, ours), (THEIRS, theirs)] {
            for (path, [old, new]) in &changes.files {
                entries.entry(path).or_insert([*old; 3])[side] = *new;
            }
        }
        let rows = entries
            .into_iter()
            .map(|(path, entries)| (path.clone(), Row::new(path, entries)));
        Self {
            rows: rows.collect(),
            unplaced: BTreeSet::new(),
        }
    }

    pub fn row(&mut self, path: &RepoPath) -> &mut Row {
        self.rows.entry(path.clone()).or_default()
    }
}

impl Row {
    fn new(path: &RepoPath, entries: [Option<Entry>; 3]) -> Self {
        let alike = |a: usize, b: usize| entries[a].is_some() && entries[a] == entries[b];
        let file = |side: usize| {
            entries[side].map(|entry| File {
                entry,
                side,
                path: path.clone(),
            })
        };
        Self {
            versions: [BASE, OURS, THEIRS].map(file),
            winner: match alike(BASE, OURS) {
                true => Some(THEIRS),
                false => (alike(BASE, THEIRS) || alike(OURS, THEIRS)).then_some(OURS),
            },
            disputed: false,
        }
    }

    pub fn entry(&self, side: usize) -> Option<Entry> {
        self.versions[side].as_ref().map(|file| file.entry)
    }
}
