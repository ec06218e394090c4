//! Widening and narrowing what agents and hooks may do.

use std::path::Path;

use gitward_cli_kit::{Failure, Person, Screen, print_line, print_note, visible, wrap};
use gitward_worktree_hooks::hooks::Hook;
use gitward_worktree_hooks::{Permission, TRUST_WARNING, Workspace};

use crate::hooks::hooks_around;

const SCRIPT_MARGIN: &str = "  | ";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Let agents use a group of tools in this workspace
    Permit {
        /// worktrees, edit-hooks or run-hooks
        name: Permission,
    },
    /// End a stored permission
    Revoke {
        /// worktrees, edit-hooks or run-hooks
        name: Permission,
    },
    /// Show a hook's script, and ask whether it may run
    Trust {
        /// An id from `hooks`, such as repo:deps
        #[arg(required_unless_present = "all")]
        hook_id: Option<String>,
        /// Every hook that is not trusted yet
        #[arg(long, conflicts_with = "hook_id")]
        all: bool,
    },
    /// Stop a hook from running
    Untrust {
        /// An id from `hooks`
        hook_id: String,
    },
}

impl Command {
    pub fn run(self, workspace: &Workspace, folder: &Path) -> Result<(), Failure> {
        match self {
            Self::Permit { name } => permit(workspace, name),
            Self::Revoke { name } => {
                workspace.revoke(name)?;
                print_line(format_args!("Revoked {name}."))
            }
            Self::Trust { hook_id, .. } => {
                let list = hooks_around(workspace, folder)?;
                let hooks = match hook_id {
                    Some(id) => vec![list.find(&id)?],
                    None => list.hooks.iter().collect(),
                };
                trust(workspace, hooks)
            }
            Self::Untrust { hook_id } => {
                let list = hooks_around(workspace, folder)?;
                workspace.untrust(list.find(&hook_id)?)?;
                print_line(format_args!("{} is not trusted.", visible(&hook_id)))
            }
        }
    }
}

fn permit(workspace: &Workspace, name: Permission) -> Result<(), Failure> {
    let unattended = format!("For one run, give `serve`, `stdio` or `call` --permit {name}.");
    Person::needed_to("grant a permission", &unattended)?.confirm(format_args!(
        "In {}, this lets agents {}.\nPermit {name}?",
        visible(&workspace.path().to_string_lossy()),
        name.grants(),
    ))?;
    workspace.permit(name)?;
    print_line(format_args!("Permitted {name}."))
}

fn trust(workspace: &Workspace, mut hooks: Vec<&Hook>) -> Result<(), Failure> {
    let person = Person::needed_to("trust a hook", "Run this command in a terminal.")?;
    hooks.retain(|hook| !hook.trusted);
    if hooks.is_empty() {
        print_note("There is no untrusted hook to ask about.");
        return Ok(());
    }
    let scripts: String = hooks.iter().map(|hook| describe(hook)).collect();
    person.confirm(format_args!(
        "{scripts}{TRUST_WARNING}\nTrust {}?",
        if hooks.len() == 1 { "it" } else { "them all" },
    ))?;
    for hook in hooks {
        workspace.trust(hook)?;
        print_line(format_args!("Trusted {}.", visible(&hook.id)))?;
    }
    Ok(())
}

/// Every row of the script has a margin, so that none can pass for the program's own.
fn describe(hook: &Hook) -> String {
    let fields = &hook.definition;
    let width = Screen::now().columns.saturating_sub(SCRIPT_MARGIN.len());
    let lines = fields.script.split_terminator('\n');
    let rows = lines.flat_map(|line| wrap(line, width));
    let script: String = rows.map(|row| format!("{SCRIPT_MARGIN}{row}\n")).collect();
    format!(
        "{} ({}, with {}, in {})\n{script}\n",
        visible(&hook.id),
        fields.trigger,
        fields.shell,
        fields.execution_target,
    )
}
