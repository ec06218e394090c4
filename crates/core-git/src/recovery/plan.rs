//! Choosing a copy to go back to, and saying what that would set aside.

use std::collections::BTreeSet;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::Kind;

use super::files::{File, FileList, Survey};
use super::manifest::{Bytes, Manifest, Role};
use super::operation::SavedOperation;
use super::refs::{SavedRefs, anchors};
use super::shelf::Shelf;
use super::stash::SavedStash;
use super::vault::Vault;
use super::{Backup, ChangeError, Result};
use crate::change::LockScope;
use crate::refs::Range;
use crate::{Repo, RepoPath};

/// A restore that has not happened yet. Making one changes nothing.
#[derive(Debug)]
pub struct RestorePlan {
    backup: Backup,
    lock_scope: LockScope,
    pub(super) set_aside: SetAside,
    /// Whether the copy was chosen for being the latest step.
    pub(super) is_undo: bool,
}

/// The work that a restore takes out of the worktree, and leaves in the copy that it takes first.
#[derive(Debug, Default)]
pub(super) struct SetAside {
    words: Vec<String>,
    /// For each line, the content that it stands for.
    contents: Vec<Option<ObjectId>>,
}

/// The copy to go back to.
pub(super) struct Target {
    pub manifest: Manifest,
    pub list: FileList,
    /// Those of its refs that may move.
    pub refs: SavedRefs,
    pub notes: Vec<String>,
    pub vault: Vault,
}

impl RestorePlan {
    /// The copy that would be restored.
    pub fn backup(&self) -> &Backup {
        &self.backup
    }

    /// The commits and edits that would be set aside, one to a line.
    pub fn set_aside(&self) -> &[String] {
        &self.set_aside.words
    }

    /// What [`Repo::restore`] will lock.
    pub fn lock_scope(&self) -> LockScope {
        self.lock_scope
    }
}

impl Repo {
    /// Plans to bring back one of this worktree's copies.
    pub fn plan_restore(&self, id: &str) -> Result<RestorePlan> {
        let target = Target::load(self, id)?;
        Ok(RestorePlan {
            set_aside: SetAside::find(self, &target)?,
            lock_scope: match target.manifest.stash.covered.is_empty() {
                true => LockScope::Worktree,
                false => LockScope::WorktreeAndStash,
            },
            backup: Backup::new(id, target.manifest.heading),
            is_undo: false,
        })
    }

    /// Plans to step back over the latest change that has not been undone.
    pub fn plan_undo(&self) -> Result<RestorePlan> {
        let id = self.latest_step()?.ok_or_else(|| {
            let hint = "List the backups, and restore one by its id.";
            ChangeError::refused("nothing_to_undo", "there is no change left to undo", hint)
        })?;
        Ok(RestorePlan {
            is_undo: true,
            ..self.plan_restore(&id)?
        })
    }

    /// The id of the copy that [`plan_undo`](Self::plan_undo) would go back to.
    pub fn latest_step(&self) -> Result<Option<String>> {
        let Some(shelf) = Shelf::of(self) else {
            return Ok(None);
        };
        let mut undone_from: Option<String> = None;
        for id in shelf.ids()? {
            if undone_from.as_ref().is_none_or(|undone| id < *undone) {
                match shelf.read(&id)?.role {
                    Role::Step => return Ok(Some(id)),
                    Role::NoStep => {}
                    Role::WentBackTo(earlier) => undone_from = Some(earlier),
                }
            }
        }
        Ok(None)
    }
}

impl Target {
    pub fn load(repo: &Repo, id: &str) -> Result<Self> {
        let shelf = Shelf::holding(repo, id)?;
        if Shelf::of(repo).as_ref() != Some(&shelf) {
            return Err(ChangeError::refused(
                "other_worktree",
                format!("the copy {id} is of another worktree"),
                "Restore it in that worktree, or export its files.",
            ));
        }
        let (manifest, vault) = (shelf.read(id)?, Vault::open(repo)?);
        let (refs, notes) = manifest.refs.sparing_other_worktrees(repo)?;
        Ok(Self {
            list: FileList::load(manifest.files, &vault)?,
            manifest,
            refs,
            notes,
            vault,
        })
    }

    /// The paths at which the copy has, or lacks, something that `HEAD` does not account for.
    pub fn paths(&self) -> impl Iterator<Item = &Bytes> {
        let known = |file: &File| !matches!(file, File::Folder | File::NotCopied);
        let files = self.list.files.iter().filter(move |(_, file)| known(file));
        files.map(|(path, _)| path).chain(self.list.staged.keys())
    }
}

impl SetAside {
    pub fn find(repo: &Repo, target: &Target) -> Result<Self> {
        let mut found = Self::default();
        found.add_commits(repo, target)?;
        let stash = &target.manifest.stash;
        if !stash.covered.is_empty() {
            for (id, message) in stash.dropped_from(&SavedStash::take(repo, Vec::new())?) {
                found.add(format!("the stash entry \"{}\"", message.0), Some(id.0));
            }
        }
        if let Some(operation) = repo.operation()?
            && operation.kind != crate::OperationKind::Bisect
            && !(target.manifest.operation).is_at_same_point(&SavedOperation::take(repo, None)?)
        {
            let kind = operation.kind.name();
            found.add(format!("the unfinished {kind}, as it stands now"), None);
        }
        found.add_edits(repo, target)?;
        Ok(found)
    }

    /// Something here that `shown` lacks.
    pub fn beyond(&self, shown: &Self) -> Option<&String> {
        let shown: BTreeSet<_> = shown.words.iter().zip(&shown.contents).collect();
        let mut lines = self.words.iter().zip(&self.contents);
        lines.find(|line| !shown.contains(line)).map(|line| line.0)
    }

    fn add(&mut self, words: String, content: Option<ObjectId>) {
        self.words.push(words);
        self.contents.push(content);
    }

    /// The commits that would be taken off a branch, or that only a ref which goes away reaches.
    fn add_commits(&mut self, repo: &Repo, target: &Target) -> Result<()> {
        let wanted = &target.refs;
        let now = SavedRefs::take(repo, wanted.values.keys().map(|name| name.0.clone()))?;
        let mut orphaned = Range {
            include: Vec::from_iter(now.head.map(|id| id.0)),
            exclude: anchors(repo, |name| wanted.values.contains_key(name))?,
        };
        orphaned.exclude.extend(wanted.tips());
        let mut ranges = Vec::new();
        for (name, then) in &wanted.values {
            match (now.values.get(name).copied().flatten(), then) {
                (Some(now), Some(then)) => ranges.push(Range {
                    include: vec![now.0],
                    exclude: vec![then.0],
                }),
                (now, _) => orphaned.include.extend(now.map(|id| id.0)),
            }
        }
        let commit = |id: &ObjectId| repo.objects.peel_to(*id, Kind::Commit).ok().flatten();
        let mut seen = BTreeSet::new();
        for range in ranges.into_iter().chain([orphaned]) {
            let mut exclude = Vec::new();
            for id in range.exclude {
                exclude.extend(nearest_in_repository(repo, &target.vault, id));
            }
            let include = range.include.iter().filter_map(commit).collect();
            for id in repo.commits_in(&Range { include, exclude })? {
                if seen.insert(id) {
                    let (short, subject) =
                        (id.to_hex_with_len(8), repo.objects.commit(id)?.subject());
                    self.add(
                        format!("commit {short} \"{}\"", subject.as_bstr()),
                        Some(id),
                    );
                }
            }
        }
        Ok(())
    }

    fn add_edits(&mut self, repo: &Repo, target: &Target) -> Result<()> {
        let wanted = &target.list;
        let at_risk: Vec<RepoPath> = target.paths().map(Bytes::to_path).collect();
        let now = Survey::take(repo, &at_risk, wanted, None)?;
        for (path, id) in &now.list.staged {
            if wanted.staged.get(path) != Some(id) {
                let words = format!("the staged change to {}", path.to_path());
                self.add(words, id.map(|id| id.0));
            }
        }
        for (path, file) in &now.list.files {
            let is_kept = wanted.has(path, file) || wanted.has(path, &File::NotCopied);
            let what = match (file.content(), now.edited.contains(path)) {
                _ if is_kept => continue,
                (Some(_), true) => "the edits to",
                (Some(_), false) if now.index.stages(&path.0).is_empty() => "the untracked file",
                (None, true) if *file == File::Absent => "the deletion of",
                _ => continue,
            };
            self.add(format!("{what} {}", path.to_path()), file.content());
        }
        Ok(())
    }
}

/// The commit `id`, or if it has been pruned, its nearest ancestors that have not.
fn nearest_in_repository(repo: &Repo, vault: &Vault, id: ObjectId) -> Vec<ObjectId> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![id], BTreeSet::new());
    while let Some(id) = pending.pop() {
        let mut saved = Vec::new();
        if let Ok(commit) = repo.objects.peel_to(id, Kind::Commit) {
            found.extend(commit);
        } else if seen.insert(id) && vault.read_to(id, &mut saved).is_ok() {
            pending.extend(gix::objs::CommitRefIter::from_bytes(&saved, id.kind()).parent_ids());
        }
    }
    found
}
