//! Planning the resolution of conflicted files.

use std::collections::BTreeMap;

use super::preview::{CHECKING_OUT, STORING, name_some, some_of};
use super::resolution::{Choice, How, Settled};
use super::step::{GitStep, Step};
use super::uncommitted::Uncommitted;
use super::unfinished::Unfinished;
use super::{ChangeError, Plan, Resolution, ResolveRequest, Result, hooks};
use crate::diff::{Place, Unstored};
use crate::objects::{Delta, Mode};
use crate::{Error, Repo, RepoPath};

impl Repo {
    pub(super) fn plan_resolve(&self, plan: &mut Plan, request: &ResolveRequest) -> Result<()> {
        let choices = self.choices(request)?;
        let unfinished = (request.then_continue).then(|| Unfinished::find(self, "continue"));
        let mut now = Uncommitted::read(self)?;
        if let Some(files) = some_of(
            choices
                .keys()
                .filter(|path| !now.conflicted.contains(*path)),
        ) {
            return Err(ChangeError::refused(
                "not_conflicted",
                format!("there is no conflict to resolve in {files}"),
                "List the conflicts, and name each file as it is listed.",
            ));
        }
        let files = name_some(choices.keys());
        plan.preview.summary = format!("Resolve {files}");
        let (mut unstored, mut deltas, mut settled) = (Unstored::default(), Vec::new(), Vec::new());
        for (path, choice) in choices {
            let file = Settled::new(&now, path, &choice, &mut unstored)?;
            let (path, new) = (file.path.clone(), file.entry);
            plan.preview.files.push(format!("resolved {path} {choice}"));
            let on_disk = now.on_disk(&path)?;
            plan.depends_on((on_disk, new));
            plan.depends_on_entries(&now.index, &path);
            if on_disk.map(|it| it.id) != new.map(|it| it.id) {
                plan.preview.losses.extend(now.hand_edits(&path)?);
            }
            now.resolve(&path, new)?;
            let old = now.in_head(&path)?;
            plan.footprint
                .overwrites
                .extend(file.writes_to_disk().then(|| path.clone()));
            let delta = [Delta { path, old, new }];
            if file.how == How::CheckOut {
                plan.runs_filters(self, &delta, CHECKING_OUT)?;
            } else if !plan.runs_filters(self, &delta, STORING)?.is_empty() {
                now.unsure.insert(file.path.clone());
            }
            deltas.extend(delta.into_iter().filter(|_| old != new));
            settled.push(file);
        }
        self.add_settling_steps(plan, &settled);
        plan.runs_hooks(self, hooks::ON_INDEX_WRITE)?;
        let Some(unfinished) = unfinished.transpose()? else {
            return plan.show_unstored(self, &deltas, Place::Stored, &unstored);
        };
        plan.preview.summary += &format!(", and continue {}", unfinished.in_words());
        unfinished.plan_continue(plan, &now, &unstored)
    }

    fn choices(&self, request: &ResolveRequest) -> Result<BTreeMap<RepoPath, Choice>> {
        let single = request.path.clone().map(|path| Resolution {
            path,
            take: request.take,
            content: request.content.clone(),
        });
        let has_choice = request.take.is_some() || request.content.is_some();
        let problem = match (&single, request.files.is_empty()) {
            (None, true) => Some(("path", "or `files` is needed")),
            (Some(_), false) => Some(("path", "cannot be combined with `files`")),
            (None, false) if has_choice => Some((
                "files",
                "need `take` or `content` in each entry, not beside the list",
            )),
            _ => None,
        };
        if let Some((argument, problem)) = problem {
            return Err(Error::invalid(argument, problem).into());
        }
        let mut choices = BTreeMap::new();
        for file in single.iter().chain(&request.files) {
            let path = self.path(&file.path)?;
            let choice = match (file.take, &file.content) {
                (Some(side), None) => Choice::Take(side),
                (None, Some(text)) => Choice::Content(text.clone()),
                _ => {
                    let problem = format!("or `content` is needed for {path}, and not both");
                    return Err(Error::invalid("take", problem).into());
                }
            };
            if choices.insert(path.clone(), choice).is_some() {
                return Err(Error::invalid("files", format!("names {path} twice")).into());
            }
        }
        Ok(choices)
    }

    /// A side goes into the index as it is stored, and from there to disk through git's filters.
    fn add_settling_steps(&self, plan: &mut Plan, files: &[Settled]) {
        let (mut entries, mut checked_out) = (Vec::new(), Vec::new());
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for Settled { path, entry, how } in files {
            match how {
                How::CheckOut | How::IndexOnly => {
                    entries.push((path, *entry));
                    if *how == How::CheckOut {
                        checked_out.push(path);
                    }
                }
                How::Remove => removed.push(path),
                How::Add => added.push(path),
                How::Write(content) => {
                    plan.then(Step::WriteFile {
                        path: path.clone(),
                        content: content.clone(),
                        executable: entry.is_some_and(|it| it.mode == Mode::BlobExecutable),
                    });
                    added.push(path);
                }
            }
        }
        // A conflict can lie outside a sparse checkout.
        let sparse =
            (self.config.boolean("core.sparseCheckout") == Some(true)).then_some("--sparse");
        for (command, paths) in [("rm", removed), ("add", added)] {
            if !paths.is_empty() {
                plan.then(
                    GitStep::new(command, sparse.into_iter().chain(["--force"])).on_paths(paths),
                );
            }
        }
        if !entries.is_empty() {
            plan.then(GitStep::set_entries(self.config.hash, &entries));
        }
        if !checked_out.is_empty() {
            plan.then(
                GitStep::new("checkout-index", ["--force", "--index"]).on_entries(checked_out),
            );
        }
    }
}
