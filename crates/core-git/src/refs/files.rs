//! Refs stored as loose files and in `packed-refs`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::refs::packed;

use super::{LogEntry, REPLACEMENTS, RefCache, Storage, Target};
use crate::cache::Sources;
use crate::repo::{Fence, Location};
use crate::{Error, Result};

/// `packed-refs`, read into memory: a mapping would stop git from replacing the file on Windows.
pub(super) struct Packed {
    buffer: Option<packed::Buffer>,
    /// Parsed for the first listing, since most changes leave the file alone.
    listed: OnceLock<Option<Vec<(BString, ObjectId)>>>,
}

impl Packed {
    /// `None` if a line is damaged: without it, a ref would seem to have been deleted.
    fn below(&self, prefix: &str) -> Option<Vec<(BString, Target)>> {
        let Some(buffer) = &self.buffer else {
            return Some(Vec::new());
        };
        let parse = |lines: gix::Result<packed::Iter<'_>>| {
            let mut is_whole = true;
            let found = (lines.ok()?.inspect(|line| is_whole &= line.is_ok())).flatten();
            let refs = Vec::from_iter(found.map(|it| (it.name.as_bstr().to_owned(), it.target())));
            (is_whole || is_well_formed(buffer.as_ref())).then_some(refs)
        };
        let targets = |refs: &Vec<(BString, ObjectId)>| {
            let below = refs.iter().filter(|(name, _)| name.starts_with_str(prefix));
            (below.map(|(name, id)| (name.clone(), Target::Object(*id)))).collect()
        };
        match prefix {
            // Every opening asks for these, and should not pay for parsing the others.
            REPLACEMENTS => parse(buffer.iter_prefixed(prefix.into()))
                .as_ref()
                .map(targets),
            _ => (self.listed.get_or_init(|| parse(buffer.iter())).as_ref()).map(targets),
        }
    }
}

/// Whether each line has the form of a ref or of a peeled id. git passes over an invalid name.
fn is_well_formed(records: &[u8]) -> bool {
    let has_id = |line: &[u8]| {
        let named = || line.split_once_str(" refs/").map(|(hex, _)| hex);
        (line.strip_prefix(b"^").or_else(named)).is_some_and(|hex| ObjectId::from_hex(hex).is_ok())
    };
    records.ends_with(b"\n") && records.lines().all(has_id)
}

pub(super) struct Files<'repo> {
    location: &'repo Location,
    hash: gix::hash::Kind,
    cache: &'repo RefCache,
    fence: Fence<'repo>,
    store: gix::RefStore,
}

impl<'repo> Files<'repo> {
    pub fn new(
        at: &'repo Location,
        hash: gix::hash::Kind,
        cache: &'repo RefCache,
        fence: Fence<'repo>,
    ) -> Self {
        let store = if at.is_linked() {
            gix::RefStore::for_linked_worktree(at.git_dir.clone(), at.common_dir.clone(), hash)
        } else {
            gix::RefStore::at(at.git_dir.clone(), hash)
        };
        Self {
            location: at,
            hash,
            cache,
            fence,
            store,
        }
    }

    /// Whether the ref `name` has a file below `folder`, in any place where gix would look for it.
    fn has_file(&self, folder: &str, name: &[u8]) -> Result<bool> {
        let (git_dir, common_dir) = (&self.location.git_dir, &self.location.common_dir);
        let (worktree, name) = match name
            .strip_prefix(b"worktrees/")
            .and_then(|rest| rest.split_once_str("/"))
        {
            Some((id, name)) => (Path::new("worktrees").join(id.to_path_lossy()), name),
            None => (
                PathBuf::new(),
                name.strip_prefix(b"main-worktree/").unwrap_or(name),
            ),
        };
        let file = worktree.join(folder).join(name.to_path_lossy());
        let is_own = self.location.is_linked() && self.fence.has_file(git_dir, &file)?;
        Ok(self.fence.has_file(common_dir, &file)? || is_own)
    }

    fn packed(&self) -> Result<Arc<Packed>> {
        self.cache.packed.get(|sources| {
            let content = sources.read(&self.store.packed_refs_path())?;
            // A listing takes up to twice as much again as the file.
            sources.charge(&self.cache.memory, 3 * content.as_ref().map_or(0, Vec::len));
            let buffer = content.map(|content| packed::Buffer::from_bytes(&content, self.hash));
            let buffer = buffer.transpose();
            Ok(Packed {
                buffer: buffer.map_err(|_| unreadable("packed-refs"))?,
                listed: OnceLock::new(),
            })
        })
    }
}

impl Storage for Files<'_> {
    fn read(&self, name: &BStr) -> Result<Option<Target>> {
        // Loose first: `git pack-refs` writes the packed value before it deletes the loose one.
        let loose = match self.has_file("", name)? {
            true => self.store.try_find_loose(name),
            false => Ok(None),
        };
        // gix also applies search rules of its own, which would find a namesake.
        if let Some(loose) = loose.map_err(|_| unreadable(name))?
            && name.ends_with(loose.name.as_bstr())
        {
            return Ok(Some(loose.target.into()));
        }
        let packed = self.packed()?;
        let Some(buffer) = packed
            .buffer
            .as_ref()
            .filter(|_| name.starts_with(b"refs/"))
        else {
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
        // The listing follows symlinks on its way to the folder, but none inside it.
        self.has_file("", prefix.as_bytes())?;
        sources.add(self.store.packed_refs_path());
        sources.add_tree(&self.location.common_dir.join(prefix));
        if self.location.is_linked() {
            sources.add_tree(&self.location.git_dir.join(prefix));
        }
        let relative = prefix.try_into().map_err(|_| unreadable(prefix))?;
        let loose = (self.store.loose_iter_prefixed(relative))
            .map_err(|error| Error::io(&self.location.common_dir.join(prefix), error))?;
        let loose = loose
            .flatten()
            .map(|found| (found.name.into_inner(), found.target.into()));
        // Loose first, as in `read`. The sort is stable, so a loose value hides a packed one.
        let mut refs: Vec<_> = loose.collect();
        let packed = self.packed()?.below(prefix);
        refs.extend(packed.ok_or_else(|| unreadable("packed-refs"))?);
        refs.sort_by(|(a, _), (b, _)| a.cmp(b));
        refs.dedup_by(|(a, _), (b, _)| a == b);
        Ok(refs)
    }

    fn log(&self, name: &BStr) -> Result<Vec<LogEntry>> {
        if !self.has_file("logs", name)? {
            return Ok(Vec::new());
        }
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
