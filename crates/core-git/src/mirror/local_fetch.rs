//! Taking objects from a repository on this machine, without git's transfer protocol.
//!
//! One `git pack-objects` runs in the relay, and sees the other repository's objects only for as
//! long as it runs. It knows nothing of that repository's shallow commits, grafts or promisor
//! remotes, so it writes a complete history or fails. Unlike a fetch, it need not index the pack anew.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::odb::pack::index;

use super::{MirrorError, RefMap, Relay, Result, is_mirrored};
use crate::{Location, git_program};

/// Where a pack waits until it has been checked.
pub(super) const INCOMING: &str = "objects/incoming";

impl Relay<'_> {
    /// Makes the relay's branches, tags and notes those of the repository in `source`.
    pub(super) fn fetch_local(&self, source: &Path) -> Result<()> {
        let wanted = self.remotes.list_local(source)?.refs;
        let location = Location::at(source).ok_or_else(|| MirrorError::Missing(source.into()))?;
        let mut refs = self.all_refs()?;
        self.copy_history(&location.common_dir, wanted.values().copied(), &refs)?;
        refs.retain(|name, _| !is_mirrored(name));
        refs.extend(wanted);
        self.replace_refs(&refs)
    }

    /// Copies all that `tips` reach in the repository at `git_dir`, beyond what `present` reach.
    pub(super) fn copy_history(
        &self,
        git_dir: &Path,
        tips: impl Iterator<Item = ObjectId>,
        present: &RefMap,
    ) -> Result<()> {
        let present: BTreeSet<_> = present.values().collect();
        let tips: BTreeSet<_> = tips.filter(|id| !present.contains(id)).collect();
        let Some(hash) = tips.first().map(ObjectId::kind) else {
            return Ok(());
        };
        if !present.is_empty() && self.copy_if_small(git_dir, &tips, &present)? {
            return Ok(());
        }
        let revisions: String = (tips.iter().map(|id| format!("{id}\n")))
            .chain(present.iter().map(|id| format!("^{id}\n")))
            .collect();
        let (objects, incoming) = (git_dir.join("objects"), self.folder.join(INCOMING));
        fs::create_dir_all(&incoming)?;
        let git = (self.command()?)
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &objects)
            .stall_after(self.remotes.timeouts.stall)
            .args(["pack-objects", "--revs", "--non-empty", "--all-progress"])
            .args(["--delta-base-offset", &format!("{INCOMING}/pack")]);
        let output = git_program::run(git.input(revisions.as_bytes()))?;
        for name in output.stdout.bytes().lines() {
            let file = |end| format!("pack-{}.{end}", name.as_bstr());
            let copied =
                index::File::at(incoming.join(file("idx")), hash).map_err(MirrorError::relay)?;
            // git checks what it copies from a pack, but believes a loose file's name.
            check_loose_objects(&objects, hash, |id| copied.lookup(id).is_some())?;
            drop(copied);
            // git takes no notice of a pack until it has its index.
            for file in ["pack", "idx"].map(file) {
                let place = self.folder.join("objects/pack").join(&file);
                fs::rename(incoming.join(file), place)?;
            }
        }
        Ok(fs::remove_dir_all(incoming)?)
    }
}

/// Fails if the content of a loose object that `matters` is not what its name says.
pub(super) fn check_loose_objects(
    objects: &Path,
    hash: gix::hash::Kind,
    matters: impl Fn(&ObjectId) -> bool,
) -> Result<()> {
    let loose = gix::odb::loose::Store::at(objects, hash);
    let mut buffer = Vec::new();
    for id in (loose.iter().flatten()).filter(matters) {
        let found = loose.try_find(&id, &mut buffer);
        if let Some(object) = found.map_err(MirrorError::relay)? {
            object.verify_checksum(&id).map_err(MirrorError::relay)?;
        }
    }
    Ok(())
}
