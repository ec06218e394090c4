//! A worktree's git configuration, from every file that git would read.

use std::path::PathBuf;

use gix::bstr::{BString, ByteSlice};
use gix::config::Source;
use gix::open::{Options, Permissions};

use super::{Location, includes};
use crate::cache::Sources;
use crate::{Error, Result};

/// The configuration as it stood at the start of a call.
pub(crate) struct Config {
    opened: gix::ThreadSafeRepository,
    file: gix::config::File,
    /// Whether the user's and the system's files are read, besides the repository's own.
    pub reads_user_files: bool,
    pub hash: gix::hash::Kind,
    /// Where `core.worktree` points, if it is set.
    pub configured_root: Option<PathBuf>,
}

impl Config {
    pub fn load(
        location: &Location,
        reads_user_files: bool,
        sources: &mut Sources,
    ) -> Result<Self> {
        let own_files = [
            location.common_dir.join("config"),
            location.git_dir.join("config.worktree"),
        ];
        for file in own_files {
            sources.add(&file);
            includes::check_size(&file)?;
        }
        let permissions = if reads_user_files {
            for source in [Source::System, Source::Git, Source::User] {
                if let Some(path) = source.storage_location(&mut gix::path::env::var) {
                    sources.add(path);
                }
            }
            Permissions::all()
        } else {
            let mut isolated = Permissions::isolated();
            isolated.config.includes = true;
            isolated
        };
        // Cloning is gix's way to ignore GIT_DIR and its kin, which describe the caller's
        // repository. Full trust is safe because no read starts a program that a value names.
        let repo = (Options::default().clone_without_trust())
            .permissions(permissions)
            .with_enforced_trust(gix::sec::Trust::Full)
            .open_path_as_is(true)
            .lossy_config(true)
            .open(&location.git_dir)
            .map_err(|_| Error::BadConfig)?;
        let file = repo.config_snapshot().plumbing().clone();
        includes::depend_on(&file, location, sources);
        let configured_root = (file.string("core.worktree"))
            .filter(|_| !location.is_linked())
            .map(|root| location.git_dir.join(root.to_path_lossy()))
            .map(|root| dunce::canonicalize(&root).unwrap_or(root));
        Ok(Self {
            hash: repo.object_hash(),
            opened: repo.into_sync(),
            file,
            reads_user_files,
            configured_root,
        })
    }

    /// gix's view of the repository, for what it derives from configuration. Objects, refs and the
    /// index are not read through it, because its caches can go stale.
    pub fn gix(&self) -> gix::Repository {
        self.opened.to_thread_local()
    }

    /// An estimate of the heap bytes that it holds. Tracking a branch adds a section.
    pub fn weight(&self) -> usize {
        const BYTES_PER_SECTION: usize = 2 << 10;
        self.file.sections().count() * BYTES_PER_SECTION
    }

    pub fn file(&self) -> &gix::config::File {
        &self.file
    }

    pub fn boolean(&self, key: &str) -> Option<bool> {
        self.file.boolean(key).ok().flatten()
    }

    pub fn integer(&self, key: &str) -> Option<i64> {
        self.file.integer(key).ok().flatten()
    }

    pub fn string(&self, key: &str) -> Option<BString> {
        self.file.string(key)
    }

    /// A path value, with `~` expanded.
    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.string(key).map(|value| expand(&value))
    }

    /// Each value of a path that can be set several times.
    pub fn paths(&self, key: &str) -> Vec<PathBuf> {
        let values = self.file.strings(key).unwrap_or_default();
        values.iter().map(|value| expand(value)).collect()
    }

    /// Whether the value in force for `key` comes from the repository rather than from the user.
    pub fn is_set_by_repository(&self, key: &str) -> bool {
        (self.file.raw_value_with_section_filter(key, |_| true)).is_ok_and(|(_, section)| {
            section.meta().source.kind() == gix::config::source::Kind::Repository
        })
    }
}

pub(super) fn expand(value: &[u8]) -> PathBuf {
    let path = value.to_path_lossy();
    gitward_host::expand_home(&path).unwrap_or_else(|_| path.into_owned())
}
