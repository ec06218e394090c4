//! A change worked out in full: what to show, what to save and what to run.

use std::hash::{Hash, Hasher};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::preview::PATCH_BYTES;
use super::step::Step;
use super::{Action, LockScope, Outcome, Result, hooks};
use crate::recovery::Footprint;
use crate::{Diff, Error, Repo};

/// What a person needs to see to decide. All of it comes from the repository, and none of it is
/// safe to print as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Preview {
    /// The change on one line, such as `Commit 2 files on main`.
    pub summary: String,
    /// The commit message, if the change makes or reuses one.
    pub message: Option<String>,
    /// Every file involved, one line each, such as `modified src/a.rs (+3 -1)`.
    pub files: Vec<String>,
    /// The diff.
    pub patch: String,
    /// Each edit or commit that the change throws away, in words.
    pub losses: Vec<String>,
    /// Each hook, filter and rebase `exec` line that will run.
    pub programs: Vec<String>,
    /// Whether it throws work away, or is of a kind that can.
    pub destructive: bool,
}

/// Stands for everything that a plan depends on. Two plans with one digest do the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

/// Adds to the outcome what only this kind of change knows to look for.
type Review = Box<dyn FnOnce(&Repo, &mut Outcome) -> Result<()> + Send + Sync>;

/// A change that has been checked against a repository, as that stood at one moment.
pub struct Plan {
    pub(super) preview: Preview,
    pub(super) footprint: Footprint,
    pub(super) steps: Vec<Step>,
    pub(super) reviews: Vec<Review>,
    inputs: Inputs,
}

impl Plan {
    /// What to show before asking.
    pub fn preview(&self) -> &Preview {
        &self.preview
    }

    /// What a recovery copy has to cover.
    pub fn footprint(&self) -> &Footprint {
        &self.footprint
    }

    /// What to lock before planning again and applying.
    pub fn lock_scope(&self) -> LockScope {
        self.footprint.lock_scope()
    }

    /// Changes whenever the plan would do something else, and not when an unrelated file does.
    pub fn digest(&self) -> Digest {
        let mut inputs = self.inputs.clone();
        (&self.preview, &self.steps).hash(&mut inputs);
        Digest(inputs.0.finalize().into())
    }

    /// Makes the digest depend on something that neither the preview nor the steps pin down, such
    /// as the id of a file's content.
    pub(super) fn depends_on(&mut self, value: impl Hash) {
        value.hash(&mut self.inputs);
    }

    pub(super) fn then(&mut self, step: impl Into<Step>) {
        self.steps.push(step.into());
    }

    pub(super) fn review(
        &mut self,
        review: impl FnOnce(&Repo, &mut Outcome) -> Result<()> + Send + Sync + 'static,
    ) {
        self.reviews.push(Box::new(review));
    }

    /// Adds a diff to the preview.
    pub(super) fn show(&mut self, diff: Diff) {
        self.preview
            .files
            .extend(diff.files.iter().map(ToString::to_string));
        let patch = &mut self.preview.patch;
        patch.push_str(&diff.patch);
        if patch.len() > PATCH_BYTES {
            patch.truncate(patch.floor_char_boundary(PATCH_BYTES));
            patch.push_str("\n[The diff is cut here. The list of files is complete.]\n");
        }
    }

    /// Names a program that will run, once.
    pub(super) fn runs(&mut self, program: String) {
        if !self.preview.programs.contains(&program) {
            self.preview.programs.push(program);
        }
    }

    /// Names those of the hooks that exist, and depends on their content.
    pub(super) fn runs_hooks(&mut self, repo: &Repo, names: &[&str]) -> Result<()> {
        for (name, file) in names
            .iter()
            .filter_map(|name| Some((name, repo.hook(name)?)))
        {
            self.depends_on(std::fs::read(&file).map_err(|error| Error::io(&file, error))?);
            let top = repo.location.top();
            self.runs(match file.strip_prefix(top) {
                Ok(inside) => format!("{name} hook ({})", inside.display()),
                Err(_) => format!("{name} hook"),
            });
        }
        Ok(())
    }

    fn depends_on_folder(&mut self, path: &Path) -> Result<()> {
        let Ok(found) = path.symlink_metadata() else {
            return Ok(());
        };
        let failed = |error| Error::io(path, error);
        if found.is_dir() {
            let mut inside: Vec<_> = (path.read_dir().map_err(failed)?.flatten())
                .map(|entry| entry.path())
                .collect();
            inside.sort();
            return inside
                .iter()
                .try_for_each(|entry| self.depends_on_folder(entry));
        }
        if found.is_file() {
            self.depends_on((path, std::fs::read(path).map_err(failed)?));
        }
        Ok(())
    }
}

impl Repo {
    /// Works out what `action` would do. This only reads.
    pub fn plan(&self, action: &Action) -> Result<Plan> {
        let mut plan = self.blank_plan(action)?;
        match action {
            Action::Stage(request) => self.plan_stage(&mut plan, request)?,
            Action::Unstage(request) => self.plan_unstage(&mut plan, request)?,
            Action::Commit(request) => self.plan_commit(&mut plan, request)?,
            Action::CreateBranch(request) => self.plan_branch(&mut plan, request)?,
            Action::Stash(request) => self.plan_stash(&mut plan, request)?,
            Action::ResolveConflict(request) => self.plan_resolve(&mut plan, request)?,
            Action::Continue => self.plan_continue(&mut plan)?,
            Action::Skip => self.plan_skip(&mut plan)?,
            Action::Abort => self.plan_abort(&mut plan)?,
        }
        if !plan.footprint.refs.is_empty() || plan.footprint.stash.is_some() {
            plan.runs_hooks(self, hooks::ON_REF_UPDATE)?;
        }
        plan.preview.destructive |= !plan.preview.losses.is_empty();
        Ok(plan)
    }

    /// Every plan depends on `HEAD`, and on the unfinished operation with its remaining steps.
    fn blank_plan(&self, action: &Action) -> Result<Plan> {
        self.check_owns_root()?;
        let mut plan = Plan {
            preview: Preview::default(),
            footprint: Footprint::default(),
            steps: Vec::new(),
            reviews: Vec::new(),
            inputs: Inputs::default(),
        };
        let refs = self.refs();
        let head = refs.head()?;
        plan.depends_on((self.root()?, action, head.branch, head.id));
        for name in ["CHERRY_PICK_HEAD", "REVERT_HEAD"] {
            plan.depends_on(refs.find(name)?);
        }
        for name in [
            "MERGE_HEAD",
            "MERGE_MSG",
            "rebase-merge",
            "rebase-apply",
            "sequencer",
        ] {
            plan.depends_on_folder(&self.location.git_dir.join(name))?;
        }
        Ok(plan)
    }
}

/// Feeds anything that is [`Hash`] to SHA-256. The result is never stored, so it need not be stable.
#[derive(Clone, Default)]
struct Inputs(Sha256);

impl Hasher for Inputs {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let [a, b, c, d, e, f, g, h, ..]: [u8; 32] = self.0.clone().finalize().into();
        u64::from_le_bytes([a, b, c, d, e, f, g, h])
    }
}
