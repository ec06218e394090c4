//! Which files differ between two trees.

use std::cmp::Ordering;

use gix::ObjectId;

use super::{Entry, Mode, Objects, damaged};
use crate::{RepoPath, Result};

/// git's default for `core.maxTreeDepth`.
const DEEPEST_TREE: usize = 2048;

/// A file, symlink or submodule that differs between two sides. A side that lacks it is `None`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Delta {
    pub path: RepoPath,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Delta {
    /// The change that undoes this one.
    pub fn reversed(&self) -> Self {
        Self {
            path: self.path.clone(),
            old: self.new,
            new: self.old,
        }
    }
}

/// Two versions of a path that remain to be compared.
struct Pending {
    path: Vec<u8>,
    depth: usize,
    old: Option<Entry>,
    new: Option<Entry>,
}

impl Objects {
    /// The files in `scope` that differ between two trees, in git's order. Against
    /// [`empty_tree`](Self::empty_tree), this lists a tree's files.
    pub fn diff_trees(&self, old: ObjectId, new: ObjectId, scope: &RepoPath) -> Result<Vec<Delta>> {
        let Some((old, new)) = self.differing_entries(old, new, scope)? else {
            return Ok(Vec::new());
        };
        // A stack, with the next path last. A file sorts before a folder of the same name.
        let mut pending = Vec::from([true, false].map(|folders| {
            let keep = |entry: &Entry| (entry.mode == Mode::Tree) == folders;
            Pending {
                path: scope.as_bstr().to_vec(),
                depth: 0,
                old: old.filter(keep),
                new: new.filter(keep),
            }
        }));
        let mut deltas = Vec::new();
        while let Some(next) = pending.pop() {
            match next.old.or(next.new) {
                _ if next.old == next.new => {}
                Some(entry) if entry.mode == Mode::Tree => {
                    let first_child = pending.len();
                    self.push_differing_children(&next, &mut pending)?;
                    pending[first_child..].reverse();
                }
                _ => deltas.push(Delta {
                    path: RepoPath::from_git(next.path),
                    old: next.old,
                    new: next.new,
                }),
            }
        }
        Ok(deltas)
    }

    /// What two trees hold at `path`, unless it is the same. Stops at the first folder they share.
    pub fn differing_entries(
        &self,
        old: ObjectId,
        new: ObjectId,
        path: &RepoPath,
    ) -> Result<Option<(Option<Entry>, Option<Entry>)>> {
        let mode = Mode::Tree;
        let mut sides = [old, new].map(|id| Some(Entry { mode, id }));
        for name in path.names() {
            if sides[0] == sides[1] {
                break;
            }
            for side in &mut sides {
                *side = match side.and_then(|entry| entry.as_tree()) {
                    Some(folder) => self.tree(folder)?.find(name),
                    None => None,
                };
            }
        }
        Ok((sides[0] != sides[1]).then_some(sides.into()))
    }

    fn push_differing_children(&self, folder: &Pending, pending: &mut Vec<Pending>) -> Result<()> {
        let id = |side: Option<Entry>| side.map_or(self.empty_tree(), |entry| entry.id);
        if folder.depth > DEEPEST_TREE {
            return Err(damaged(id(folder.new), "its folders nest too deeply"));
        }
        let (old, new) = (self.tree(id(folder.old))?, self.tree(id(folder.new))?);
        let separator: &[u8] = if folder.path.is_empty() { b"" } else { b"/" };
        let (mut in_old, mut in_new) = (0, 0);
        loop {
            while in_old < old.len() && in_new < new.len() && old.raw(in_old) == new.raw(in_new) {
                in_old += 1;
                in_new += 1;
            }
            let left = (in_old < old.len()).then(|| old.get(in_old));
            let right = (in_new < new.len()).then(|| new.get(in_new));
            let (name, order) = match (left, right) {
                (None, None) => return Ok(()),
                (Some((name, _)), None) => (name, Ordering::Less),
                (None, Some((name, _))) => (name, Ordering::Greater),
                (Some((a, a_entry)), Some((b, b_entry))) => {
                    let [a_tree, b_tree] = [a_entry, b_entry].map(|e| e.mode == Mode::Tree);
                    let order = gix::objs::tree::name_order(a, a_tree, b, b_tree);
                    (if order.is_le() { a } else { b }, order)
                }
            };
            pending.push(Pending {
                path: [&folder.path, separator, name].concat(),
                depth: folder.depth + 1,
                old: left.filter(|_| order.is_le()).map(|(_, entry)| entry),
                new: right.filter(|_| order.is_ge()).map(|(_, entry)| entry),
            });
            in_old += usize::from(order.is_le());
            in_new += usize::from(order.is_ge());
        }
    }
}
