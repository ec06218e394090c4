//! Deciding what has become of each file that a scan could not clear.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use gix::index::Entry as IndexEntry;
use gix::index::entry::Flags;
use parking_lot::Mutex;

use super::convert::{Conversion, Filter};
use super::disk::{Kind, Stat, is_denied};
use super::reader::{Afterwards, Reader};
use super::scan::{Seen, Snapshot, Suspect};
use super::settings::{Settings, is_resized};
use super::submodule::{Dirt, Submodules};
use super::watch::Turn;
use super::{Differences, Index, map_each};
use crate::objects::{Delta, Entry, Mode};
use crate::{Error, Repo, RepoPath, Result};

/// Reading fewer files than this is not worth waking other threads.
pub(super) const PARALLEL_FROM: usize = 8;

/// The id of one unchanged file's content, once it has been worked out.
#[derive(Default)]
pub(crate) struct Memo(Mutex<Option<Hashed>>);

#[derive(Clone)]
struct Hashed {
    /// The last epoch in which `conversion` was known to be the right one.
    epoch: Turn,
    conversion: Conversion,
    id: Option<ObjectId>,
}

/// Which git command the answer has to agree with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A file of another size or mode is modified, and is not read: its new id is null.
    Status { untracked: bool },
    /// Only content counts, and every id is real.
    Diff,
}

/// What is at a tracked path.
pub(super) enum Found {
    /// Exactly what the index has.
    Same,
    Gone,
    Entry(Entry),
    Submodule(Entry, Dirt),
    /// Something that cannot be read without a program, or by this user.
    Unknown,
}

/// All that is not yet committed, as `git status` sees it before looking for renames.
pub(crate) struct Pending {
    pub staged: Vec<Delta>,
    /// The new id of a modified file may be null.
    pub unstaged: Vec<Delta>,
    pub maybe_modified: Vec<RepoPath>,
    pub conflicted: Vec<RepoPath>,
    pub untracked: Vec<RepoPath>,
    pub index: Arc<Index>,
    /// How many of the unstaged deltas are submodules whose only change is untracked files.
    pub(super) merely_untracked: usize,
    /// Whether a submodule, at any depth, has untracked files.
    pub(super) untracked_in_submodules: bool,
}

pub(super) struct Examiner<'a> {
    repo: &'a Repo,
    snapshot: &'a Snapshot,
    purpose: Purpose,
    settings: Settings,
    reader: OnceLock<Reader<'a>>,
    submodules: Submodules<'a>,
}

impl Repo {
    /// What `git diff -- SCOPE` shows. An intent to add is an added file.
    pub(crate) fn diff_index_to_worktree(&self, scope: &RepoPath) -> Result<Differences> {
        let snapshot = self.scan(scope, false)?;
        let findings = Examiner::new(self, &snapshot, Purpose::Diff).findings(scope, false)?;
        Ok(against_index(&snapshot.index, scope, &findings))
    }

    /// What `git diff TREE -- SCOPE` shows. A conflicted file is compared like any other.
    pub(crate) fn diff_tree_to_worktree(
        &self,
        tree: ObjectId,
        scope: &RepoPath,
    ) -> Result<Differences> {
        let snapshot = self.scan(scope, false)?;
        let index = &snapshot.index;
        let staged = self.staged_deltas(index, tree, scope)?.into_iter();
        let mut sides: BTreeMap<_, _> = staged.map(|d| (d.path, (d.old, d.new))).collect();
        let mut result = Differences {
            conflicted: index.conflicted(scope),
            ..Differences::default()
        };
        for (entry, found) in Examiner::new(self, &snapshot, Purpose::Diff).findings(scope, true)? {
            let path = RepoPath::from_git(index.path(entry));
            let old = self.objects.file_at(tree, &path)?;
            if let Some(new) = result.note(&path, entry, &found) {
                sides.insert(path, (old, new));
            }
        }
        for (path, (old, new)) in sides {
            if old != new || result.dirty_submodules.contains(&path) {
                result.deltas.push(Delta { path, old, new });
            }
        }
        Ok(result)
    }

    /// Compares the commit `head` with the index, and the index with the worktree.
    pub(crate) fn pending(&self, head: Option<ObjectId>, untracked: bool) -> Result<Pending> {
        let scope = &RepoPath::default();
        let snapshot = self.scan(scope, untracked)?;
        let tree = self.objects.tree_or_empty(head)?;
        let examiner = Examiner::new(self, &snapshot, Purpose::Status { untracked });
        let findings = examiner.findings(scope, false)?;
        let submodules = findings.iter().filter_map(|(entry, found)| match found {
            Found::Submodule(now, dirt) if dirt.untracked => Some((now.id == entry.id, dirt)),
            _ => None,
        });
        let unstaged = against_index(&snapshot.index, scope, &findings);
        Ok(Pending {
            staged: self.staged_deltas(&snapshot.index, tree, scope)?,
            unstaged: unstaged.deltas,
            maybe_modified: unstaged.maybe_modified,
            conflicted: unstaged.conflicted,
            untracked: if untracked {
                snapshot.untracked()
            } else {
                Vec::new()
            },
            index: snapshot.index.clone(),
            untracked_in_submodules: submodules.clone().next().is_some(),
            merely_untracked: submodules
                .filter(|(same, dirt)| *same && !dirt.modified)
                .count(),
        })
    }
}

fn against_index(
    index: &Index,
    scope: &RepoPath,
    findings: &[(&IndexEntry, Found)],
) -> Differences {
    let mut result = Differences {
        conflicted: index.conflicted(scope),
        ..Differences::default()
    };
    for (entry, found) in findings {
        let path = RepoPath::from_git(index.path(entry));
        if let Some(new) = result.note(&path, entry, found) {
            let is_added = new.is_some() && entry.flags.contains(Flags::INTENT_TO_ADD);
            let old = (!is_added).then(|| Index::tree_entry(entry));
            result.deltas.push(Delta { path, old, new });
        }
    }
    result
}

impl Differences {
    /// Notes what is special about a finding, and returns the worktree's side if it is known.
    fn note(
        &mut self,
        path: &RepoPath,
        staged: &IndexEntry,
        found: &Found,
    ) -> Option<Option<Entry>> {
        match found {
            Found::Same => Some(Some(Index::tree_entry(staged))),
            Found::Gone => Some(None),
            Found::Entry(entry) => Some(Some(*entry)),
            Found::Submodule(entry, dirt) => {
                self.dirty_submodules
                    .extend(dirt.any().then(|| path.clone()));
                Some(Some(*entry))
            }
            Found::Unknown => {
                self.maybe_modified.push(path.clone());
                None
            }
        }
    }
}

impl<'a> Examiner<'a> {
    pub fn new(repo: &'a Repo, snapshot: &'a Snapshot, purpose: Purpose) -> Self {
        Self {
            repo,
            snapshot,
            purpose,
            settings: Settings::of(&repo.config),
            reader: OnceLock::new(),
            submodules: Submodules::new(repo, &snapshot.index, purpose),
        }
    }

    /// The entries in `scope` that the worktree may not match, and what it has in their place.
    pub fn findings(
        &self,
        scope: &RepoPath,
        unmerged: bool,
    ) -> Result<Vec<(&'a IndexEntry, Found)>> {
        let index = &self.snapshot.index;
        let mut suspects = self.snapshot.suspects();
        suspects.retain(|suspect| {
            let entry = &index.entries()[suspect.position];
            (unmerged || entry.stage_raw() == 0) && scope.contains(index.path(entry))
        });
        let unread = suspects
            .iter()
            .filter(|suspect| self.may_take_long(suspect));
        let in_parallel = unread.take(PARALLEL_FROM).count() == PARALLEL_FROM;
        let findings = map_each(suspects, in_parallel, |suspect| {
            let entry = &index.entries()[suspect.position];
            Ok((entry, self.examine(entry, suspect)?))
        })?;
        let differs = |(entry, found): &(&IndexEntry, Found)| {
            !matches!(found, Found::Same) || entry.stage_raw() != 0
        };
        Ok(findings.into_iter().filter(differs).collect())
    }

    fn may_take_long(&self, suspect: &Suspect) -> bool {
        let entry = &self.snapshot.index.entries()[suspect.position];
        let Seen::Present { stat, .. } = &suspect.seen else {
            return false;
        };
        !self.is_plainly_modified(entry, stat) && suspect.memo.0.lock().is_none()
    }

    fn is_plainly_modified(&self, entry: &IndexEntry, stat: &Stat) -> bool {
        let staged = Index::tree_entry(entry).mode;
        self.purpose != Purpose::Diff
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
            && (is_resized(entry, stat)
                || stat.kind == Kind::Special
                || self.settings.mode_on_disk(staged, stat) != staged)
    }

    fn examine(&self, entry: &IndexEntry, suspect: &Suspect) -> Result<Found> {
        self.repo.check_cancelled()?;
        let staged = Index::tree_entry(entry);
        let path = || RepoPath::from_git(self.snapshot.index.path(entry));
        let stat = match &suspect.seen {
            Seen::Denied => return Ok(Found::Unknown),
            Seen::Absent if staged.mode == Mode::Commit => return self.submodules.missing(&path()),
            Seen::Absent => return Ok(Found::Gone),
            Seen::Present { stat, .. } if stat.kind == Kind::Folder => {
                return self.submodules.examine(&path(), staged);
            }
            Seen::Present { stat, .. } => stat,
        };
        let mode = self.settings.mode_on_disk(staged.mode, stat);
        let unread = Found::Entry(Entry {
            mode,
            id: self.repo.config.hash.null(),
        });
        if self.is_plainly_modified(entry, stat) {
            return Ok(unread);
        }
        let is_intent = entry.flags.contains(Flags::INTENT_TO_ADD);
        Ok(match self.content_id(&suspect.memo, staged.id, path)? {
            Some(id) if is_intent || (Entry { mode, id }) != staged => {
                Found::Entry(Entry { mode, id })
            }
            Some(_) => Found::Same,
            None if is_intent && self.purpose != Purpose::Diff => unread,
            None if self.settings.is_untouched(entry, stat) => Found::Same,
            None => Found::Unknown,
        })
    }

    fn content_id(
        &self,
        memo: &Memo,
        staged: ObjectId,
        path: impl FnOnce() -> RepoPath,
    ) -> Result<Option<ObjectId>> {
        let (epoch, known) = (self.snapshot.epoch, memo.0.lock().clone());
        if let Some(known) = known.as_ref().filter(|known| known.epoch == epoch) {
            return Ok(known.id);
        }
        let (path, reader) = (path(), self.reader()?);
        let conversion = reader.conversion(&path, &self.snapshot.index)?;
        let afterwards = match self.purpose {
            Purpose::Diff => Afterwards::KeepUnless(staged),
            Purpose::Status { .. } => Afterwards::Forget,
        };
        let id = match known.filter(|known| known.conversion == conversion) {
            Some(known) => known.id,
            None => match reader.id(&path, &conversion, afterwards) {
                Err(Error::Io { source, .. }) if is_denied(&source) => None,
                id => id?,
            },
        };
        if id.is_some() || conversion.filter == Filter::Foreign {
            *memo.0.lock() = Some(Hashed {
                epoch,
                conversion,
                id,
            });
        }
        Ok(id)
    }

    fn reader(&self) -> Result<&Reader<'a>> {
        if let Some(reader) = self.reader.get() {
            return Ok(reader);
        }
        let reader = self.repo.worktree_reader()?;
        Ok(self.reader.get_or_init(|| reader))
    }
}
