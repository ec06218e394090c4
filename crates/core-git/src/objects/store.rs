//! Finding an object's stored bytes, packed or loose.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::Header;
use gix::odb::loose;

use super::packs::{Packs, Unpacked};
use super::{Blob, damaged};
use crate::cache::{Fresh, Memory, Sources};
use crate::{Error, Result};

/// `own`, and the folders that it borrows from, directly or not, all resolved. gix's own search would
/// wait at a FIFO.
pub(crate) fn with_alternates(own: PathBuf, sources: &mut Sources) -> Result<Vec<PathBuf>> {
    let (mut folders, mut waiting) = (Vec::new(), vec![own]);
    while let Some(folder) = waiting.pop() {
        let folder = dunce::canonicalize(&folder).unwrap_or(folder);
        if folders.contains(&folder) {
            continue;
        }
        let list = sources.read(&folder.join("info/alternates"))?;
        let borrowed = gix::odb::alternate::parse(&list.unwrap_or_default())
            .map_err(|_| Error::corrupt("objects/info/alternates", "it is malformed"))?;
        waiting.extend(borrowed.iter().rev().map(|path| folder.join(path)));
        folders.push(folder);
    }
    Ok(folders)
}

/// The objects in a repository's own folder and in those that it borrows from. Replacement refs
/// have no effect here.
pub(crate) struct Store {
    hash: gix::hash::Kind,
    memory: Arc<Memory>,
    /// Resolved, with the repository's own first.
    folders: Vec<PathBuf>,
    packs: Packs,
    /// Looked at only for an object that seems to be missing: git may have just packed it.
    latest_packs: Fresh<Packs>,
    loose: Vec<loose::Store>,
}

impl Store {
    pub fn open(
        own: PathBuf,
        hash: gix::hash::Kind,
        memory: &Arc<Memory>,
        sources: &mut Sources,
    ) -> Result<Self> {
        let folders = with_alternates(own, sources)?;
        Ok(Self {
            hash,
            memory: Arc::clone(memory),
            packs: Packs::open(&folders, hash, memory, sources),
            latest_packs: Fresh::default(),
            loose: folders
                .iter()
                .map(|at| loose::Store::at(at, hash))
                .collect(),
            folders,
        })
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    pub fn read(&self, id: ObjectId) -> Result<Unpacked> {
        let read_loose = |store: &loose::Store| {
            let mut buffer = Vec::new();
            Ok(store.try_find(&id, &mut buffer)?.map(|found| Unpacked {
                kind: found.kind,
                content: Arc::new(Blob(found.data.to_vec())),
            }))
        };
        self.find(id, |packs| packs.read(id), read_loose)
    }

    /// An object's kind and size, without decoding all of it.
    pub fn header(&self, id: ObjectId) -> Result<Header> {
        let read_loose = |store: &loose::Store| {
            Ok(store
                .try_header(&id)?
                .map(|(size, kind)| Header { kind, size }))
        };
        self.find(id, |packs| packs.header(id), read_loose)
    }

    fn find<T>(
        &self,
        id: ObjectId,
        packed: impl Fn(&Packs) -> Option<T>,
        loose: impl Fn(&loose::Store) -> gix::Result<Option<T>>,
    ) -> Result<T> {
        if id.kind() != self.hash {
            return Err(Error::MissingObject(id));
        }
        if let Some(found) = packed(&self.packs) {
            return Ok(found);
        }
        // A symlink could lead anywhere, and a FIFO would wait for a writer.
        let holds = |store: &&loose::Store| {
            (store.object_path(&id).symlink_metadata()).is_ok_and(|file| file.is_file())
        };
        for store in self.loose.iter().filter(holds) {
            if let Some(found) = loose(store).map_err(|error| damaged(id, error))? {
                return Ok(found);
            }
        }
        let reopen =
            |sources: &mut _| Ok(Packs::open(&self.folders, self.hash, &self.memory, sources));
        let latest = self.latest_packs.get(reopen)?;
        packed(&latest).ok_or_else(|| match latest.contains(id) {
            true => damaged(id, "its pack is damaged"),
            false => Error::MissingObject(id),
        })
    }

    /// Every object whose id starts with `prefix`.
    pub fn with_prefix(&self, prefix: gix::hash::Prefix) -> Result<HashSet<ObjectId>> {
        let mut found: HashSet<_> = self.packs.with_prefix(prefix).collect();
        for store in &self.loose {
            (store.lookup_prefix(prefix, Some(&mut found)))
                .map_err(|error| Error::corrupt("the loose objects", error))?;
        }
        Ok(found)
    }

    /// Every blob smaller than `limit` that is stored now, and some other objects.
    pub fn possible_blobs_below(&self, limit: u64) -> Result<Vec<ObjectId>> {
        let loose = self.loose.iter().flat_map(loose::Store::iter);
        let mut found = (loose.collect::<std::result::Result<Vec<_>, _>>())
            .map_err(|error| Error::corrupt("the loose objects", error))?;
        let packs = Packs::open(
            &self.folders,
            self.hash,
            &self.memory,
            &mut Sources::default(),
        );
        found.extend(packs.possible_blobs_below(limit));
        Ok(found)
    }

    pub(super) fn packs(&self) -> &Packs {
        &self.packs
    }

    pub fn packed_count(&self) -> u64 {
        self.packs.object_count()
    }
}
