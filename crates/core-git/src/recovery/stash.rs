//! Saving and bringing back single entries of the stash list, which all worktrees share.

use gix::ObjectId;
use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::Result;
use super::manifest::{Bytes, Id};
use super::operation::SavedOperation;
use super::plumbing::Plumbing;
use super::refs::SavedRefs;
use crate::Repo;
use crate::change::stashed_on;
use crate::refs::short_name;

const STASH: &str = "refs/stash";

/// Empty if the change leaves the stash list alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedStash {
    /// The whole list, oldest first.
    list: Vec<Entry>,
    /// The entries to bring back if they are in `list`, and to drop if not.
    pub covered: Vec<Id>,
    /// Whether the reflog had expired, so that only the ref held the one entry.
    is_unlogged: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    id: Id,
    message: Bytes,
}

impl SavedStash {
    pub fn take(repo: &Repo, covered: Vec<Id>) -> Result<Self> {
        let mut list = logged(repo)?;
        let only = unlogged(repo)?;
        let is_unlogged = only.is_some();
        list.extend(only);
        Ok(Self {
            list,
            covered,
            is_unlogged,
        })
    }

    /// Covers the entry that a change added: the edits on top of `refs`, or the autostash of
    /// `operation`. Plain git may have added others meanwhile.
    pub fn cover_added(
        &mut self,
        after: &Repo,
        refs: &SavedRefs,
        operation: &SavedOperation,
    ) -> Result<()> {
        let branch = refs.branch.as_ref();
        let branch = branch.map(|name| short_name(&name.0).to_owned());
        for Entry { id, .. } in logged(after)?.into_iter().rev() {
            if self.position(id).is_some() {
                continue;
            }
            let commit = after.objects.commit(id.0)?;
            let is_on_head = commit.parents.first().copied().map(Id) == refs.head;
            let is_autostash = operation.tips().any(|(tip, _)| tip == id.0);
            if is_autostash || (is_on_head && stashed_on(&commit.subject()) == branch) {
                self.covered.push(id);
                break;
            }
        }
        Ok(())
    }

    /// The covered entries, and the newest: all that is left of the list once reflogs expire.
    pub fn tips(&self) -> impl Iterator<Item = (ObjectId, bool)> {
        let listed = (self.covered.iter()).filter(|id| self.position(**id).is_some());
        let newest = self.list.last().map(|entry| (entry.id.0, false));
        listed.map(|id| (id.0, true)).chain(newest)
    }

    /// The messages of the entries that a restore would drop from `now`.
    pub fn dropped_from<'a>(&self, now: &'a Self) -> impl Iterator<Item = (Id, &'a Bytes)> {
        let goes = |id| self.covered.contains(&id) && self.position(id).is_none();
        let dropped = now.list.iter().filter(move |entry| goes(entry.id));
        dropped.map(|entry| (entry.id, &entry.message))
    }

    pub fn restore(&self, git: &Plumbing<'_>) -> Result<()> {
        for &id in &self.covered {
            match self.position(id) {
                Some(position) => self.bring_back(position, git)?,
                None => self.remove(id, git)?,
            }
        }
        Ok(())
    }

    fn position(&self, id: Id) -> Option<usize> {
        self.list.iter().position(|entry| entry.id == id)
    }

    fn remove(&self, id: Id, git: &Plumbing<'_>) -> Result<()> {
        let has_expired = unlogged(git.repo)?.is_some_and(|only| only.id == id);
        match logged(git.repo)?.iter().rev().position(|it| it.id == id) {
            Some(depth) => drop_at(depth, git)?,
            None if has_expired => clear(id, git)?,
            None => return Ok(()),
        }
        // The ref went with this entry, and no reflog remembers the one before.
        let exists = |entry: &&Entry| git.repo.objects.header(entry.id.0).is_ok();
        match self.list.last().filter(exists) {
            Some(older) if self.is_unlogged && git.repo.refs().find(STASH)?.is_none() => {
                let older = String::from(older.id);
                git.run(&[b"update-ref", STASH.as_bytes(), older.as_bytes(), b""])
            }
            Some(older) if has_expired => push(older, git),
            _ => Ok(()),
        }
    }

    /// git can only add at the top. So the newer entries are added again above this one before
    /// their first places are dropped, and none is ever missing from the list.
    fn bring_back(&self, position: usize, git: &Plumbing<'_>) -> Result<()> {
        let (older, entry) = (&self.list[..position], &self.list[position]);
        if let Some(only) = unlogged(git.repo)? {
            clear(only.id, git)?;
            push(&only, git)?;
        }
        let before = logged(git.repo)?;
        if before.iter().any(|listed| listed.id == entry.id) {
            return Ok(());
        }
        // A drop that was killed can leave the ref on an entry that is no longer listed, and git
        // logs no update that moves nothing.
        if let Some(top) = before.last()
            && git.repo.refs().find(STASH)? == Some(entry.id.0)
        {
            push(top, git)?;
            drop_at(0, git)?;
        }
        let is_older = |listed: &Entry| older.iter().any(|old| old.id == listed.id);
        let place = before.iter().rposition(is_older).map_or(0, |last| last + 1);
        let newer = &before[place..];
        (std::iter::once(entry).chain(newer)).try_for_each(|entry| push(entry, git))?;
        for moved in newer {
            let list = logged(git.repo)?;
            if list.get(place) == Some(moved) && list[place + 1..].contains(moved) {
                drop_at(list.len() - 1 - place, git)?;
            }
        }
        Ok(())
    }
}

fn logged(repo: &Repo) -> Result<Vec<Entry>> {
    let lines = repo.refs().log(STASH.into())?.into_iter();
    let entries = lines.filter(|line| !line.new.is_null()).map(|line| Entry {
        id: Id(line.new),
        message: Bytes(line.message),
    });
    Ok(entries.collect())
}

/// The entry that the ref still points to after its whole reflog has expired.
fn unlogged(repo: &Repo) -> Result<Option<Entry>> {
    match repo.refs().find(STASH)? {
        Some(id) if logged(repo)?.is_empty() => Ok(Some(Entry {
            id: Id(id),
            message: Bytes::of(repo.objects.commit(id)?.subject()),
        })),
        _ => Ok(None),
    }
}

/// The new line gets the name and date that `git stash` gave the first.
fn push(entry: &Entry, git: &Plumbing<'_>) -> Result<()> {
    let commit = git.repo.objects.commit(entry.id.0)?;
    let (maker, id) = (commit.committer(), String::from(entry.id));
    let command = git.command(&[b"update-ref", b"--create-reflog", b"-m", &entry.message.0])?;
    let command = (command.args([STASH, &id]))
        .env("GIT_COMMITTER_NAME", maker.name.to_os_str_lossy())
        .env("GIT_COMMITTER_EMAIL", maker.email.to_os_str_lossy())
        .env("GIT_COMMITTER_DATE", maker.iso_date());
    git.finish(command, None)
}

fn drop_at(depth: usize, git: &Plumbing<'_>) -> Result<()> {
    let entry = format!("stash@{{{depth}}}");
    git.run(&[b"stash", b"drop", b"--quiet", entry.as_bytes()])
}

fn clear(newest: Id, git: &Plumbing<'_>) -> Result<()> {
    let newest = String::from(newest);
    git.run(&[b"update-ref", b"-d", STASH.as_bytes(), newest.as_bytes()])
}
