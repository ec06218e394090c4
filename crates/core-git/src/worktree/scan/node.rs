//! What a scan remembers about one folder.

use std::sync::Arc;

use super::listing::Listing;
use crate::RepoPath;
use crate::cache::Fact;
use crate::worktree::Index;
use crate::worktree::compare::Memo;
use crate::worktree::disk::Stat;
use crate::worktree::ignore::IgnoreFile;
use crate::worktree::watch::{News, Report, Watch};

/// What a look at one name found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Seen {
    #[default]
    Absent,
    /// This user may not look.
    Denied,
    Present {
        stat: Stat,
        /// Whether a later write must change `stat`.
        settled: bool,
    },
}

impl Seen {
    /// Whether a file that was seen like this, and `later` like that, is certainly unchanged.
    pub(super) fn vouches_for(&self, later: &Self) -> bool {
        self == later && !matches!(self, Self::Present { settled: false, .. })
    }

    pub(super) fn is_hard_linked(&self) -> bool {
        matches!(self, Self::Present { stat, .. } if stat.hard_linked)
    }
}

/// A tracked file whose metadata does not prove that it matches its entry.
pub(crate) struct Suspect {
    /// Where its entry is in the index.
    pub position: usize,
    pub seen: Seen,
    /// Passed on from scan to scan, for as long as the file is unchanged.
    pub memo: Arc<Memo>,
}

/// How a change in a folder would come to be known.
#[derive(Clone, Default)]
pub(super) enum Cover {
    #[default]
    Unwatched,
    Watched(Watch),
    /// The folder does not exist, and its parent would report its creation.
    Missing,
}

/// A folder's search for untracked files.
pub(super) struct Search {
    pub listing: Arc<Listing>,
    /// For each listed name, whether it is ignored, if that had to be known.
    pub ignored: Vec<Option<bool>>,
    pub ignore_file_seen: Seen,
    pub ignore_file: Option<Arc<IgnoreFile>>,
    /// Whether `ignore_file` depends on the index.
    pub ignore_file_is_staged: bool,
}

/// Sums over a folder and all below it.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub names: usize,
    pub bytes: usize,
    pub suspects: usize,
    untracked: usize,
}

#[derive(Default)]
pub(super) struct Node {
    pub name: Box<[u8]>,
    pub cover: Cover,
    /// Whether something here can change without an event.
    pub volatile: bool,
    /// How many tracked files are directly inside.
    pub files: usize,
    pub suspects: Vec<Suspect>,
    /// `.gitattributes`, if any tracked file is here or below.
    pub attributes_seen: Option<Seen>,
    /// `None` if untracked files were not looked for here.
    pub search: Option<Search>,
    pub untracked: Vec<RepoPath>,
    /// Sorted by name.
    pub children: Vec<Arc<Node>>,
    pub totals: Totals,
}

impl Node {
    /// Works out the totals.
    pub fn sealed(mut self) -> Arc<Self> {
        let search = self.search.as_ref();
        let ignore_file = search.and_then(|search| search.ignore_file.as_ref());
        let paths = self.untracked.iter().map(|path| path.as_bstr().len());
        self.totals = Totals {
            names: 1 + self.files.max(search.map_or(0, |s| s.ignored.len())),
            suspects: self.suspects.len(),
            untracked: self.untracked.len(),
            bytes: size_of::<Self>()
                + self.suspects.len() * (size_of::<Suspect>() + size_of::<Memo>())
                + size_of_val(&*self.untracked)
                + paths.sum::<usize>()
                + search.map_or(0, |search| search.listing.weight())
                + ignore_file.map_or(0, |file| file.weight()),
        };
        for child in &self.children {
            self.totals.names += child.totals.names;
            self.totals.bytes += child.totals.bytes;
            self.totals.suspects += child.totals.suspects;
            self.totals.untracked += child.totals.untracked;
        }
        Arc::new(self)
    }

    pub fn report<'a>(&self, news: &'a News) -> Report<'a> {
        match &self.cover {
            Cover::Unwatched => Report::default(),
            Cover::Watched(watch) => news.about(watch),
            Cover::Missing => Report::QUIET,
        }
    }

    /// Whether nothing has changed here or below.
    pub fn is_quiet(&self, news: &News) -> bool {
        !self.volatile
            && self.report(news).is_quiet()
            && self.children.iter().all(|child| child.is_quiet(news))
    }

    pub fn child(&self, name: &[u8]) -> Option<&Arc<Self>> {
        let found = self
            .children
            .binary_search_by(|child| (*child.name).cmp(name));
        found.ok().map(|position| &self.children[position])
    }

    /// The suspect whose entry in `index` has `path`.
    pub fn suspect(&self, index: &Index, path: &[u8]) -> Option<&Suspect> {
        let found = (self.suspects).binary_search_by_key(&path, |suspect| {
            index.path(&index.entries()[suspect.position])
        });
        found.ok().map(|found| &self.suspects[found])
    }

    /// This folder, and those below it that lead to a suspect or an untracked file.
    pub fn with_findings(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let children = node.children.iter().rev().map(Arc::as_ref);
            pending.extend(
                children.filter(|child| child.totals.suspects + child.totals.untracked > 0),
            );
            Some(node)
        })
    }
}
