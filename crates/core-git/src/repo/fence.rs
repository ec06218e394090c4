//! Which files in a git folder may be opened. One that came in an archive, or was committed as plain
//! files, can hold symlinks to anywhere, and FIFOs, whose opening waits for a writer.

use std::fs::FileType;
use std::path::{Path, PathBuf};

use gitward_host::{resolve_path, symlink_chain};
use gix::bstr::ByteSlice;
use gix::config::file::Metadata;
use gix::config::source::Kind;

use super::Location;
use super::access::Allowed;
use crate::cache::Sources;
use crate::objects::with_alternates;
use crate::{Error, Result};

/// How the names start of what is read from the top of a git folder, and then kept between calls.
/// The rest, such as `hooks` and `lfs`, may lead anywhere.
const KEPT: [&str; 10] = [
    "HEAD",
    "commondir",
    "config",
    "gitdir",
    "index",
    "packed-refs",
    "refs",
    "reftable",
    "shallow",
    "sharedindex.",
];

/// Where one repository's reads may lead.
#[derive(Clone, Copy)]
pub(crate) struct Fence<'a> {
    pub(super) allowed: Option<&'a Allowed>,
    pub(super) location: &'a Location,
}

impl Fence<'_> {
    /// Whether `path`, which need not exist, ends up in the repository or in an allowed folder.
    pub fn encloses(&self, path: &Path) -> bool {
        self.allowed.is_none_or(|allowed| {
            let end = symlink_chain(path).ok().and_then(|mut chain| chain.pop());
            end.and_then(|end| resolve_path(&end).ok())
                .is_some_and(|end| {
                    allowed.contains(&end)
                        || end.starts_with(self.location.top())
                        || end.starts_with(&self.location.common_dir)
                })
        })
    }

    /// Whether values from this configuration file may be shown: not if the repository has
    /// included it from outside.
    pub fn may_quote(&self, file: &Metadata) -> bool {
        file.level == 0
            || file.source.kind() != Kind::Repository
            || file.path.as_deref().is_some_and(|path| self.encloses(path))
    }

    /// Whether there is a file at `relative` in `folder`. Fails if the way there leads outside, or
    /// to something that must not be opened.
    pub fn has_file(&self, folder: &Path, relative: &Path) -> Result<bool> {
        let (mut path, mut is_file) = (folder.to_owned(), false);
        for component in relative.components() {
            path.push(component);
            let Ok(found) = path.symlink_metadata() else {
                return Ok(false);
            };
            is_file = found.is_file();
            if is_odd(found.file_type()) {
                self.check(&path)?;
                is_file = path.is_file();
            }
        }
        Ok(is_file)
    }

    fn check(&self, odd: &Path) -> Result<()> {
        if !self.encloses(odd) {
            return Err(Error::NotAllowed);
        }
        match odd.metadata() {
            Ok(found) if is_odd(found.file_type()) => {
                Err(Error::corrupt(odd.display(), "it is not a regular file"))
            }
            _ => Ok(()),
        }
    }
}

/// The entries of some folders that are neither plain files nor plain folders. Usually there are none.
pub(super) struct Oddities(Vec<PathBuf>);

impl Oddities {
    pub fn in_git_folders(location: &Location, sources: &mut Sources) -> Result<Self> {
        let mut found = Self(Vec::new());
        let own = location.is_linked().then_some(&location.git_dir);
        for folder in own.into_iter().chain([&location.common_dir]) {
            let is_kept = |name: &[u8]| KEPT.iter().any(|start| name.starts_with_str(start));
            found.search(folder, is_kept, sources);
            let tables = folder.join("reftable");
            if tables.is_dir() {
                found.search(&tables, |_| true, sources);
                let list = sources.read(&tables.join("tables.list"))?;
                let paths = list.iter().flat_map(|list| list.lines());
                let paths = paths.filter(|name| name.find_byteset(b"/\\").is_some());
                (found.0).extend(paths.map(|path| tables.join(path.to_path_lossy())));
            }
        }
        Ok(found)
    }

    /// Kept apart, since every lock that git takes changes the git folder, but not these.
    pub fn in_object_folders(location: &Location, sources: &mut Sources) -> Result<Self> {
        let mut found = Self(Vec::new());
        for folder in with_alternates(location.common_dir.join("objects"), sources)? {
            found.search(&folder, |_| true, sources);
            found.search(&folder.join("pack"), |_| true, sources);
            let list = folder.join("info/alternates");
            if list
                .symlink_metadata()
                .is_ok_and(|list| is_odd(list.file_type()))
            {
                found.0.push(list);
            }
        }
        Ok(found)
    }

    fn search(&mut self, folder: &Path, matters: impl Fn(&[u8]) -> bool, sources: &mut Sources) {
        sources.add(folder);
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let odd = (entries.filter(|entry| entry.file_type().is_ok_and(is_odd)))
            .filter(|entry| matters(entry.file_name().as_encoded_bytes()));
        self.0.extend(odd.map(|entry| entry.path()));
    }

    /// Where a link leads can change without a trace in its folder, so this is asked for each call.
    pub fn check(&self, fence: Fence<'_>) -> Result<()> {
        self.0.iter().try_for_each(|odd| fence.check(odd))
    }
}

fn is_odd(kind: FileType) -> bool {
    !kind.is_file() && !kind.is_dir()
}
