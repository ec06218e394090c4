//! Trees, and finding paths in them.

use std::sync::Arc;

use gix::ObjectId;
use gix::objs::Kind;

use super::{Blob, Objects, damaged};
use crate::cache::Fact;
use crate::{RepoPath, Result};

/// The five kinds of entry that git tells apart.
pub(crate) use gix::objs::tree::EntryKind as Mode;

/// What a tree, the index or the disk holds at some path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub mode: Mode,
    pub id: ObjectId,
}

impl Entry {
    /// The id of the subtree, if it is one.
    pub fn as_tree(&self) -> Option<ObjectId> {
        (self.mode == Mode::Tree).then_some(self.id)
    }
}

/// A tree in its stored form, known to be well formed.
pub(crate) struct Tree {
    content: Arc<Blob>,
    /// Where each entry starts, and then where the last one ends.
    offsets: Vec<u32>,
    id_len: usize,
}

impl Tree {
    fn parse(content: Arc<Blob>, id_len: usize) -> Option<Self> {
        let data = &content.0;
        let mut offsets = Vec::with_capacity(data.len() / (id_len + 16) + 2);
        let mut start = 0;
        while start < data.len() {
            offsets.push(u32::try_from(start).ok()?);
            start += memchr::memchr(0, &data[start..])? + 1 + id_len;
        }
        offsets.push(u32::try_from(start).ok()?);
        (start == data.len()).then_some(Self {
            content,
            offsets,
            id_len,
        })
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The stored bytes of an entry.
    pub(super) fn raw(&self, position: usize) -> &[u8] {
        &self.content.0[self.offsets[position] as usize..self.offsets[position + 1] as usize]
    }

    /// The name and entry at `position`.
    pub fn get(&self, position: usize) -> (&[u8], Entry) {
        let raw = self.raw(position);
        let (text, id) = raw.split_at(raw.len() - self.id_len);
        let text = &text[..text.len() - 1];
        let digits = text.iter().position(|byte| *byte == b' ').unwrap_or(0);
        let name = text.get(digits + 1..).unwrap_or_default();
        let octal = |mode: u32, digit: &u8| mode << 3 | u32::from(digit & 7);
        let mode = text[..digits].iter().fold(0, octal);
        let mode = match mode & 0o170_000 {
            0o040_000 => Mode::Tree,
            0o120_000 => Mode::Link,
            0o100_000 if mode & 0o100 == 0 => Mode::Blob,
            0o100_000 => Mode::BlobExecutable,
            _ => Mode::Commit,
        };
        let id = ObjectId::from_bytes_or_panic(id);
        (name, Entry { mode, id })
    }

    /// The entries in git's order, which sorts a folder as if its name ended in a slash.
    pub fn entries(&self) -> impl Iterator<Item = (&[u8], Entry)> {
        (0..self.len()).map(|position| self.get(position))
    }

    pub fn find(&self, name: &[u8]) -> Option<Entry> {
        [false, true].into_iter().find_map(|as_tree| {
            let (mut low, mut high) = (0, self.len());
            while low < high {
                let middle = low.midpoint(high);
                let (other, entry) = self.get(middle);
                match gix::objs::tree::name_order(other, entry.mode == Mode::Tree, name, as_tree) {
                    std::cmp::Ordering::Less => low = middle + 1,
                    std::cmp::Ordering::Equal => return Some(entry),
                    std::cmp::Ordering::Greater => high = middle,
                }
            }
            None
        })
    }
}

impl Fact for Tree {
    fn weight(&self) -> usize {
        self.content.weight() + self.offsets.capacity() * size_of::<u32>()
    }
}

impl Objects {
    /// A tree, remembered for later calls.
    pub fn tree(&self, id: ObjectId) -> Result<Arc<Tree>> {
        self.fact(id, || {
            let data = self.read(id, Kind::Tree)?;
            Tree::parse(data, self.hash.len_in_bytes()).ok_or_else(|| damaged(id, "bad entry"))
        })
    }

    /// The tree that stands for "no commit yet".
    pub fn empty_tree(&self) -> ObjectId {
        ObjectId::empty_tree(self.hash)
    }

    /// The tree of a commit, or the empty one before the first.
    pub fn tree_or_empty(&self, commit: Option<ObjectId>) -> Result<ObjectId> {
        match commit {
            Some(id) => Ok(self.commit(id)?.tree),
            None => Ok(self.empty_tree()),
        }
    }

    /// The file, symlink or submodule that the tree `root` holds at `path`.
    pub fn file_at(&self, root: ObjectId, path: &RepoPath) -> Result<Option<Entry>> {
        let entry = self.entry_at(root, path)?;
        Ok(entry.filter(|entry| entry.mode != Mode::Tree))
    }

    /// What the tree `root` holds at `path`.
    pub fn entry_at(&self, root: ObjectId, path: &RepoPath) -> Result<Option<Entry>> {
        let mut entry = Some(Entry {
            mode: Mode::Tree,
            id: root,
        });
        for name in path.names() {
            let Some(folder) = entry.and_then(|entry| entry.as_tree()) else {
                return Ok(None);
            };
            entry = self.tree(folder)?.find(name);
        }
        Ok(entry)
    }
}
