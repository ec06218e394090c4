//! Repositories as a reader sees them: in one language, and without credentials.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::consent::Consent;
use crate::db::repos::{LastRun, RepoRow};
use crate::message::Report;
use crate::registry::{DEFAULT_REMOTE, free_name};
use crate::{Language, TargetPrefix};

/// A summary names no more failures than this.
const MOST_FAILURES: usize = 20;

/// Where a repository's or a target's latest sync stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Status {
    Idle,
    Queued,
    Running,
    Success,
    Failed,
    Stopped,
}

impl Status {
    /// The word that results use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Success => "success",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
    }
}

/// The latest sync.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LastSync {
    /// The last success, in epoch milliseconds.
    #[serde(rename = "lastSynced")]
    pub synced: Option<i64>,
    /// Where it stands.
    #[serde(rename = "lastStatus")]
    pub status: Status,
    /// What it did, or why it failed.
    #[serde(rename = "lastMessage")]
    pub message: Option<String>,
}

/// A registered repository.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Repo {
    /// Never changes.
    pub id: String,
    /// Works wherever the id does.
    pub name: String,
    /// Where it is copied from.
    pub source: Option<String>,
    /// Its latest sync.
    #[serde(flatten)]
    pub last: LastSync,
    /// Where it is copied to.
    pub targets: Vec<Target>,
    /// Other remotes that it has, which are not pushed to.
    pub suggested_targets: Vec<NamedUrl>,
}

/// A place that a repository is copied to.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Target {
    /// Its name within the repository.
    pub remote: String,
    /// Its URL or path.
    pub url: String,
    /// Its latest sync.
    #[serde(flatten)]
    pub last: LastSync,
    /// What a person must allow before it is sent anything.
    #[serde(skip)]
    pub awaits_consent: Option<TargetPrefix>,
}

/// A remote's name and URL.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NamedUrl {
    /// A name for the target, such as `backup`.
    pub remote: String,
    /// Its git URL or local path.
    pub url: String,
}

/// Repositories one by one, or summed up.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Overview {
    /// By name.
    Repos(Vec<Repo>),
    /// Counts and failures.
    Summary(Summary),
}

/// Many repositories in few words.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Summary {
    /// How many there are.
    pub total: usize,
    /// How many have each status.
    pub counts: std::collections::BTreeMap<&'static str, usize>,
    /// The first 20 that failed.
    pub failures: Vec<FailedRepo>,
}

/// A repository whose latest sync failed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailedRepo {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Why.
    pub last_message: Option<String>,
}

impl Summary {
    /// Sums up `repos`.
    pub fn of(repos: Vec<Repo>) -> Self {
        use Status::{Failed, Idle, Queued, Running, Stopped, Success};
        let count = |status| {
            repos
                .iter()
                .filter(|repo| repo.last.status == status)
                .count()
        };
        let counts =
            [Idle, Queued, Running, Success, Failed, Stopped].map(|s| (s.as_str(), count(s)));
        Self {
            total: repos.len(),
            counts: counts.into(),
            failures: (repos.into_iter().filter(|repo| repo.last.status == Failed))
                .take(MOST_FAILURES)
                .map(|repo| FailedRepo {
                    id: repo.id,
                    name: repo.name,
                    last_message: repo.last.message,
                })
                .collect(),
        }
    }
}

impl Repo {
    /// The name that one more target would be given.
    pub fn next_remote(&self) -> String {
        free_name(DEFAULT_REMOTE, |name| {
            self.targets.iter().any(|it| it.remote == name)
        })
    }

    pub(crate) fn of(row: &RepoRow, consent: &Consent, language: Language) -> Self {
        // While there is a job, the previous run's result would be mistaken for its result.
        let shown = |last: &LastRun| LastSync {
            synced: last.synced,
            status: row.job.unwrap_or(last.status),
            message: last.report.render(language).filter(|_| row.job.is_none()),
        };
        let targets = row.targets.iter().map(|target| {
            let mut last = shown(&target.last);
            let waiting = || Report::from(consent.missing_for(&target.url)?).render(language);
            last.message = last.message.or_else(waiting);
            Target {
                remote: target.remote.clone(),
                url: target.url.to_string(),
                last,
                awaits_consent: consent.wanted_for(&target.url),
            }
        });
        Self {
            id: row.id.clone(),
            name: row.name.clone(),
            source: row.source.as_ref().map(ToString::to_string),
            last: shown(&row.last),
            targets: targets.collect(),
            suggested_targets: (row.suggested.iter())
                .map(|(remote, url)| NamedUrl {
                    remote: remote.clone(),
                    url: url.to_string(),
                })
                .collect(),
        }
    }
}
