//! The commands that list recovery copies and go back to one.

use std::path::PathBuf;

use gitward_change_approval::wording;
use gitward_cli_kit::{Failure, Listing, Person, Style, print_line, visible};
use gitward_core_git::git_program::GitProgram;
use gitward_core_git::recovery::{Backup, RestorePlan};
use gitward_core_git::{Repo, printed_folder};
use gitward_host::expand_home;

use crate::open_repo;
use crate::sheet::Sheet;

/// Stands where an agent's name would, in the copy that restoring takes.
const RESTORER: &str = "command line";

#[derive(clap::Subcommand)]
pub enum Command {
    /// List a worktree's recovery copies, newest first
    Backups {
        #[command(flatten)]
        worktree: Worktree,
        #[command(flatten)]
        listing: Listing,
    },
    /// Put a worktree back as a recovery copy has it
    Restore {
        /// The copy, as `backups` lists it
        id: String,
        #[command(flatten)]
        going_back: GoingBack,
        /// Only write the saved files into this new or empty folder
        #[arg(long, value_name = "FOLDER")]
        to: Option<PathBuf>,
    },
    /// Step back one change, and further each time
    Undo(GoingBack),
}

#[derive(clap::Args)]
pub struct Worktree {
    /// Any folder in the worktree
    #[arg(default_value = ".")]
    dir: PathBuf,
}

#[derive(clap::Args)]
pub struct GoingBack {
    #[command(flatten)]
    worktree: Worktree,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Backups { worktree, listing } => {
                let backups = open_repo(&worktree.dir)?.backups()?.backups;
                let header = ["ID", "DATE", "BEFORE", "AGENT"];
                listing.print(&backups, header, row, "This worktree has no recovery copy.")
            }
            Self::Restore { id, going_back, to } => {
                let repo = open_repo(&going_back.worktree.dir)?;
                let Some(folder) = to else {
                    return going_back.run(&repo, repo.plan_restore(&id)?);
                };
                let folder = expand_home(&folder).map_err(Failure::io("find the home folder"))?;
                repo.export_copy(&id, &folder)?;
                let folder = printed_folder(&folder);
                print_line(visible(&format!("The files of {id} are in {folder}.")))
            }
            Self::Undo(going_back) => {
                let repo = open_repo(&going_back.worktree.dir)?;
                going_back.run(&repo, repo.plan_undo()?)
            }
        }
    }
}

impl GoingBack {
    fn run(&self, repo: &Repo, plan: RestorePlan) -> Result<(), Failure> {
        let id = plan.backup().id.clone();
        let mut sheet = Sheet::new();
        sheet.facts(wording::destination(repo.root()?, plan.backup()));
        match plan.set_aside() {
            [] => sheet.detail("Sets aside", [wording::NO_WORK]),
            some => sheet.warning("Sets aside", &Style::new().yellow(), some),
        }
        if self.yes {
            print_line(sheet.whole())?;
        } else {
            sheet.show_before_question()?;
            let person = Person::needed_to("confirm this", "Add --yes to go ahead unasked.")?;
            person.confirm("The present state is saved first. Go back?")?;
        }
        let restored = repo.restore(plan, &GitProgram::default(), RESTORER)?;
        let mut sheet = Sheet::new();
        let way_back = format!("`approval-mcp restore {}` reverses this", restored.backup);
        sheet.detail("Restored", [format!("{id}; {way_back}")]);
        sheet.warning("Note", &Style::new().yellow(), &restored.notes);
        print_line(sheet.whole())
    }
}

fn row(backup: &Backup) -> [String; 4] {
    [&backup.id, &backup.date, &backup.action, &backup.agent].map(String::clone)
}
