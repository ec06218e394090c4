//! Agents' reports of finished work.

use std::time::{Duration, SystemTime};

use gitward_worktree_hooks::{Report, Workspace, shortened};
use maud::{Markup, html};

use super::parts::{self, about};
use crate::ui::{self, Tone};
use crate::{Fault, Fields, Page, Toast, link};

const PER_PAGE: usize = 30;
const MOST_TOASTS: u32 = 3;
const TOAST_TIME: Duration = Duration::from_secs(12);
const TOAST_CHARACTERS: usize = 160;

pub fn page(workspace: &Workspace, query: &Fields) -> Result<Page, Fault> {
    let before = query.parse_or("before", i64::MAX)?;
    let reports = workspace.reports_before(before, PER_PAGE as u32 + 1)?;
    let current = workspace.current_reports()?;
    let body = html! {
        @if reports.is_empty() {
            (ui::empty("No agent has reported yet", html! {
                "An agent calls " code { "report_session_done" } " when it has finished."
            }))
        }
        @for report in reports.iter().take(PER_PAGE) {
            @let can_open = current.get(&report.worktree_path).is_some_and(|it| it.id == report.id);
            (card_under(report, html! {
                @if can_open {
                    a.title href=(about("worktree", &report.worktree_path)) { (report.subject()) }
                } @else {
                    span.title { (report.subject()) }
                }
            }))
        }
        @if let Some(next) = reports.get(PER_PAGE) {
            div { a.button href=(link("reports", [("before", &(next.id + 1).to_string())])) { "Older reports" } }
        }
    };
    Ok(Page::new("Reports", body))
}

pub fn card(report: &Report) -> Markup {
    card_under(report, html! { h2 { "Last report" } })
}

fn card_under(report: &Report, title: Markup) -> Markup {
    html! {
        article.card id={ "report-" (report.id) } {
            div.spread { div.row { (title) (badge(report)) } (parts::time(&report.reported_at)) }
            @if let Some(summary) = &report.summary { p.lines { (summary) } }
        }
    }
}

pub fn badge(report: &Report) -> Markup {
    ui::badge(tone(report), if report.failed { "failed" } else { "done" })
}

fn tone(report: &Report) -> Tone {
    if report.failed { Tone::Bad } else { Tone::Good }
}

/// The reports of the last few seconds. If they cannot be read, their own page says why.
pub fn toasts(workspace: &Workspace) -> Vec<Toast> {
    let latest = workspace.reports_before(i64::MAX, MOST_TOASTS);
    let since = SystemTime::now() - TOAST_TIME;
    let toast = |report: Report| Toast {
        tone: tone(&report),
        title: report.headline(),
        text: shortened(&report.summary.unwrap_or_default(), TOAST_CHARACTERS),
    };
    (latest.into_iter().flatten())
        .filter(|report| !report.is_older_than(since))
        .map(toast)
        .collect()
}
