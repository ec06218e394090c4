//! Saying whose work "ours" and "theirs" are, which git's commands use in opposite ways.

use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::Unmerged;
use crate::refs::short_name;
use crate::{Operation, OperationKind, Repo, Result};

const SHORT_ID: usize = 12;
/// More names for one commit would only distract.
const MOST_NAMES: usize = 3;
/// Older stash entries are not compared with the conflict.
const MOST_STASHES: usize = 100;
/// What git writes after the closing marker when it applies a stash entry.
const STASH_LABEL: &str = "Stashed changes";

/// The two sides of a conflict.
pub(super) struct Sides {
    pub ours: String,
    pub theirs: String,
    /// The commit that both sides changed, and the one that is "theirs", where they are known.
    pub base_and_theirs: Option<(ObjectId, ObjectId)>,
}

/// What is known about how a conflict came about.
pub(super) struct Evidence<'a> {
    pub operation: Option<&'a Operation>,
    pub unmerged: &'a [Unmerged],
    /// What follows the closing marker of the first block.
    pub their_label: Option<&'a str>,
}

impl Repo {
    /// `None` if nothing is being combined.
    pub(super) fn sides(&self, evidence: &Evidence<'_>) -> Result<Option<Sides>> {
        let operation = (evidence.operation).filter(|found| found.kind != OperationKind::Bisect);
        let is_stash = evidence.their_label == Some(STASH_LABEL);
        let Some(operation) = operation.filter(|_| !is_stash) else {
            if evidence.unmerged.is_empty() {
                return Ok(None);
            }
            return self.sides_without_operation(evidence, is_stash).map(Some);
        };
        // A rebase can stop inside a merge, and a paused one lets its user pick a commit.
        let inner = self.single_step()?.filter(|step| step.commit.is_some());
        let step = inner.as_ref().unwrap_or(operation);
        let ours = match operation.kind {
            OperationKind::Rebase => self.rebase_target(operation)?,
            _ => self.checked_out()?,
        };
        Ok(Some(Sides {
            ours,
            theirs: self.incoming(step)?,
            base_and_theirs: parse_id(&step.commit).and_then(|id| self.merged_by(step.kind, id)),
        }))
    }

    fn checked_out(&self) -> Result<String> {
        let head = self.refs().head()?;
        let place = match head.branch_name() {
            Some(branch) => format!("your current branch {branch}"),
            None => "your detached HEAD".to_owned(),
        };
        Ok(match head.id {
            Some(id) => format!("{place}, at {}", self.commit_in_words(id)),
            None => place,
        })
    }

    fn rebase_target(&self, rebase: &Operation) -> Result<String> {
        let Some(onto) = parse_id(&rebase.onto) else {
            return self.checked_out();
        };
        let target = format!("{}, which you are rebasing onto", self.named(onto)?);
        if self.refs().head()?.id == Some(onto) {
            return Ok(target);
        }
        Ok(format!("{target}, plus the commits replayed so far"))
    }

    fn incoming(&self, step: &Operation) -> Result<String> {
        let Some(id) = parse_id(&step.commit) else {
            return Ok(match &step.subject {
                Some(subject) => format!("the patch \"{subject}\", which is being applied"),
                None => "no commit: the operation is paused between steps".to_owned(),
            });
        };
        let commit = self.commit_in_words(id);
        Ok(match (step.kind, &step.branch) {
            (OperationKind::Merge, _) => format!("{}, which is being merged in", self.named(id)?),
            (OperationKind::CherryPick, _) => {
                format!("{}, which is being cherry-picked", self.named(id)?)
            }
            (OperationKind::Revert, _) => {
                format!("the files as they were before {commit}, which is being reverted")
            }
            (_, Some(branch)) => {
                format!("your own {commit} from {branch}, which is being replayed")
            }
            (_, None) => format!("your own {commit}, which is being replayed"),
        })
    }

    /// The base and "theirs" of the merge that an operation performs for the commit `id`.
    fn merged_by(&self, kind: OperationKind, id: ObjectId) -> Option<(ObjectId, ObjectId)> {
        if kind == OperationKind::Merge {
            let head = self.refs().head().ok()?.id?;
            return Some((*self.merge_bases(head, id).ok()?.first()?, id));
        }
        match self.objects.commit(id).ok()?.parents[..] {
            [parent] if kind == OperationKind::Revert => Some((id, parent)),
            [parent] => Some((parent, id)),
            _ => None,
        }
    }

    /// After `stash pop`, `merge --squash`, `cherry-pick --no-commit`, `switch --merge` or
    /// `apply --3way`, which leave conflicts and no operation.
    fn sides_without_operation(&self, evidence: &Evidence<'_>, is_stash: bool) -> Result<Sides> {
        let stash = match evidence.their_label {
            Some(_) if !is_stash => None,
            _ => self.stash_behind(evidence.unmerged)?,
        };
        let theirs = match (&stash, evidence.their_label) {
            (Some((words, _)), _) => format!("your stashed changes, {words}"),
            (_, Some(STASH_LABEL)) => "your stashed changes".to_owned(),
            (_, Some("local")) => "your uncommitted changes from before the switch".to_owned(),
            (_, None | Some("theirs" | "")) => "the changes that were being applied".to_owned(),
            (_, Some(label)) => format!("the changes from {label}"),
        };
        Ok(Sides {
            ours: self.checked_out()?,
            theirs,
            base_and_theirs: stash.map(|(_, commits)| commits),
        })
    }

    /// The newest stash entry that holds a conflicted file's base and "theirs".
    fn stash_behind(&self, files: &[Unmerged]) -> Result<Option<(String, (ObjectId, ObjectId))>> {
        let log = self.refs().log("refs/stash".into())?;
        for (number, entry) in log.iter().rev().take(MOST_STASHES).enumerate() {
            let stashed = self.objects.commit(entry.new)?;
            let Some(&parent) = stashed.parents.first() else {
                continue;
            };
            let before = self.objects.commit(parent)?.tree;
            for file in files {
                let change = self
                    .objects
                    .differing_entries(before, stashed.tree, &file.path)?;
                if change == Some((file.base, file.theirs)) {
                    let words = format!("stash@{{{number}}} \"{}\"", entry.message);
                    return Ok(Some((words, (parent, entry.new))));
                }
            }
        }
        Ok(None)
    }

    /// A commit, after the branches that point to it, or failing those the remote branches or tags.
    fn named(&self, id: ObjectId) -> Result<String> {
        let refs = self.refs().all()?;
        let commit = self.commit_in_words(id);
        let leads_here = |target| self.objects.peel_tags(target).is_ok_and(|(to, _)| to == id);
        for (prefix, noun) in [
            ("refs/heads/", "branch"),
            ("refs/remotes/", "branch"),
            ("refs/tags/", "tag"),
        ] {
            let names: Vec<_> = (refs.iter())
                .filter(|found| !found.symbolic && found.name.starts_with_str(prefix))
                .filter(|found| found.id == id || (noun == "tag" && leads_here(found.id)))
                .map(|found| short_name(&found.name).to_string())
                .take(MOST_NAMES)
                .collect();
            if !names.is_empty() {
                return Ok(format!("{noun} {}, at {commit}", names.join(" or ")));
            }
        }
        Ok(commit)
    }

    pub(crate) fn commit_in_words(&self, id: ObjectId) -> String {
        let short = id.to_hex_with_len(SHORT_ID);
        match self.objects.commit(id) {
            Ok(commit) => format!("commit {short} \"{}\"", commit.subject().as_bstr()),
            Err(_) => format!("commit {short}"),
        }
    }
}

fn parse_id(hex: &Option<String>) -> Option<ObjectId> {
    ObjectId::from_hex(hex.as_ref()?.as_bytes()).ok()
}
