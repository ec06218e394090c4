//! Removed worktrees.

use gitward_cli_kit::{Failure, Listing, Person, print_line, print_note, table};
use gitward_worktree_hooks::{Trashed, Workspace};

use crate::cells::local_time;
use crate::worktrees::print_path;

const HEADER: [&str; 4] = ["ID", "REMOVED", "BRANCH", "PATH"];
const EMPTY: &str = "The trash is empty.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the removed worktrees, which are kept for seven days
    Trash {
        /// Delete them for good
        #[arg(long, conflicts_with = "json")]
        empty: bool,
        /// Do not ask first
        #[arg(long, requires = "empty")]
        yes: bool,
        #[command(flatten)]
        listing: Listing,
    },
    /// Bring a removed worktree back, and print its path
    Restore {
        /// An id from `trash`
        id: String,
    },
}

impl Command {
    pub fn run(self, workspace: &Workspace) -> Result<(), Failure> {
        match self {
            Self::Trash {
                empty: true, yes, ..
            } => empty(workspace, yes),
            Self::Trash { listing, .. } => listing.print(&workspace.trash()?, HEADER, row, EMPTY),
            Self::Restore { id } => {
                let restored = workspace.restore(&id)?;
                restored.notes.iter().for_each(print_note);
                print_path(&restored.worktree_path)
            }
        }
    }
}

fn empty(workspace: &Workspace, is_confirmed: bool) -> Result<(), Failure> {
    let deleted = if is_confirmed {
        workspace.empty_trash()?
    } else {
        let shown = workspace.trash()?;
        if shown.is_empty() {
            return print_line(EMPTY);
        }
        let person = Person::needed_to("empty the trash", "Add --yes to do it unattended.")?;
        let question = "Delete these for good, with their uncommitted and ignored files?";
        person.confirm(format_args!(
            "{}\n{question}",
            table(HEADER, shown.iter().map(row))
        ))?;
        // An agent may have removed another worktree while the question was open.
        if workspace.trash()? != shown {
            let changed = Failure::new("the trash has changed, so nothing was deleted");
            return Err(changed.hint("Run this again."));
        }
        workspace.delete_from_trash(|id| shown.iter().any(|it| it.id == id))?
    };
    print_line(format_args!("Deleted {} for good.", deleted.len()))
}

fn row(trashed: &Trashed) -> [String; 4] {
    [
        trashed.id.clone(),
        local_time(&trashed.date),
        trashed.name().to_owned(),
        trashed.path.clone(),
    ]
}
