//! Moving a person's shell to another worktree.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use gitward_core_git::Worktree;

use crate::hooks::{Definition, Event, HookReport, RepoFile, Trigger};
use crate::workspace::made_at;
use crate::{Result, Workspace};

/// A switch that may go ahead.
#[derive(Clone, Debug)]
pub struct Switched {
    /// The worktree to change to.
    pub path: PathBuf,
    /// What became of the switch hooks.
    pub hooks: Vec<HookReport>,
}

/// Why a shell moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchCause {
    /// The person asked for it.
    Request,
    /// It follows a worktree that has just been created.
    Creation,
    /// The worktree that it was in has been removed.
    Removal,
}

/// What switch hooks need to know about a switch.
#[derive(Clone, Debug)]
pub(crate) struct Switch {
    pub cause: SwitchCause,
    pub session: Option<String>,
}

impl Switch {
    /// Whether the hook is meant for a switch of this cause.
    pub(crate) fn concerns(&self, hook: &Definition) -> bool {
        match self.cause {
            SwitchCause::Request => true,
            SwitchCause::Creation => hook.switch_run_on_create,
            SwitchCause::Removal => hook.switch_run_on_delete,
        }
    }
}

impl Workspace {
    /// Runs the switch hooks of the worktree that has `branch` checked out, to their end.
    ///
    /// `from` is the shell's folder, and `session` any text that tells it from other shells.
    pub fn switch(&self, branch: &str, from: &Path, session: Option<&str>) -> Result<Switched> {
        let to = self.worktree_path_named(branch, from)?;
        self.switch_because(SwitchCause::Request, &to, from, session)
    }

    /// Like [`switch`](Self::switch), for a shell that moves to the worktree at `to` for any cause.
    pub fn switch_because(
        &self,
        cause: SwitchCause,
        to: &str,
        from: &Path,
        session: Option<&str>,
    ) -> Result<Switched> {
        let target = &self.find_worktree(to)?;
        self.open(target)?;
        let initiating_worktree = self.worktree_around(from)?;
        let session = session.filter(|id| !id.is_empty());
        let switch = Switch {
            cause,
            session: session.map(|id| format!("{id} {}", birth(target))),
        };
        let mut hooks = Vec::new();
        for trigger in [Trigger::BeforeWorktreeSwitch, Trigger::AfterWorktreeSwitch] {
            let event = Event {
                trigger,
                worktree: target.path.clone(),
                branch: target.branch.clone(),
                source_ref: None,
                initiating_worktree: initiating_worktree.clone(),
                repo_file: RepoFile::Folder(&target.path),
                skip: None,
            };
            let runs = self.set_off(&event, Some(&switch))?;
            runs.gate()?;
            hooks.extend(runs.reports());
        }
        Ok(Switched {
            path: target.path.clone(),
            hooks,
        })
    }
}

/// Tells a worktree from an earlier one at the same path.
fn birth(worktree: &Worktree) -> u128 {
    let made = made_at(worktree).unwrap_or(UNIX_EPOCH);
    (made.duration_since(UNIX_EPOCH).unwrap_or_default()).as_nanos()
}
