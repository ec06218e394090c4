//! Folders as file descriptors: each look-up resolves one name, and cannot be redirected.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use gix::index::entry::stat::Time;
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::{Kind, Stat};

const READ: OFlags = OFlags::RDONLY
    .union(OFlags::CLOEXEC)
    .union(OFlags::NOFOLLOW);
const LISTED: OFlags = READ.union(OFlags::DIRECTORY);
/// Such a handle costs less, raises no inotify event, and like git needs no right to list the folder.
#[cfg(target_os = "linux")]
const FOLDER: OFlags = LISTED.union(OFlags::PATH);
#[cfg(not(target_os = "linux"))]
const FOLDER: OFlags = LISTED;

pub(super) struct Handle(pub OwnedFd);

impl Handle {
    pub fn root(path: &Path) -> io::Result<Self> {
        Ok(Self(fs::open(path, FOLDER, Mode::empty())?))
    }

    /// The folder at `path` below `root`, if the kernel reaches it without meeting a symlink.
    #[cfg(target_os = "linux")]
    pub fn in_one_step(root: &Path, path: &[u8]) -> Option<Self> {
        let whole = [root.as_os_str().as_encoded_bytes(), b"/", path].concat();
        let resolve = fs::ResolveFlags::NO_SYMLINKS;
        let opened = fs::openat2(fs::CWD, whole, FOLDER, Mode::empty(), resolve);
        opened.ok().map(Self)
    }

    pub fn child(&self, name: &[u8]) -> io::Result<Option<Self>> {
        Ok(found(fs::openat(&self.0, name, FOLDER, Mode::empty()))?.map(Self))
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Option<Stat>> {
        Ok(found(fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW))?.map(convert))
    }

    pub fn own_stat(&self) -> io::Result<Stat> {
        Ok(convert(fs::fstat(&self.0)?))
    }

    pub fn list(&self, mut each: impl FnMut(&[u8], Kind)) -> io::Result<()> {
        for entry in fs::Dir::new(fs::openat(&self.0, c".", LISTED, Mode::empty())?)? {
            let entry = entry?;
            let name = entry.file_name().to_bytes();
            let kind = match entry.file_type() {
                _ if matches!(name, b"." | b"..") => None,
                FileType::Unknown => self.stat(name)?.map(|stat| stat.kind),
                known => Some(kind_of(known)),
            };
            if let Some(kind) = kind {
                each(name, kind);
            }
        }
        Ok(())
    }

    pub fn file(&self, name: &[u8]) -> io::Result<Option<(File, u64)>> {
        let flags = READ | OFlags::NONBLOCK | OFlags::NOCTTY;
        let Some(file) = found(fs::openat(&self.0, name, flags, Mode::empty()))? else {
            return Ok(None);
        };
        let stat = convert(fs::fstat(&file)?);
        Ok((stat.kind == Kind::File).then(|| (file.into(), stat.size)))
    }

    pub fn link_target(&self, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
        Ok(found(fs::readlinkat(&self.0, name, Vec::new()))?.map(|target| target.into_bytes()))
    }
}

fn found<T>(result: rustix::io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::INVAL | Errno::NAMETOOLONG) => {
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}

fn kind_of(file_type: FileType) -> Kind {
    match file_type {
        FileType::RegularFile => Kind::File,
        FileType::Symlink => Kind::Link,
        FileType::Directory => Kind::Folder,
        _ => Kind::Special,
    }
}

/// Times are cut to 32 bits, as in the index.
#[allow(clippy::unnecessary_cast, reason = "the types vary by platform")]
fn convert(stat: fs::Stat) -> Stat {
    let kind = kind_of(FileType::from_raw_mode(stat.st_mode));
    Stat {
        kind,
        executable: stat.st_mode & 0o100 != 0,
        hard_linked: kind != Kind::Folder && stat.st_nlink > 1,
        size: stat.st_size as u64,
        modified: Time {
            secs: stat.st_mtime as u32,
            nsecs: stat.st_mtime_nsec as u32,
        },
        changed: Time {
            secs: stat.st_ctime as u32,
            nsecs: stat.st_ctime_nsec as u32,
        },
        inode: stat.st_ino as u64,
        user: stat.st_uid,
        group: stat.st_gid,
    }
}
