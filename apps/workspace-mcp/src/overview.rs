//! Who has changed what, and who has finished.

use gitward_cli_kit::{Failure, Listing};
use gitward_worktree_hooks::{Glance, ListedWorktree, Predictions, Report, Workspace};

use crate::cells::{local_time, shortened};

const LIST_HEADER: [&str; 7] = [
    "BRANCH",
    "CHANGES",
    "AHEAD",
    "BEHIND",
    "CONFLICTS",
    "LAST REPORT",
    "PATH",
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each worktree's changes, ahead/behind, predicted conflicts and last report
    List(Listing),
    /// List agents' reports of finished work, newest first
    Reports(Listing),
}

impl Command {
    pub fn run(self, workspace: &Workspace) -> Result<(), Failure> {
        match self {
            Self::List(listing) => listing.print(
                &workspace.glance()?,
                LIST_HEADER,
                worktree_row,
                "There is no worktree yet. Make one with `add BRANCH`.",
            ),
            Self::Reports(listing) => listing.print(
                &workspace.reports()?,
                ["WHEN", "WORKTREE", "SUMMARY"],
                report_row,
                "No agent has reported yet.",
            ),
        }
    }
}

fn worktree_row(glance: &Glance) -> [String; 7] {
    let worktree = &glance.worktree;
    let report = |report: &Report| shortened(report.summary.as_deref().unwrap_or("done"));
    [
        Some(name(worktree)),
        Some(changes(worktree)),
        worktree.distance.map(|by| format!("+{}", by.ahead)),
        worktree.distance.map(|by| format!("-{}", by.behind)),
        glance
            .predictions
            .as_ref()
            .map_or(Some("?".into()), conflicts),
        glance.last_report.as_ref().map(report),
        Some(worktree.path.clone()),
    ]
    .map(|cell| cell.unwrap_or_else(|| "-".into()))
}

fn name(worktree: &ListedWorktree) -> String {
    let locked = if worktree.locked { " (locked)" } else { "" };
    format!("{}{locked}", worktree.name())
}

fn changes(worktree: &ListedWorktree) -> String {
    match worktree.changes {
        Some(counts) => counts.changed_files.to_string(),
        None if worktree.missing => "missing".into(),
        None => "unreadable".into(),
    }
}

fn conflicts(predictions: &Predictions) -> Option<String> {
    let mut others: Vec<_> = (predictions.conflicts.iter())
        .map(|conflict| {
            let other = conflict.other();
            match &conflict.files[..] {
                [file] => format!("{other} ({})", shortened(&file.to_string())),
                files => format!("{other} ({} files)", files.len()),
            }
        })
        .collect();
    if !predictions.unchecked.is_empty() {
        others.push(format!("{} unchecked", predictions.unchecked.len()));
    }
    (!others.is_empty()).then(|| others.join(", "))
}

fn report_row(report: &Report) -> [String; 3] {
    [
        local_time(&report.reported_at),
        report.subject().to_owned(),
        report.summary.clone().unwrap_or_default(),
    ]
}
