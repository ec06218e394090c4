//! Removing a worktree, and bringing one back from the trash.

use gitward_worktree_hooks::{
    Caller, Error, ListedWorktree, RemovalError, RemoveRequest, Workspace,
};
use maud::{Markup, html};

use super::parts::{self, WORKTREE, about};
use crate::ui::{self, Tone, Weight};
use crate::{Done, Fault, Fields, Page, link};

const KEPT: &str = "It goes to the trash with its uncommitted and ignored files, and can be \
    restored for seven days. Only node_modules and cache folders are deleted at once.";

pub fn page(workspace: &Workspace, query: &Fields) -> Result<Page, Fault> {
    let worktree = workspace.listed_worktree(query.text(WORKTREE)?)?;
    let choice = match workspace.check_removal(&request(query)?) {
        Ok(()) => offer(&worktree),
        Err(Error::Removal(refusal)) if refusal.yields_to_force() => {
            offer_force(&worktree, &refusal)
        }
        Err(error) => html! { (ui::fault(&error.into())) div { (way_back(&worktree)) } },
    };
    let body = html! { p.mono.muted { (worktree.path) } (choice) };
    let title = format!("Remove {}", worktree.name());
    Ok(Page::new(title, body).under("").still())
}

fn offer(worktree: &ListedWorktree) -> Markup {
    let content = html! {
        div.card {
            p { (KEPT) }
            (branch_box(worktree, "if another branch has its work"))
            div.row { (ui::submit("Remove", Weight::Danger)) (way_back(worktree)) }
        }
    };
    ui::form(&about("remove", &worktree.path), content)
}

fn offer_force(worktree: &ListedWorktree, refusal: &RemovalError) -> Markup {
    let question = html! {
        h2 { "Remove " (worktree.name()) " anyway?" }
        p { "An agent that is still at work there loses its folder." }
        p { (KEPT) }
        (branch_box(worktree, "even if it is not merged"))
    };
    let action = link("remove", [(WORKTREE, &worktree.path), ("force", "yes")]);
    html! {
        (ui::note(Tone::Warning, html! { strong.lines { "Not safe to remove: " (refusal) } }))
        div.row {
            (parts::confirm(&action, "Force removal", Weight::Danger, question))
            (way_back(worktree))
        }
    }
}

fn branch_box(worktree: &ListedWorktree, condition: &str) -> Markup {
    html! {
        @if let Some(branch) = &worktree.branch {
            label.check {
                input type="checkbox" name="delete-branch";
                span { "Delete the branch " strong { (branch) } " too, " (condition) }
            }
        }
    }
}

fn way_back(worktree: &ListedWorktree) -> Markup {
    html! { a.button href=(about("worktree", &worktree.path)) { "Keep it" } }
}

fn request(fields: &Fields) -> Result<RemoveRequest, Fault> {
    Ok(RemoveRequest {
        worktree_path: fields.text(WORKTREE)?.to_owned(),
        delete_branch: fields.is_set("delete-branch"),
        force: fields.is_set("force"),
        branch_name: None,
    })
}

pub fn remove(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let removed = match workspace.remove_worktree(&request(fields)?, Caller::Person) {
        Err(Error::Removal(refusal)) if refusal.yields_to_force() => {
            let hint = "It has changed meanwhile. Reload the page to force the removal.";
            return Err(Fault::new(refusal.to_string(), hint));
        }
        outcome => outcome?,
    };
    let done = Done::new(removed.summary()).then("");
    Ok(done.but(parts::troubles(&removed.hooks).chain(removed.warning)))
}

pub fn trash_page(workspace: &Workspace) -> Result<Page, Fault> {
    const RULE: &str = "A removed worktree waits here for seven days, with its uncommitted work.";
    let trash = workspace.trash()?;
    if trash.is_empty() {
        let nothing = ui::empty("The trash is empty", html! { (RULE) });
        return Ok(Page::new("Trash", nothing));
    }
    let body = html! {
        p.muted { (RULE) }
        ul.rows {
            @for trashed in &trash {
                li id=(trashed.id) {
                    div { div.title { (trashed.name()) } (parts::path(workspace, &trashed.path)) }
                    div.row {
                        (parts::time(&trashed.date))
                        (ui::button(&link("restore", [("id", &trashed.id)]), "Restore", Weight::Usual))
                    }
                }
            }
        }
    };
    Ok(Page::new("Trash", body))
}

pub fn restore(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let restored = workspace.restore(fields.text("id")?)?;
    let done = Done::new(format!("Restored {}.", restored.worktree_path));
    let its_page = about("worktree", &restored.worktree_path);
    Ok(done.but(restored.notes).then(its_page))
}
