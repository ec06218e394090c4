//! Small things that several pages show.

use gitward_change_approval::wording::Fact;
use gitward_change_approval::{Request, State, wording};
use gitward_host::visible;

use super::places::FOLDER;
use crate::ui::{self, Tone};
use crate::{Markup, html, link};

/// The rest of a longer list is folded away.
const UNFOLDED_LINES: usize = 12;

/// The rows of a `dl`.
pub(super) fn facts(facts: impl IntoIterator<Item = Fact>) -> Markup {
    html! { @for (label, value) in facts { dt { (label) } dd { (visible(&value)) } } }
}

/// All of `lines`, however many. Each stays one line, so none can pass for two.
pub(super) fn list(lines: &[String]) -> Markup {
    let (first, rest) = lines.split_at(lines.len().min(UNFOLDED_LINES));
    let rest: Vec<_> = rest.iter().map(|line| visible(line)).collect();
    html! {
        ul.bare { @for line in first { li { (visible(line)) } } }
        @if !rest.is_empty() {
            details { summary { "and " (rest.len()) " more" } (ui::code(&rest.join("\n"))) }
        }
    }
}

/// A list in a coloured box, unless it is empty.
pub(super) fn warning(tone: Tone, title: &str, lines: &[String]) -> Markup {
    html! { @if !lines.is_empty() { (ui::note(tone, html! { strong { (title) } (list(lines)) })) } }
}

pub(super) fn state_badge(state: &State) -> Markup {
    let word = match state {
        State::Pending => "waiting",
        other => other.name(),
    };
    ui::badge(tone(state), &word.replace('_', " "))
}

pub(super) fn tone(state: &State) -> Tone {
    match state {
        State::Pending | State::Running { .. } => Tone::Busy,
        State::Done { outcome } if wording::surprises(outcome).is_empty() => Tone::Good,
        State::Done { .. } | State::Stale | State::Interrupted { .. } => Tone::Warning,
        State::Failed { .. } => Tone::Bad,
        _ => Tone::Plain,
    }
}

/// What a request does, as a link to all that is known of it.
pub(super) fn request_link(request: &Request) -> Markup {
    html! { a.title href=(link("request", [("id", &request.id)])) { (visible(&request.preview.summary)) } }
}

pub(super) fn folder_field() -> Markup {
    html! { label.field { "Folder" input name=(FOLDER) placeholder="~/code/project" required; } }
}
