//! The audit log of hooks.

use gitward_worktree_hooks::Workspace;
use gitward_worktree_hooks::hooks::{HookRun, RunStatus};
use maud::{Markup, html};

use super::parts;
use crate::ui::{self, Tone};
use crate::{Fault, Fields, Page};

const FEW: u32 = 50;
const MANY: u32 = 500;
/// Output of more bytes than this may have lost its start.
const NEARLY_FULL: usize = 4000;

pub fn page(workspace: &Workspace, query: &Fields) -> Result<Page, Fault> {
    let limit = if query.is_set("more") { MANY } else { FEW };
    let mut runs = workspace.all_hook_runs(Some(limit + 1))?;
    let has_more = runs.len() > limit as usize;
    runs.truncate(limit as usize);
    let body = html! {
        @if runs.is_empty() {
            (ui::empty("No hook has run yet", html! {
                "Every run and every skip of a " a href="hooks" { "hook" }
                " is listed here, with the end of its output."
            }))
        } @else {
            (list(workspace, &runs))
        }
        @if has_more {
            div.row {
                span.muted { "These are the latest " (limit) "." }
                @if limit < MANY { a.button href="runs?more=yes" { "Show more" } }
            }
        }
    };
    Ok(Page::new("Hook runs", body))
}

pub fn list(workspace: &Workspace, runs: &[HookRun]) -> Markup {
    html! { ul.rows { @for run in runs { (row(workspace, run)) } } }
}

fn row(workspace: &Workspace, run: &HookRun) -> Markup {
    let report = &run.report;
    let tone = match report.status {
        RunStatus::Running => Tone::Busy,
        RunStatus::Success => Tone::Good,
        RunStatus::Skipped => Tone::Warning,
        RunStatus::Failure | RunStatus::Timeout => Tone::Bad,
    };
    let streams = [
        ("Output", &report.stdout_snippet),
        ("Error output", &report.stderr_snippet),
    ];
    html! {
        li id={ "run-" (run.id) } { div.stack.tight {
            div.spread {
                div.row { span.title { (report.hook_id) } (ui::badge(tone, report.status.as_str())) }
                (parts::time(&run.ran_at))
            }
            p.muted {
                (run.trigger) " · " (parts::path(workspace, &run.worktree_path))
                @if let Some(ms) = report.duration_ms {
                    " · " span.nowrap { (format!("{:.1} s", f64::from(ms) / 1000.0)) }
                }
            }
            @if let Some(reason) = &report.error_message { p.lines { (reason) } }
            @for (name, text) in streams.into_iter().filter(|(_, text)| !text.is_empty()) {
                details id={ "run-" (run.id) "-" (name.replace(' ', "-")) } open[tone == Tone::Bad] {
                    summary { (name) }
                    (ui::code(text))
                    @if text.len() > NEARLY_FULL { p.muted { "Only the last 4 KB are kept." } }
                }
            }
        } }
    }
}
