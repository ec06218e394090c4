//! All that a person wants to know about each worktree, in one answer.

use std::collections::HashMap;

use gitward_core_git::{Worktree, printed_folder};
use serde::Serialize;

use crate::workspace::{checkouts, made_at};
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
        let mut glances = self.glance_without_predictions()?;
        for predicted in self.predict_all_conflicts()? {
            let is_its = |glance: &&mut Glance| glance.worktree.path == predicted.worktree_path;
            if let Some(glance) = glances.iter_mut().find(is_its) {
                glance.predictions = Some(predicted.predictions);
            }
        }
        Ok(glances)
    }

    /// The same without merging every pair of worktrees.
    pub fn glance_without_predictions(&self) -> Result<Vec<Glance>> {
        let worktrees = self.list_worktrees(&ListRequest { with_status: true })?;
        let mut reports = self.current_reports()?;
        let glance = |worktree: ListedWorktree| Glance {
            predictions: None,
            last_report: reports.remove(&worktree.path),
            worktree,
        };
        Ok(worktrees.into_iter().map(glance).collect())
    }

    /// Each worktree's latest report, by its path.
    pub fn current_reports(&self) -> Result<HashMap<String, Report>> {
        let mut reports: HashMap<_, _> = (self.last_reports()?.into_iter())
            .map(|report| (report.worktree_path.clone(), report))
            .collect();
        let current = |worktree: &Worktree| {
            let (path, report) = reports.remove_entry(&printed_folder(&worktree.path))?;
            // An earlier worktree may have had the same path.
            let is_inherited = made_at(worktree).is_some_and(|at| report.is_older_than(at));
            (!is_inherited).then_some((path, report))
        };
        Ok(checkouts(&self.repo()?)?
            .iter()
            .filter_map(current)
            .collect())
    }
}
