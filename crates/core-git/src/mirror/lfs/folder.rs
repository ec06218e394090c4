//! A repository's LFS objects on disk, laid out as git-lfs does.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::LfsObject;
use crate::{Repo, lfs};

/// The folder that holds `objects` and `tmp`.
pub(super) struct Folder(PathBuf);

impl Folder {
    pub fn inside(git_dir: &Path) -> Self {
        Self(git_dir.join("lfs"))
    }

    /// Where git-lfs stores the objects of `repo`.
    pub fn of(repo: &Repo) -> Self {
        let git_dir = &repo.location.common_dir;
        match repo.config.path("lfs.storage") {
            Some(storage) => Self(git_dir.join(storage)),
            None => Self::inside(git_dir),
        }
    }

    /// Everywhere that `repo` may have content, the repositories that it borrows from included.
    pub fn readable_by(repo: &Repo) -> Vec<Self> {
        let git_dirs = (repo.objects.store.folders().iter()).filter_map(|objects| objects.parent());
        let usual = git_dirs.map(Self::inside);
        [Self::of(repo)].into_iter().chain(usual).collect()
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// A folder for unfinished work, on the same disk as the objects.
    pub fn scratch(&self) -> io::Result<tempfile::TempDir> {
        let parent = self.0.join("tmp");
        fs::create_dir_all(&parent)?;
        tempfile::tempdir_in(parent)
    }

    /// Whether it has a file of the right name and size.
    pub fn has(&self, object: &LfsObject) -> bool {
        fs::metadata(self.path(object))
            .is_ok_and(|file| file.is_file() && file.len() == object.size)
    }

    pub fn has_intact(&self, object: &LfsObject) -> io::Result<bool> {
        Ok(self.has(object) && sha256(&self.path(object))? == object.oid())
    }

    /// Links or copies `object` from another folder, unless it is damaged there. It appears whole
    /// or not at all.
    pub fn take(&self, from: &Self, object: &LfsObject) -> io::Result<bool> {
        let scratch = self.scratch()?;
        let draft = scratch.path().join("object");
        // A link to a symlink would hold nothing itself.
        let original = fs::canonicalize(from.path(object))?;
        if fs::hard_link(&original, &draft).is_err() {
            let mut copy = File::create(&draft)?;
            io::copy(&mut File::open(&original)?, &mut copy)?;
            copy.sync_all()?;
        }
        let is_intact = sha256(&draft)? == object.oid();
        if is_intact {
            fs::create_dir_all(self.shelf(object))?;
            fs::rename(draft, self.path(object))?;
        }
        Ok(is_intact)
    }

    pub fn discard(&self, object: &LfsObject) -> io::Result<()> {
        fs::remove_file(self.path(object))
    }

    fn shelf(&self, object: &LfsObject) -> PathBuf {
        let oid = object.oid();
        self.0.join("objects").join(&oid[..2]).join(&oid[2..4])
    }

    fn path(&self, object: &LfsObject) -> PathBuf {
        self.shelf(object).join(object.oid())
    }
}

fn sha256(path: &Path) -> io::Result<String> {
    Ok(lfs::oid_and_size(File::open(path)?)?.0)
}
