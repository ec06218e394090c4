//! Comparing a tree with the index.

use std::cmp::Ordering;
use std::ops::Range;

use gix::ObjectId;
use gix::index::entry::Flags;
use gix::index::extension::Tree as CacheTree;
use gix::objs::tree::name_order;

use super::index::Child;
use super::{Differences, Index};
use crate::cache::Charge;
use crate::objects::{Delta, Entry, Mode};
use crate::{Repo, RepoPath, Result};

/// How an index differs from the tree that it was last compared with.
pub(super) struct Remembered {
    tree: ObjectId,
    deltas: Vec<Delta>,
    _charge: Charge,
}

/// A folder that remains to be compared.
struct Pair<'index> {
    /// Empty, or ending in a slash.
    prefix: Vec<u8>,
    tree: ObjectId,
    positions: Range<usize>,
    noted: Option<&'index CacheTree>,
}

struct Walk<'a> {
    repo: &'a Repo,
    index: &'a Index,
    scope: &'a RepoPath,
    pending: Vec<Pair<'a>>,
    deltas: Vec<Delta>,
}

impl Repo {
    /// What `git diff --cached TREE -- SCOPE` shows. An intent to add is not yet a change.
    pub(crate) fn diff_tree_to_index(
        &self,
        tree: ObjectId,
        scope: &RepoPath,
    ) -> Result<Differences> {
        let index = self.index()?;
        Ok(Differences {
            deltas: self.staged_deltas(&index, tree, scope)?,
            conflicted: index.conflicted(scope),
            ..Differences::default()
        })
    }

    pub(crate) fn staged_deltas(
        &self,
        index: &Index,
        tree: ObjectId,
        scope: &RepoPath,
    ) -> Result<Vec<Delta>> {
        if let Some(known) = index.last_diff.lock().as_ref().filter(|d| d.tree == tree) {
            let within = known.deltas.iter().filter(|d| scope.contains(&d.path));
            return Ok(within.cloned().collect());
        }
        let root = Pair {
            prefix: Vec::new(),
            tree,
            positions: 0..index.entries().len(),
            noted: index.cache_tree(),
        };
        let walk = Walk {
            repo: self,
            index,
            scope,
            pending: vec![root],
            deltas: Vec::new(),
        };
        let deltas = walk.finish()?;
        if scope.is_root() {
            let paths: usize = deltas.iter().map(|d| d.path.as_bstr().len()).sum();
            *index.last_diff.lock() = Some(Remembered {
                tree,
                deltas: deltas.clone(),
                _charge: self.engine.memory.charge(size_of_val(&*deltas) + paths),
            });
        }
        Ok(deltas)
    }
}

impl<'a> Walk<'a> {
    fn finish(mut self) -> Result<Vec<Delta>> {
        while let Some(pair) = self.pending.pop() {
            self.repo.check_cancelled()?;
            let noted = pair.noted.filter(|noted| noted.num_entries.is_some());
            if noted.is_none_or(|noted| noted.id != pair.tree) {
                self.compare_folder(&pair)?;
            }
        }
        self.deltas.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(self.deltas)
    }

    fn compare_folder(&mut self, pair: &Pair<'a>) -> Result<()> {
        let tree = self.repo.objects.tree(pair.tree)?;
        let mut in_tree = tree.entries().peekable();
        for child in (self.index).children(pair.positions.clone(), pair.prefix.len()) {
            let order = |(name, entry): &(&[u8], Entry)| {
                name_order(name, entry.mode == Mode::Tree, child.name, child.is_folder)
            };
            while let Some((name, gone)) = in_tree.next_if(|old| order(old) == Ordering::Less) {
                self.note_removed(pair, name, gone)?;
            }
            let old = in_tree.next_if(|old| order(old) == Ordering::Equal);
            let old = old.map(|(_, entry)| entry);
            if child.is_folder {
                self.queue_folder(pair, child, old);
            } else {
                self.compare_file(&child, old);
            }
        }
        in_tree.try_for_each(|(name, gone)| self.note_removed(pair, name, gone))
    }

    fn queue_folder(&mut self, parent: &Pair<'a>, child: Child<'_>, old: Option<Entry>) {
        let prefix = [&parent.prefix, child.name, b"/"].concat();
        if !self.scope.overlaps_folder(&prefix) {
            return;
        }
        let siblings = parent.noted.map_or(&[][..], |noted| &noted.children);
        let noted = siblings.binary_search_by(|sibling| sibling.name[..].cmp(child.name));
        self.pending.push(Pair {
            prefix,
            tree: old.map_or(self.repo.objects.empty_tree(), |old| old.id),
            positions: child.positions,
            noted: noted.ok().map(|position| &siblings[position]),
        });
    }

    fn compare_file(&mut self, child: &Child<'_>, old: Option<Entry>) {
        let entry = &self.index.entries()[child.positions.start];
        let path = self.index.path(entry);
        let new = (!entry.flags.contains(Flags::INTENT_TO_ADD)).then(|| Index::tree_entry(entry));
        if old != new && entry.stage_raw() == 0 && self.scope.contains(path) {
            let path = RepoPath::from_git(path);
            self.deltas.push(Delta { path, old, new });
        }
    }

    fn note_removed(&mut self, parent: &Pair<'_>, name: &[u8], old: Entry) -> Result<()> {
        let mut note = |path: Vec<u8>, old| {
            if self.scope.contains(&path) {
                let (path, new) = (RepoPath::from_git(path), None);
                self.deltas.push(Delta { path, old, new });
            }
        };
        let Some(tree) = old.as_tree() else {
            note([&parent.prefix, name].concat(), Some(old));
            return Ok(());
        };
        let prefix = [&parent.prefix, name, b"/"].concat();
        if self.scope.overlaps_folder(&prefix) {
            let objects = &self.repo.objects;
            for file in objects.diff_trees(tree, objects.empty_tree(), &RepoPath::default())? {
                note([&prefix, file.path.as_ref()].concat(), file.old);
            }
        }
        Ok(())
    }
}
