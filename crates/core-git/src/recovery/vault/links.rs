//! Which objects an object needs.

use std::collections::HashSet;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::tree::EntryRef;
use gix::objs::{Kind, TagRefIter, TreeRefIter};

use super::{Result, Vault};
use crate::cache::read_if_file;
use crate::objects::Commit;
use crate::{Error, Repo};

/// What an object refers to.
#[derive(Default)]
pub(super) struct Links {
    /// A commit's parents, or a tag's target.
    pub history: Vec<ObjectId>,
    /// A commit's tree, or a tree's files and folders.
    pub content: Vec<ObjectId>,
    /// When a commit was made.
    pub seconds: i64,
}

impl Links {
    pub fn parse(id: ObjectId, kind: Kind, data: &[u8]) -> crate::Result<Self> {
        let mut links = Self::default();
        match kind {
            Kind::Blob => {}
            Kind::Tree => {
                links.content = (entries(id, data)?.iter().map(|e| e.oid.into())).collect()
            }
            Kind::Tag => {
                let target = TagRefIter::from_bytes(data, id.kind()).target_id();
                links.history = vec![target.map_err(|_| malformed(id))?];
            }
            Kind::Commit => {
                let commit = Commit::parse(data.to_vec()).ok_or_else(|| malformed(id))?;
                links.seconds = commit.committer().seconds;
                links.content = vec![commit.tree];
                links.history = commit.parents;
            }
        }
        Ok(links)
    }
}

impl Vault {
    /// What a saved object refers to, or `None` if it is not saved.
    pub(super) fn links(&self, id: ObjectId) -> Result<Option<Links>> {
        let Some(object) = self.store.open(id)? else {
            return Ok(None);
        };
        let (kind, mut data) = (object.kind, Vec::new());
        if kind != Kind::Blob {
            object.copy_to(&mut data)?;
        }
        Ok(Some(Links::parse(id, kind, &data)?))
    }
}

/// A tree's entries, without submodules, whose commits live elsewhere.
pub(super) fn entries(id: ObjectId, tree: &[u8]) -> crate::Result<Vec<EntryRef<'_>>> {
    let all = TreeRefIter::from_bytes(tree, id.kind()).entries();
    let mut entries = all.map_err(|_| malformed(id))?;
    entries.retain(|entry| !entry.mode.is_commit());
    Ok(entries)
}

/// The commits whose parents a shallow clone does without.
pub(super) fn shallow_boundary(repo: &Repo) -> crate::Result<HashSet<ObjectId>> {
    let listed = read_if_file(&repo.location.common_dir.join("shallow"))?;
    let listed = listed.unwrap_or_default();
    Ok((listed
        .lines()
        .filter_map(|hex| ObjectId::from_hex(hex).ok()))
    .collect())
}

fn malformed(id: ObjectId) -> Error {
    Error::corrupt(format_args!("object {id}"), "it is malformed")
}
