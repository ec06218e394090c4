//! Bringing a copy back.
//!
//! Each part is worked out from what is on disk, not from what was there when the copy was taken.
//! So a restore that stopped halfway can be run again.

use std::collections::BTreeSet;

use super::expiry::InUse;
use super::files::{File, PutBack, Survey};
use super::manifest::{Bytes, Role};
use super::plan::{SetAside, Target};
use super::plumbing::Plumbing;
use super::stash::SavedStash;
use super::take::{Occasion, Taken};
use super::{ChangeError, Footprint, Label, RefChange, RestorePlan, Result};
use crate::git_program::GitProgram;
use crate::{Repo, RepoPath};

/// What came of a restore.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restored {
    /// The id of the copy that was taken first. Restoring that one reverses this restore.
    pub backup: String,
    /// What could not be made as it was, such as a branch that is checked out elsewhere.
    pub notes: Vec<String>,
}

impl Repo {
    /// Carries out `plan` on behalf of `agent`, after taking a copy of the present state.
    ///
    /// Refuses with `stale` if it would set aside more than the plan says, and with `history_gone`
    /// if commits that the copy builds on have been pruned.
    pub fn restore(&self, plan: RestorePlan, git: &GitProgram, agent: &str) -> Result<Restored> {
        // Some steps need no git, and must not be taken if the later ones cannot be.
        git.version()?;
        let lock = self.lock(plan.lock_scope())?;
        let _in_use = InUse::hold(self)?;
        let id = &plan.backup().id;
        let repo = self.reopen()?;
        let target = Target::load(&repo, id)?;
        refuse_if_stale(&repo, &plan, &target)?;
        revive(&repo, id, &target)?;

        let repo = &self.reopen()?;
        let label = Label {
            action: format!("restore {id}"),
            agent: agent.to_owned(),
        };
        let mut first = save_present(repo, &target, label)?;
        let (saved, vault) = (&target.manifest, &target.vault);
        let plumbing = Plumbing {
            repo,
            git,
            lock: &lock,
        };
        (saved.settings).restore(&target.refs, &first.manifest.refs, &plumbing)?;
        target.refs.restore(&first.manifest.refs, &plumbing)?;
        let put_back = PutBack {
            root: repo.root()?,
            wanted: &target.list,
            saved: &first.survey,
            vault,
            git: &plumbing,
        };
        let notes = [target.notes.clone(), put_back.run(&saved.index)?].concat();
        (saved.operation).restore(&first.manifest.operation, vault, &plumbing)?;
        saved.stash.restore(&plumbing)?;

        first.manifest.role = Role::WentBackTo(id.clone());
        first.write()?;
        let backup = first.id;
        Ok(Restored { backup, notes })
    }
}

fn refuse_if_stale(repo: &Repo, plan: &RestorePlan, target: &Target) -> Result<()> {
    let message = if plan.is_undo && repo.latest_step()?.as_ref() != Some(&plan.backup().id) {
        "another change has been made or undone meanwhile".to_owned()
    } else if let Some(more) = SetAside::find(repo, target)?.beyond(&plan.set_aside) {
        format!("the worktree has changed: restoring would now also set aside {more}")
    } else {
        return Ok(());
    };
    let hint = "Ask again, and review what would be set aside.";
    Err(ChangeError::refused("stale", message, hint))
}

/// Puts back into the repository the objects that have been pruned since the copy was taken.
fn revive(repo: &Repo, id: &str, target: &Target) -> Result<()> {
    let (manifest, vault) = (&target.manifest, &target.vault);
    let tips = |wanted: bool| {
        let tips = manifest.tips().into_iter();
        tips.filter_map(move |(id, needed)| (needed == wanted).then_some(id))
    };
    let needed: Vec<_> = tips(true).chain(manifest.index.objects()).collect();
    if let Some(missing) = vault.revive(repo, needed)?.first() {
        return Err(ChangeError::refused(
            "history_gone",
            format!("the copy {id} builds on history that has been pruned: {missing} is missing"),
            "Nothing was changed. Export the copy to get its files, or fetch that history again.",
        ));
    }
    vault.revive(&repo.reopen()?, tips(false).collect::<Vec<_>>())?;
    Ok(())
}

/// Takes a copy that covers all that the restore may touch.
fn save_present(repo: &Repo, target: &Target, label: Label) -> Result<Taken> {
    let names = target.refs.values.keys();
    let footprint = Footprint {
        refs: names.map(|it| RefChange::Rewrites(it.0.clone())).collect(),
        stash: None,
        overwrites: paths_that_may_differ(repo, target)?,
    };
    let occasion = Occasion {
        label,
        role: Role::NoStep,
        stash: match target.manifest.stash.covered.as_slice() {
            [] => SavedStash::default(),
            covered => SavedStash::take(repo, covered.to_vec())?,
        },
        staying: target
            .refs
            .values
            .values()
            .flatten()
            .map(|id| id.0)
            .collect(),
    };
    Taken::new(repo, &footprint, occasion)
}

fn paths_that_may_differ(repo: &Repo, target: &Target) -> Result<Vec<RepoPath>> {
    let objects = &repo.objects;
    let now = objects.tree_or_empty(repo.refs().head()?.id)?;
    let then = objects.tree_or_empty(target.refs.head.map(|id| id.0))?;
    let committed = objects.diff_trees(now, then, &RepoPath::default())?;
    let mut paths: BTreeSet<_> = committed.into_iter().map(|delta| delta.path).collect();
    let present = Survey::take(repo, &[], &target.list, None)?;
    let pending = present.edited.iter().chain(present.list.staged.keys());
    let pending = pending.filter(|path| !target.list.has(path, &File::NotCopied));
    paths.extend(pending.chain(target.paths()).map(Bytes::to_path));
    Ok(paths.into_iter().collect())
}
