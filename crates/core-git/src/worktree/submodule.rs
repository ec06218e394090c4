//! What a folder at a tracked path holds: a submodule, its commit and its uncommitted work.

use std::sync::Arc;

use foldhash::HashMap;
use gix::bstr::BString;
use gix::config::file::Metadata;
use parking_lot::Mutex;

use super::Index;
use super::compare::{Found, Purpose};
use super::disk::{Folder, Opened};
use crate::objects::{Entry, Mode};
use crate::{Error, Location, Repo, RepoPath, Result};

const MODULES_FILE: &str = ".gitmodules";

/// A submodule's uncommitted work.
#[derive(Clone, Copy, Default)]
pub(super) struct Dirt {
    pub modified: bool,
    pub untracked: bool,
    /// Whether it has files that may be modified.
    unsure: bool,
}

impl Dirt {
    pub fn any(self) -> bool {
        self.modified || self.untracked
    }
}

/// What is overlooked in a submodule. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ignore {
    None,
    Untracked,
    Dirty,
    All,
}

impl Ignore {
    fn parse(value: BString) -> Option<Self> {
        match value.as_slice() {
            b"none" => Some(Self::None),
            b"untracked" => Some(Self::Untracked),
            b"dirty" => Some(Self::Dirty),
            b"all" => Some(Self::All),
            _ => None,
        }
    }
}

pub(super) struct Submodules<'a> {
    repo: &'a Repo,
    index: &'a Index,
    purpose: Purpose,
    /// The levels set for single submodules, by path. Read on first use.
    levels: Mutex<Option<Arc<HashMap<BString, Ignore>>>>,
}

impl<'a> Submodules<'a> {
    pub fn new(repo: &'a Repo, index: &'a Index, purpose: Purpose) -> Self {
        let levels = Mutex::default();
        Self {
            repo,
            index,
            purpose,
            levels,
        }
    }

    /// The finding for a submodule whose folder is gone.
    pub fn missing(&self, path: &RepoPath) -> Result<Found> {
        let overlooked = self.level(path)? == Ignore::All;
        Ok(if overlooked { Found::Same } else { Found::Gone })
    }

    /// The finding for a folder at `path`, where the index has `staged`.
    pub fn examine(&self, path: &RepoPath, staged: Entry) -> Result<Found> {
        let is_expected = staged.mode == Mode::Commit;
        let root = path.on_disk(self.repo.root()?);
        let Some(location) = Location::of_worktree(&root) else {
            return Ok(if is_expected {
                Found::Same
            } else {
                Found::Gone
            });
        };
        let level = if is_expected {
            self.level(path)?
        } else {
            Ignore::Dirty
        };
        if level == Ignore::All {
            return Ok(Found::Same);
        }
        let inner = match self.repo.open_related(location) {
            // `core.worktree` could lead anywhere, even back to this worktree.
            Ok(inner) if inner.location.root.as_ref() == Some(&root) => inner,
            Ok(_) | Err(Error::NotAllowed) => return Ok(Found::Unknown),
            Err(error) => return Err(error),
        };
        let head = inner.refs().head()?.id;
        let Some(id) = head.or(is_expected.then_some(staged.id)) else {
            return Ok(Found::Gone);
        };
        let entry = Entry {
            mode: Mode::Commit,
            id,
        };
        let dirt = match level {
            Ignore::Dirty | Ignore::All => Dirt::default(),
            _ => dirt_in(&inner, head, level == Ignore::None)?,
        };
        Ok(if entry != staged || dirt.any() {
            Found::Submodule(entry, dirt)
        } else if dirt.unsure {
            Found::Unknown
        } else {
            Found::Same
        })
    }

    fn level(&self, path: &RepoPath) -> Result<Ignore> {
        let levels = match &mut *self.levels.lock() {
            Some(levels) => Arc::clone(levels),
            empty => Arc::clone(empty.insert(Arc::new(self.read_levels()?))),
        };
        let general = self
            .repo
            .config
            .string("diff.ignoreSubmodules")
            .and_then(Ignore::parse);
        let general = match self.purpose {
            Purpose::Diff => general.unwrap_or(Ignore::Untracked),
            Purpose::Status { untracked: true } => general.unwrap_or(Ignore::None),
            Purpose::Status { untracked: false } => {
                general.unwrap_or(Ignore::None).max(Ignore::Untracked)
            }
        };
        Ok(levels.get(path.as_bstr()).copied().unwrap_or(general))
    }

    fn read_levels(&self) -> Result<HashMap<BString, Ignore>> {
        let content = self.modules_file()?;
        let parse = gix::config::File::from_bytes_no_includes;
        let Ok(file) = parse(&content, Metadata::api(), Default::default()) else {
            return Ok(HashMap::default());
        };
        let sections = file.sections_by_name("submodule").into_iter().flatten();
        let levels = sections.filter_map(|section| {
            let name = section.header().subsection_name();
            let own = self
                .repo
                .config
                .file()
                .string_by("submodule", name, "ignore");
            let level = own.or_else(|| file.string_by("submodule", name, "ignore"))?;
            Some((
                file.string_by("submodule", name, "path")?,
                Ignore::parse(level)?,
            ))
        });
        Ok(levels.collect())
    }

    /// `.gitmodules` from the worktree, or else the index, or else `HEAD`.
    fn modules_file(&self) -> Result<Vec<u8>> {
        let (repo, root) = (self.repo, self.repo.root()?);
        if let Ok(Some(file @ Opened::File(..))) = Folder::open_below(root, MODULES_FILE.as_bytes())
        {
            return file
                .into_bytes()
                .map_err(|e| Error::io(&root.join(MODULES_FILE), e));
        }
        let mut entry = self.index.find(MODULES_FILE).map(Index::tree_entry);
        if entry.is_none()
            && let Some(head) = repo.refs().head()?.id
        {
            let tree = repo.objects.commit(head)?.tree;
            entry = repo
                .objects
                .entry_at(tree, &RepoPath::from_git(MODULES_FILE))?;
        }
        let blob = entry.and_then(|entry| repo.objects.blob(entry.id).ok());
        Ok(blob.map(|blob| blob.0.clone()).unwrap_or_default())
    }
}

fn dirt_in(submodule: &Repo, head: Option<gix::ObjectId>, untracked: bool) -> Result<Dirt> {
    let hides_untracked = submodule.config.boolean("status.showUntrackedFiles") == Some(false);
    let pending = submodule.pending(head, untracked && !hides_untracked)?;
    Ok(Dirt {
        modified: !pending.staged.is_empty()
            || !pending.conflicted.is_empty()
            || pending.unstaged.len() > pending.merely_untracked,
        untracked: !pending.untracked.is_empty() || pending.untracked_in_submodules,
        unsure: !pending.maybe_modified.is_empty(),
    })
}
