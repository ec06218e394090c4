//! What several of the workspace's pages show.

use std::fmt::Display;
use std::path::Path;

use gitward_worktree_hooks::hooks::{HookReport, RunStatus};
use gitward_worktree_hooks::{ListedWorktree, Workspace};
use maud::{Markup, html};

use crate::ui::{self, Tone, Weight};
use crate::{Language, link};

/// The field that holds a worktree's path.
pub const WORKTREE: &str = "worktree";
const MOST_FILES: usize = 200;

/// The address of a page or an action that is about one worktree.
pub fn about(name: &str, worktree_path: &str) -> String {
    link(name, [(WORKTREE, worktree_path)])
}

/// [`ui::confirm`], in this console's language.
pub fn confirm(action: &str, label: &str, weight: Weight, question: Markup) -> Markup {
    ui::confirm(Language::English, action, label, weight, question)
}

/// A number and its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// An RFC 3339 time.
pub fn time(at: &str) -> Markup {
    html! { span.muted { (at.parse().map_or_else(|_| html! { (at) }, ui::time)) } }
}

/// A path, from the workspace's folder if it is inside that.
pub fn path(workspace: &Workspace, path: impl AsRef<Path>) -> Markup {
    let path = path.as_ref();
    let inside = (path.strip_prefix(workspace.path()).ok()).filter(|rest| *rest != Path::new(""));
    html! { span.mono.muted { (inside.unwrap_or(path).display()) } }
}

/// What sets a worktree apart from an ordinary one.
pub fn marks(worktree: &ListedWorktree) -> Markup {
    html! {
        @if worktree.is_main { (ui::badge(Tone::Plain, "main checkout")) }
        @if worktree.is_external { (ui::badge(Tone::Plain, "external")) }
        @if worktree.locked { (ui::badge(Tone::Warning, "locked")) }
        @if worktree.missing { (ui::badge(Tone::Bad, "missing")) }
    }
}

/// A list of files that says how many it leaves out.
pub fn files<T>(files: &[T], line: impl Fn(&T) -> Markup) -> Markup {
    html! {
        ul.files { @for file in files.iter().take(MOST_FILES) { li { (line(file)) } } }
        @if files.len() > MOST_FILES {
            p.muted { "These are the first " (MOST_FILES) " of " (files.len()) " files." }
        }
    }
}

/// [`files`], by their names alone.
pub fn file_names(names: &[impl Display]) -> Markup {
    files(names, |name| html! { span.mono { (name) } })
}

/// A line for each hook of an action that did not succeed.
pub fn troubles(hooks: &[HookReport]) -> impl Iterator<Item = String> {
    (hooks
        .iter()
        .filter(|hook| hook.status != RunStatus::Success))
    .map(HookReport::summary)
}
