//! What becomes of each request: refused, held for a person, or started.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gitward_core_git::change::Preview;
use gitward_core_git::{Cancel, Repo};
use jiff::Timestamp;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::AppOptions;
use super::board::{Asker, Board, Caller, Entry, Grant};
use super::excerpt::{clipped, for_showing};
use crate::policy::RunPolicy;
use crate::proposal::Folders;
use crate::{Error, Policy, Progress, Proposal, Records, Request, Result, Scope, State};

const ID_BYTES: usize = 5;
const LONGEST_AGENT: usize = 100;
const LONGEST_REASON: usize = 4000;

pub(super) struct Desk {
    pub records: Arc<Records>,
    pub options: AppOptions,
    pub changed: Arc<Condvar>,
    run_policy: Option<RunPolicy>,
    board: Mutex<Board>,
}

/// A call that may wait for a request.
pub(super) struct Waiter<'a> {
    pub caller: Caller,
    /// `None` waits for as long as it takes.
    pub until: Option<Instant>,
    pub cancel: &'a Cancel,
}

impl Desk {
    pub fn new(records: Records, options: AppOptions) -> Result<Self> {
        let (records, changed) = (Arc::new(records), Arc::default());
        Ok(Self {
            run_policy: (options.policy.map(|it| records.begin_run(it))).transpose()?,
            board: Mutex::new(Board::new(Arc::clone(&records), Arc::clone(&changed))),
            records,
            options,
            changed,
        })
    }

    /// The board, with nothing on it that is overdue.
    pub fn board(&self) -> MutexGuard<'_, Board> {
        let mut board = self.board.lock();
        board.expire();
        board
    }

    pub fn policy(&self, scope: &Scope) -> Result<Policy> {
        self.records.policy_in_run(scope, self.run_policy)
    }

    pub fn pending(&self) -> Vec<Request> {
        let board = self.board();
        let waiting = board.open.iter().filter(|entry| entry.is_pending());
        waiting.map(|entry| entry.request.clone()).collect()
    }

    /// Takes a proposal in, and waits for it.
    pub fn ask(self: &Arc<Self>, proposal: Proposal, waiter: &Waiter<'_>) -> Result<Progress> {
        let repo = (proposal.folders).open(&self.options.engine, Path::new(&proposal.root))?;
        let repo = repo.with_cancel(waiter.cancel.clone());
        let mut entry = self.draft(proposal, &repo, waiter.caller)?;
        let policy = self.policy(&entry.scope)?;
        // What nobody will see is planned only once, under the lock.
        if policy == Policy::Ask {
            let plan = repo.plan(&entry.action)?;
            entry.shown = Some(plan.digest());
            entry.request.preview = for_showing(plan.preview());
        }
        drop(repo);
        let id = self.admit(entry, policy, waiter.cancel)?;
        let progress = self.wait(&id, waiter)?;
        self.board().mark_answered(&id, waiter.caller);
        match progress.state {
            State::Interrupted { .. } => Err(Error::NotRunning),
            _ => Ok(progress),
        }
    }

    fn draft(&self, proposal: Proposal, repo: &Repo, caller: Caller) -> Result<Entry> {
        let now = Timestamp::now();
        let action = proposal.action.name();
        let request = Request {
            id: gitward_store::random_hex(ID_BYTES)?,
            state: State::Pending,
            agent: clipped(&proposal.agent, LONGEST_AGENT),
            action: action.to_owned(),
            repository: repo.main_location().top().to_owned(),
            worktree: proposal.root.into(),
            branch: repo.refs().head()?.branch_name(),
            reason: stated(proposal.reason.as_deref()),
            preview: Preview {
                summary: action.replace('_', " "),
                ..Preview::default()
            },
            backup: None,
            copy_microseconds: None,
            asked_at: now,
            expires_at: after(now, self.options.expire_after),
            updated_at: now,
        };
        Ok(Entry {
            request,
            action: Arc::new(proposal.action),
            folders: proposal.folders,
            scope: Scope::of(repo.location()),
            shown: None,
            origin: caller.connection,
            askers: vec![Asker {
                caller,
                answered: false,
            }],
        })
    }

    /// Puts `entry` on the board, unless the same change is there, and gives the id to follow.
    fn admit(self: &Arc<Self>, entry: Entry, policy: Policy, cancel: &Cancel) -> Result<String> {
        let mut board = self.board();
        if board.closing {
            return Err(Error::NotRunning);
        }
        if cancel.is_cancelled() {
            return Err(gitward_core_git::Error::Cancelled.into());
        }
        // Planning takes time, in which the policy may have changed.
        let policy = match policy {
            Policy::Ask => self.policy(&entry.scope)?,
            settled => settled,
        };
        // A client that has gone wants only what needs no person.
        if policy == Policy::Ask && board.departed.contains(&entry.origin) {
            return Err(gitward_core_git::Error::Cancelled.into());
        }
        let same = |open: &&mut Entry| entry.shown.is_some() && open.shown == entry.shown;
        if let Some(open) = board.open.iter_mut().find(same) {
            open.askers.extend(entry.askers);
            let id = open.request.id.clone();
            self.settle(&mut board, &id, policy);
            return Ok(id);
        }
        // The same action with another digest means that the earlier preview is out of date.
        board.end_pending(&State::Stale, |open| {
            open.request.worktree == entry.request.worktree && open.action == entry.action
        });
        let id = entry.request.id.clone();
        board.add(entry)?;
        if !self.settle(&mut board, &id, policy) {
            board.announce(&id);
        }
        Ok(id)
    }

    /// Declines or starts a pending request that needs no person, and says whether it did.
    fn settle(self: &Arc<Self>, board: &mut Board, id: &str, policy: Policy) -> bool {
        if policy == Policy::Off && board.pending_entry(id).is_ok() {
            board.advance(id, State::ChangesOff);
            return true;
        }
        self.start_if_permitted(board, id, policy)
    }

    fn settle_all(self: &Arc<Self>, board: &mut Board) -> Result<()> {
        for id in board.pending_ids(|_| true) {
            let policy = self.policy(&board.pending_entry(&id)?.scope)?;
            self.settle(board, &id, policy);
        }
        Ok(())
    }

    pub fn apply_policy(self: &Arc<Self>) -> Result<()> {
        let mut board = self.board();
        board.grants.clear();
        self.settle_all(&mut board)
    }

    /// With `grant`, the connection needs no approval for that long.
    pub fn approve(self: &Arc<Self>, id: &str, grant: Option<Duration>) -> Result<()> {
        let mut board = self.board();
        let entry = board.pending_entry(id)?;
        if self.policy(&entry.scope)? == Policy::Off {
            board.advance(id, State::ChangesOff);
            return Ok(());
        }
        let grant = grant.map(|length| Grant {
            connection: entry.origin,
            worktree: entry.request.worktree.clone(),
            until: after(Timestamp::now(), length),
        });
        self.start_as_shown(&mut board, id)?;
        if let Some(grant) = grant {
            board.grants.push(grant);
            self.settle_all(&mut board)?;
        }
        Ok(())
    }

    pub fn decline(&self, id: &str, reason: Option<&str>) -> Result<()> {
        let mut board = self.board();
        board.pending_entry(id)?;
        board.advance(
            id,
            State::Declined {
                because: stated(reason),
            },
        );
        Ok(())
    }

    /// Waits for a request, of which nothing is told unless it lies in `folders`.
    pub fn follow(&self, id: &str, folders: &Folders, waiter: &Waiter<'_>) -> Result<Progress> {
        let worktree = self.board().view(id, |request| request.worktree.clone())?;
        (folders.open(&self.options.engine, &worktree))
            .map_err(|_| Error::UnknownRequest(id.to_owned()))?;
        self.wait(id, waiter)
    }

    pub fn wait_for_end(&self, id: &str) -> Result<Request> {
        let mut board = self.board();
        self.changed
            .wait_while(&mut board, |board| board.entry(id).is_some());
        board.find(id)
    }

    /// Returns when the request has ended, the time is up or nobody wants the answer.
    pub fn wait(&self, id: &str, waiter: &Waiter<'_>) -> Result<Progress> {
        let mut board = self.board();
        let goes_on = |board: &mut Board| {
            let departed = board.departed.contains(&waiter.caller.connection);
            !waiter.cancel.is_cancelled()
                && board
                    .entry(id)
                    .is_some_and(|it| !(departed && it.is_pending()))
        };
        match waiter.until {
            Some(until) => drop(self.changed.wait_while_until(&mut board, goes_on, until)),
            None => self.changed.wait_while(&mut board, goes_on),
        }
        board.progress(id)
    }

    /// Expires requests as they fall due, until the app closes.
    pub fn keep_time(&self) {
        let mut board = self.board();
        while !board.closing {
            let waiting = board.open.iter().filter(|entry| entry.is_pending());
            match waiting.map(|entry| entry.request.expires_at).min() {
                Some(due) => {
                    let left = Duration::try_from(due.duration_since(Timestamp::now()));
                    self.changed.wait_for(&mut board, left.unwrap_or_default());
                }
                None => self.changed.wait(&mut board),
            }
            board.expire();
        }
    }

    /// Ends the pending requests, and waits for the running ones.
    pub fn close(&self) {
        let mut board = self.board();
        board.closing = true;
        board.end_pending(&State::Interrupted { begun: false }, |_| true);
        self.changed.notify_all();
        (self.changed).wait_while(&mut board, |board| !board.open.is_empty());
        board.dismiss_subscribers();
    }
}

fn after(time: Timestamp, length: Duration) -> Timestamp {
    time.checked_add(length).unwrap_or(Timestamp::MAX)
}

fn stated(reason: Option<&str>) -> Option<String> {
    let reason = reason.map(str::trim).filter(|reason| !reason.is_empty());
    reason.map(|reason| clipped(reason, LONGEST_REASON))
}
