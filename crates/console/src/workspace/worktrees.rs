//! All worktrees at a glance, and making one.

use gitward_worktree_hooks::{Glance, ListedWorktree, Workspace, shortened};
use maud::{Markup, html};

use super::parts::{self, about};
use super::{EndpointSwitch, reports};
use crate::ui::{self, Tone, Weight};
use crate::{Done, Fault, Fields, Page};

const SUMMARY_CHARACTERS: usize = 110;

pub fn page(workspace: &Workspace, switch: &EndpointSwitch) -> Result<Page, Fault> {
    let glances = workspace.glance_without_predictions()?;
    let body = html! {
        @if switch.listening().is_none() {
            (ui::note(Tone::Warning, html! {
                p { "The endpoint is off, so agents cannot reach it. " a href="server" { "Turn it on" } }
            }))
        }
        div.spread {
            p.muted { "Open a worktree for its diffs and its predicted conflicts." }
            div { (create_button()) }
        }
        @if !glances.is_empty() { ul.rows { @for glance in &glances { (row(workspace, glance)) } } }
        @if glances.iter().all(|glance| glance.worktree.is_main) {
            (ui::empty("No agent has a worktree yet", html! {
                "Create one here, or " a href="server" { "connect an agent" }
                " and permit it to make its own."
            }))
        }
    };
    Ok(Page::new("Worktrees", body))
}

fn create_button() -> Markup {
    let fields = html! {
        h2 { "A new worktree" }
        label.field { "Branch" input name="branch" required autofocus placeholder="A new or an existing one"; }
        label.field { "Start a new branch from" input name="from" placeholder="The main checkout's HEAD"; }
        p.muted { "The trusted create hooks run before it is ready." }
    };
    parts::confirm("create", "Create worktree", Weight::Primary, fields)
}

fn row(workspace: &Workspace, glance: &Glance) -> Markup {
    let worktree = &glance.worktree;
    html! {
        li id=(about("row", &worktree.path)) {
            div {
                div.row {
                    a.title href=(about("worktree", &worktree.path)) { (worktree.name()) }
                    (parts::marks(worktree))
                }
                (parts::path(workspace, &worktree.path))
                @if let Some(error) = worktree.status_error.as_ref().filter(|_| !worktree.missing) {
                    p.bad.toned { (error) }
                }
                @if let Some(report) = &glance.last_report {
                    p {
                        (reports::badge(report)) " "
                        (shortened(report.summary.as_deref().unwrap_or_default(), SUMMARY_CHARACTERS))
                    }
                }
            }
            div.row { (state(worktree)) }
        }
    }
}

fn state(worktree: &ListedWorktree) -> Markup {
    html! {
        @if let Some(distance) = worktree.distance {
            @if distance.ahead > 0 { span.muted { (distance.ahead) " ahead" } }
            @if distance.behind > 0 { span.muted { (distance.behind) " behind" } }
        }
        @if let Some(counts) = worktree.changes {
            @if counts.conflicted > 0 {
                (ui::badge(Tone::Bad, &format!("{} conflicted", counts.conflicted)))
            }
            @match counts.changed_files {
                0 => (ui::badge(Tone::Plain, "clean")),
                count => (ui::badge(Tone::Busy, &parts::counted(count, "changed file"))),
            }
        }
    }
}

pub fn create(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let (branch, start) = (fields.text("branch")?, fields.get("from").map(str::trim));
    let created = workspace.add_worktree(branch.trim(), start, workspace.path())?;
    let done = Done::new(format!("Created a worktree for {}.", created.branch));
    Ok(done.but(parts::troubles(&created.hooks).chain(created.notes)))
}
