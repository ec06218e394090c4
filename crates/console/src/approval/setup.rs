//! Commands to copy, which add the server to an agent.

use std::path::{Path, PathBuf};

use gitward_change_approval::client_entry;
use gitward_client_config::{Client, Format, add_command, snippet};
use gitward_core_git::printed_folder;
use gitward_host::{resolve_folder, visible};

use super::parts::folder_field;
use super::places::{FOLDER, Places};
use crate::ui::{self, Weight};
use crate::{Done, Fault, Fields, Language, Markup, Page, html, link};

pub(super) fn page(places: &Places, query: &Fields) -> Result<Page, Fault> {
    // An app that starts at login does so in a folder that nobody means to allow.
    let project = || {
        Some(
            places
                .open(Path::new("."))
                .ok()?
                .location()
                .top()
                .to_owned(),
        )
    };
    let folder = query.get(FOLDER).map(resolve).transpose()?.or_else(project);
    let choose =
        html! { div.row { (folder_field()) (ui::submit("Show the commands", Weight::Usual)) } };
    let body = html! {
        section.card {
            h2 { "What the agent may read" }
            @if let Some(folder) = &folder {
                p { "These entries allow the repositories in " strong { (visible(&printed_folder(folder))) } "." }
            } @else {
                p { "Name a repository, or a folder that holds several." }
            }
            (ui::form("choose", choose))
        }
        @if let Some(folder) = folder { (entries(folder)?) }
    };
    Ok(Page::new("Set-up", body).still())
}

pub(super) fn choose(typed: &str) -> Result<Done, Fault> {
    resolve(typed)?;
    Ok(Done::new("").then(link("setup", [(FOLDER, typed)])))
}

fn resolve(typed: &str) -> Result<PathBuf, Fault> {
    let folder = resolve_folder(Path::new(typed))
        .ok()
        .filter(|it| it.is_dir());
    folder.ok_or_else(|| Fault::new(format!("{typed} is not a folder"), "Name one that exists."))
}

fn entries(folder: PathBuf) -> Result<Markup, Fault> {
    let entry = client_entry(&[folder]).map_err(|it| Fault::new(it.to_string(), it.hint()))?;
    let commands = (Client::ALL.into_iter())
        .filter_map(|client| Some((client.title(), add_command(client, &entry)?)));
    let others = ("Other clients", snippet(&entry, Format::Json));
    Ok(html! {
        @for (title, text) in commands.chain([others]) {
            section.card { h2 { (title) } (ui::copyable(Language::English, &text)) }
        }
        p.muted {
            "Or run " code { "approval-mcp connect CLIENT" }
            " in the project, which edits the client's file for you."
        }
    })
}
