//! Reading files of ignore rules or attributes. One that cannot be read is empty, as it is for git.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::glob::{Pattern, wildmatch};
use gix::index::Entry as IndexEntry;

use super::disk::{Opened, is_denied, split_name};
use super::{Index, blob_id};
use crate::cache::{Fact, read_if_file};
use crate::objects::Mode;
use crate::{Error, Repo, Result};

/// git passes over larger files of rules.
const LARGEST_FILE: u64 = 100 << 20;

/// The parsed form of a file of rules. It is remembered by the id of the file's content.
pub(super) trait Rules: Fact {
    fn parse(id: ObjectId, content: &[u8]) -> Self;
}

impl Repo {
    /// Rules from a file in the worktree. A symlink holds none.
    pub(super) fn rules_in<T: Rules>(
        &self,
        opened: io::Result<Option<Opened>>,
    ) -> Result<Option<Arc<T>>> {
        let content = opened.and_then(|opened| match opened {
            Some(file @ Opened::File(_, ..LARGEST_FILE)) => file.into_bytes().map(Some),
            _ => Ok(None),
        });
        match content {
            Ok(content) => content.map(|content| self.parsed(&content)).transpose(),
            Err(error) if is_denied(&error) => Ok(None),
            Err(error) => Err(Error::io(self.location.top(), error)),
        }
    }

    /// Rules from the index. A partial clone may lack the blob.
    pub(super) fn staged_rules<T: Rules>(&self, entry: &IndexEntry) -> Result<Option<Arc<T>>> {
        if !matches!(
            Index::tree_entry(entry).mode,
            Mode::Blob | Mode::BlobExecutable
        ) {
            return Ok(None);
        }
        let parse = || Ok(T::parse(entry.id, &self.objects.blob(entry.id)?.0));
        match self.objects.fact(entry.id, parse) {
            Err(Error::MissingObject(_)) => Ok(None),
            parsed => parsed.map(Some),
        }
    }

    /// Rules from a file outside the worktree.
    pub(super) fn rules_at<T: Rules>(&self, path: &Path) -> Result<Option<Arc<T>>> {
        if !path.metadata().is_ok_and(|file| file.len() < LARGEST_FILE) {
            return Ok(None);
        }
        match read_if_file(path) {
            Err(Error::Io { source, .. }) if is_denied(&source) => Ok(None),
            content => content?.map(|content| self.parsed(&content)).transpose(),
        }
    }

    /// Rules from a file in the `info` folder of `git_dir`.
    pub(super) fn info_rules<T: Rules>(
        &self,
        git_dir: &Path,
        name: &str,
    ) -> Result<Option<Arc<T>>> {
        let file = Path::new("info").join(name);
        match self.fence().has_file(git_dir, &file) {
            Ok(true) => self.rules_at(&git_dir.join(file)),
            _ => Ok(None),
        }
    }

    /// The user's own file of rules: the one that `key` names, or `default` in git's XDG folder.
    pub(super) fn user_rules_path(&self, key: &str, default: &str) -> Option<PathBuf> {
        match self.config.path(key) {
            Some(path) => Some(self.location.top().join(path)).filter(|path| {
                !self.config.is_set_by_repository(key) || self.fence().encloses(path)
            }),
            None if self.config.reads_user_files => {
                gix::path::env::xdg_config(default, &mut gix::path::env::var)
            }
            None => None,
        }
    }

    fn parsed<T: Rules>(&self, content: &[u8]) -> Result<Arc<T>> {
        let id = blob_id(self.config.hash, content)?;
        self.objects.fact(id, || Ok(T::parse(id, content)))
    }
}

/// A path to be matched, relative to the folder that the rules are in.
pub(super) struct Subject<'a> {
    path: &'a [u8],
    name_start: Option<usize>,
    is_folder: bool,
    case: Case,
}

impl<'a> Subject<'a> {
    pub fn new(path: &'a [u8], is_folder: bool, case: Case) -> Self {
        Self {
            path,
            name_start: Some(split_name(path).0.len()).filter(|start| *start > 0),
            is_folder,
            case,
        }
    }

    pub fn matches(&self, pattern: &Pattern) -> bool {
        pattern.matches_repo_relative_path(
            self.path.as_bstr(),
            self.name_start,
            Some(self.is_folder),
            self.case,
            wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
        )
    }
}
