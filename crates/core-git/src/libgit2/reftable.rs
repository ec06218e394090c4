//! Refs stored in the reftable format, which gix cannot read.

use std::cell::OnceCell;

use git2::{ErrorCode, RepositoryOpenFlags};
use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};

use crate::cache::{Sources, read_if_file};
use crate::refs::{LogEntry, Storage, Target};
use crate::repo::Location;
use crate::{Error, Result};

pub(crate) struct Reftable<'repo> {
    location: &'repo Location,
    opened: OnceCell<git2::Repository>,
}

impl<'repo> Reftable<'repo> {
    pub fn new(location: &'repo Location) -> Self {
        Self {
            location,
            opened: OnceCell::new(),
        }
    }

    fn repo(&self) -> Result<&git2::Repository> {
        if let Some(opened) = self.opened.get() {
            return Ok(opened);
        }
        let flags = RepositoryOpenFlags::NO_SEARCH
            | RepositoryOpenFlags::NO_DOTGIT
            | RepositoryOpenFlags::BARE;
        let no_ceilings: [&str; 0] = [];
        let opened = git2::Repository::open_ext(&self.location.git_dir, flags, no_ceilings);
        let opened = opened.map_err(unreadable)?;
        Ok(self.opened.get_or_init(|| opened))
    }
}

impl Storage for Reftable<'_> {
    fn read(&self, name: &BStr) -> Result<Option<Target>> {
        // These two can hold several ids, so they are files in every repository.
        if name == "FETCH_HEAD" || name == "MERGE_HEAD" {
            let content = read_if_file(&self.location.git_dir.join(name.to_path_lossy()))?;
            let first = content.as_ref().and_then(|content| content.fields().next());
            return Ok(first.and_then(|hex| ObjectId::from_hex(hex).ok().map(Target::Object)));
        }
        match self.repo()?.find_reference(&name.to_str_lossy()) {
            Ok(found) => Ok(target(&found)),
            Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::InvalidSpec) => {
                Ok(None)
            }
            Err(error) => Err(unreadable(error)),
        }
    }

    fn list(&self, prefix: &str, sources: &mut Sources) -> Result<Vec<(BString, Target)>> {
        for folder in [&self.location.common_dir, &self.location.git_dir] {
            sources.add(folder.join("reftable/tables.list"));
        }
        let mut refs = Vec::new();
        let pattern = format!("{prefix}*");
        for found in self.repo()?.references_glob(&pattern).map_err(unreadable)? {
            let found = found.map_err(unreadable)?;
            refs.extend(target(&found).map(|target| (found.name_bytes().into(), target)));
        }
        Ok(refs)
    }

    fn log(&self, name: &BStr) -> Result<Vec<LogEntry>> {
        let log = self.repo()?.reflog(&name.to_str_lossy());
        let log = log.map_err(unreadable)?;
        let entries = log.iter().rev().map(|entry| LogEntry {
            old: object_id(entry.id_old()),
            new: object_id(entry.id_new()),
            seconds: entry.committer().when().seconds(),
            message: entry.message_bytes().unwrap_or_default().trim_end().into(),
        });
        Ok(entries.collect())
    }
}

fn target(reference: &git2::Reference<'_>) -> Option<Target> {
    match reference.symbolic_target_bytes() {
        Some(name) => Some(Target::Symbolic(name.into())),
        None => reference.target().map(object_id).map(Target::Object),
    }
}

fn object_id(id: git2::Oid) -> ObjectId {
    ObjectId::from_bytes_or_panic(id.as_bytes())
}

/// libgit2's message is dropped because it can quote configuration from outside the repository.
fn unreadable(error: git2::Error) -> Error {
    Error::corrupt("the reftable", format!("{:?} error", error.class()))
}
