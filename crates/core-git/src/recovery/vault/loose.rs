//! A folder of objects in git's loose format, read and written as streams.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;

use gix::ObjectId;
use gix::objs::Kind;
use gix::zlib::stream::{deflate, inflate};
use gix::zlib::{Compression, Decompress};
use tempfile::NamedTempFile;

use super::Result;
use crate::change::ChangeError;
use crate::{Error, Repo};

/// More than a kind, a space, a 64-bit size and a NUL.
const LONGEST_HEADER: u64 = 32;

/// The vault's folder, or the repository's own. An object gets its name only once it is whole.
pub(super) struct Loose {
    pub folder: PathBuf,
    pub hash: gix::hash::Kind,
}

/// An object whose header has been read.
pub(super) struct Opened {
    pub kind: Kind,
    id: ObjectId,
    size: u64,
    content: BufReader<Inflating>,
}

struct Inflating(BufReader<File>, Decompress);

impl Read for Inflating {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        inflate::read(&mut self.0, &mut self.1, into)
    }
}

impl Loose {
    pub fn at(folder: PathBuf, hash: gix::hash::Kind) -> Self {
        Self { folder, hash }
    }

    pub fn of(repo: &Repo) -> Self {
        Self::at(repo.location.common_dir.join("objects"), repo.objects.hash)
    }

    pub fn path(&self, id: ObjectId) -> PathBuf {
        let hex = id.to_string();
        self.folder.join(&hex[..2]).join(&hex[2..])
    }

    pub fn open(&self, id: ObjectId) -> crate::Result<Option<Opened>> {
        let Some(file) = self.file(id)? else {
            return Ok(None);
        };
        let mut content = BufReader::new(Inflating(BufReader::new(file), Decompress::new()));
        let mut header = Vec::new();
        let read = (content.by_ref().take(LONGEST_HEADER)).read_until(0, &mut header);
        read.map_err(|error| damaged(id, error))?;
        let (kind, size, _) =
            gix::objs::decode::loose_header(&header).map_err(|error| damaged(id, error))?;
        Ok(Some(Opened {
            kind,
            id,
            size,
            content,
        }))
    }

    pub fn write(&self, kind: Kind, content: &[u8]) -> Result<()> {
        (self.write_stream(kind, content.len() as u64, content)).map(drop)
    }

    /// Stores the first `size` bytes of `content`, or nothing if there are fewer.
    pub fn write_stream(
        &self,
        kind: Kind,
        size: u64,
        content: impl Read,
    ) -> Result<Option<ObjectId>> {
        let write = || {
            let mut file = deflate::Write::new(self.new_file()?, Compression::BEST_SPEED);
            let Some(id) = self.encode(kind, size, content, &mut file)? else {
                return Ok(None);
            };
            file.flush()?;
            self.name(file.into_inner(), id).map(|()| Some(id))
        };
        write().map_err(ChangeError::writing(&self.folder))
    }

    /// Writes an object uncompressed, and gives its id unless `content` ends early.
    pub fn encode(
        &self,
        kind: Kind,
        size: u64,
        content: impl Read,
        out: impl Write,
    ) -> io::Result<Option<ObjectId>> {
        let mut out = gix::hash::io::Write::new(out, self.hash);
        out.write_all(&gix::objs::encode::loose_header(kind, size))?;
        let is_whole = io::copy(&mut content.take(size), &mut out)? == size;
        let id = out.hash.try_finalize().map_err(io::Error::other)?;
        Ok(is_whole.then_some(id))
    }

    /// Copies an object's file as it is, and says whether `other` had one.
    pub fn copy_from(&self, other: &Self, id: ObjectId) -> Result<bool> {
        let Some(mut source) = other.file(id)? else {
            return Ok(false);
        };
        let mut copy = || {
            let mut file = self.new_file()?;
            io::copy(&mut source, file.as_file_mut())?;
            self.name(file, id).map(|()| true)
        };
        copy().map_err(ChangeError::writing(&self.folder))
    }

    fn file(&self, id: ObjectId) -> crate::Result<Option<File>> {
        let path = self.path(id);
        match File::open(&path) {
            Ok(file) => Ok(Some(file)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(&path, error)),
        }
    }

    /// With this prefix, `git prune` clears away what a crash leaves in the repository.
    fn new_file(&self) -> io::Result<NamedTempFile> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
        builder.prefix("tmp_obj_").tempfile_in(&self.folder)
    }

    fn name(&self, file: NamedTempFile, id: ObjectId) -> io::Result<()> {
        let path = self.path(id);
        let subfolder = path.parent().unwrap_or(&self.folder);
        match fs::create_dir(subfolder) {
            // A repository that a group shares has to stay writable for it.
            Ok(()) => fs::set_permissions(subfolder, self.folder.metadata()?.permissions())?,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
        file.persist(&path)?;
        Ok(())
    }
}

impl Opened {
    /// Writes out the content, checking it against the id.
    pub fn copy_to(mut self, out: impl Write) -> crate::Result<()> {
        let id = self.id;
        let mut out = gix::hash::io::Write::new(out, id.kind());
        (out.hash).update(&gix::objs::encode::loose_header(self.kind, self.size));
        io::copy(&mut self.content, &mut out).map_err(|error| damaged(id, error))?;
        match out.hash.try_finalize() {
            Ok(found) if found == id => Ok(()),
            _ => Err(damaged(id, "its content does not match its id")),
        }
    }
}

fn damaged(id: ObjectId, cause: impl ToString) -> Error {
    Error::corrupt(format_args!("the saved object {id}"), cause)
}
