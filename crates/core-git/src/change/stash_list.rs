//! The stash list that all worktrees share, and which of them made each entry.
//!
//! An entry that was saved here is noted in its worktree's git folder. For any other, git records
//! only a branch, a commit and a time, so the reflog of each worktree's `HEAD` is asked who was there.

use std::path::Path;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};

use super::{ChangeError, Result, private_folder};
use crate::branch_use::rebased_branch;
use crate::refs::{LogEntry, short_name};
use crate::state_folder::StateFolder;
use crate::{Location, Repo};

/// Lists the entries that a worktree has saved, one id a line.
const CLAIMS_FILE: &str = "stashes";
/// How long after making its commit `git stash` may still be resetting the worktree.
const RESET_SECONDS: i64 = 2;

/// Where a worktree stands.
#[derive(Clone, PartialEq)]
struct Position {
    /// The short name; `None` if detached.
    branch: Option<BString>,
    commit: Option<ObjectId>,
}

/// A worktree that may have made an entry.
struct Witness {
    is_current: bool,
    claims: Vec<ObjectId>,
    now: Position,
    /// Newest first.
    moves: Vec<Move>,
}

/// One line of the reflog of `HEAD`.
struct Move {
    seconds: i64,
    from: Position,
    to: Position,
    /// Whether it is the kind of reset that ends a `git stash`.
    is_reset: bool,
}

impl Repo {
    /// The entries, newest first, so that each one's position is its number.
    pub(super) fn stash_list(&self) -> Result<Vec<ObjectId>> {
        let log = self.refs().log("refs/stash".into())?;
        Ok(log.iter().rev().map(|entry| entry.new).collect())
    }

    /// The entry that an id, or a name such as `stash@{1}`, stands for.
    pub(super) fn stash_entry(&self, name: &str) -> Result<ObjectId> {
        match self.resolve_commit(name) {
            Ok(id) if self.stash_list()?.contains(&id) => Ok(id),
            Ok(_) | Err(crate::Error::UnknownRevision { .. }) => Err(ChangeError::refused(
                "unknown_stash",
                format!("{name:?} is not in the stash list"),
                "Give the id that saving returned, or leave it out for this worktree's newest.",
            )),
            Err(error) => Err(error.into()),
        }
    }

    /// The newest entry that was made in this worktree.
    pub(super) fn newest_own_stash(&self) -> Result<ObjectId> {
        let witnesses = self.witnesses()?;
        for id in self.stash_list()? {
            let makers = self.possible_makers(id, &witnesses)?;
            match makers.as_slice() {
                [only] if only.is_current => return Ok(id),
                several if several.iter().any(|maker| maker.is_current) => {
                    return Err(ChangeError::refused(
                        "ambiguous_stash",
                        format!("the stash entry {id} may be this worktree's or another's"),
                        "Look at that commit, and pass the id of the right entry as `stash`.",
                    ));
                }
                _ => {}
            }
        }
        Err(ChangeError::refused(
            "nothing_to_do",
            "this worktree has no stash entry",
            "To take another worktree's entry, pass its id as `stash`.",
        ))
    }

    /// Finds the entry that was just saved on `head`, and notes that it is this worktree's.
    pub(super) fn claim_stash(
        &self,
        head: ObjectId,
        earlier: &[ObjectId],
        began: i64,
    ) -> Result<Option<ObjectId>> {
        let list = self.stash_list()?;
        // Saving the same edits twice in a second gives the same commit.
        let is_new = |id: &&ObjectId| {
            self.objects.commit(**id).is_ok_and(|stash| {
                stash.parents.first() == Some(&head)
                    && (!earlier.contains(id) || stash.committer().seconds >= began)
            })
        };
        let Some(&id) = list.iter().find(is_new) else {
            return Ok(None);
        };
        let mut claims = claims_in(&self.location.git_dir);
        claims.retain(|claim| list.contains(claim));
        claims.push(id);
        let lines: String = claims.iter().map(|id| format!("{id}\n")).collect();
        let file = private_folder(&self.location.git_dir)?.join(CLAIMS_FILE);
        std::fs::write(&file, lines).map_err(ChangeError::writing(&file))?;
        Ok(Some(id))
    }

    fn witnesses(&self) -> Result<Vec<Witness>> {
        let mut witnesses = Vec::new();
        for worktree in self.worktrees()?.into_iter().filter(|at| !at.bare) {
            let location = Location {
                root: Some(worktree.path),
                git_dir: worktree.git_dir,
                common_dir: self.location.common_dir.clone(),
            };
            let refs = self.refs_at(&location);
            let head = refs.head()?;
            let now = Position {
                branch: head.branch.map(|name| short_name(&name).to_owned()),
                commit: head.id,
            };
            let rebasing = rebased_branch(&StateFolder::new(&location.git_dir)).map(BString::from);
            witnesses.push(Witness {
                is_current: worktree.current,
                claims: claims_in(&location.git_dir),
                moves: retrace(&refs.log("HEAD".into())?, now.clone(), rebasing),
                now,
            });
        }
        Ok(witnesses)
    }

    /// Those that the strongest evidence at hand points to.
    fn possible_makers<'a>(&self, id: ObjectId, all: &'a [Witness]) -> Result<Vec<&'a Witness>> {
        let stash = self.objects.commit(id)?;
        let time = stash.committer().seconds;
        let made_at = Position {
            branch: stashed_on(&stash.subject()),
            commit: stash.parents.first().copied(),
        };
        let was_there = |witness: &Witness| witness.positions_at(time).contains(&&made_at);
        let evidence: [&dyn Fn(&Witness) -> bool; 5] = [
            &|witness| witness.claims.contains(&id),
            &|witness| witness.was_reset(&made_at, time),
            &was_there,
            // The rest is for a log that has expired.
            &|witness| made_at.branch.is_some() && witness.now.branch == made_at.branch,
            &|witness| all.len() == 1 && witness.moves.iter().all(|at| at.seconds > time),
        ];
        let mut found = (evidence.iter()).map(|points_to| {
            all.iter()
                .filter(|witness| points_to(witness))
                .collect::<Vec<_>>()
        });
        Ok(found.find(|makers| !makers.is_empty()).unwrap_or_default())
    }
}

impl Witness {
    /// Everywhere it stood during that second.
    fn positions_at(&self, time: i64) -> Vec<&Position> {
        let since = self.moves.iter().take_while(|at| at.seconds >= time);
        let at_first = since.clone().last().map_or(&self.now, |at| &at.from);
        let during = since.filter(|at| at.seconds == time).map(|at| &at.to);
        during.chain([at_first]).collect()
    }

    fn was_reset(&self, position: &Position, time: i64) -> bool {
        let soon = time..=time + RESET_SECONDS;
        (self.moves.iter())
            .any(|at| at.is_reset && at.to == *position && soon.contains(&at.seconds))
    }
}

/// Works out a worktree's earlier positions by undoing its log from the end. `rebasing` is the
/// branch that an unfinished rebase has left.
fn retrace(log: &[LogEntry], mut position: Position, mut rebasing: Option<BString>) -> Vec<Move> {
    let undo = |entry: &LogEntry| {
        let (to, message) = (position.clone(), &entry.message);
        let name_after = |start: &str| message.strip_prefix(start.as_bytes())?.fields().next();
        let action = message.split_once_str(": ").unwrap_or_default().0;
        position.commit = Some(entry.old).filter(|id| !id.is_null());
        if let Some(name) = name_after("checkout: moving from ") {
            position.branch = (name != entry.old.to_string().as_bytes()).then(|| name.into());
        } else if let Some(name) = name_after("Branch: renamed refs/heads/") {
            position.branch = Some(name.into());
        } else if action.ends_with(b"(finish)") || action.ends_with(b"(abort)") {
            rebasing = position.branch.take();
        } else if action.ends_with(b"(start)") {
            position.branch = rebasing.take();
        }
        Move {
            seconds: entry.seconds,
            from: position.clone(),
            to,
            is_reset: message == "reset: moving to HEAD",
        }
    };
    log.iter().rev().map(undo).collect()
}

fn claims_in(git_dir: &Path) -> Vec<ObjectId> {
    let folder = StateFolder::new(git_dir).folder(super::lock::PRIVATE_FOLDER);
    folder
        .map(|folder| folder.ids(CLAIMS_FILE))
        .unwrap_or_default()
}

/// The branch in a subject such as `WIP on main: ...`; `None` for a detached `HEAD`.
pub(crate) fn stashed_on(subject: &[u8]) -> Option<BString> {
    let rest = (subject.strip_prefix(b"WIP on ")).or_else(|| subject.strip_prefix(b"On "))?;
    let (name, _) = rest.split_once_str(":")?;
    (name != b"(no branch)").then(|| name.into())
}
