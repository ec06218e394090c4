//! An MCP server that gives each agent a git worktree.

mod cells;
mod clients;
mod consent;
mod hooks;
mod overview;
mod running;
mod serving;
mod trash;
mod worktrees;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use gitward_cli_kit::{Completions, Failure, ManPages, finish, parse_arguments, print_line};
use gitward_worktree_hooks::{InteractiveShell, Workspace, shell_init};

/// Gives each coding agent its own worktree of a git repository.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Any folder in the workspace or in one of its worktrees
    #[arg(short = 'C', value_name = "DIR", default_value = ".", global = true)]
    folder: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    InWorkspace(WorkspaceCommand),
    #[command(flatten)]
    Running(running::Command),
    /// Print the shell function `wsw BRANCH`, which switches and changes folder
    ShellInit {
        /// bash, zsh, fish or powershell
        shell: InteractiveShell,
    },
    Completions(Completions),
    ManPages(ManPages),
}

#[derive(Subcommand)]
enum WorkspaceCommand {
    #[command(flatten)]
    Serving(serving::Command),
    #[command(flatten)]
    Clients(clients::Command),
    #[command(flatten)]
    Overview(overview::Command),
    #[command(flatten)]
    Worktrees(worktrees::Command),
    #[command(flatten)]
    Trash(trash::Command),
    #[command(flatten)]
    Hooks(hooks::Command),
    #[command(flatten)]
    Consent(consent::Command),
}

fn main() -> ExitCode {
    let Cli { folder, command } = parse_arguments(Cli::command());
    finish(match command {
        Command::InWorkspace(command) => run(command, &folder),
        Command::Running(command) => command.run(&folder),
        Command::ShellInit { shell } => print_line(shell_init(shell).trim_end()),
        Command::Completions(completions) => completions.run::<Cli>(),
        Command::ManPages(pages) => pages.run::<Cli>(),
    })
}

fn run(command: WorkspaceCommand, folder: &Path) -> Result<(), Failure> {
    let workspace = Workspace::from_env(folder)?;
    let folder = &gitward_host::resolve_folder(folder).map_err(Failure::io("find the folder"))?;
    let outcome = match command {
        WorkspaceCommand::Serving(command) => command.run(&workspace),
        WorkspaceCommand::Clients(command) => command.run(&workspace),
        WorkspaceCommand::Overview(command) => command.run(&workspace),
        WorkspaceCommand::Worktrees(command) => command.run(&workspace, folder),
        WorkspaceCommand::Trash(command) => command.run(&workspace),
        WorkspaceCommand::Hooks(command) => command.run(&workspace, folder),
        WorkspaceCommand::Consent(command) => command.run(&workspace, folder),
    };
    workspace.wait_for_hooks();
    outcome
}
