//! The hooks that apply in a worktree: reading, trusting and running them.

use gitward_worktree_hooks::hooks::{
    Definition, DeleteHookRequest, Hook, HookList, ListHooksRequest, RunHookRequest, RunHookStatus,
    Source, ToggleHookRequest, Trigger,
};
use gitward_worktree_hooks::{Caller, ListRequest, ListedWorktree, TRUST_WARNING, Workspace};
use maud::{Markup, html};

use super::parts::{self, WORKTREE, about};
use super::worktree::latest_runs;
use crate::ui::{self, Tone, Weight};
use crate::{Done, Fault, Fields, Page, link};

/// The field that holds a hook's id.
pub const ID: &str = "id";
/// The field that holds the fingerprint of the definition that the person had in front of them.
pub const SHOWN: &str = "shown";

pub fn page(workspace: &Workspace, query: &Fields) -> Result<Page, Fault> {
    let mut worktrees = workspace.list_worktrees(&ListRequest::default())?;
    worktrees.retain(|worktree| !worktree.missing);
    let chosen = match query.get(WORKTREE) {
        Some(path) => Some(workspace.listed_worktree(path)?),
        None => worktrees.first().cloned(),
    };
    let path = chosen.as_ref().map(|worktree| worktree.path.as_str());
    let list = read(workspace, path)?;
    let body = html! {
        @if let Some(chosen) = &chosen { (picker(chosen, &worktrees)) }
        @for warning in &list.warnings { (ui::note(Tone::Warning, html! { (warning) })) }
        div.spread {
            (heading("Local hooks", Source::Local))
            @if list.local_file_error.is_none() {
                a.button href=(about("edit", path.unwrap_or_default())) { "Add a hook" }
            }
        }
        (cards(&list, Source::Local, path))
        @if let Some(path) = path {
            (heading("Repository hooks", Source::Repo))
            (cards(&list, Source::Repo, Some(path)))
            (latest_runs(workspace, path)?)
        }
    };
    Ok(Page::new("Hooks", body))
}

pub fn read(workspace: &Workspace, worktree_path: Option<&str>) -> Result<HookList, Fault> {
    let worktree_path = worktree_path.map(str::to_owned);
    Ok(workspace.list_hooks(&ListHooksRequest { worktree_path })?)
}

/// The hook that a page is about, as it is now.
pub fn find(list: &HookList, id: &str) -> Result<Hook, Fault> {
    Ok(list.find(id)?.clone())
}

/// The hook that an action is for, unless it is no longer what the page showed.
fn shown(workspace: &Workspace, fields: &Fields) -> Result<Hook, Fault> {
    let list = read(workspace, fields.get(WORKTREE))?;
    let hook = list.find_as_shown(fields.text(ID)?, fields.text(SHOWN)?)?;
    Ok(hook.clone())
}

/// The address of a page or an action for exactly this definition.
pub fn address(name: &str, hook: &Hook, worktree_path: Option<&str>) -> String {
    let (worktree, shown) = (worktree_path.unwrap_or_default(), hook.fingerprint());
    link(
        name,
        [(ID, &hook.id), (WORKTREE, worktree), (SHOWN, &shown)],
    )
}

/// The address of the list that the person came from.
pub fn back(fields: &Fields) -> String {
    about("hooks", fields.get(WORKTREE).unwrap_or_default())
}

fn picker(chosen: &ListedWorktree, all: &[ListedWorktree]) -> Markup {
    html! {
        details.card {
            summary { "Read from and run in the worktree " strong { (chosen.name()) } }
            div.row {
                @for worktree in all {
                    a.button.wrapping href=(about("hooks", &worktree.path)) title=(worktree.path) {
                        (worktree.name())
                    }
                }
            }
        }
    }
}

fn heading(title: &str, source: Source) -> Markup {
    html! { div.row { h2 { (title) } span.mono.muted { (source.file()) } } }
}

fn cards(list: &HookList, source: Source, worktree_path: Option<&str>) -> Markup {
    let (error, nothing, explanation) = match source {
        Source::Local => (
            &list.local_file_error,
            "No local hooks",
            "A hook is a script that runs when a worktree is created, removed or switched to. \
             Local ones are not committed.",
        ),
        Source::Repo => (
            &list.repo_file_error,
            "No repository hooks",
            "These are committed with the code. None runs until you have read and trusted it.",
        ),
    };
    let hooks: Vec<_> = list.hooks.iter().filter(|it| it.source == source).collect();
    html! {
        @if let Some(error) = error {
            (ui::fault(&Fault::new(error, "None of its hooks runs until the file is corrected.")))
        } @else if hooks.is_empty() {
            (ui::empty(nothing, html! { (explanation) }))
        }
        @for hook in hooks { (card(hook, worktree_path)) }
    }
}

fn card(hook: &Hook, worktree_path: Option<&str>) -> Markup {
    let fields = &hook.definition;
    html! {
        article.card id=(hook.fingerprint()) {
            div.spread {
                div.row {
                    h3 { (fields.name) }
                    @if hook.trusted { (ui::badge(Tone::Good, "trusted")) }
                    @else { (ui::badge(Tone::Warning, "not trusted")) }
                    @if !fields.enabled { (ui::badge(Tone::Plain, "disabled")) }
                }
                div.row { (buttons(hook, worktree_path)) }
            }
            (circumstances(fields))
            (ui::code(&fields.script))
        }
    }
}

fn buttons(hook: &Hook, worktree_path: Option<&str>) -> Markup {
    let to = |name| address(name, hook, worktree_path);
    let enabled = hook.definition.enabled;
    let question = html! {
        h2 { "Delete " (hook.definition.name) "?" }
        p { "Its script is not kept. To stop it for a while, disable it instead." }
    };
    html! {
        @if !hook.trusted {
            a.button.primary href=(to("trust")) { "Read and trust" }
        } @else if enabled && worktree_path.is_some() {
            (ui::button(&to("run"), "Run", Weight::Usual))
        }
        @if hook.source == Source::Local {
            a.button href=(to("edit")) { "Edit" }
            (ui::button(&to("toggle"), if enabled { "Disable" } else { "Enable" }, Weight::Usual))
            (parts::confirm(&to("delete"), "Delete", Weight::Danger, question))
        } @else if hook.trusted {
            (ui::button(&to("untrust"), "Stop trusting", Weight::Usual))
        }
    }
}

fn circumstances(fields: &Definition) -> Markup {
    html! {
        p.muted {
            (fields.trigger) " · " (fields.shell) " · in " (fields.execution_target)
            " · up to " (fields.timeout_seconds) " s"
            @if fields.critical { " · critical" }
            @if matches!(fields.trigger, Trigger::BeforeWorktreeSwitch | Trigger::AfterWorktreeSwitch) {
                @if fields.switch_once_per_session { " · once per shell" }
                @if fields.switch_run_on_create { " · also on creation" }
                @if fields.switch_run_on_delete { " · also on removal" }
            }
            @if !fields.depends_on.is_empty() { " · after " (fields.depends_on.join(", ")) }
        }
    }
}

/// All of a script, with no part scrolled out of sight, and what trusting it means.
pub fn disclosure(hook: &Hook) -> Markup {
    html! {
        (circumstances(&hook.definition))
        div.whole { (ui::code(&hook.definition.script)) }
        (ui::note(Tone::Warning, html! { p.lines { (TRUST_WARNING) } }))
    }
}

pub fn trust_page(workspace: &Workspace, query: &Fields) -> Result<Page, Fault> {
    let worktree_path = query.get(WORKTREE);
    let hook = find(&read(workspace, worktree_path)?, query.text(ID)?)?;
    let body = html! {
        div.card {
            (disclosure(&hook))
            div.row {
                (ui::button(&address("trust", &hook, worktree_path), "Trust", Weight::Primary))
                a.button href=(back(query)) { "Cancel" }
            }
        }
    };
    let title = format!("Trust {}?", hook.id);
    Ok(Page::new(title, body).under("hooks").still())
}

pub fn trust(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let hook = shown(workspace, fields)?;
    workspace.trust(&hook)?;
    Ok(Done::new(format!("Trusted {}.", hook.id)).then(back(fields)))
}

pub fn untrust(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let hook = shown(workspace, fields)?;
    workspace.untrust(&hook)?;
    Ok(Done::new(format!("{} is not trusted.", hook.id)))
}

pub fn toggle(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let Hook { id, definition, .. } = shown(workspace, fields)?;
    let enabled = !definition.enabled;
    let toggled = workspace.toggle_local_hook(&ToggleHookRequest { id, enabled })?;
    let verb = if enabled { "Enabled" } else { "Disabled" };
    Ok(Done::new(format!("{verb} {}.", toggled.id)))
}

pub fn delete(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let id = shown(workspace, fields)?.id;
    let deleted = workspace.delete_local_hook(&DeleteHookRequest { id })?;
    Ok(Done::new(format!("Deleted {}.", deleted.deleted)))
}

pub fn run(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let request = RunHookRequest {
        hook_id: shown(workspace, fields)?.id,
        worktree_path: fields.text(WORKTREE)?.to_owned(),
        initiating_worktree_path: None,
    };
    let ran = workspace.run_hook(&request, Caller::Person)?;
    match ran.status {
        RunHookStatus::Success => Ok(Done::new(format!("{} succeeded.", ran.hook_id))),
        _ => Err(Fault::new(
            format!("{}: {}", ran.hook_id, ran.error_message.unwrap_or_default()),
            "Its output is under Hook runs.",
        )),
    }
}
