//! Finding the repositories that need a person's attention.

use schemars::JsonSchema;
use serde::Serialize;

use crate::db::repos::{self, RepoRow};
use crate::message::{Message, Report};
use crate::{Language, Mirrors, Result, Status, say};

/// How many days without a success make a repository stale, unless a person says otherwise.
pub const STALE_DAYS: u32 = 7;

/// Why a repository's backups cannot be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    /// It has no target, or no source.
    Incomplete,
    /// Its last finished sync failed.
    Failed,
    /// One of its targets has had no success lately, or ever.
    Stale,
}

/// A repository that needs attention.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// What is wrong.
    pub concern: Concern,
    /// The same in words, with the next step.
    pub message: String,
}

impl Mirrors {
    /// The repositories that have failed, lack a target, or have had no success in `days` days. With
    /// 0 days, only those that have never synced are stale.
    pub fn check(&self, days: u32, language: Language) -> Result<Vec<Finding>> {
        self.resume()?;
        let findings = self
            .shared
            .db
            .read(repos::visible)?
            .into_iter()
            .filter_map(|repo| {
                let (concern, report) = concern(&repo, days)?;
                let message = report.render(language).unwrap_or_default();
                Some(Finding {
                    id: repo.id,
                    name: repo.name,
                    concern,
                    message,
                })
            });
        Ok(findings.collect())
    }
}

fn concern(repo: &RepoRow, days: u32) -> Option<(Concern, Report)> {
    let stale = |message: Message| Some((Concern::Stale, message.into()));
    if let Some(lack) = repo.lack() {
        Some((Concern::Incomplete, lack.into()))
    } else if repo.last.status == Status::Failed {
        Some((Concern::Failed, repo.last.report.clone()))
    } else if (repo.targets.iter()).any(|target| target.last.synced.is_none()) {
        stale(say("never_synced"))
    } else if days > 0 && repo.is_due(days) {
        stale(say("stale").with("days", days))
    } else {
        None
    }
}
