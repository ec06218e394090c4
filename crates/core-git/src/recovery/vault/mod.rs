//! Where recovery copies keep their content.
//!
//! The vault is a folder of loose git objects that git does not know of: nothing in it is pushed,
//! listed or collected. To read one by hand:
//!
//! ```text
//! GIT_OBJECT_DIRECTORY=.git/gitward/objects git cat-file -p ID
//! ```

mod history;
mod links;
mod loose;
mod retain;
mod revive;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use gitward_host::flush_folder;
use gix::ObjectId;
use gix::objs::Kind;
use rayon::prelude::*;

use crate::change::{ChangeError, private_folder};
use crate::worktree::blob_id;
use crate::{Error, Repo};
use loose::Loose;

type Result<T, E = ChangeError> = std::result::Result<T, E>;

/// Files up to this size are read in one piece.
const SMALL_FILE: u64 = 1 << 20;

/// A private store of git objects, shared by a repository's worktrees.
pub(crate) struct Vault {
    store: Loose,
}

impl Vault {
    /// Opens the repository's vault, creating it if need be.
    pub fn open(repo: &Repo) -> Result<Self> {
        let folder = private_folder(&repo.location.common_dir)?.join("objects");
        Self::at(repo, folder)
    }

    /// Opens a vault in `folder`, creating it if need be.
    pub fn at(repo: &Repo, folder: std::path::PathBuf) -> Result<Self> {
        std::fs::create_dir_all(&folder).map_err(ChangeError::writing(&folder))?;
        let store = Loose::at(folder, repo.objects.hash);
        Ok(Self { store })
    }

    /// Saves `content` as a blob.
    pub fn put_bytes(&self, content: &[u8]) -> Result<ObjectId> {
        let id = blob_id(self.store.hash, content)?;
        if !self.renew(id) {
            self.store.write(Kind::Blob, content)?;
        }
        Ok(id)
    }

    /// Saves the raw bytes of a regular file as a blob. If the file changes meanwhile, the blob
    /// holds what was read.
    pub fn put_file(&self, path: &Path) -> Result<ObjectId> {
        let unreadable = |error| Error::io(path, error);
        let mut file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        if size <= SMALL_FILE {
            let mut content = Vec::with_capacity(size as usize);
            (file.take(SMALL_FILE).read_to_end(&mut content)).map_err(unreadable)?;
            return self.put_bytes(&content);
        }
        // Hashing alone is much cheaper, and most large files are the same as in the last copy.
        let id = (self.store).encode(Kind::Blob, size, &mut file, io::sink());
        if let Some(id) = id.map_err(unreadable)?.filter(|id| self.renew(*id)) {
            return Ok(id);
        }
        file.rewind().map_err(unreadable)?;
        match self.store.write_stream(Kind::Blob, size, &mut file)? {
            Some(id) => Ok(id),
            None => self.put_shrinking(file.take(size)),
        }
    }

    /// An object starts with its size, which only a private copy of such a file holds still for.
    fn put_shrinking(&self, mut file: io::Take<File>) -> Result<ObjectId> {
        let folder = &self.store.folder;
        let mut spool = || {
            let mut copy = tempfile::tempfile_in(folder)?;
            file.get_mut().rewind()?;
            let size = io::copy(&mut file, &mut copy)?;
            copy.rewind().map(|()| (size, copy))
        };
        let (size, copy) = spool().map_err(ChangeError::writing(folder))?;
        let id = self.store.write_stream(Kind::Blob, size, copy)?;
        id.ok_or_else(|| ChangeError::writing(folder)(io::ErrorKind::UnexpectedEof.into()))
    }

    /// Makes these objects outlast a power cut. Flushes that come together share the disk's work.
    pub fn flush(&self, ids: impl Iterator<Item = ObjectId>) -> Result<()> {
        let files: BTreeSet<_> = ids.map(|id| self.store.path(id)).collect();
        let above = files
            .iter()
            .flat_map(|file| file.ancestors().skip(1).take(2));
        let folders: BTreeSet<_> = above.collect();
        let flush_file = |file| File::options().write(true).open(file)?.sync_all();
        (files.par_iter().try_for_each(flush_file))
            .and_then(|()| folders.into_par_iter().try_for_each(flush_folder))
            .map_err(ChangeError::writing(&self.store.folder))
    }

    /// Writes out an object's content. Damage is an error, which may come after the last byte.
    pub fn read_to(&self, id: ObjectId, out: impl Write) -> Result<()> {
        let object = self.store.open(id)?.ok_or(Error::MissingObject(id))?;
        Ok(object.copy_to(out)?)
    }

    /// Copies blobs in from the repository. Returns those that it lacks, as a partial clone may.
    pub fn keep_blobs(
        &self,
        repo: &Repo,
        ids: impl IntoIterator<Item = ObjectId>,
    ) -> Result<Vec<ObjectId>> {
        let mut absent = Vec::new();
        for id in ids {
            if !self.keep(repo, id)? {
                absent.push(id);
            }
        }
        Ok(absent)
    }

    /// Copies one object in, and says whether there was one.
    fn keep(&self, repo: &Repo, id: ObjectId) -> Result<bool> {
        repo.check_cancelled()?;
        if self.renew(id) || self.store.copy_from(&Loose::of(repo), id)? {
            return Ok(true);
        }
        let Some(object) = repo.objects.read_stored(id)? else {
            return Ok(false);
        };
        self.store.write(object.kind, &object.content.0)?;
        Ok(true)
    }
}
