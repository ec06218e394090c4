//! Saving and bringing back `HEAD` and other refs.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::bstr::BString;
use serde::{Deserialize, Serialize};

use super::Result;
use super::manifest::{Bytes, Id};
use super::plumbing::{Plumbing, REASON};
use crate::branch_use::branches_being_rebased;
use crate::refs::short_name;
use crate::{Repo, printed_folder};

/// Refs by their full names. `None` stands for one that does not exist.
pub(super) type RefValues = BTreeMap<Bytes, Option<Id>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedRefs {
    /// What `HEAD` points to; `None` if detached. It is among `values`.
    pub branch: Option<Bytes>,
    pub head: Option<Id>,
    pub values: RefValues,
}

impl SavedRefs {
    /// Saves `names`, and the branches that this worktree is working on.
    pub fn take(repo: &Repo, names: impl IntoIterator<Item = BString>) -> Result<Self> {
        let head = repo.refs().head()?;
        let rebased = branches_being_rebased(&repo.location.git_dir);
        let names = names.into_iter().chain(head.branch.clone()).chain(rebased);
        Ok(Self {
            values: read_values(repo, names)?,
            branch: head.branch.map(Bytes),
            head: head.id.map(Id),
        })
    }

    pub fn tips(&self) -> impl Iterator<Item = ObjectId> {
        (self.values.values().chain([&self.head]).flatten()).map(|id| id.0)
    }

    /// What can be brought back without moving a branch under another worktree, and a note for
    /// each difference.
    pub fn sparing_other_worktrees(&self, repo: &Repo) -> Result<(Self, Vec<String>)> {
        let (mut spared, mut notes) = (self.clone(), Vec::new());
        let own = repo.refs().head()?.branch;
        for worktree in repo.worktrees()?.iter().filter(|other| !other.current) {
            let checked_out = worktree
                .branch
                .iter()
                .map(|name| format!("refs/heads/{name}"));
            let rebased = branches_being_rebased(&worktree.git_dir);
            for name in checked_out.map(BString::from).chain(rebased) {
                let Some(saved) = spared.values.remove(name.as_slice()) else {
                    continue;
                };
                let has_moved = repo.refs().find(&name)?.map(Id) != saved;
                let (short, place) = (short_name(&name), printed_folder(&worktree.path));
                if has_moved {
                    notes.push(format!("{short} was not moved: it is in use in {place}"));
                }
                let was_head = self.branch.as_ref().is_some_and(|it| it.0 == name);
                if was_head && self.head.is_some() && (has_moved || own.as_ref() != Some(&name)) {
                    spared.branch = None;
                    notes.push(format!("HEAD is detached: {short} is in use in {place}"));
                }
            }
        }
        Ok((spared, notes))
    }

    /// `now` must cover the same refs. If one has moved since, git refuses.
    pub fn restore(&self, now: &Self, git: &Plumbing<'_>) -> Result<()> {
        write_values(&self.values, &now.values, git)?;
        let reason = REASON.as_bytes();
        match (&self.branch, self.head) {
            (Some(branch), _) if self.branch != now.branch => {
                git.run(&[b"symbolic-ref", b"-m", reason, b"HEAD", &branch.0])
            }
            (None, Some(id)) if now.branch.is_some() || now.head != self.head => {
                let id = String::from(id).into_bytes();
                git.run(&[b"update-ref", b"--no-deref", b"-m", reason, b"HEAD", &id])
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn read_values(repo: &Repo, names: impl Iterator<Item = BString>) -> Result<RefValues> {
    let refs = repo.refs();
    let read = |name: BString| Ok((Bytes::of(&name), refs.find(name)?.map(Id)));
    names.map(read).collect()
}

pub(super) fn write_values(wanted: &RefValues, now: &RefValues, git: &Plumbing<'_>) -> Result<()> {
    let (mut deletions, mut updates) = (Vec::new(), Vec::new());
    let hex = |id: Option<Id>| {
        id.map_or(git.repo.config.hash.null(), |id| id.0)
            .to_string()
    };
    for (name, &new) in wanted {
        let old = now.get(name).copied().flatten();
        if new != old {
            let commands = match new {
                Some(_) => &mut updates,
                None => &mut deletions,
            };
            let values = format!("\0{}\0{}\0", hex(new), hex(old));
            commands.extend([b"update ", name.0.as_slice(), values.as_bytes()].concat());
        }
    }
    let reason = REASON.as_bytes();
    let args: [&[u8]; _] = [
        b"update-ref",
        b"--no-deref",
        b"-m",
        reason,
        b"-z",
        b"--stdin",
    ];
    // One transaction cannot replace `a/b` with `a`.
    git.feed(&args, &deletions)?;
    git.feed(&args, &updates)
}

/// What the branches, tags and remote-tracking refs point to, but for those that may `move`.
pub(super) fn anchors(repo: &Repo, may_move: impl Fn(&[u8]) -> bool) -> Result<Vec<ObjectId>> {
    let all = repo.refs().all()?;
    let lasting = all.iter().filter(|it| {
        !it.symbolic && short_name(&it.name).len() < it.name.len() && !may_move(&it.name)
    });
    Ok(lasting.map(|it| it.id).collect())
}
