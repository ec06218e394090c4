//! One worktree: its changes, its commits and where it would conflict.

use gitward_worktree_hooks::hooks::HookRunsRequest;
use gitward_worktree_hooks::{FileStatus, PredictRequest, StatusRequest, Workspace};
use maud::{Markup, html};

use super::parts::{self, WORKTREE, about};
use super::{reports, runs};
use crate::ui::{self, Tone};
use crate::{Fault, Fields, Page, link};

const MOST_COMMITS: usize = 30;
const LATEST_RUNS: u32 = 5;
const SHORT_ID: usize = 8;

pub fn page(workspace: &Workspace, query: &Fields) -> Result<Page, Fault> {
    let worktree = workspace.listed_worktree(query.text(WORKTREE)?)?;
    let (path, default) = (&worktree.path, workspace.info()?.default_branch);
    let body = html! {
        div.spread {
            div.row {
                span.mono.muted { (path) }
                (parts::marks(&worktree))
                @if let Some(reason) = &worktree.lock_reason { span.muted { (reason) } }
            }
            div.row {
                @if !worktree.missing { a.button href=(about("hooks", path)) { "Its hooks" } }
                @if !worktree.is_main { a.button href=(about("remove", path)) { "Remove…" } }
            }
        }
        @if let Some(report) = workspace.current_reports()?.get(path) { (reports::card(report)) }
        (section("Uncommitted changes", changes(workspace, path)))
        @if !worktree.missing {
            (section("Predicted conflicts", conflicts(workspace, path)))
            @if let Some(default) = default.filter(|name| worktree.branch.as_ref() != Some(name)) {
                (section(&format!("Commits that {default} lacks"), commits(workspace, path, &default)))
            }
        }
        (latest_runs(workspace, path)?)
    };
    Ok(Page::new(worktree.name(), body).under(""))
}

/// A section that fails hides no other.
fn section(title: &str, content: Result<Markup, Fault>) -> Markup {
    html! { section.card { h2 { (title) } (content.unwrap_or_else(|fault| ui::fault(&fault))) } }
}

fn changes(workspace: &Workspace, path: &str) -> Result<Markup, Fault> {
    let worktree_path = path.to_owned();
    let files = workspace
        .worktree_status(&StatusRequest { worktree_path })?
        .files;
    Ok(html! {
        @if files.is_empty() {
            p.muted { "Everything is committed." }
        } @else {
            (parts::files(&files, |file| changed_file(path, file)))
            div { a.button href=(about("diff", path)) { "Show the diff" } }
        }
    })
}

fn changed_file(worktree_path: &str, file: &FileStatus) -> Markup {
    let name = file.path.to_string();
    let (tone, word) = match file.status {
        _ if file.conflicted => (Tone::Bad, "conflicted"),
        '?' => (Tone::Plain, "untracked"),
        'A' | 'C' => (Tone::Good, "added"),
        'D' => (Tone::Bad, "deleted"),
        'R' => (Tone::Busy, "renamed"),
        _ => (Tone::Busy, "modified"),
    };
    html! {
        (ui::badge(tone, word))
        span.mono {
            @if let Some(original) = &file.original_path { (original) " → " }
            @if file.status == '?' {
                (name)
            } @else {
                a href=(link("diff", [(WORKTREE, worktree_path), ("file", &name)])) { (name) }
            }
        }
        @if file.staged {
            span.muted.nowrap { @if file.work_tree_status == ' ' { "staged" } @else { "partly staged" } }
        }
    }
}

fn conflicts(workspace: &Workspace, path: &str) -> Result<Markup, Fault> {
    let predictions = workspace.predict_conflicts(&PredictRequest {
        worktree_path: path.to_owned(),
        against: None,
    })?;
    Ok(html! {
        @for conflict in &predictions.conflicts {
            (ui::note(Tone::Warning, html! {
                strong { "With " (conflict.other()) ", in " (parts::counted(conflict.files.len(), "file")) }
                (parts::file_names(&conflict.files))
            }))
        }
        @for other in &predictions.unchecked {
            (ui::note(Tone::Plain, html! { p { "It could not be compared with " span.mono { (other) } } }))
        }
        @if predictions.conflicts.is_empty() && predictions.unchecked.is_empty() {
            p.muted { "None: it would merge cleanly with the default branch and with each other worktree." }
        }
    })
}

fn commits(workspace: &Workspace, path: &str, default: &str) -> Result<Markup, Fault> {
    let commits = workspace.own_commits(path, MOST_COMMITS as u32 + 1)?;
    Ok(html! {
        @if commits.is_empty() {
            p.muted { "None." }
        } @else {
            ul.files {
                @for commit in commits.iter().take(MOST_COMMITS) {
                    li {
                        span.mono.muted.nowrap { (commit.id.get(..SHORT_ID).unwrap_or_default()) }
                        span { (commit.subject) " " span.muted { "· " (commit.author) } }
                    }
                }
            }
            @if commits.len() > MOST_COMMITS { p.muted { "These are only the latest " (MOST_COMMITS) "." } }
            div {
                a.button.wrapping href=(link("diff", [(WORKTREE, path), ("base", default)])) {
                    "Show all work since " (default)
                }
            }
        }
    })
}

/// Nothing, if no hook has been set off for the worktree.
pub fn latest_runs(workspace: &Workspace, path: &str) -> Result<Markup, Fault> {
    let latest = workspace.list_hook_runs(&HookRunsRequest {
        worktree_path: path.to_owned(),
        limit: Some(LATEST_RUNS),
        wait_seconds: None,
    })?;
    Ok(html! {
        @if !latest.is_empty() {
            div.spread { h2 { "Latest hook runs" } a href="runs" { "All runs" } }
            (runs::list(workspace, &latest))
        }
    })
}
