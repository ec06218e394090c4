//! Removing a worktree: the checks, the hooks, and the move to the trash.

mod refusal;

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use gitward_core_git::change::{Lock, LockScope};
use gitward_core_git::removal::{BranchFate, Registration, Tracked};
use gitward_core_git::{self as git, Repo, Worktree, printed_folder};
use gitward_host::Cancel;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use refusal::RemovalError;

use crate::hooks::run::HookReport;
use crate::hooks::{Event, RepoFile, Runs, Trigger};
use crate::trash::Entry;
use crate::{Caller, Error, Result, Workspace};

/// Which worktree to remove.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemoveRequest {
    /// A `path` from list_worktrees.
    pub worktree_path: String,
    /// Also delete its branch, if another branch has that work.
    #[serde(default)]
    pub delete_branch: bool,
    /// If given, it must be the worktree's own branch.
    pub branch_name: Option<String>,
    /// Go ahead despite uncommitted work, an unmerged branch or a running hook.
    #[serde(default)]
    pub force: bool,
}

/// What came of a removal.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Removed {
    /// The worktree's path.
    pub removed: String,
    /// Whether its branch was deleted.
    pub delete_branch: bool,
    /// Its branch; null if it was detached.
    pub branch_name: Option<String>,
    /// The id for `workspace-mcp restore`; null while pending.
    pub backup: Option<String>,
    /// What became of the hooks.
    pub hooks: Vec<HookReport>,
    /// Set if it is still there, and will go once its hooks have passed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pending: bool,
    /// What did not go as asked, such as why the branch stays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// A worktree that may be removed, for as long as this holds its lock.
struct Cleared {
    worktree: Worktree,
    repo: Repo,
    /// Whether its folder is there and is its own.
    has_files: bool,
    lock: Lock,
}

/// A worktree that is in the trash, and the hooks that this has set off.
struct Gone {
    result: Removed,
    after: Runs,
}

impl Workspace {
    /// Moves a managed worktree to the trash, from which [`restore`](Self::restore) brings it back.
    pub fn remove_worktree(&self, request: &RemoveRequest, caller: Caller) -> Result<Removed> {
        let deadline = caller.deadline();
        self.clear_after_kills();
        let cleared = self.clear(request)?;
        // What outlasts the call must not end with it.
        let lasting = self.with_cancel(&Cancel::default());
        let files = cleared.has_files.then_some(cleared.worktree.path.as_path());
        let before =
            lasting.removal_hooks(Trigger::BeforeWorktreeRemove, &cleared.worktree, files)?;
        let before = Arc::new(before);
        let gone = if before.reports().is_empty() {
            self.move_to_trash(cleared, request, caller)?
        } else {
            // The hooks may change the worktree, even through gitward.
            let worktree = { cleared }.worktree;
            let gone = self.remove_after_hooks(&worktree, &before, request, caller, deadline)?;
            gone.unwrap_or_else(|| Gone::pending(&worktree))
        };
        gone.after.wait(deadline);
        let hooks = [before.reports(), gone.after.reports()].concat();
        Ok(Removed {
            hooks,
            ..gone.result
        })
    }

    /// Fails with the refusal that [`remove_worktree`](Self::remove_worktree) would meet now.
    pub fn check_removal(&self, request: &RemoveRequest) -> Result<()> {
        self.clear(request).map(drop)
    }

    /// `None` if the deadline comes first. The removal then goes on without the caller.
    fn remove_after_hooks(
        &self,
        worktree: &Worktree,
        before: &Arc<Runs>,
        request: &RemoveRequest,
        caller: Caller,
        deadline: Option<Instant>,
    ) -> Result<Option<Gone>> {
        let go_on = Cancel::default();
        let (workspace, request) = (self.with_cancel(&go_on), request.clone());
        let (before, (sender, outcome)) = (Arc::clone(before), mpsc::sync_channel(0));
        let (path, branch) = (worktree.path.clone(), worktree.own_branch());
        self.in_background(move || {
            let cleared = before.gate().and_then(|()| workspace.clear(&request));
            let gone = cleared.and_then(|it| workspace.move_to_trash(it, &request, caller));
            if let Err(mpsc::SendError(Err(error))) = sender.send(gone) {
                workspace.report_late_failure("Removing", &path, branch.as_deref(), &error);
            }
        })?;
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            if self.cancel.is_cancelled() {
                go_on.cancel();
                return Err(git::Error::Cancelled.into());
            }
            match outcome.recv_timeout(std::time::Duration::from_millis(50)) {
                Ok(gone) => return gone.map(Some),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    return Err(git::Error::Cancelled.into());
                }
            }
        }
        Ok(None)
    }

    /// Takes the worktree's lock, and applies every refusal.
    fn clear(&self, request: &RemoveRequest) -> Result<Cleared> {
        let find = || {
            let worktree = self.find_worktree(&request.worktree_path)?;
            self.refuse_protected(&worktree, request)?;
            Ok::<_, Error>(worktree)
        };
        let main = self.repo()?;
        let lock = main.open_registered(&find()?)?.lock(LockScope::Worktree);
        // Whoever had the lock may have changed the worktree, or removed it.
        let (mut worktree, lock) = (find()?, lock?);
        let (repo, has_files) = match self.open(&worktree) {
            Err(Error::MissingWorktree(_)) => (main.open_registered(&worktree)?, false),
            opened => (opened?, true),
        };
        if !request.force {
            self.refuse_running_hooks(&worktree)?;
            if has_files {
                self.refuse_unsaved(&repo)?;
            }
        }
        repo.root()?.clone_into(&mut worktree.path);
        Ok(Cleared {
            worktree,
            repo,
            has_files,
            lock,
        })
    }

    fn move_to_trash(
        &self,
        cleared: Cleared,
        request: &RemoveRequest,
        caller: Caller,
    ) -> Result<Gone> {
        if self.cancel.is_cancelled() {
            return Err(git::Error::Cancelled.into());
        }
        let Cleared {
            worktree,
            repo,
            has_files,
            lock,
        } = cleared;
        let (main, tracked) = (self.repo()?, repo.tracked()?);
        let above = worktree.path.ancestors().skip(1);
        let above: Vec<_> = above.take_while(|it| self.is_managed(it)).collect();
        let (managed, parents) = (above.split_last())
            .ok_or_else(|| RemovalError::External(printed_folder(&worktree.path)))?;
        let (entry, turn) = Entry::create(&main)?;
        let filled = entry.fill(
            &main,
            &worktree,
            (&repo, &lock),
            has_files.then_some(managed),
        );
        let registration = filled.inspect_err(|_| entry.delete_if_empty())?;
        drop(lock);

        // It has gone. From here on, trouble is a warning.
        let _ = parents.iter().try_for_each(std::fs::remove_dir);
        let mut warnings = Vec::new();
        if !has_files && worktree.path.symlink_metadata().is_ok() {
            warnings.push("The folder was no longer this worktree, and was left alone.".to_owned());
        }
        let asked = request
            .delete_branch
            .then(|| self.delete_branch(&main, &registration, request));
        let delete_branch = matches!(asked, Some(Ok(())));
        warnings.extend(asked.and_then(Result::err));
        let worktree = Worktree {
            branch: registration.branch().map(str::to_owned),
            ..worktree
        };
        let files = entry.files();
        let after = self.removal_hooks(Trigger::AfterWorktreeRemove, &worktree, files.as_deref());
        let after = after.unwrap_or_else(|error| {
            warnings.push(format!(
                "The after_worktree_remove hooks did not run: {error}."
            ));
            Runs::default()
        });
        let result = Removed {
            removed: printed_folder(&worktree.path),
            delete_branch,
            branch_name: worktree.branch,
            backup: Some(entry.id()),
            warning: Some(warnings.join(" ")).filter(|all| !all.is_empty()),
            ..Removed::default()
        };
        self.tidy(entry, turn, tracked, caller);
        Ok(Gone { result, after })
    }

    /// The error is a sentence that says why the branch stays.
    fn delete_branch(
        &self,
        main: &Repo,
        registration: &Registration,
        request: &RemoveRequest,
    ) -> Result<(), String> {
        let name = (registration.branch()).ok_or("HEAD was detached, so no branch was deleted.")?;
        let reason = match registration.delete_branch(main, request.force, &self.git) {
            Ok(BranchFate::Deleted) => return Ok(()),
            Ok(BranchFate::Kept(reason)) => reason,
            Err(error) => error.to_string(),
        };
        Err(format!("The branch {name} stays: {reason}."))
    }

    /// Deletes caches and expired entries. An agent does not wait for that, but a restore does.
    fn tidy(&self, entry: Entry, turn: gitward_host::FileLock, tracked: Tracked, caller: Caller) {
        let workspace = self.with_cancel(&Cancel::default());
        let work = move || {
            entry.drop_caches(&tracked);
            drop(turn);
            workspace.expire_trash();
        };
        match caller {
            Caller::Person => work(),
            // Without a thread, the caches merely stay until the entry expires.
            Caller::Agent => drop(self.in_background(work)),
        }
    }

    /// The repository's hooks are read from `files`, wherever they are by now, or else from `HEAD`.
    fn removal_hooks(
        &self,
        trigger: Trigger,
        worktree: &Worktree,
        files: Option<&Path>,
    ) -> Result<Runs> {
        let head = worktree.head.as_ref().and_then(|id| id.parse().ok());
        let repo_file = files.map(RepoFile::Folder).or(head.map(RepoFile::Commit));
        self.run_trigger(Event {
            trigger,
            worktree: worktree.path.clone(),
            branch: worktree.own_branch(),
            source_ref: None,
            initiating_worktree: None,
            repo_file: repo_file.unwrap_or(RepoFile::None),
            skip: None,
        })
    }
}

impl Gone {
    fn pending(worktree: &Worktree) -> Self {
        let warning = "Not removed yet: its before_worktree_remove hooks are still running. If they \
            pass and the checks still hold, it goes in the background. list_worktrees shows when.";
        let result = Removed {
            removed: printed_folder(&worktree.path),
            branch_name: worktree.own_branch(),
            pending: true,
            warning: Some(warning.to_owned()),
            ..Removed::default()
        };
        Self {
            result,
            after: Runs::default(),
        }
    }
}
