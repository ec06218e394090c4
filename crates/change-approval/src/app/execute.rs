//! Carrying out approved changes.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gitward_core_git::Repo;
use gitward_core_git::change::{Action, Digest, Lock, LockScope, Plan};
use gitward_core_git::recovery::Label;

use super::board::{Board, Entry};
use super::desk::Desk;
use crate::error::contained;
use crate::proposal::Folders;
use crate::{Error, Policy, Result, Scope, State};

/// How long a change waits for one that is ahead of it in its worktree.
const TURN_PATIENCE: Duration = Duration::from_secs(30);
/// How much of the end of the hooks' output a running request shows.
const OUTPUT_BYTES: usize = 2000;

/// What an approval covers.
enum Consent {
    /// A person saw the plan with this digest.
    Shown(Digest),
    /// A person allowed this connection whatever destroys nothing.
    NonDestructive,
    /// The policy allows everything.
    Anything,
}

impl Consent {
    fn covers(&self, plan: &Plan) -> bool {
        match self {
            Self::Shown(digest) => plan.digest() == *digest,
            Self::NonDestructive => !plan.preview().destructive,
            Self::Anything => true,
        }
    }
}

/// A change that may run. One is made only as its request stops being pending, and running uses it
/// up, so no request runs twice.
struct ApprovedChange {
    id: String,
    agent: String,
    action: Arc<Action>,
    folders: Folders,
    worktree: PathBuf,
    consent: Consent,
}

impl ApprovedChange {
    fn take(board: &mut Board, id: &str, consent: Consent) -> Result<Self> {
        let entry = board.pending_entry(id)?;
        let change = Self {
            id: id.to_owned(),
            agent: entry.request.agent.clone(),
            action: Arc::clone(&entry.action),
            folders: entry.folders.clone(),
            worktree: entry.request.worktree.clone(),
            consent,
        };
        board.advance(
            id,
            State::Running {
                output: String::new(),
            },
        );
        Ok(change)
    }
}

impl Desk {
    /// Starts a request that a person has approved.
    pub(super) fn start_as_shown(self: &Arc<Self>, board: &mut Board, id: &str) -> Result<()> {
        let shown = board.pending_entry(id)?.shown;
        let digest = shown.ok_or_else(|| Error::UnknownRequest(id.to_owned()))?;
        self.start(board, id, Consent::Shown(digest))
    }

    /// Starts a pending request that the policy or a grant covers, and says whether it did.
    pub(super) fn start_if_permitted(
        self: &Arc<Self>,
        board: &mut Board,
        id: &str,
        policy: Policy,
    ) -> bool {
        let granted = |board: &Board| board.pending_entry(id).is_ok_and(|it| board.is_granted(it));
        let consent = match policy {
            Policy::Allow => Consent::Anything,
            Policy::Ask if granted(board) => Consent::NonDestructive,
            Policy::Ask | Policy::Off => return false,
        };
        self.start(board, id, consent).is_ok()
    }

    /// The change gets a thread of its own, so it finishes whoever leaves meanwhile.
    fn start(self: &Arc<Self>, board: &mut Board, id: &str, consent: Consent) -> Result<()> {
        let change = ApprovedChange::take(board, id, consent)?;
        let desk = Arc::clone(self);
        let spawned = std::thread::Builder::new().spawn(move || {
            let id = change.id.clone();
            let ending = contained(|| desk.execute(change)).unwrap_or_else(failed);
            desk.board().advance(&id, ending);
        });
        if spawned.is_err() {
            board.advance(id, failed(Error::TooManyRequests));
        }
        Ok(())
    }

    fn execute(&self, change: ApprovedChange) -> Result<State> {
        self.wait_for_turn(&change)?;
        let opened = change
            .folders
            .open(&self.options.engine, &change.worktree)?;
        let (lock, repo, planned) = plan_under_lock(&opened, &change.action)?;
        // Its turn may have been long in coming.
        if self.policy(&Scope::of(repo.location()))? == Policy::Off {
            return Ok(State::ChangesOff);
        }
        let plan = match planned {
            Ok(plan) if change.consent.covers(&plan) => plan,
            Err(error) if !matches!(change.consent, Consent::Shown(_)) => return Err(error),
            // What could be planned when it was shown and cannot now has changed too.
            _ => return Ok(State::Stale),
        };
        let label = Label {
            action: change.action.name().to_owned(),
            agent: change.agent,
        };
        let started = Instant::now();
        let copy = repo.take_copy(&lock, plan.footprint(), label)?;
        self.board()
            .note_copy(&change.id, plan.preview(), copy.id(), started.elapsed());
        let mut printed = Vec::new();
        let outcome = repo.apply(plan, copy, &self.options.git, &mut |bytes| {
            printed.extend_from_slice(bytes);
            printed.drain(..printed.len().saturating_sub(OUTPUT_BYTES));
            if let Some(Entry { request, .. }) = self.board().entry(&change.id) {
                let output = String::from_utf8_lossy(&printed).into_owned();
                request.state = State::Running { output };
            }
        })?;
        Ok(State::Done {
            outcome: Box::new(outcome),
        })
    }

    /// The changes of one worktree run in the order of their approval, which a file lock would not
    /// keep. Each one that finishes renews the patience of those behind it.
    fn wait_for_turn(&self, change: &ApprovedChange) -> Result<()> {
        let first = |board: &Board| {
            let mut running = board.open.iter().filter(|entry| !entry.is_pending());
            let here = running.find(|entry| entry.request.worktree == change.worktree);
            here.map(|entry| entry.request.id.clone())
        };
        let mut board = self.board();
        while let Some(ahead) = first(&board).filter(|id| *id != change.id) {
            let still_runs = |board: &mut Board| board.entry(&ahead).is_some();
            if (self
                .changed
                .wait_while_for(&mut board, still_runs, TURN_PATIENCE))
            .timed_out()
            {
                return Err(Error::WorktreeBusy);
            }
        }
        Ok(())
    }
}

/// Only a plan says whether it needs the stash too, so the first lock may prove too narrow.
fn plan_under_lock(opened: &Repo, action: &Action) -> Result<(Lock, Repo, Result<Plan>)> {
    let mut scope = match action {
        Action::Stash(_) => LockScope::WorktreeAndStash,
        _ => LockScope::Worktree,
    };
    loop {
        let lock = opened.lock(scope)?;
        let repo = opened.reopen()?;
        match repo.plan(action) {
            Ok(plan) if scope == LockScope::Worktree && plan.lock_scope() != scope => {
                scope = plan.lock_scope()
            }
            planned => return Ok((lock, repo, planned.map_err(Error::from))),
        }
    }
}

fn failed(error: Error) -> State {
    State::Failed {
        error: error.into(),
    }
}
