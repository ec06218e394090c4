//! Finding and reading the files that a copy has to hold.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use gix::ObjectId;
use gix::index::entry::Flags;
use rayon::prelude::*;

use super::super::manifest::{Bytes, Id};
use super::super::vault::Vault;
use super::super::{ChangeError, Result};
use super::{Disk, File, FileList, Signature};
use crate::objects::Mode;
use crate::worktree::disk::{Folder, Kind, Opened, Stat, is_denied};
use crate::worktree::{Attributes, Index, Pending};
use crate::{Error, Repo, RepoPath};

/// An untracked file over this size is copied only if the change may overwrite it.
const LARGE: u64 = 10 << 20;
/// Reading fewer files than this is not worth waking other threads.
const PARALLEL_FROM: usize = 16;

/// A worktree's files at one moment.
pub(in crate::recovery) struct Survey {
    pub list: FileList,
    pub index: Arc<Index>,
    /// The tracked paths at which the disk may differ from the index.
    pub edited: BTreeSet<Bytes>,
    /// The files that could be brought back, as they were seen.
    pub recoverable: HashMap<Bytes, Stat>,
    /// The content of the saved files that the change may overwrite.
    pub at_risk: Vec<ObjectId>,
}

/// Why a path is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Interest {
    Edited,
    Untracked,
    /// It has to be saved, or the change must not happen.
    AtRisk,
}

struct Reader<'a> {
    repo: &'a Repo,
    root: &'a Path,
    earlier: &'a FileList,
    vault: Option<&'a Vault>,
    began: SystemTime,
}

impl Survey {
    /// Looks at the worktree, and with a `vault`, saves what it finds. A file that has not changed
    /// since `earlier` is not read, so that list's content must be in the vault.
    pub fn take(
        repo: &Repo,
        overwrites: &[RepoPath],
        earlier: &FileList,
        vault: Option<&Vault>,
    ) -> Result<Self> {
        let (root, began) = (repo.root()?, SystemTime::now());
        let pending = repo.pending(repo.refs().head()?.id, true)?;
        let mut survey = Self {
            list: FileList::default(),
            index: Arc::clone(&pending.index),
            edited: BTreeSet::new(),
            recoverable: HashMap::new(),
            at_risk: Vec::new(),
        };
        let mut disk = Disk::new(root);
        let mut found = survey.find_pending(&pending, &mut disk)?;
        for (path, stat) in survey.find_at_risk(repo, overwrites, &mut disk)? {
            found.insert(path, (stat, Interest::AtRisk));
        }
        let reader = Reader {
            repo,
            root,
            earlier,
            vault,
            began,
        };
        let files: Vec<_> = (Vec::from_iter(found).into_par_iter())
            .with_min_len(PARALLEL_FROM)
            .map(|(path, (stat, interest))| {
                Ok((reader.read(&path, &stat, interest)?, path, stat, interest))
            })
            .collect::<Result<_>>()?;
        for (file, path, stat, interest) in files {
            survey
                .at_risk
                .extend(file.content().filter(|_| interest == Interest::AtRisk));
            if file.content().is_some() {
                survey.recoverable.insert(path.clone(), stat);
            }
            survey.list.files.insert(path, file);
        }
        Ok(survey)
    }

    fn find_pending(
        &mut self,
        pending: &Pending,
        disk: &mut Disk<'_>,
    ) -> Result<BTreeMap<Bytes, (Stat, Interest)>> {
        let index = &pending.index;
        let staged = pending.staged.iter();
        let staged = staged.map(|delta| (Bytes::of(&delta.path), delta.new.map(|new| Id(new.id))));
        self.list.staged = staged.collect();
        let unstaged = pending.unstaged.iter().map(|delta| &delta.path);
        let edited = (unstaged.chain(&pending.maybe_modified)).chain(&pending.conflicted);
        self.edited = edited.map(Bytes::of).collect();
        // Status does not look at these. What a sparse checkout leaves out needs no record.
        let flagged = index.flag_runs().iter();
        for entry in flagged.flat_map(|(run, _)| &index.entries()[run.clone()]) {
            let is_hidden = entry.flags.contains(Flags::ASSUME_VALID)
                || (entry.flags.contains(Flags::SKIP_WORKTREE)
                    && !matches!(disk.stat(index.path(entry)), Ok(None)));
            if is_hidden {
                self.edited.insert(Bytes::of(index.path(entry)));
            }
        }
        let edited = self.edited.iter().map(|it| (it.clone(), Interest::Edited));
        let untracked = (pending.untracked.iter()).filter(|path| !path.as_bstr().ends_with(b"/"));
        let untracked = untracked.map(|path| (Bytes::of(path), Interest::Untracked));
        let is_submodule = |entry| Index::tree_entry(entry).mode == Mode::Commit;
        let mut found = BTreeMap::new();
        for (path, interest) in edited.chain(untracked) {
            let file = match disk.stat(&path.0) {
                Ok(Some(stat)) if stat.kind != Kind::Folder => {
                    found.insert(path, (stat, interest));
                    continue;
                }
                Ok(Some(_)) if index.stages(&path.0).iter().any(is_submodule) => continue,
                Ok(_) => File::Absent,
                Err(Error::Io { source, .. }) if is_denied(&source) => File::NotCopied,
                Err(error) => return Err(error.into()),
            };
            self.list.files.insert(path, file);
        }
        Ok(found)
    }

    /// The files that are staged, or at or in the way of `overwrites`, but for those that a
    /// checkout brings back.
    fn find_at_risk(
        &mut self,
        repo: &Repo,
        overwrites: &[RepoPath],
        disk: &mut Disk<'_>,
    ) -> Result<Vec<(Bytes, Stat)>> {
        let mut at_risk = Vec::new();
        for path in overwrites {
            let contents = disk.walk(path.as_ref())?;
            if !contents.folders.is_empty() {
                self.list
                    .files
                    .entry(Bytes::of(path))
                    .or_insert(File::Folder);
            } else if contents.files.is_empty() {
                at_risk.extend(disk.obstacle_above(path.as_ref())?);
                if self.index.within(path).next().is_none() {
                    self.list.files.insert(Bytes::of(path), File::Absent);
                }
            }
            at_risk.extend(contents.files);
        }
        // Once such a file is unstaged it counts as edited, and a restore would check it out anew.
        for path in self.list.staged.keys() {
            if !self.list.files.contains_key(path)
                && !self.edited.contains(path)
                && let Ok(Some(stat)) = disk.stat(&path.0)
                && stat.kind != Kind::Folder
                && self.index.find(&path.0).is_some()
            {
                at_risk.push((path.clone(), stat));
            }
        }
        if at_risk.is_empty() {
            return Ok(at_risk);
        }
        let (attributes, mut unsaved) = (repo.attributes()?, Vec::new());
        for (path, stat) in at_risk {
            if !self.edited.contains(&path)
                && self.is_as_checked_out(repo, &attributes, &path, &stat)?
            {
                self.recoverable.insert(path, stat);
            } else {
                unsaved.push((path, stat));
            }
        }
        Ok(unsaved)
    }

    /// Whether a checkout would give an unedited file the very bytes and permissions that it has.
    fn is_as_checked_out(
        &self,
        repo: &Repo,
        attributes: &Attributes<'_>,
        path: &Bytes,
        stat: &Stat,
    ) -> Result<bool> {
        let Some(staged) = self.index.find(&path.0).map(Index::tree_entry) else {
            return Ok(false);
        };
        let usual_mode = match (stat.kind, staged.mode) {
            (Kind::Link, Mode::Link) => return Ok(true),
            (Kind::File, Mode::Blob) => 0o644,
            (Kind::File, Mode::BlobExecutable) => 0o755,
            _ => return Ok(false),
        };
        let (own, config) = (attributes.of(&path.0)?, &repo.config);
        let adds_crlf = cfg!(windows)
            || own.value("eol") == Some(b"crlf")
            || config.boolean("core.autocrlf") == Some(true)
            || config.string("core.eol").is_some_and(|eol| eol == "crlf");
        let converters = ["filter", "ident", "working-tree-encoding"];
        let is_converted = converters.iter().any(|it| !own.get(it).is_unspecified());
        // Taking CRs out is the only conversion left, and that shows in the size.
        let same_size = || (repo.objects.header(staged.id)).is_ok_and(|it| it.size == stat.size);
        let metadata = path.to_path().on_disk(repo.root()?).symlink_metadata();
        let mode = metadata.ok().as_ref().and_then(permission_bits);
        let is_usual = mode.is_none_or(|mode| mode & !0o020 == usual_mode);
        Ok(!adds_crlf && !is_converted && is_usual && same_size())
    }
}

impl Reader<'_> {
    fn read(&self, path: &Bytes, stat: &Stat, interest: Interest) -> Result<File> {
        self.repo.check_cancelled()?;
        if stat.kind == Kind::Special || (interest == Interest::Untracked && stat.size > LARGE) {
            return Ok(File::NotCopied);
        }
        let signature = Signature::from(stat);
        if let Some(file @ File::Regular { id, stat: known, .. }) = self.earlier.files.get(path)
            && *known == Some(signature)
            // A power cut may have taken what was not flushed.
            && (interest != Interest::AtRisk || self.vault.is_none_or(|vault| vault.renew(id.0)))
        {
            return Ok(*file);
        }
        let on_disk = path.to_path().on_disk(self.root);
        let failed = |error| ChangeError::from(Error::io(&on_disk, error));
        let hash = self.repo.config.hash;
        Ok(match Folder::open_below(self.root, &path.0) {
            Err(error) if is_denied(&error) && interest != Interest::AtRisk => File::NotCopied,
            Err(error) => return Err(failed(error)),
            Ok(None) => File::Absent,
            Ok(Some(Opened::Link(target))) => File::Link(Id::of(&target, self.repo, self.vault)?),
            Ok(Some(Opened::File(file, size))) => File::Regular {
                mode: permission_bits(&file.metadata().map_err(failed)?),
                stat: stat.has_settled(self.began).then_some(signature),
                id: Id(match self.vault {
                    Some(vault) => vault.put_file(&on_disk)?,
                    None => streamed_id(hash, file, size).map_err(failed)?,
                }),
            },
        })
    }
}

fn streamed_id(hash: gix::hash::Kind, mut file: std::fs::File, size: u64) -> io::Result<ObjectId> {
    let (blob, progress) = (gix::objs::Kind::Blob, &mut gix::progress::Discard);
    gix::objs::compute_stream_hash(hash, blob, &mut file, size, progress, &Default::default())
        .map_err(|error| io::Error::other(error.to_string()))
}

#[cfg(unix)]
fn permission_bits(metadata: &std::fs::Metadata) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(metadata) & 0o777)
}

#[cfg(not(unix))]
fn permission_bits(_: &std::fs::Metadata) -> Option<u32> {
    None
}
