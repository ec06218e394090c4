//! The open requests. Every change of state passes through here, and so reaches the history, the
//! subscribers and whoever waits.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use gitward_core_git::change::{Action, Digest, Preview};
use jiff::Timestamp;
use parking_lot::Condvar;

use super::excerpt::outline;
use crate::proposal::Folders;
use crate::{Error, MOST_OPEN_REQUESTS, Progress, Records, Request, Result, Scope, State};

/// One call on one connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Caller {
    pub connection: u64,
    pub call: u64,
}

/// Someone who wants a request.
pub(super) struct Asker {
    pub caller: Caller,
    /// Whether their call has already returned.
    pub answered: bool,
}

/// An open request, with what it takes to carry it out.
pub(super) struct Entry {
    pub request: Request,
    pub action: Arc<Action>,
    pub folders: Folders,
    pub scope: Scope,
    /// Of the plan behind the preview. There is none if the policy spared it the wait.
    pub shown: Option<Digest>,
    /// The connection of the agent that the request names.
    pub origin: u64,
    pub askers: Vec<Asker>,
}

/// A person's leave for one connection to change one worktree, destroying nothing.
pub(super) struct Grant {
    pub connection: u64,
    pub worktree: PathBuf,
    pub until: Timestamp,
}

pub(super) struct Board {
    /// The pending ones are in the order of asking, and the running ones in that of starting.
    pub open: Vec<Entry>,
    pub grants: Vec<Grant>,
    /// The connections that are still open, but whose clients have gone.
    pub departed: HashSet<u64>,
    pub closing: bool,
    /// The latest to end, so that an answer never depends on a database that may be full.
    ended: VecDeque<Request>,
    /// `None` once the app has shut down.
    subscribers: Option<Vec<Sender<Request>>>,
    records: Arc<Records>,
    changed: Arc<Condvar>,
}

impl Entry {
    pub fn is_pending(&self) -> bool {
        self.request.state == State::Pending
    }
}

impl Board {
    pub fn new(records: Arc<Records>, changed: Arc<Condvar>) -> Self {
        Self {
            open: Vec::new(),
            grants: Vec::new(),
            departed: HashSet::new(),
            closing: false,
            ended: VecDeque::new(),
            subscribers: Some(Vec::new()),
            records,
            changed,
        }
    }

    pub fn entry(&mut self, id: &str) -> Option<&mut Entry> {
        self.open.iter_mut().find(|entry| entry.request.id == id)
    }

    /// The entry that a person may still decide on.
    pub fn pending_entry(&self, id: &str) -> Result<&Entry> {
        let waiting = (self.open.iter()).find(|entry| entry.request.id == id && entry.is_pending());
        match waiting {
            Some(entry) => Ok(entry),
            None => Err(Error::NotPending {
                id: id.to_owned(),
                state: self.progress(id)?.state.name(),
            }),
        }
    }

    pub fn pending_ids(&self, test: impl Fn(&Entry) -> bool) -> Vec<String> {
        let chosen = self.open.iter().filter(|it| it.is_pending() && test(it));
        chosen.map(|entry| entry.request.id.clone()).collect()
    }

    pub fn find(&self, id: &str) -> Result<Request> {
        self.view(id, Request::clone)
    }

    pub fn progress(&self, id: &str) -> Result<Progress> {
        self.view(id, Request::progress)
    }

    pub fn view<T>(&self, id: &str, read: impl Fn(&Request) -> T) -> Result<T> {
        let mut held = self.open.iter().map(|it| &it.request).chain(&self.ended);
        if let Some(request) = held.find(|request| request.id == id) {
            return Ok(read(request));
        }
        let stored = self.records.find(id)?;
        (stored.as_ref().map(read)).ok_or_else(|| Error::UnknownRequest(id.to_owned()))
    }

    /// Takes a request in, still unannounced. One that cannot be recorded is refused.
    pub fn add(&mut self, entry: Entry) -> Result<()> {
        if self.open.len() >= MOST_OPEN_REQUESTS {
            return Err(Error::TooManyRequests);
        }
        self.records.save(&for_history(&entry.request))?;
        self.open.push(entry);
        Ok(())
    }

    /// Tells everyone of a request that is left to wait.
    pub fn announce(&mut self, id: &str) {
        if let Ok(request) = self.find(id) {
            self.publish(&request);
        }
    }

    /// Moves an open request on, to running or to its end.
    pub fn advance(&mut self, id: &str, state: State) {
        let Some(place) = self.open.iter().position(|entry| entry.request.id == id) else {
            return;
        };
        let mut entry = self.open.remove(place);
        entry.request = Request {
            state,
            updated_at: Timestamp::now(),
            ..for_history(&entry.request)
        };
        self.record(&entry.request);
        self.publish(&entry.request);
        if entry.request.state.is_open() {
            self.open.push(entry);
        } else {
            self.ended.truncate(MOST_OPEN_REQUESTS);
            self.ended.push_front(entry.request);
        }
    }

    /// Notes what a running request turned out to do, and the copy that undoes it.
    pub fn note_copy(&mut self, id: &str, preview: &Preview, backup: &str, took: Duration) {
        if let Some(Entry { request, .. }) = self.entry(id) {
            request.preview = outline(preview);
            request.backup = Some(backup.to_owned());
            request.copy_microseconds = took.as_micros().try_into().ok();
            let request = request.clone();
            self.record(&request);
        }
    }

    pub fn end_pending(&mut self, state: &State, test: impl Fn(&Entry) -> bool) {
        for id in self.pending_ids(test) {
            self.advance(&id, state.clone());
        }
    }

    /// Goes by the calendar, since timers stand still while a computer sleeps.
    pub fn expire(&mut self) {
        let now = Timestamp::now();
        self.grants.retain(|grant| grant.until > now);
        self.end_pending(&State::Expired, |entry| entry.request.expires_at <= now);
    }

    pub fn is_granted(&self, entry: &Entry) -> bool {
        let asked_by =
            |connection| (entry.askers.iter()).any(|it| it.caller.connection == connection);
        !entry.request.preview.destructive
            && (self.grants.iter())
                .any(|it| it.worktree == entry.request.worktree && asked_by(it.connection))
    }

    /// Cancelling a call also takes back its connection's earlier calls for the same request.
    pub fn cancel(&mut self, caller: Caller) {
        for Entry { askers, .. } in &mut self.open {
            remove_with_earlier(askers, caller);
        }
        self.withdraw_unwanted();
    }

    /// Notes that a call has returned. However often a connection asks again, it is listed once.
    pub fn mark_answered(&mut self, id: &str, caller: Caller) {
        if let Some(Entry { askers, .. }) = self.entry(id)
            && remove_with_earlier(askers, caller)
        {
            askers.push(Asker {
                caller,
                answered: true,
            });
        }
    }

    pub fn depart(&mut self, connection: u64) {
        self.departed.insert(connection);
        self.grants.retain(|grant| grant.connection != connection);
        for Entry { askers, .. } in &mut self.open {
            askers.retain(|asker| asker.caller.connection != connection);
        }
        self.withdraw_unwanted();
    }

    fn withdraw_unwanted(&mut self) {
        self.end_pending(&State::Withdrawn, |entry| entry.askers.is_empty());
        // The calls that were given up stop waiting, even if their request goes on.
        self.changed.notify_all();
    }

    pub fn subscribe(&mut self) -> Receiver<Request> {
        let (sender, receiver) = mpsc::channel();
        for entry in &self.open {
            let _ = sender.send(entry.request.clone());
        }
        if let Some(subscribers) = &mut self.subscribers {
            subscribers.push(sender);
        }
        receiver
    }

    pub fn dismiss_subscribers(&mut self) {
        self.subscribers = None;
    }

    fn publish(&mut self, request: &Request) {
        if let Some(subscribers) = &mut self.subscribers {
            subscribers.retain(|subscriber| subscriber.send(request.clone()).is_ok());
        }
        self.changed.notify_all();
    }

    /// What has happened cannot be refused. At worst the history shows it as interrupted.
    fn record(&self, request: &Request) {
        let _ = self.records.save(request);
    }
}

/// If `caller` is among `askers`, removes it and its connection's answered calls.
fn remove_with_earlier(askers: &mut Vec<Asker>, caller: Caller) -> bool {
    let found = askers.iter().any(|asker| asker.caller == caller);
    if found {
        let earlier = |it: &Asker| it.answered && it.caller.connection == caller.connection;
        askers.retain(|asker| asker.caller != caller && !earlier(asker));
    }
    found
}

fn for_history(request: &Request) -> Request {
    Request {
        preview: outline(&request.preview),
        ..request.clone()
    }
}
