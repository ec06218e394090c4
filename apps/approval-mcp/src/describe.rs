//! Requests and their results, as a person reads them.

use gitward_change_approval::{Request, State};
use gitward_cli_kit::Style;
use gitward_core_git::change::Outcome;
use gitward_core_git::printed_folder;

use crate::sheet::Sheet;

const SHORT_ID: usize = 12;

/// All that a person needs to decide. The warnings come last, next to the question.
pub fn request(request: &Request) -> Sheet {
    let preview = &request.preview;
    let mut sheet = Sheet::titled(&format!("Request {}", request.id));
    sheet.detail("Agent", [&request.agent]);
    sheet.detail("Repository", [printed_folder(&request.repository)]);
    sheet.detail("Worktree", [printed_folder(&request.worktree)]);
    sheet.detail("Branch", [branch(request.branch.as_deref())]);
    let claim = |reason| format!("(the agent's own claim) {reason}");
    sheet.detail("Reason", request.reason.as_ref().map(claim));
    sheet.detail("Change", [&preview.summary]);
    let message = preview.message.as_deref().unwrap_or_default();
    sheet.detail("Message", message.trim_end().split_terminator('\n'));
    sheet.detail("Files", &preview.files);
    sheet.diff(&preview.patch);
    sheet.warning("Will lose", &Style::new().red(), &preview.losses);
    sheet.warning("Will run", &Style::new().yellow(), &preview.programs);
    sheet
}

/// What became of a request, for the app's log.
pub fn ending(request: &Request) -> Sheet {
    let mut sheet = Sheet::new();
    let (label, colour, more) = match &request.state {
        State::Done { outcome } => ("done", Style::new().green(), remarks(outcome)),
        State::Stale => {
            let why = "What it involves has changed since it was shown, so nothing was done.";
            ("stale", Style::new().yellow(), vec![why.to_owned()])
        }
        State::Failed { error } => {
            let lines = error.message.lines().map(str::to_owned);
            ("failed", Style::new().red(), lines.collect())
        }
        other => (other.name(), Style::new(), Vec::new()),
    };
    let backup = (request.backup.iter()).map(|backup| format!(", backup {backup}"));
    let what = format!(
        "{} ({}, request {}{})",
        request.preview.summary,
        request.agent,
        request.id,
        backup.collect::<String>()
    );
    sheet.warning(label, &colour, &[what]);
    sheet.detail("", more);
    sheet
}

pub fn outcome(outcome: &Outcome) -> Sheet {
    let mut sheet = Sheet::new();
    sheet.detail("Done in", [&outcome.worktree]);
    sheet.detail("Branch", [branch(outcome.branch.as_deref())]);
    sheet.detail(
        "HEAD",
        outcome.head.iter().flat_map(|id| id.get(..SHORT_ID)),
    );
    sheet.detail("Stash", &outcome.stash);
    sheet.detail("Backup", [&outcome.backup]);
    sheet.warning("Note", &Style::new().yellow(), &remarks(outcome));
    sheet
}

fn remarks(outcome: &Outcome) -> Vec<String> {
    let conflicts = (outcome.conflicted.iter()).map(|path| format!("{path} has conflicts"));
    outcome.notes.iter().cloned().chain(conflicts).collect()
}

fn branch(name: Option<&str>) -> &str {
    name.unwrap_or("(detached HEAD)")
}
