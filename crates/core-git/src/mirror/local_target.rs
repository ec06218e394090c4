//! Writing to a repository on this machine, so that a kill leaves nothing in the next sync's way.

use std::path::Path;
use std::{fs, io};

use gitward_host::Program;
use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use sha2::{Digest, Sha256};

use super::{MirrorError, RefUpdate, Relay, RemoteUrl, Result};
use crate::lock_note::{LockNote, locks_for};
use crate::{Location, git_program};

/// The relay's folder of [`LockNote`]s, one for each repository that is being written to.
const NOTES: &str = "locking";
/// A file that a target has until `git init` has finished with it.
const UNFINISHED: &str = "gitward-unfinished";

/// Whether we began to create a repository in `folder`, and did not finish.
pub(super) fn is_unfinished(folder: &Path) -> bool {
    folder.join(UNFINISHED).exists()
}

impl Relay<'_> {
    /// Creates a bare repository that can hold objects such as `sample`, or finishes one that was
    /// begun. The parent of `folder` must exist.
    pub fn create_target(&self, folder: &Path, sample: ObjectId) -> Result<()> {
        let parent = folder.parent().filter(|parent| parent.is_dir());
        let parent = parent.ok_or_else(|| MirrorError::Missing(folder.into()))?;
        let writing = || MirrorError::writing(folder);
        let marker = folder.join(UNFINISHED);
        if is_unfinished(folder) {
            // git would take a `HEAD` to mean that the configuration is complete.
            remove_if_there(&folder.join("HEAD")).map_err(writing())?;
        }
        (fs::create_dir_all(folder).and_then(|()| fs::write(&marker, ""))).map_err(writing())?;
        let init = self.remotes.init(parent, sample)?.arg(folder);
        self.run_in_target(folder, init)?;
        fs::remove_file(marker).map_err(writing())
    }

    /// Points the `HEAD` of a bare local repository at `branch`. A checkout is left as it is.
    pub fn set_head(&self, folder: &Path, branch: &BString) -> Result<()> {
        if self.remotes.engine.open(folder)?.location().root.is_some() {
            return Ok(());
        }
        let git = self.remotes.command(folder)?;
        let git = git.args(["--git-dir=.", "symbolic-ref", "HEAD"]);
        self.run_in_target(folder, git.arg(branch.to_os_str_lossy()))
    }

    fn run_in_target(&self, folder: &Path, git: Program<'_>) -> Result<()> {
        let locks = locks_for(folder, ["HEAD", "config"]);
        let run = || git_program::run(git.holding(self.lock));
        (self.note_for(folder).during(&locks, run))
            .map_err(MirrorError::writing(&self.folder))??;
        Ok(())
    }

    /// Runs `push`. If `target` is local, the locks that `updates` need there are noted meanwhile.
    pub(super) fn noting_locks<T>(
        &self,
        target: &RemoteUrl,
        updates: &[RefUpdate],
        push: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(location) = target.folder().and_then(|folder| Location::at(&folder)) else {
            return push();
        };
        let git_dir = &location.common_dir;
        let names = updates.iter().map(|update| update.name.as_bytes());
        let locks = locks_for(git_dir, names.chain([&b"HEAD"[..]]));
        (self.note_for(git_dir).during(&locks, push)).map_err(MirrorError::writing(&self.folder))?
    }

    /// Removes the locks that a killed run's git left in local repositories.
    pub(super) fn clear_target_locks(&self) {
        let notes = self.folder.join(NOTES).read_dir().into_iter().flatten();
        (notes.flatten()).for_each(|note| LockNote(note.path()).clear());
    }

    fn note_for(&self, git_dir: &Path) -> LockNote {
        let name = hex::encode(Sha256::digest(git_dir.as_os_str().as_encoded_bytes()));
        LockNote(self.folder.join(NOTES).join(name))
    }
}

fn remove_if_there(file: &Path) -> io::Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
