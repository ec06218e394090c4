//! Copying what `.worktreeinclude` names from the main checkout into a new worktree.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use gitward_core_git::{self as git, Included, RepoPath};
use gitward_host::Cancel;
use rayon::prelude::*;

use crate::workspace::OWN_FOLDER;
use crate::{Result, Workspace};

/// How many files that could not be copied are named.
const MOST_NAMED: usize = 10;

/// What came of copying.
#[derive(Debug, Default)]
pub(crate) struct Copied {
    pub files: usize,
    /// The first few paths that could not be read, each with the reason.
    pub unreadable: Vec<String>,
}

impl Copied {
    fn and(mut self, other: Self) -> Self {
        self.files += other.files;
        self.unreadable.extend(other.unreadable);
        self.unreadable.truncate(MOST_NAMED);
        self
    }
}

struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    /// Cleared at the first failure, since each try costs a file.
    may_reflink: AtomicBool,
    cancel: &'a Cancel,
}

impl Workspace {
    /// Copies into `worktree`, and replaces nothing there.
    pub(crate) fn copy_included(&self, worktree: &Path) -> Result<Copied> {
        let repo = self.repo()?;
        let mut left_out = self.managed_folders();
        left_out.push(self.path().join(OWN_FOLDER));
        let included = repo.included_files(worktree, &left_out)?;
        let copier = Copier {
            from: repo.location().top(),
            to: worktree,
            may_reflink: AtomicBool::new(true),
            cancel: &self.cancel,
        };
        copier.copy_all(&included)
    }
}

impl Copier<'_> {
    fn copy_all(&self, included: &[Included]) -> Result<Copied> {
        (included.par_iter().map(|one| self.copy(one)))
            .try_reduce(Copied::default, |all, more| Ok(all.and(more)))
    }

    fn copy(&self, included: &Included) -> Result<Copied> {
        if self.cancel.is_cancelled() {
            return Err(git::Error::Cancelled.into());
        }
        let (Included::File(path) | Included::Folder(path, _)) = included;
        let (from, to) = (path.on_disk(self.from), path.on_disk(self.to));
        let done = match (from.symlink_metadata(), included) {
            (Ok(source), Included::File(_)) => self.copy_file(&from, &to, &source),
            (Ok(source), Included::Folder(_, contents)) => match make_folder(&from, &to, &source) {
                Ok(is_new) => {
                    let copied = self.copy_all(contents)?;
                    if is_new {
                        finish_folder(&to, &source).map_err(crate::Error::writing(&to))?;
                    }
                    Ok(copied)
                }
                Err(error) => Err(error),
            },
            (Err(error), _) => Err(error),
        };
        done.or_else(|error| pass_over(path, &to, error))
    }

    fn copy_file(&self, from: &Path, to: &Path, source: &Metadata) -> io::Result<Copied> {
        if source.is_symlink() {
            copy_link(from, to)?;
        } else if source.is_file() {
            let copy = self.copy_content(from, to, source)?;
            copy.set_modified(source.modified()?)?;
            copy.set_permissions(source.permissions())?;
        } else {
            return Ok(Copied::default());
        }
        Ok(Copied {
            files: 1,
            ..Copied::default()
        })
    }

    /// Both ways of copying fail if anything, even a broken symlink, is at `to`.
    fn copy_content(&self, from: &Path, to: &Path, source: &Metadata) -> io::Result<File> {
        let mut original = File::open(from)?;
        if self.may_reflink.load(Ordering::Relaxed) && source.len() > 0 {
            match reflink_copy::reflink(from, to) {
                Ok(()) => return open_for_metadata(to),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Err(error),
                Err(_) => self.may_reflink.store(false, Ordering::Relaxed),
            }
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut copy = options.write(true).create_new(true).open(to)?;
        io::copy(&mut original, &mut copy)?;
        Ok(copy)
    }
}

/// What is in the way stays, what has vanished is not missed, and what may not be read is named.
/// Anything else, such as a full disk, is a failure.
fn pass_over(path: &RepoPath, to: &Path, error: io::Error) -> Result<Copied> {
    match error.kind() {
        io::ErrorKind::AlreadyExists | io::ErrorKind::NotFound => Ok(Copied::default()),
        io::ErrorKind::PermissionDenied => Ok(Copied {
            files: 0,
            unreadable: vec![format!("{path} was not copied: {error}")],
        }),
        _ => Err(crate::Error::writing(to)(error)),
    }
}

/// Whether the folder had to be made. A symlink to one is in the way.
fn make_folder(from: &Path, to: &Path, source: &Metadata) -> io::Result<bool> {
    if !source.is_dir() {
        return Err(io::ErrorKind::NotFound.into());
    }
    from.read_dir()?;
    if to.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(false);
    }
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(false).create(to).map(|()| true)
}

/// Done last, since filling a folder changes its time, and its mode may forbid that.
fn finish_folder(folder: &Path, source: &Metadata) -> io::Result<()> {
    open_for_metadata(folder)?.set_modified(source.modified()?)?;
    fs::set_permissions(folder, source.permissions())
}

#[cfg(unix)]
fn open_for_metadata(path: &Path) -> io::Result<File> {
    File::open(path)
}

#[cfg(windows)]
fn open_for_metadata(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
    (File::options().access_mode(FILE_WRITE_ATTRIBUTES))
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
}

#[cfg(unix)]
fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(from.read_link()?, to)
}

#[cfg(windows)]
fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::windows::fs::{FileTypeExt, symlink_dir, symlink_file};
    if from.symlink_metadata()?.file_type().is_symlink_dir() {
        symlink_dir(from.read_link()?, to)
    } else {
        symlink_file(from.read_link()?, to)
    }
}
