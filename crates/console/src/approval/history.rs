//! Past requests, with Undo on the latest change of each worktree.

use std::collections::{BTreeMap, BTreeSet};

use gitward_change_approval::{App, HISTORY_LENGTH, Request};
use gitward_core_git::printed_folder;
use gitward_host::visible;

use super::parts::{request_link, state_badge};
use super::places::{FOLDER, Places};
use crate::{Fault, Fields, Markup, Page, html, link, ui};

const PAGE_LENGTH: usize = 50;

pub(super) fn page(app: &App, places: &Places, query: &Fields) -> Result<Page, Fault> {
    let skipped: usize = query.parse_or("from", 0)?;
    let end = skipped.saturating_add(PAGE_LENGTH);
    let latest = app.history(end.saturating_add(1))?;
    let requests = latest
        .get(skipped..end.min(latest.len()))
        .unwrap_or_default();
    let worktrees: BTreeSet<_> = requests.iter().map(|it| &it.worktree).collect();
    let latest_steps: BTreeMap<_, _> = (worktrees.into_iter())
        .filter_map(|root| Some((root, places.open(root).ok()?.latest_step().ok()??)))
        .collect();
    let undo = |request: &Request| {
        let is_latest = (latest_steps.get(&request.worktree))
            .is_some_and(|step| request.backup.as_ref() == Some(step));
        let address = link("undo", [(FOLDER, &printed_folder(&request.worktree))]);
        html! { @if is_latest && !request.state.is_open() { a.button href=(address) { "Undo…" } } }
    };
    let from = |start: usize| link("history", [("from", &start.to_string())]);
    let body = html! {
        @if requests.is_empty() {
            (ui::empty("Nothing has been asked for yet", html! {
                "Every request is listed here with what became of it, and changes can be undone."
            }))
        } @else {
            p.muted {
                "Undo steps a worktree back one change, and further each time. The latest "
                (HISTORY_LENGTH) " requests are kept."
            }
            (rows(requests, undo))
        }
        div.row {
            @if skipped > 0 { a.button href=(from(skipped.saturating_sub(PAGE_LENGTH))) { "Newer" } }
            @if latest.len() > end { a.button href=(from(end)) { "Older" } }
        }
    };
    Ok(Page::new("History", body))
}

/// A row for each request, with what `button` gives for it.
pub(super) fn rows<'a>(
    requests: impl IntoIterator<Item = &'a Request>,
    button: impl Fn(&Request) -> Markup,
) -> Markup {
    html! {
        ul.rows { @for request in requests {
            li id={ "row-" (request.id) } {
                div {
                    p { (request_link(request)) " " (state_badge(&request.state)) }
                    @if let Some(subject) = subject(request) { p { (visible(subject)) } }
                    p.muted {
                        (ui::time(request.asked_at)) " · " (visible(&request.agent)) " · "
                        (visible(&printed_folder(&request.worktree)))
                    }
                }
                (button(request))
            }
        } }
    }
}

fn subject(request: &Request) -> Option<&str> {
    request.preview.message.as_deref()?.lines().next()
}
