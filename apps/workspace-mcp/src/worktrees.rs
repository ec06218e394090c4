//! Making, removing and changing to worktrees.

use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};

use gitward_cli_kit::{Failure, print_line, print_note, visible};
use gitward_worktree_hooks::{
    Caller, RemoveRequest, Removed, SESSION_VARIABLE, SwitchCause, Workspace,
};

use crate::hooks::note_outcomes;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a worktree for a new or an existing branch, and print its path
    Add {
        /// The branch
        branch: String,
        /// Where a new branch starts [default: the main checkout's HEAD]
        #[arg(long, value_name = "REF")]
        from: Option<String>,
    },
    /// Move a worktree to the trash
    Remove {
        /// Its branch or its path
        worktree: String,
        /// Even with uncommitted work; with --delete-branch, even an unmerged branch
        #[arg(long)]
        force: bool,
        /// Delete its branch too, if that is merged
        #[arg(long)]
        delete_branch: bool,
    },
    /// Move the clean, merged worktrees to the trash
    Prune,
    /// Show or set the folder where new worktrees go
    WorktreesDir {
        /// The new folder
        dir: Option<PathBuf>,
    },
    /// Run the switch hooks of a branch's worktree, and print its path
    Switch(Switch),
}

#[derive(clap::Args)]
pub struct Switch {
    /// The worktree's branch or its path
    branch: String,
    /// Make the worktree first, as `add` does
    #[arg(long)]
    create: bool,
    /// Remove the worktree that you are leaving, as `remove` does
    #[arg(long, conflicts_with = "create")]
    remove: bool,
}

impl Command {
    pub fn run(self, workspace: &Workspace, folder: &Path) -> Result<(), Failure> {
        match self {
            Self::Add { branch, from } => {
                print_path(&add(workspace, &branch, from.as_deref(), folder)?)
            }
            Self::Remove {
                worktree,
                force,
                delete_branch,
            } => {
                let request = RemoveRequest {
                    force,
                    delete_branch,
                    worktree_path: workspace.worktree_path_named(&worktree, folder)?,
                    ..RemoveRequest::default()
                };
                remove(workspace, &request)
            }
            Self::Prune => prune(workspace),
            Self::WorktreesDir { dir } => {
                let managed = match dir {
                    None => workspace.managed_folder(),
                    Some(dir) if dir.starts_with("~") => workspace.set_managed_folder(dir)?,
                    Some(dir) => workspace.set_managed_folder(folder.join(dir))?,
                };
                print_path(&managed.to_string_lossy())
            }
            Self::Switch(switch) => switch.run(workspace, folder),
        }
    }
}

impl Switch {
    fn run(self, workspace: &Workspace, folder: &Path) -> Result<(), Failure> {
        let (to, mut cause) = match self.create {
            true => (
                add(workspace, &self.branch, None, folder)?,
                SwitchCause::Creation,
            ),
            false => (
                workspace.worktree_path_named(&self.branch, folder)?,
                SwitchCause::Request,
            ),
        };
        if self.remove {
            let leaving = (workspace
                .worktree_path_around(folder)?
                .filter(|path| *path != to))
            .ok_or_else(|| Failure::usage("--remove needs a worktree that you are leaving"))?;
            let request = RemoveRequest {
                worktree_path: leaving,
                ..RemoveRequest::default()
            };
            remove(workspace, &request)?;
            cause = SwitchCause::Removal;
        }
        let session = std::env::var(SESSION_VARIABLE).ok();
        let switched = workspace.switch_because(cause, &to, folder, session.as_deref())?;
        note_outcomes(&switched.hooks);
        print_path(&switched.path.to_string_lossy())
    }
}

/// Prints a path as it is for a script, and with nothing hidden for a person.
pub fn print_path(path: &str) -> Result<(), Failure> {
    match stdout().is_terminal() {
        true => print_line(visible(path)),
        false => print_line(path),
    }
}

fn add(
    workspace: &Workspace,
    branch: &str,
    start: Option<&str>,
    folder: &Path,
) -> Result<String, Failure> {
    let created = workspace.add_worktree(branch, start, folder)?;
    note_outcomes(&created.hooks);
    created.notes.iter().for_each(print_note);
    Ok(created.worktree_path)
}

fn remove(workspace: &Workspace, request: &RemoveRequest) -> Result<(), Failure> {
    note_removal(&workspace.remove_worktree(request, Caller::Person)?);
    Ok(())
}

fn note_removal(removed: &Removed) {
    note_outcomes(&removed.hooks);
    print_note(removed.summary());
    removed.warning.iter().for_each(print_note);
    if let Some(id) = &removed.backup {
        print_note(format_args!("To bring it back: workspace-mcp restore {id}"));
    }
}

fn prune(workspace: &Workspace) -> Result<(), Failure> {
    let pruned = workspace.prune()?;
    pruned.removed.iter().for_each(note_removal);
    for kept in &pruned.kept {
        let name = kept.branch.as_ref().unwrap_or(&kept.worktree_path);
        print_note(format_args!("Kept {name}: {}", kept.reason));
    }
    if pruned.removed.is_empty() {
        print_note("Nothing was removed.");
    }
    Ok(())
}
