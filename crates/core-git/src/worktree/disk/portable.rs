//! Folders as paths, each name of which was checked on the way down.

use std::fs::{File, FileType, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::index::entry::stat::Time;

use super::{Kind, Stat};

pub(super) struct Handle(PathBuf);

impl Handle {
    pub fn root(path: &Path) -> io::Result<Self> {
        path.metadata().map(|_| Self(path.to_owned()))
    }

    pub fn child(&self, name: &[u8]) -> io::Result<Option<Self>> {
        self.with_path(name, |path| {
            Ok(path.symlink_metadata()?.is_dir().then_some(Self(path)))
        })
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Option<Stat>> {
        self.with_path(name, |path| convert(&path.symlink_metadata()?).map(Some))
    }

    pub fn own_stat(&self) -> io::Result<Stat> {
        convert(&self.0.metadata()?)
    }

    pub fn list(&self, mut each: impl FnMut(&[u8], Kind)) -> io::Result<()> {
        for entry in self.0.read_dir()? {
            let entry = entry?;
            let kind = kind_of(entry.file_type()?);
            each(entry.file_name().as_encoded_bytes(), kind);
        }
        Ok(())
    }

    pub fn file(&self, name: &[u8]) -> io::Result<Option<(File, u64)>> {
        self.with_path(name, |path| {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            Ok(metadata.is_file().then_some((file, metadata.len())))
        })
    }

    pub fn link_target(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
        self.with_path(name, |path| {
            let target = path.read_link()?.into_os_string();
            Ok(Some(target.as_encoded_bytes().replace("\\", "/")))
        })
    }

    /// A name with a backslash or a drive letter would lead elsewhere, so it counts as missing.
    fn with_path<T>(
        &self,
        name: &[u8],
        look: impl FnOnce(PathBuf) -> io::Result<Option<T>>,
    ) -> io::Result<Option<T>> {
        let name = name.to_path_lossy();
        if !name.components().eq([Component::Normal(name.as_os_str())]) {
            return Ok(None);
        }
        look(self.0.join(name)).or_else(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename => Ok(None),
            _ => Err(error),
        })
    }
}

fn kind_of(file_type: FileType) -> Kind {
    if file_type.is_symlink() {
        Kind::Link
    } else if file_type.is_dir() {
        Kind::Folder
    } else {
        Kind::File
    }
}

fn convert(metadata: &Metadata) -> io::Result<Stat> {
    let modified = Time::try_from(metadata.modified()?).unwrap_or_default();
    Ok(Stat {
        kind: kind_of(metadata.file_type()),
        executable: false,
        hard_linked: false,
        size: metadata.len(),
        modified,
        changed: modified,
        inode: 0,
        user: 0,
        group: 0,
    })
}
