//! Listing and running the hooks of the worktree around the current folder.

use std::path::Path;

use gitward_cli_kit::{Failure, Listing, print_line, print_note, visible_lines};
use gitward_worktree_hooks::hooks::{
    Hook, HookList, HookReport, HookRun, HookRunsRequest, ListHooksRequest, RunHookRequest,
    RunHookStatus, RunStatus,
};
use gitward_worktree_hooks::{Caller, Workspace};

use crate::cells::{local_time, shortened};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the local hooks and those of this worktree
    Hooks(Listing),
    /// Run one trusted hook for this worktree
    Run {
        /// An id from `hooks`, such as repo:deps
        hook_id: String,
    },
    /// List this worktree's hook runs, newest first
    Runs {
        /// Those of every worktree, removed ones included
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        listing: Listing,
    },
}

impl Command {
    pub fn run(self, workspace: &Workspace, folder: &Path) -> Result<(), Failure> {
        match self {
            Self::Hooks(listing) => {
                let list = hooks_around(workspace, folder)?;
                let header = ["ID", "TRIGGER", "ENABLED", "TRUSTED", "SCRIPT"];
                listing.print(&list.hooks, header, hook_row, "There are no hooks.")?;
                let is_broken = list.local_file_error.or(list.repo_file_error).is_some();
                if is_broken {
                    Err(Failure::already_reported())
                } else {
                    Ok(())
                }
            }
            Self::Run { hook_id } => run(workspace, folder, hook_id),
            Self::Runs { all, listing } => {
                let runs = match workspace.worktree_path_around(folder)?.filter(|_| !all) {
                    None => workspace.all_hook_runs(None)?,
                    Some(worktree_path) => workspace.list_hook_runs(&HookRunsRequest {
                        worktree_path,
                        limit: None,
                        wait_seconds: None,
                    })?,
                };
                let header = ["WHEN", "HOOK", "TRIGGER", "STATUS", "WORKTREE", "ERROR"];
                listing.print(
                    &runs,
                    header,
                    run_row,
                    "No hook has run here. See also --all.",
                )
            }
        }
    }
}

/// The hooks that apply in `folder`. What is wrong with their files goes to stderr.
pub fn hooks_around(workspace: &Workspace, folder: &Path) -> Result<HookList, Failure> {
    let worktree_path = workspace.worktree_path_around(folder)?;
    let list = workspace.list_hooks(&ListHooksRequest { worktree_path })?;
    let errors = list.local_file_error.iter().chain(&list.repo_file_error);
    errors.chain(&list.warnings).for_each(print_note);
    Ok(list)
}

/// Says on stderr what became of the hooks around an action.
pub fn note_outcomes(hooks: &[HookReport]) {
    for hook in hooks {
        print_note(hook.summary());
        if matches!(hook.status, RunStatus::Failure | RunStatus::Timeout) {
            for line in hook
                .stdout_snippet
                .lines()
                .chain(hook.stderr_snippet.lines())
            {
                print_note(format_args!("  | {line}"));
            }
        }
    }
}

fn run(workspace: &Workspace, folder: &Path, hook_id: String) -> Result<(), Failure> {
    let outside = || Failure::new("this folder is in no worktree").hint("Name one with -C DIR.");
    let request = RunHookRequest {
        hook_id,
        worktree_path: workspace
            .worktree_path_around(folder)?
            .ok_or_else(outside)?,
        initiating_worktree_path: None,
    };
    let ran = workspace.run_hook(&request, Caller::Person)?;
    (ran.stdout_snippet.lines()).try_for_each(|line| print_line(visible_lines(line)))?;
    ran.stderr_snippet.lines().for_each(print_note);
    match ran.status {
        RunHookStatus::Success => Ok(()),
        _ => Err(Failure::new(format_args!(
            "{}: {}",
            ran.hook_id,
            ran.error_message.unwrap_or_default()
        ))),
    }
}

fn hook_row(hook: &Hook) -> [String; 5] {
    let word = |flag| if flag { "yes" } else { "no" }.to_owned();
    [
        hook.id.clone(),
        hook.definition.trigger.to_string(),
        word(hook.definition.enabled),
        word(hook.trusted),
        shortened(&hook.definition.script),
    ]
}

fn run_row(run: &HookRun) -> [String; 6] {
    [
        local_time(&run.ran_at),
        run.report.hook_id.clone(),
        run.trigger.clone(),
        run.report.status.as_str().to_owned(),
        run.worktree_path.clone(),
        run.report.error_message.clone().unwrap_or_default(),
    ]
}
