//! The `policy` command.

use std::path::PathBuf;

use gitward_change_approval::{Policy, Records, Scope};
use gitward_cli_kit::{Failure, Person, print_line, print_note, visible};
use gitward_core_git::printed_folder;

use crate::{open_repo, requests, state};

/// Show or store whether changes are declined, asked about or made at once
#[derive(clap::Args)]
pub struct ShowOrStore {
    /// The policy to store: off, ask or allow
    policy: Option<Policy>,
    /// For this repository with its worktrees, or this linked worktree [default: overall]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
}

impl ShowOrStore {
    pub fn run(self) -> Result<(), Failure> {
        let (scope, place) = self.scope()?;
        let records = Records::open(&state()?)?;
        let stored = records.policy(&scope)?;
        let overall = records.policy(&Scope::Overall)?;
        let of_this_run = (requests::connect()
            .and_then(|app| app.overall_policy())
            .ok())
        .filter(|running| *running != overall);
        let Some(policy) = self.policy else {
            if let Some(running) = of_this_run {
                print_note(format_args!(
                    "The app is running with `--policy {running}`."
                ));
            }
            return print_line(stored);
        };
        let grant = match policy {
            Policy::Allow => Some("make changes without asking, hooks and filters included,"),
            // A stored policy takes over from that of the running app.
            Policy::Ask if stored == Policy::Off || of_this_run == Some(Policy::Off) => {
                Some("ask you for changes")
            }
            Policy::Ask | Policy::Off => None,
        };
        if let Some(grant) = grant {
            let otherwise = format!("Run this in a terminal, or start `app --policy {policy}`.");
            let question = format!("Agents will be able to {grant} {place}.\nAllow that?");
            Person::needed_to("widen the policy", &otherwise)?.confirm(question)?;
        }
        records.set_policy(&scope, policy)?;
        print_line(format_args!("The policy is now {policy} {place}."))
    }

    /// Where the policy holds, and that in words.
    fn scope(&self) -> Result<(Scope, String), Failure> {
        let Some(folder) = &self.repo else {
            let place = "in every repository that has no policy of its own";
            return Ok((Scope::Overall, place.to_owned()));
        };
        let repo = open_repo(folder)?;
        let top = visible(&printed_folder(repo.location().top())).into_owned();
        let place = match repo.location().is_linked() {
            true => format!("in the worktree {top}"),
            false => format!("in {top} and its worktrees"),
        };
        Ok((Scope::of(repo.location()), place))
    }
}
