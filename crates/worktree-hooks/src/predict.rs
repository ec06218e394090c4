//! Where worktrees would conflict, with each other and with the default branch.

use gitward_core_git::{self as git, MergeSide, Repo, RepoPath, Worktree, printed_folder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::parallel::map_in_parallel;
use crate::workspace::checkouts;
use crate::{Error, Result, Workspace};

/// Which worktree to try merging, and with what.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct PredictRequest {
    /// The worktree, as list_worktrees gives it.
    pub worktree_path: String,
    /// One branch, tag or commit to try, instead of the default branch and the other worktrees.
    pub against: Option<String>,
}

/// Where a worktree, with its uncommitted edits, would conflict.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Predictions {
    /// The default branch first, and then worktrees. Those that merge cleanly are left out.
    pub conflicts: Vec<PredictedConflict>,
    /// The paths of worktrees that exist but could not be compared with this one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<String>,
}

/// One merge that would not be clean.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct PredictedConflict {
    /// The default branch, the ref that was asked for, or another worktree's path.
    pub with: String,
    /// The branch that the other worktree has checked out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The paths that would conflict.
    pub files: Vec<RepoPath>,
}

/// The predictions for one of several worktrees.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorktreePredictions {
    /// The worktree, as list_worktrees gives it.
    pub worktree_path: String,
    /// Where it would conflict.
    #[serde(flatten)]
    pub predictions: Predictions,
}

/// The default branch's name and commit.
type DefaultBranch<'repo> = Option<(String, MergeSide<'repo>)>;

/// The files in conflict, or `None` if the merge could not be tried.
type Verdict = Option<Vec<RepoPath>>;

impl Workspace {
    /// Merges a worktree, uncommitted edits included, with the default branch and with each other
    /// worktree, or with one ref. The merges happen in memory and change nothing.
    pub fn predict_conflicts(&self, request: &PredictRequest) -> Result<Predictions> {
        let worktree = self.find_worktree(&request.worktree_path)?;
        let repo = self.open(&worktree)?;
        repo.at_one_moment(|| self.predict_for(&worktree, &repo, request))
    }

    fn predict_for(
        &self,
        worktree: &Worktree,
        repo: &Repo,
        request: &PredictRequest,
    ) -> Result<Predictions> {
        let ours = repo.worktree_side()?;
        if let Some(name) = &request.against {
            let theirs = repo.commit_side(repo.resolve_commit(name)?)?;
            return Ok(Predictions::with_ref(name, ours.conflicts_with(&theirs)?));
        }
        let default = default_side(repo)?;
        let mut predictions = Predictions::with_default(&ours, &default)?;
        let mut others = checkouts(repo)?;
        others.retain(|other| other.git_dir != worktree.git_dir);
        let others = self.open_present(others);
        let verdicts = map_in_parallel(&others, |(_, repo)| {
            let repo = repo.as_ref()?;
            repo.at_one_moment(|| ours.conflicts_with(&repo.worktree_side().ok()?).ok())
        });
        for ((other, _), verdict) in others.iter().zip(verdicts) {
            predictions.add(other, verdict, &default);
        }
        self.unless_cancelled(predictions)
    }

    /// The same for every worktree that is not missing, in the order of
    /// [`list_worktrees`](Self::list_worktrees). Each is read once, and each pair merged once.
    pub fn predict_all_conflicts(&self) -> Result<Vec<WorktreePredictions>> {
        let repo = self.repo()?;
        let default = default_side(&repo)?;
        let worktrees = self.open_present(checkouts(&repo)?);
        let sides = map_in_parallel(&worktrees, |(_, repo)| {
            let repo = repo.as_ref()?;
            repo.at_one_moment(|| repo.worktree_side().ok())
        });
        let mut all = map_in_parallel(&sides, |side| {
            Predictions::with_default(side.as_ref()?, &default).ok()
        });
        let pairs: Vec<_> = (0..sides.len())
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .collect();
        let verdicts = map_in_parallel(&pairs, |&(a, b)| {
            sides[a].as_ref()?.conflicts_with(sides[b].as_ref()?).ok()
        });
        for (&(a, b), verdict) in pairs.iter().zip(verdicts) {
            for (own, other) in [(a, b), (b, a)] {
                if let Some(predictions) = &mut all[own] {
                    predictions.add(&worktrees[other].0, verdict.clone(), &default);
                }
            }
        }
        let named = worktrees
            .iter()
            .zip(all)
            .map(|((worktree, _), predictions)| {
                let worktree_path = printed_folder(&worktree.path);
                WorktreePredictions {
                    // One that cannot be read names itself as unchecked.
                    predictions: predictions.unwrap_or_else(|| Predictions {
                        conflicts: Vec::new(),
                        unchecked: vec![worktree_path.clone()],
                    }),
                    worktree_path,
                }
            });
        self.unless_cancelled(named.collect())
    }

    /// Leaves out missing worktrees. A damaged one comes without a repository, and hides no other.
    fn open_present(&self, worktrees: Vec<Worktree>) -> Vec<(Worktree, Option<Repo>)> {
        let open = |worktree| match self.open(&worktree) {
            Err(Error::MissingWorktree(_)) => None,
            opened => Some((worktree, opened.ok())),
        };
        worktrees.into_iter().filter_map(open).collect()
    }

    /// A merge that was cancelled must not pass for one that could not be tried.
    fn unless_cancelled<T>(&self, answer: T) -> Result<T> {
        match self.cancel.is_cancelled() {
            true => Err(git::Error::Cancelled.into()),
            false => Ok(answer),
        }
    }
}

fn default_side(repo: &Repo) -> Result<DefaultBranch<'_>> {
    let side = |(name, commit)| Ok((name, repo.commit_side(commit)?));
    repo.default_branch()?.map(side).transpose()
}

impl Predictions {
    fn with_ref(name: &str, files: Vec<RepoPath>) -> Self {
        let conflict = (!files.is_empty()).then(|| PredictedConflict {
            with: name.to_owned(),
            branch: None,
            files,
        });
        Self {
            conflicts: Vec::from_iter(conflict),
            unchecked: Vec::new(),
        }
    }

    fn with_default(ours: &MergeSide<'_>, default: &DefaultBranch<'_>) -> Result<Self> {
        Ok(match default {
            Some((name, theirs)) => Self::with_ref(name, ours.conflicts_with(theirs)?),
            None => Self::default(),
        })
    }

    /// The worktree of the default branch is named only if it conflicts in more than the branch.
    fn add(&mut self, other: &Worktree, verdict: Verdict, default: &DefaultBranch<'_>) {
        let with = printed_folder(&other.path);
        let Some(files) = verdict else {
            return self.unchecked.push(with);
        };
        let name = default.as_ref().map(|(name, _)| name);
        let known = (self.conflicts.first())
            .filter(|first| Some(&first.with) == name && other.branch.as_ref() == name)
            .map_or(&[][..], |first| &first.files);
        if files.iter().any(|file| known.binary_search(file).is_err()) {
            let branch = other.branch.clone();
            self.conflicts.push(PredictedConflict {
                with,
                branch,
                files,
            });
        }
    }
}
