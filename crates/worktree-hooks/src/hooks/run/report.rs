//! What is said about a run, in a result and in the audit log.

use schemars::JsonSchema;
use serde::Serialize;

/// How a run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RunStatus {
    /// Started, or waiting for its turn.
    Running,
    /// It exited with 0.
    Success,
    /// It exited otherwise, or could not be started.
    Failure,
    /// It was not started.
    Skipped,
    /// It was ended at its time limit.
    Timeout,
}

impl RunStatus {
    /// The word for it in results.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Skipped => "skipped",
            Self::Timeout => "timeout",
        }
    }

    pub(super) fn from_word(word: &str) -> Self {
        [Self::Running, Self::Success, Self::Skipped, Self::Timeout]
            .into_iter()
            .find(|status| status.as_str() == word)
            .unwrap_or(Self::Failure)
    }
}

/// What became of one hook of an action.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookReport {
    /// The hook's id.
    pub hook_id: String,
    /// The hook's name.
    pub hook_name: String,
    /// How it stands.
    pub status: RunStatus,
    /// Why it failed, was skipped or has not started.
    pub error_message: Option<String>,
    /// The end of its standard output.
    pub stdout_snippet: String,
    /// The end of its standard error.
    pub stderr_snippet: String,
    /// Its shell's exit code.
    pub exit_code: Option<i32>,
    /// How long it ran, once it is over.
    pub duration_ms: Option<u32>,
}

impl HookReport {
    /// A hook that is waiting for its turn.
    pub(super) fn waiting(hook_id: String, hook_name: String) -> Self {
        Self {
            hook_id,
            hook_name,
            status: RunStatus::Running,
            error_message: Some("waiting for its turn".to_owned()),
            stdout_snippet: String::new(),
            stderr_snippet: String::new(),
            exit_code: None,
            duration_ms: None,
        }
    }

    pub(super) fn end(&mut self, status: RunStatus, reason: impl Into<String>) {
        self.status = status;
        self.error_message = Some(reason.into());
    }

    /// The reason and then the output, on as many lines as they take.
    pub(super) fn explanation(&self) -> String {
        let reason = self.error_message.as_deref().unwrap_or_default();
        let parts = [reason, &self.stdout_snippet, &self.stderr_snippet].map(str::trim_end);
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        parts.join("\n")
    }
}

/// One entry of the audit log.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookRun {
    /// Its number; later entries have higher ones.
    pub id: i64,
    /// What set it off.
    pub trigger: String,
    /// The worktree that it was for.
    pub worktree_path: String,
    /// When it started or, if it has not, when it was set off.
    pub ran_at: String,
    /// The hook and its outcome.
    #[serde(flatten)]
    pub report: HookReport,
}
