//! The recovery copies of each worktree.

use std::path::Path;

use gitward_change_approval::wording;
use gitward_core_git::recovery::Backup;
use gitward_core_git::{Repo, printed_folder};
use gitward_host::{resolve_path, visible};

use super::going_back::{self, GoingBack};
use super::parts::folder_field;
use super::places::{self, FOLDER, Places};
use crate::ui::{self, Weight};
use crate::{Done, Fault, Fields, Markup, Page, html, link};

/// How many copies of each worktree the page of all worktrees lists.
const NEWEST: usize = 5;

/// The page with all copies of one worktree.
pub(super) fn address(repo: &Repo) -> String {
    link("copies", [(FOLDER, &places::name(repo))])
}

pub(super) fn page(places: &Places, going_back: &GoingBack, query: &Fields) -> Result<Page, Fault> {
    let (repos, most, report) = match query.get(FOLDER) {
        Some(_) => {
            let repo = places.named_in(query)?;
            let report = going_back.report(&repo);
            (vec![repo], usize::MAX, report)
        }
        None => (places.known()?, NEWEST, html! {}),
    };
    let sections: Vec<_> = repos.iter().filter_map(|it| section(it, most)).collect();
    let look =
        html! { div.row { (folder_field()) (ui::submit("Show its copies", Weight::Usual)) } };
    let body = html! {
        p.muted { "A copy is taken before every change. Restoring one first saves the present state." }
        (report)
        @if sections.is_empty() {
            (ui::empty("No recovery copy yet", html! { "The first change that you approve makes one." }))
        }
        @for section in sections { (section) }
        section.card { h2 { "Another worktree" } (ui::form("look", look)) }
    };
    Ok(Page::new("Recovery copies", body).still())
}

/// Writes the files of the copy `id` into the folder `to`.
pub(super) fn export(repo: &Repo, id: &str, to: &str) -> Result<Done, Fault> {
    let unusable = |error| Fault::new(format!("cannot use {to}: {error}"), "Give a full path.");
    let folder = resolve_path(Path::new(to)).map_err(unusable)?;
    repo.export_copy(id, &folder)?;
    Ok(Done::new(format!(
        "The files are in {}",
        printed_folder(&folder)
    )))
}

/// The newest `most` copies of a worktree, unless it has none.
fn section(repo: &Repo, most: usize) -> Option<Markup> {
    let folder = places::name(repo);
    let content = match repo.backups().map(|all| all.backups) {
        Ok(backups) if backups.is_empty() => return None,
        Ok(backups) => html! {
            ul.rows { @for backup in backups.iter().take(most) { (row(&folder, backup)) } }
            @if backups.len() > most {
                p { a href=(address(repo)) { "Show all " (backups.len()) " copies" } }
            }
        },
        Err(error) => ui::fault(&error.into()),
    };
    Some(html! { section.stack { h2 { (visible(&folder)) } (content) } })
}

fn row(folder: &str, backup: &Backup) -> Markup {
    html! {
        li {
            div {
                p { "Before " strong { (visible(&backup.action.replace('_', " "))) } }
                p.muted { (wording::taken(backup)) " · " (visible(&backup.agent)) " · " span.mono { (backup.id) } }
            }
            a.button href=(going_back::address(folder, &backup.id)) { "Restore…" }
        }
    }
}
