//! The form for a local hook.

use std::fmt::Display;

use gitward_worktree_hooks::Workspace;
use gitward_worktree_hooks::hooks::{Definition, ExecutionTarget, Scope, Shell, Trigger};
use maud::{Markup, html};

use super::hooks::{self, ID, SHOWN};
use super::parts::{WORKTREE, about};
use crate::ui::{self, Weight};
use crate::{Done, Fault, Fields, Page};

pub fn page(workspace: &Workspace, query: &Fields) -> Result<Page, Fault> {
    let (list, worktree_path) = (hooks::read(workspace, None)?, query.get(WORKTREE));
    let hook = query.get(ID).map(|id| hooks::find(&list, id)).transpose()?;
    let blank = Definition::new("", Trigger::AfterWorktreeCreate, "");
    let (title, action, fields) = match &hook {
        Some(hook) => (
            format!("Edit {}", hook.id),
            hooks::address("save", hook, worktree_path),
            &hook.definition,
        ),
        None => (
            "Add a local hook".to_owned(),
            about("save", worktree_path.unwrap_or_default()),
            &blank,
        ),
    };
    let names = list.hooks.iter().map(|other| &other.definition.name);
    let others: Vec<_> = names.filter(|name| **name != fields.name).collect();
    let untrusted = hook.as_ref().filter(|hook| !hook.trusted);
    let form = html! {
        div.card {
            (inputs(fields))
            (options(fields, &others))
            // A text box hides what is scrolled away, and characters that have no shape.
            @if let Some(hook) = untrusted {
                h2 { "This hook is not trusted yet, and saving trusts it" }
                p { "Read all of what it says now." }
                (hooks::disclosure(hook))
            }
            div.row {
                (ui::submit(if untrusted.is_some() { "Save and trust" } else { "Save" }, Weight::Primary))
                a.button href=(hooks::back(query)) { "Cancel" }
            }
        }
    };
    Ok(Page::new(title, ui::form(&action, form))
        .under("hooks")
        .still())
}

fn inputs(fields: &Definition) -> Markup {
    html! {
        div.grid {
            label.field { "Name" input name="name" required value=(ui::exact(&fields.name)); }
            (choice("Trigger", "trigger", Trigger::ALL, &fields.trigger))
        }
        label.field {
            "Script"
            // HTML drops a line feed that opens a text box.
            textarea name="script" required rows="8" spellcheck="false" { "\n" (ui::exact(&fields.script)) }
            span.muted {
                "It runs as you, and may run the worktree's own files. " code { "SPROUTGIT_WORKTREE" }
                " and other variables describe the worktree."
            }
        }
        div.grid {
            (choice("Shell", "shell", Shell::ALL, &fields.shell))
            (choice("Working folder", "target", ExecutionTarget::ALL, &fields.execution_target))
            label.field {
                "Time limit in seconds"
                input name="timeout" type="number" required min="1" value=(fields.timeout_seconds);
            }
        }
    }
}

fn options(fields: &Definition, others: &[&String]) -> Markup {
    let critical =
        "Critical: a failure skips its dependants and, on a before_ trigger, stops the action";
    html! {
        (tick("enabled", "yes", "Enabled", fields.enabled))
        (tick("critical", "yes", critical, fields.critical))
        @if !others.is_empty() {
            div.row {
                strong { "Runs after" }
                @for name in others { (tick("after", name, name, fields.depends_on.contains(name))) }
            }
        }
        details {
            summary { "More options" }
            div.stack {
                (tick("once", "yes", "Switch hooks: only once per worktree and shell", fields.switch_once_per_session))
                (tick("on-create", "yes", "Switch hooks: also on a switch caused by creation", fields.switch_run_on_create))
                (tick("on-delete", "yes", "Switch hooks: also on a switch caused by removal", fields.switch_run_on_delete))
                (tick("keep-open", "yes", "Keep open on completion, for other programs", fields.keep_open_on_completion))
                (choice("Scope, passed to the script", "scope", Scope::ALL, &fields.scope))
            }
        }
    }
}

fn tick(name: &str, value: &str, label: &str, is_ticked: bool) -> Markup {
    html! {
        label.check { input type="checkbox" name=(name) value=(ui::exact(value)) checked[is_ticked]; (label) }
    }
}

fn choice<T: Display + PartialEq>(label: &str, name: &str, all: &[T], current: &T) -> Markup {
    html! {
        label.field {
            (label)
            select name=(name) { @for value in all { option selected[value == current] { (value) } } }
        }
    }
}

fn chosen<T: Display + Copy>(fields: &Fields, name: &str, all: &[T]) -> Result<T, Fault> {
    let word = fields.text(name)?;
    let known = all.iter().find(|value| value.to_string() == word);
    known.copied().ok_or_else(|| Fault::unknown(word))
}

/// Every field comes from the form, so that nothing is trusted which the person did not send.
pub fn save(workspace: &Workspace, fields: &Fields) -> Result<Done, Fault> {
    let definition = Definition {
        name: fields.text("name")?.to_owned(),
        trigger: chosen(fields, "trigger", Trigger::ALL)?,
        script: fields.text("script")?.to_owned(),
        execution_target: chosen(fields, "target", ExecutionTarget::ALL)?,
        shell: chosen(fields, "shell", Shell::ALL)?,
        enabled: fields.is_set("enabled"),
        critical: fields.is_set("critical"),
        timeout_seconds: fields.parse("timeout")?,
        depends_on: fields.all("after").map(str::to_owned).collect(),
        switch_once_per_session: fields.is_set("once"),
        switch_run_on_create: fields.is_set("on-create"),
        switch_run_on_delete: fields.is_set("on-delete"),
        scope: chosen(fields, "scope", Scope::ALL)?,
        keep_open_on_completion: fields.is_set("keep-open"),
    };
    match fields.get(ID) {
        Some(id) => workspace.replace_local_hook(id, fields.text(SHOWN)?, &definition)?,
        None => drop(workspace.create_local_hook(&definition)?),
    }
    Ok(Done::new(format!("Saved {}.", definition.name)).then(hooks::back(fields)))
}
