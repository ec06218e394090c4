//! Requests and their results, as a person reads them.

use gitward_change_approval::{Request, State, wording};
use gitward_cli_kit::Style;
use gitward_core_git::change::Outcome;

use crate::sheet::Sheet;

/// All that a person needs to decide. The warnings come last, next to the question.
pub fn request(request: &Request) -> Sheet {
    let preview = &request.preview;
    let mut sheet = Sheet::titled(&format!("Request {}", request.id));
    sheet.facts(wording::origin(request));
    let claim = |reason| format!("({}) {reason}", wording::CLAIM);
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
    let colour = match request.state {
        State::Done { .. } => Style::new().green(),
        State::Stale => Style::new().yellow(),
        State::Failed { .. } => Style::new().red(),
        _ => Style::new(),
    };
    let backup = (request.backup.iter()).map(|backup| format!(", backup {backup}"));
    let what = format!(
        "{} ({}, request {}{})",
        request.preview.summary,
        request.agent,
        request.id,
        backup.collect::<String>()
    );
    sheet.warning(request.state.name(), &colour, &[what]);
    sheet.detail("", wording::remarks(&request.state));
    sheet
}

pub fn outcome(outcome: &Outcome) -> Sheet {
    let mut sheet = Sheet::new();
    sheet.detail("Done in", [&outcome.worktree]);
    sheet.facts([wording::branch(outcome.branch.as_deref())]);
    sheet.facts(wording::ids(outcome));
    sheet.warning("Note", &Style::new().yellow(), &wording::surprises(outcome));
    sheet
}
