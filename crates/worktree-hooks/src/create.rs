//! Making a worktree that is ready to work in.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SendError, SyncSender};
use std::time::{Duration, Instant};

use gitward_core_git::new_worktree::{WorktreeBranch, WorktreePlan, WorktreeRequest};
use gitward_core_git::{self as git, printed_folder};
use gitward_host::Cancel;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::hooks::{Event, HookReport, RepoFile, Runs, Trigger};
use crate::include::Copied;
use crate::{Caller, Error, Result, Workspace};

/// How soon a waiting call notices that it has been cancelled.
const TICK: Duration = Duration::from_millis(50);

const FOREIGN: &str =
    "the commit is on none of the user's own branches and not on a remote's default branch";
const NOT_THERE_YET: &str = "The worktree is still being made. Wait until list_worktrees shows it unlocked. If it is not listed and no hook is running, making it failed and nothing was left.";

/// What to create: give `newBranch` or `branch`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CreateRequest {
    /// A branch to create. It gets no upstream.
    pub new_branch: Option<String>,
    /// Where `newBranch` starts. Default: the main checkout's HEAD.
    pub from_ref: Option<String>,
    /// An existing branch to check out, local or on one remote.
    pub branch: Option<String>,
    /// The folder that a person is in. Hooks get its worktree as the initiating one.
    #[serde(skip)]
    pub called_from: Option<PathBuf>,
}

/// A new worktree.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Created {
    /// Its root.
    pub worktree_path: String,
    /// Its branch.
    pub branch: String,
    /// What it started from.
    pub from_ref: String,
    /// False while set-up still runs; `list_hook_runs` can wait for it.
    pub ready: bool,
    /// What became of the create hooks.
    pub hooks: Vec<HookReport>,
    /// How many files `.worktreeinclude` brought in.
    pub copied_files: usize,
    /// What was left out, or is not done yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// What the set-up tells the call, for as long as that is listening.
enum Progress {
    HooksStarted(Arc<Runs>),
    Made(Copied),
    Noted(Vec<String>),
    Finished(Result<()>),
}

impl CreateRequest {
    fn branch(&self) -> Result<WorktreeBranch<'_>> {
        let invalid = |name, problem: &str| {
            let problem = problem.to_owned();
            Err(git::Error::InvalidArgument { name, problem }.into())
        };
        match (&self.new_branch, &self.from_ref, &self.branch) {
            (Some(name), from, None) => Ok(WorktreeBranch::New {
                name,
                from: from.as_deref().unwrap_or("HEAD"),
            }),
            (None, None, Some(name)) => Ok(WorktreeBranch::Existing(name)),
            (Some(_), _, Some(_)) => invalid("branch", "cannot be given with `newBranch`"),
            (None, Some(_), Some(_)) => invalid("fromRef", "goes only with `newBranch`"),
            (None, _, None) => invalid("newBranch", "or `branch` must be given"),
        }
    }
}

impl Workspace {
    /// Makes a worktree in the managed folder, copies in what `.worktreeinclude` names, and runs
    /// the create hooks. A failure leaves no branch, folder or registration.
    ///
    /// A set-up that outlasts an agent's call goes on; see [`wait_for_hooks`](Self::wait_for_hooks).
    pub fn create_worktree(&self, request: &CreateRequest, caller: Caller) -> Result<Created> {
        self.create_worktree_by(request, caller, caller.deadline())
    }

    /// Like [`create_worktree`](Self::create_worktree), but answers by `deadline`.
    pub fn create_worktree_by(
        &self,
        request: &CreateRequest,
        caller: Caller,
        deadline: Option<Instant>,
    ) -> Result<Created> {
        let called_from = request.called_from.as_deref();
        let initiator = called_from.map_or(Ok(None), |from| self.worktree_around(from))?;
        let folder = self.managed_folder();
        let request = WorktreeRequest {
            folder: &folder,
            branch: request.branch()?,
            chosen_by_person: caller == Caller::Person,
        };
        let plan = self.repo()?.plan_worktree(&self.git, &request)?;
        self.hide_managed_folder(&folder)?;

        // The call's own flag may be set once it has answered, which must not end the set-up.
        let stop = Cancel::default();
        // With no buffer, what is sent has been heard.
        let (sender, progress) = mpsc::sync_channel(0);
        let (workspace, planned) = (self.with_cancel(&stop), plan.clone());
        self.in_background(move || {
            let result = workspace.set_up(&planned, initiator, &sender);
            let unheard = sender.send(Progress::Finished(result));
            if let Err(SendError(Progress::Finished(Err(error)))) = unheard {
                let branch = Some(planned.branch.as_str());
                workspace.report_late_failure("Creating", &planned.path, branch, &error);
            }
        })?;
        self.follow(&plan, &progress, &stop, deadline)
    }

    /// Clears away what killed processes have left: worktrees that are half made and that nobody has
    /// worked in, and the locks of their git. What cannot be cleared waits for the next time.
    pub fn clear_after_kills(&self) {
        if let Ok(repo) = self.repo() {
            let _ = repo.clear_after_kills(&self.git);
        }
    }

    fn set_up(
        &self,
        plan: &WorktreePlan,
        initiator: Option<PathBuf>,
        progress: &SyncSender<Progress>,
    ) -> Result<()> {
        let start_hooks = |trigger, repo_file| {
            let runs = Arc::new(self.run_trigger(Event {
                trigger,
                worktree: plan.path.clone(),
                branch: Some(plan.branch.clone()),
                source_ref: Some(plan.from.clone()),
                initiating_worktree: initiator.clone(),
                repo_file,
                skip: plan.is_foreign.then(|| FOREIGN.to_owned()),
            })?);
            let _ = progress.send(Progress::HooksStarted(runs.clone()));
            Ok::<_, Error>(runs)
        };
        start_hooks(Trigger::BeforeWorktreeCreate, RepoFile::Commit(plan.commit))?.gate()?;

        let pending = self.repo()?.add_worktree(&self.git, plan)?;
        let copied = match plan.is_foreign {
            true => Copied::default(),
            false => self.copy_included(&plan.path)?,
        };
        pending.keep()?;
        let _ = progress.send(Progress::Noted(self.update_entries_in(Some(&plan.path))));
        let _ = progress.send(Progress::Made(copied));
        start_hooks(Trigger::AfterWorktreeCreate, RepoFile::Folder(&plan.path))?.wait(None);
        Ok(())
    }

    /// Waits for the set-up to finish or the deadline to pass, and says how things stand.
    fn follow(
        &self,
        plan: &WorktreePlan,
        progress: &Receiver<Progress>,
        stop: &Cancel,
        deadline: Option<Instant>,
    ) -> Result<Created> {
        let (mut runs, mut made, mut is_finished) = (Vec::new(), None, false);
        let mut notes = Vec::new();
        while !is_finished && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            if self.cancel.is_cancelled() {
                stop.cancel();
            }
            match progress.recv_timeout(TICK) {
                Ok(Progress::HooksStarted(started)) => runs.push(started),
                Ok(Progress::Made(copied)) => made = Some(copied),
                Ok(Progress::Noted(more)) => notes.extend(more),
                Ok(Progress::Finished(result)) => is_finished = result.map(|()| true)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(git::Error::Cancelled.into()),
            }
        }
        match &made {
            Some(copied) => notes.extend_from_slice(&copied.unreadable),
            None => notes.push(NOT_THERE_YET.to_owned()),
        }
        if plan.is_foreign {
            notes.push(format!(
                "No hook was run and nothing in .worktreeinclude was copied: {FOREIGN}."
            ));
        }
        Ok(Created {
            worktree_path: printed_folder(&plan.path),
            branch: plan.branch.clone(),
            from_ref: plan.from.clone(),
            ready: is_finished && runs.iter().all(|runs| runs.is_finished()),
            hooks: runs.iter().flat_map(|runs| runs.reports()).collect(),
            copied_files: made.map_or(0, |copied| copied.files),
            notes,
        })
    }
}
