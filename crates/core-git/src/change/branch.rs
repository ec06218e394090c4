//! Creating a branch, as `git branch` or `git switch --create` does.

use std::collections::BTreeSet;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};

use super::checkout::{edited_on_disk, refuse_overwriting};
use super::commit::refuse_conflicts;
use super::step::GitStep;
use super::{BranchRequest, ChangeError, Plan, Result, hooks};
use crate::diff::Place;
use crate::recovery::RefChange;
use crate::refs::{are_nested, short_name};
use crate::{Head, Repo, RepoPath};

/// File systems take 255 bytes, and git adds `.lock` while it writes.
const LONGEST_PART: usize = 250;

/// The full name, if `name` is valid for a branch.
pub(crate) fn branch_full_name(name: &str) -> Result<BString> {
    let full_name = BString::from(format!("refs/heads/{name}"));
    if name.starts_with('-')
        || matches!(name, "HEAD" | "@")
        || name.split('/').any(|part| part.len() > LONGEST_PART)
        || gix::validate::reference::name(full_name.as_bstr()).is_err()
    {
        return Err(ChangeError::refused(
            "invalid_branch_name",
            format!("{name:?} is not a valid branch name"),
            "Use letters, digits, `-`, `_` and single slashes, and start with a letter or digit.",
        ));
    }
    Ok(full_name)
}

impl Repo {
    pub(super) fn plan_branch(&self, plan: &mut Plan, request: &BranchRequest) -> Result<()> {
        let (name, head) = (request.name.as_str(), self.refs().head()?);
        let full_name = self.new_branch_name(name)?;
        let from = request.from.as_deref().unwrap_or("HEAD");
        let start = match from {
            "HEAD" => head.id,
            from => Some(self.resolve_commit(from)?),
        };
        if start.is_none() && (!request.switch || head.branch.as_ref() == Some(&full_name)) {
            return Err(ChangeError::refused(
                "no_commits",
                "there is no commit yet for the branch to start at",
                "Commit first, or set `switch` to make the first commit on a branch of another name.",
            ));
        }
        plan.preview.summary = format!("Create branch {name}");
        if let Some(start) = start {
            let (id, subject) = (
                start.to_hex_with_len(10),
                self.objects.commit(start)?.subject(),
            );
            plan.preview.summary += &format!(" at {id} ({})", subject.as_bstr());
        }
        if request.switch {
            self.plan_switch(plan, name, &head, start)?;
        } else {
            let start = start.iter().map(ToString::to_string);
            let args = ["--no-track", "--", name].map(String::from);
            plan.then(GitStep::new("branch", args.into_iter().chain(start)));
        }
        if let Some(upstream) = self
            .automatic_upstream(name, from)?
            .filter(|_| start.is_some())
        {
            plan.preview.summary += &format!(", tracking {}", short_name(&upstream));
            let option = format!("--set-upstream-to={upstream}");
            plan.then(GitStep::new("branch", ["--quiet", &option, "--", name]));
        }
        plan.footprint.refs.push(RefChange::Extends(full_name));
        Ok(())
    }

    /// The full name, if a branch can be created under it.
    pub(crate) fn new_branch_name(&self, name: &str) -> Result<BString> {
        let full_name = branch_full_name(name)?;
        let refs = self.refs();
        let all = refs.all()?;
        let mut names = all.iter().map(|other| &other.name);
        let clash = names.find(|other| are_nested(other, &full_name));
        let problem = match clash {
            _ if refs.find(&full_name)?.is_some() => format!("the branch {name} exists already"),
            Some(other) => format!(
                "{name} cannot exist beside the branch {}",
                short_name(other)
            ),
            None => return Ok(full_name),
        };
        Err(ChangeError::refused(
            "branch_exists",
            problem,
            "Choose another name.",
        ))
    }

    fn plan_switch(
        &self,
        plan: &mut Plan,
        name: &str,
        head: &Head,
        start: Option<ObjectId>,
    ) -> Result<()> {
        self.refuse_during_operation("switching branches")?;
        let mut args = vec!["--no-track".to_owned(), format!("--create={name}")];
        // With no start, git leaves the index and the files alone.
        if let Some(start) = start.filter(|start| Some(*start) != head.id) {
            self.plan_checkout(plan, head, start)?;
            args.push(start.to_string());
            if let (None, Some(tip)) = (&head.branch, head.id)
                && let count @ 1.. = self.count_left_behind(tip, start)?
            {
                let loss = format!("the commits up to {tip} that are on no branch ({count})");
                plan.preview.losses.push(loss);
            }
        }
        plan.preview.summary += " and switch to it";
        plan.runs_hooks(self, hooks::ON_CHECKOUT)?;
        plan.then(GitStep::new("switch", args));
        let name = name.to_owned();
        plan.review(move |after, outcome| {
            if after.refs().head()?.id != start || outcome.branch != Some(name) {
                outcome
                    .notes
                    .push("A hook moved HEAD after the switch.".to_owned());
            }
            Ok(())
        });
        Ok(())
    }

    fn plan_checkout(&self, plan: &mut Plan, head: &Head, start: ObjectId) -> Result<()> {
        let pending = self.pending(head.id, true)?;
        refuse_conflicts(&pending.conflicted)?;
        let (old, new) = (
            self.objects.tree_or_empty(head.id)?,
            self.objects.commit(start)?.tree,
        );
        let mut deltas = self.objects.diff_trees(old, new, &RepoPath::default())?;
        // git leaves a file alone if the index already has what the new branch does.
        deltas.retain(|delta| pending.index.content_of(&delta.path) != delta.new);
        let staged = pending.staged.iter().filter(|staged| {
            let is_written = deltas
                .binary_search_by_key(&&staged.path, |d| &d.path)
                .is_ok();
            staged.new.is_some() || is_written
        });
        let staged = staged.map(|delta| delta.path.clone());
        refuse_overwriting(&deltas, edited_on_disk(&pending).chain(staged))?;
        plan.show_deltas(self, &deltas, Place::Stored)?;
        plan.writes(self, &deltas, &BTreeSet::new())
    }

    /// The ref that git would have a branch `name` follow, had it been started from `from`.
    fn automatic_upstream(&self, name: &str, from: &str) -> Result<Option<BString>> {
        let refs = self.refs();
        let Some(start) = self.ref_named(from)? else {
            return Ok(None);
        };
        let source = refs.remote_source(&start);
        let setting = self
            .config
            .string("branch.autoSetupMerge")
            .unwrap_or_default();
        let tracks = match setting.as_slice() {
            b"inherit" => {
                let exists = |upstream: &BString| matches!(refs.find(upstream), Ok(Some(_)));
                return Ok(refs.upstream(&start).filter(exists));
            }
            b"always" => source.is_some() || start.starts_with(b"refs/heads/"),
            b"simple" => source.is_some_and(|source| source == format!("refs/heads/{name}")),
            _ => source.is_some() && self.config.boolean("branch.autoSetupMerge") != Some(false),
        };
        Ok(tracks.then_some(start))
    }

    /// The full name of the ref that a revision is, if it is no more than that.
    fn ref_named(&self, revision: &str) -> Result<Option<BString>> {
        let refs = self.refs();
        let mut suffixes = ["@{u}", "@{upstream}"].into_iter();
        if let Some(branch) = suffixes.find_map(|suffix| revision.strip_suffix(suffix)) {
            return Ok(self
                .ref_named(branch)?
                .and_then(|name| refs.upstream(&name)));
        }
        let revision = if matches!(revision, "" | "@") {
            "HEAD"
        } else {
            revision
        };
        let found = refs.search(revision.into())?;
        Ok(found
            .map(|(name, _)| refs.follow(name))
            .transpose()?
            .map(|(name, _)| name))
    }
}
