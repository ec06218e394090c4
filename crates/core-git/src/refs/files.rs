//! Refs stored as loose files and in `packed-refs`.

use std::sync::Arc;

use gix::bstr::{BStr, BString};
use gix::refs::packed;

use super::{LogEntry, Storage, Target};
use crate::cache::{Fresh, Sources};
use crate::repo::Location;
use crate::{Error, Result};

/// `packed-refs`, read into memory: a mapping would stop git from replacing the file on Windows.
pub(super) struct Packed(Option<packed::Buffer>);

pub(super) struct Files<'repo> {
    location: &'repo Location,
    hash: gix::hash::Kind,
    packed: &'repo Fresh<Packed>,
    store: gix::RefStore,
}

impl<'repo> Files<'repo> {
    pub fn new(at: &'repo Location, hash: gix::hash::Kind, packed: &'repo Fresh<Packed>) -> Self {
        let store = if at.is_linked() {
            gix::RefStore::for_linked_worktree(at.git_dir.clone(), at.common_dir.clone(), hash)
        } else {
            gix::RefStore::at(at.git_dir.clone(), hash)
        };
        Self {
            location: at,
            hash,
            packed,
            store,
        }
    }

    fn packed(&self) -> Result<Arc<Packed>> {
        self.packed.get(|sources| {
            let content = sources.read(&self.store.packed_refs_path())?;
            let buffer = content.map(|content| packed::Buffer::from_bytes(&content, self.hash));
            let buffer = buffer.transpose();
            Ok(Packed(buffer.map_err(|_| unreadable("packed-refs"))?))
        })
    }
}

impl Storage for Files<'_> {
    fn read(&self, name: &BStr) -> Result<Option<Target>> {
        // Loose first: `git pack-refs` writes the packed value before it deletes the loose one.
        let loose = self.store.try_find_loose(name);
        // gix also applies search rules of its own, which would find a namesake.
        if let Some(loose) = loose.map_err(|_| unreadable(name))?
            && name.ends_with(loose.name.as_bstr())
        {
            return Ok(Some(loose.target.into()));
        }
        let packed = self.packed()?;
        let Some(buffer) = packed.0.as_ref().filter(|_| name.starts_with(b"refs/")) else {
            return Ok(None);
        };
        let found = buffer
            .try_find(name)
            .map_err(|_| unreadable("packed-refs"))?;
        Ok(found
            .filter(|found| found.name.as_bstr() == name)
            .map(|found| Target::Object(found.target())))
    }

    fn list(&self, prefix: &str, sources: &mut Sources) -> Result<Vec<(BString, Target)>> {
        sources.add(self.store.packed_refs_path());
        sources.add_tree(&self.location.common_dir.join(prefix));
        if self.location.is_linked() {
            sources.add_tree(&self.location.git_dir.join(prefix));
        }
        let relative = prefix.try_into().map_err(|_| unreadable(prefix))?;
        loop {
            let packed = self.packed()?;
            let refs = (self.store.iter_prefixed_packed(relative, packed.0.as_ref()))
                .map_err(|error| Error::io(&self.location.common_dir.join(prefix), error))?
                .filter_map(|found| found.ok())
                .map(|found| (found.name.into_inner(), found.target.into()))
                .collect();
            // A ref that was packed meanwhile is in neither the old buffer nor the loose files.
            let bytes = |packed: &Packed| packed.0.as_ref().map(|buffer| buffer.as_ref().to_vec());
            let now = self.packed()?;
            if Arc::ptr_eq(&packed, &now) || bytes(&packed) == bytes(&now) {
                return Ok(refs);
            }
        }
    }

    fn log(&self, name: &BStr) -> Result<Vec<LogEntry>> {
        let mut buffer = Vec::new();
        let lines = self.store.reflog_iter(name, &mut buffer);
        let lines = lines.map_err(|_| unreadable(format!("the reflog of {name}")))?;
        let entries = lines.into_iter().flatten().flatten().map(|line| LogEntry {
            old: line.previous_oid(),
            new: line.new_oid(),
            seconds: line.signature.seconds(),
            message: line.message.into(),
        });
        Ok(entries.collect())
    }
}

/// gix's own message is dropped because it quotes the file, which may be a link to anywhere.
fn unreadable(what: impl ToString) -> Error {
    Error::corrupt(what, "it is unreadable or not in git's format")
}

impl From<gix::refs::Target> for Target {
    fn from(target: gix::refs::Target) -> Self {
        match target {
            gix::refs::Target::Object(id) => Self::Object(id),
            gix::refs::Target::Symbolic(name) => Self::Symbolic(name.into_inner()),
        }
    }
}
