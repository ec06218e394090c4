//! What stands in the way when git writes files into the worktree.

use std::collections::BTreeSet;

use super::preview::{CHECKING_OUT, some_of};
use super::{ChangeError, Plan, Result};
use crate::objects::{Delta, Mode};
use crate::worktree::disk::Kind;
use crate::worktree::{Index, Pending};
use crate::{OperationKind, Repo, RepoPath};

impl Repo {
    /// Refuses to do `what` during any operation but a bisection, which it does not disturb.
    pub(super) fn refuse_during_operation(&self, what: &str) -> Result<()> {
        let name = match self.operation()?.map(|operation| operation.kind) {
            None | Some(OperationKind::Bisect) => return Ok(()),
            Some(kind) => kind.name(),
        };
        Err(ChangeError::refused(
            "operation_in_progress",
            format!("{what} would drop or upset the unfinished {name}"),
            "Continue or abort it first.",
        ))
    }
}

impl Plan {
    /// Notes that git will make these changes on disk, replacing whatever is in their way. That
    /// is a loss unless git tracks it or has `saved` it.
    pub(super) fn writes(
        &mut self,
        repo: &Repo,
        deltas: &[Delta],
        saved: &BTreeSet<&RepoPath>,
    ) -> Result<()> {
        let index = repo.index()?;
        let mut replaced = BTreeSet::new();
        for delta in deltas {
            self.depends_on_entries(&index, &delta.path);
            self.footprint.overwrites.push(delta.path.clone());
            if delta.new.is_some_and(|entry| entry.mode != Mode::Commit) {
                find_untracked_in_way(repo, &index, &delta.path, &mut replaced)?;
            }
        }
        replaced.retain(|path| !saved.contains(path));
        let losses = (replaced.iter()).map(|path| format!("{path}, which git does not track"));
        self.preview.losses.extend(losses);
        self.depends_on(repo.additions(replaced.into_iter().collect())?);
        self.runs_filters(repo, deltas, CHECKING_OUT).map(drop)
    }
}

/// Finds the files, ignored or not, that have to go for a file to be written at `path`.
fn find_untracked_in_way(
    repo: &Repo,
    index: &Index,
    path: &RepoPath,
    found: &mut BTreeSet<RepoPath>,
) -> Result<()> {
    if index
        .find(path)
        .is_some_and(|entry| entry.mode.is_submodule())
    {
        return Ok(());
    }
    let mut places = vec![path.clone()];
    if repo.stat(path)?.is_none() {
        let is_file =
            |at: &RepoPath| matches!(repo.stat(at), Ok(Some(s)) if s.kind != Kind::Folder);
        places = path.folders().filter(is_file).collect();
    }
    while let Some(place) = places.pop() {
        if repo
            .stat(&place)?
            .is_some_and(|stat| stat.kind == Kind::Folder)
        {
            let inside = place.on_disk(repo.root()?).read_dir().into_iter().flatten();
            places.extend(
                inside
                    .flatten()
                    .map(|entry| place.join(entry.file_name().as_encoded_bytes())),
            );
        } else if index.stages(&place).is_empty() {
            found.insert(place);
        }
    }
    Ok(())
}

/// The files on disk that hold work which git refuses to overwrite.
pub(super) fn edited_on_disk(pending: &Pending) -> impl Iterator<Item = RepoPath> {
    let is_edit = |delta: &&Delta| delta.new.is_some_and(|entry| entry.mode != Mode::Commit);
    let edited = pending
        .unstaged
        .iter()
        .filter(is_edit)
        .map(|delta| &delta.path);
    (edited.chain(&pending.untracked)).map(RepoPath::without_final_slash)
}

/// Refuses the change if any of the `edited` files is at, above or below what it writes.
pub(super) fn refuse_overwriting(
    deltas: &[Delta],
    edited: impl Iterator<Item = RepoPath>,
) -> Result<()> {
    let changed: BTreeSet<_> = deltas.iter().map(|delta| &delta.path).collect();
    let is_file = |delta: &&Delta| delta.new.is_some_and(|entry| entry.mode != Mode::Commit);
    let files: BTreeSet<_> = deltas.iter().filter(is_file).map(|d| &d.path).collect();
    let folders: BTreeSet<_> = files.iter().flat_map(|path| path.folders()).collect();
    let is_in_way = |path: &RepoPath| {
        changed.contains(path)
            || folders.contains(path)
            || path.folders().any(|folder| files.contains(&folder))
    };
    match some_of(edited.filter(is_in_way).collect::<BTreeSet<_>>()) {
        None => Ok(()),
        Some(paths) => Err(ChangeError::refused(
            "would_overwrite",
            format!("it would overwrite uncommitted work in {paths}"),
            "Commit or stash that work first, or move it elsewhere.",
        )),
    }
}
