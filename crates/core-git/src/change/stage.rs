//! Staging files, as `git add` does.

use std::collections::BTreeSet;

use gix::index::entry::Flags;

use super::preview::{STORING, count_files, name_some, some_of};
use super::selection::{Selection, with_displaced};
use super::step::GitStep;
use super::{ChangeError, PathsRequest, Plan, Result, hooks};
use crate::diff::Place;
use crate::objects::{Delta, Mode};
use crate::worktree::disk::Kind;
use crate::worktree::{Addable, Index};
use crate::{ConflictsRequest, Error, Location, Repo, RepoPath};

/// The changes that staging makes to the index.
#[derive(Default)]
pub(super) struct Staging {
    /// Sorted by path.
    pub deltas: Vec<Delta>,
    /// The files whose stored content only their filter program knows.
    pub filtered: BTreeSet<RepoPath>,
}

impl Staging {
    /// Whether `delta` foretells the id that its file gets.
    pub fn foretells(&self, delta: &Delta) -> bool {
        !self.filtered.contains(&delta.path)
    }
}

impl Repo {
    pub(super) fn plan_stage(&self, plan: &mut Plan, request: &PathsRequest) -> Result<()> {
        let staging = self.plan_staging(plan, &request.paths)?;
        if staging.deltas.is_empty() {
            return Err(ChangeError::refused(
                "nothing_to_do",
                format!("there is nothing to stage in {}", name_some(&request.paths)),
                "See the status for what has changed. Name a file that .ffignore matches to stage it.",
            ));
        }
        plan.show_deltas(self, &staging.deltas, Place::Worktree)?;
        plan.preview.summary = format!("Stage {}", count_files(plan.preview.files.len()));
        plan.review(move |after, outcome| {
            let index = after.index()?;
            let differs = |d: &&Delta| staging.foretells(d) && index.content_of(&d.path) != d.new;
            if let Some(paths) = some_of(staging.deltas.iter().filter(differs).map(|d| &d.path)) {
                let note = format!("What was staged is not what was shown, in {paths}.");
                outcome.notes.push(note);
            }
            Ok(())
        });
        Ok(())
    }

    /// Adds the steps that stage `paths`, if any of them has changed. It shows no diff.
    pub(super) fn plan_staging(&self, plan: &mut Plan, paths: &[String]) -> Result<Staging> {
        let (selection, index) = (Selection::parse(self, paths)?, self.index()?);
        let addable = self.addable(&selection.scope())?;
        self.check_named(&selection, &index, &addable)?;
        let deltas = with_displaced(&index, self.pick(&selection, &index, addable)?);
        if deltas.is_empty() {
            return Ok(Staging::default());
        }
        self.check_resolved(&selection, &index, &deltas)?;
        plan.depends_on(&deltas);
        for delta in &deltas {
            plan.depends_on_entries(&index, &delta.path);
        }
        let filtered = plan.runs_filters(self, &deltas, STORING)?;
        let filtered = filtered.iter().map(|delta| delta.path.clone()).collect();
        plan.runs_hooks(self, hooks::ON_INDEX_WRITE)?;
        add_steps(plan, &index, &deltas);
        Ok(Staging { deltas, filtered })
    }

    /// The selected changes, less what naming a folder leaves out.
    fn pick(&self, selection: &Selection, index: &Index, addable: Addable) -> Result<Vec<Delta>> {
        let (ffignore, sparse) = (self.ffignore()?, self.sparse_checkout()?);
        let (mut paths, mut repositories) = (Vec::new(), BTreeSet::new());
        for found in addable.tracked.into_iter().chain(addable.untracked) {
            let path = found.without_final_slash();
            let is_submodule = index.find(&path).is_some_and(|at| at.mode.is_submodule());
            let is_expected = ffignore.matches(&found)
                || (is_submodule && ffignore.matches([path.as_ref(), b"/"].concat()));
            let is_wanted = selection.names(&path)
                || index.is_conflicted(&path)
                || (!is_expected && sparse.includes(&path));
            if is_wanted && selection.covers(&path) {
                repositories.extend((path != found).then(|| path.clone()));
                paths.push(path);
            }
        }
        let mut deltas = self.additions(paths)?;
        let is_unborn = |delta: &&Delta| delta.new.is_none() && repositories.contains(&delta.path);
        if let Some(Delta { path, .. }) = deltas.iter().find(is_unborn) {
            return Err(ChangeError::refused(
                "nested_repository",
                format!("{path} is another repository, and has no commit to record"),
                "Commit in that repository first, ignore it, or name the other files.",
            ));
        }
        // An untracked file may have vanished since the scan.
        deltas.retain(|delta| delta.new.is_some() || !index.stages(&delta.path).is_empty());
        Ok(deltas)
    }

    /// Refuses a named path that `git add` would.
    fn check_named(&self, selection: &Selection, index: &Index, addable: &Addable) -> Result<()> {
        let untracked = addable.untracked.iter().map(RepoPath::without_final_slash);
        let untracked: BTreeSet<_> = (untracked
            .flat_map(|path| path.folders().chain([path.clone()]).collect::<Vec<_>>()))
        .collect();
        let sparse = self.sparse_checkout()?;
        for path in selection.paths().filter(|path| !path.is_root()) {
            let kind = self.stat(path)?.map(|stat| stat.kind);
            if index.within(path).next().is_none() && !untracked.contains(path) {
                self.check_unlisted(path, kind, index)?;
            }
            let is_left_out = match kind {
                Some(Kind::Folder) => false,
                Some(_) => !sparse.includes(path) && !index.is_conflicted(path),
                None => {
                    (index.find(path)).is_some_and(|at| at.flags.contains(Flags::SKIP_WORKTREE))
                }
            };
            if is_left_out {
                return Err(ChangeError::refused(
                    "outside_sparse_checkout",
                    format!("{path} is outside the sparse checkout"),
                    "Ask the user to widen it with `git sparse-checkout add`.",
                ));
            }
        }
        Ok(())
    }

    /// Says why a path is neither tracked nor untracked, unless that is harmless.
    fn check_unlisted(&self, path: &RepoPath, kind: Option<Kind>, index: &Index) -> Result<()> {
        let root = self.root()?;
        let is_repository = |folder: &RepoPath| {
            index.find(folder).is_some_and(|at| at.mode.is_submodule())
                || (kind.is_some()
                    && !folder.is_root()
                    && Location::of_worktree(&folder.on_disk(root)).is_some())
        };
        if let Some(folder) = path.folders().find(is_repository) {
            return Err(ChangeError::refused(
                "nested_repository",
                format!("{path} is inside {folder}, which is another repository"),
                "Stage it in that repository, or name that folder to stage its commit.",
            ));
        }
        let is_empty = || (path.on_disk(root).read_dir()).is_ok_and(|mut all| all.next().is_none());
        match kind {
            Some(Kind::Folder) if is_empty() => Ok(()),
            Some(Kind::Folder | Kind::File | Kind::Link) => Err(ChangeError::refused(
                "ignored",
                format!("git ignores {path}, or all that is in it"),
                "Leave it out, or change the ignore rule that `git check-ignore -v` names.",
            )),
            Some(Kind::Special) | None => self.check_committed(path),
        }
    }

    /// Refuses a path that `HEAD` lacks. One that it has is a deletion that is already staged.
    pub(super) fn check_committed(&self, path: &RepoPath) -> Result<()> {
        let tree = self.objects.tree_or_empty(self.refs().head()?.id)?;
        if self.objects.entry_at(tree, path)?.is_none() {
            let (path, place) = (path.clone(), "what git can stage or has staged".to_owned());
            return Err(Error::PathNotFound { path, place }.into());
        }
        Ok(())
    }

    fn check_resolved(&self, selection: &Selection, index: &Index, deltas: &[Delta]) -> Result<()> {
        if !deltas.iter().any(|delta| index.is_conflicted(&delta.path)) {
            return Ok(());
        }
        let path = Some(selection.scope().to_string());
        let files = self.conflicts(&ConflictsRequest { path })?.files;
        let marked = (files.iter().filter(|file| selection.covers(&file.path)))
            .filter_map(|file| Some(format!("{}:{}", file.path, file.blocks.first()?.start_line)));
        match some_of(marked) {
            None => Ok(()),
            Some(places) => Err(ChangeError::refused(
                "conflict_markers",
                format!("conflict markers are left at {places}"),
                "Resolve each conflict and remove its markers, then stage the file.",
            )),
        }
    }
}

/// `update-index` takes exact names, so nothing is matched and nothing else can slip in. Additions
/// come first because only they can fail.
fn add_steps(plan: &mut Plan, index: &Index, deltas: &[Delta]) {
    let (mut added, mut resolved, mut removed) = (Vec::new(), Vec::new(), Vec::new());
    for Delta { path, new, .. } in deltas {
        match new {
            None => removed.push(path),
            // Where the disk cannot hold a mode, only `git add` takes it from a conflict's entries.
            Some(new) if new.mode != Mode::Blob && index.is_conflicted(path) => resolved.push(path),
            Some(_) => added.push(path),
        }
    }
    if !added.is_empty() {
        plan.then(GitStep::update_index(&["--add", "--replace"], added));
    }
    if !resolved.is_empty() {
        plan.then(GitStep::new("add", ["--force"]).on_paths(resolved));
    }
    if !removed.is_empty() {
        plan.then(GitStep::update_index(&["--force-remove"], removed));
    }
}
