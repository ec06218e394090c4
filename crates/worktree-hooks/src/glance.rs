//! All that a person wants to know about each worktree, in one answer.

use std::time::SystemTime;

use serde::Serialize;

use crate::{ListRequest, ListedWorktree, Predictions, Report, Result, Workspace};

/// A worktree with its status, its predicted conflicts and its last report.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Glance {
    /// The worktree and its status.
    #[serde(flatten)]
    pub worktree: ListedWorktree,
    /// Where it would conflict, if that can be told.
    #[serde(flatten)]
    pub predictions: Option<Predictions>,
    /// The latest report since it was made.
    pub last_report: Option<Report>,
}

impl Workspace {
    /// Who has changed what, who will collide with whom, and who has finished.
    pub fn glance(&self) -> Result<Vec<Glance>> {
        let worktrees = self.list_worktrees(&ListRequest { with_status: true })?;
        let (predicted, reports) = (self.predict_all_conflicts()?, self.reports()?);
        let glance = |worktree: ListedWorktree| {
            let path = &worktree.path;
            let predicted = predicted.iter().find(|one| one.worktree_path == *path);
            // An earlier worktree may have had the same path.
            let last_report =
                (reports.iter().find(|report| report.worktree_path == *path)).filter(|report| {
                    !self
                        .made_at(path)
                        .is_some_and(|at| report.is_older_than(at))
                });
            Glance {
                predictions: predicted.map(|one| one.predictions.clone()),
                last_report: last_report.cloned(),
                worktree,
            }
        };
        Ok(worktrees.into_iter().map(glance).collect())
    }

    /// git writes a linked worktree's `commondir` once, when it makes it.
    fn made_at(&self, worktree_path: &str) -> Option<SystemTime> {
        let git_dir = self.find_worktree(worktree_path).ok()?.git_dir;
        git_dir.join("commondir").metadata().ok()?.modified().ok()
    }
}
