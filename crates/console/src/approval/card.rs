//! One request, with all that a person needs to decide on it or to see what became of it.

use gitward_change_approval::{Request, State, wording};
use gitward_core_git::printed_folder;
use gitward_host::visible;

use super::parts::{facts, list, state_badge, tone, warning};
use super::{going_back, patch};
use crate::ui::{self, Tone, Weight};
use crate::{Language, Markup, Page, html, link};

pub(super) fn page(request: &Request) -> Page {
    let tab = if request.state.is_open() {
        ""
    } else {
        "history"
    };
    Page::new(format!("Request {}", request.id), card(request, html! {})).under(tab)
}

/// `buttons` join those of a request that has ended.
pub(super) fn card(request: &Request, buttons: Markup) -> Markup {
    let (preview, state) = (&request.preview, &request.state);
    let message = preview.message.as_deref().map(str::trim_end);
    html! {
        article.card id={ "request-" (request.id) } {
            div.spread {
                h2 { (visible(&preview.summary)) }
                div.row {
                    span.muted { (ui::time(request.asked_at)) }
                    @if preview.destructive { (ui::badge(Tone::Bad, "destructive")) }
                    (state_badge(state))
                }
            }
            (progress(state))
            dl.facts {
                (facts(wording::origin(request)))
                @if let Some(reason) = &request.reason {
                    dt { "Reason" }
                    dd { q { (visible(reason)) } " " span.muted { "(" (wording::CLAIM) ")" } }
                }
                @if let Some(message) = message { dt { "Message" } dd { (ui::code(message)) } }
                (listed("Files", &preview.files))
                @if *state != State::Pending {
                    (listed("Losses", &preview.losses))
                    (listed("Programs", &preview.programs))
                }
                @if let State::Done { outcome } = state { (facts(wording::ids(outcome))) }
            }
            @if *state == State::Pending {
                (patch::opening(request))
                (warning(Tone::Bad, "Will lose", &preview.losses))
                (warning(Tone::Warning, "Will run", &preview.programs))
                (answers(request))
            } @else if !state.is_open() {
                div.row { (buttons) (way_back(request)) }
            }
        }
    }
}

fn listed(label: &str, lines: &[String]) -> Markup {
    html! { @if !lines.is_empty() { dt { (label) } dd { (list(lines)) } } }
}

fn progress(state: &State) -> Markup {
    let remarks = wording::remarks(state);
    let content = match state {
        State::Running { output } if output.is_empty() => html! { "Nothing has been printed yet." },
        State::Running { output } => html! { strong { "The latest output" } (ui::code(output)) },
        State::Failed { error } => html! { strong { "It failed" } (ui::code(&error.message)) },
        State::Declined { because: Some(why) } => html! { p { "You declined it: " q { (why) } } },
        _ if remarks.is_empty() => return html! {},
        _ => list(&remarks),
    };
    ui::note(tone(state), content)
}

fn way_back(request: &Request) -> Markup {
    html! {
        @if let Some(backup) = &request.backup {
            a.button href=(going_back::address(&printed_folder(&request.worktree), backup)) {
                "Go back to before it…"
            }
        }
    }
}

fn answers(request: &Request) -> Markup {
    let action = |name| link(name, [("id", request.id.as_str())]);
    let ask_first = |name, label, weight, question| {
        ui::confirm(Language::English, &action(name), label, weight, question)
    };
    let change = visible(&request.preview.summary);
    let why_not = html! {
        h2 { "Decline this change?" }
        p { (change) }
        label.field { "Reason for the agent (optional)" input name="reason" autofocus; }
    };
    let grant = html! {
        h2 { "Approve, and stop asking for an hour?" }
        p {
            "This change runs now. For an hour, this connection of " strong { (visible(&request.agent)) }
            " can then make any non-destructive change in "
            strong { (visible(&printed_folder(&request.worktree))) }
            " without asking, hooks and filters included."
        }
        p.muted { "Setting any policy ends that early." }
    };
    let destructive = request.preview.destructive;
    let weight = if destructive {
        Weight::Danger
    } else {
        Weight::Primary
    };
    html! {
        div.row {
            (ui::button(&action("approve"), "Approve", weight))
            (ask_first("decline", "Decline", Weight::Danger, why_not))
            @if !destructive { (ask_first("allow", "Allow for an hour", Weight::Primary, grant)) }
        }
    }
}
