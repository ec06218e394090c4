//! Reading what was done, and by whom.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Language, Mirrors, Result, db};

/// How much of the log to read.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct LogQuery {
    /// The most entries to return. The default is 200, and more than 1,000 counts as 1,000.
    pub limit: Option<i64>,
}

/// One thing that was done.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    /// Later entries have higher ids.
    pub id: i64,
    /// What was done.
    pub action: String,
    /// Who asked for it.
    pub operator: String,
    /// When, in epoch milliseconds.
    pub created_at: i64,
}

impl Mirrors {
    /// The log, newest first. It holds the latest 10,000 changes and syncs, and no reads.
    pub fn logs(&self, query: &LogQuery, language: Language) -> Result<Vec<LogEntry>> {
        let limit = query.limit.unwrap_or(200).clamp(1, 1000);
        self.shared.db.read(|db| db::logs(db, limit, language))
    }
}
