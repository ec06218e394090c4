//! Writing a relay's refs: all in one file, however many there are.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;

use gix::ObjectId;
use walkdir::WalkDir;

use super::relay::SEEN;
use super::{MirrorError, RefMap, Relay, Result};

/// Pins are named by object id, so that no two can clash as `a` and `a/b` would.
pub(super) const PINS: &str = "refs/gitward/agreed/";
/// `packed-refs`, while it is being written. git uses the same name.
pub(super) const UNFINISHED: &str = "packed-refs.new";

impl Relay<'_> {
    /// Keeps exactly these objects from being collected, however the source's refs move. Those that
    /// the relay does not have are passed over. Nothing else may be using the relay meanwhile.
    pub fn pin(&self, ids: &BTreeSet<ObjectId>) -> Result<()> {
        let before = self.all_refs()?;
        let (mut refs, mut missing) = (before.clone(), ids.clone());
        refs.retain(|name, id| {
            let is_under = |prefix: &str| name.starts_with(prefix.as_bytes());
            !is_under(SEEN) && (!is_under(PINS) || missing.remove(id))
        });
        if !missing.is_empty() {
            let repo = self.repository()?;
            let present = missing.into_iter().filter(|id| repo.has_object(id));
            refs.extend(present.map(|id| (format!("{PINS}{id}").into(), id)));
        }
        if refs == before {
            return Ok(());
        }
        self.replace_refs(&refs)
    }

    /// The mirrored refs, and our own.
    pub(super) fn all_refs(&self) -> Result<RefMap> {
        self.refs_in(&self.folder)
    }

    pub(super) fn refs_in(&self, git_dir: &std::path::Path) -> Result<RefMap> {
        let all = self.remotes.engine.open(git_dir)?.refs().all()?;
        Ok(all.iter().map(|one| (one.name.clone(), one.id)).collect())
    }

    /// Leaves the relay with these refs and no others. A crash leaves each with its old or new value.
    pub(super) fn replace_refs(&self, refs: &RefMap) -> Result<()> {
        (self.pack_refs(refs)).map_err(MirrorError::writing(&self.folder))
    }

    fn pack_refs(&self, refs: &RefMap) -> std::io::Result<()> {
        let mut content = b"# pack-refs with: sorted \n".to_vec();
        for (name, id) in refs {
            write!(content, "{id} ")?;
            content.extend_from_slice(name);
            content.push(b'\n');
        }
        let unfinished = self.folder.join(UNFINISHED);
        let mut file = File::create(&unfinished)?;
        file.write_all(&content)?;
        // The mirrored refs and the pins can be made again; a kept tip cannot.
        let can_be_redone =
            |name: &[u8]| super::is_mirrored(name) || name.starts_with(PINS.as_bytes());
        if !refs.keys().all(|name| can_be_redone(name)) {
            file.sync_data()?;
        }
        drop(file);
        fs::rename(unfinished, self.folder.join("packed-refs"))?;

        let loose = WalkDir::new(self.folder.join("refs")).min_depth(1);
        for entry in loose.contents_first(true) {
            let entry = entry?;
            if entry.file_type().is_dir() {
                fs::remove_dir(entry.path())?;
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}
