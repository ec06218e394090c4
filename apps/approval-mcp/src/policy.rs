//! The `policy` command.

use std::path::PathBuf;

use gitward_change_approval::{Place, Policy, Records};
use gitward_cli_kit::{Failure, Person, print_line, print_note};

use crate::{open_repo, state};

/// Show or store whether changes are declined, asked about or made at once
#[derive(clap::Args)]
pub struct ShowOrStore {
    /// The policy to store: off, ask or allow
    policy: Option<Policy>,
    /// For this repository with its worktrees, or this linked worktree [default: overall]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Remove the policy of that repository or worktree, so that it follows the one around it
    #[arg(long, requires = "repo", conflicts_with = "policy")]
    unset: bool,
}

impl ShowOrStore {
    pub fn run(self) -> Result<(), Failure> {
        let repo = self.repo.as_deref().map(open_repo).transpose()?;
        let place = (repo.as_ref()).map_or(Place::Overall, |repo| Place::At(repo.location()));
        let records = Records::open(&state()?)?;
        if self.unset {
            return unset(&records, place);
        }
        let Some(policy) = self.policy else {
            if let Some(running) = records.policy_of_this_run()? {
                print_note(format_args!(
                    "The app is running with `--policy {running}`."
                ));
            }
            return print_line(records.policy(&place.scope())?);
        };
        if let Some(grant) = records.widening(place, policy)? {
            let otherwise = format!("Run this in a terminal, or start `app --policy {policy}`.");
            confirm(&grant, &otherwise)?;
        }
        records.set_policy(&place.scope(), policy)?;
        print_line(format_args!("The policy is now {policy} {place}."))
    }
}

fn unset(records: &Records, place: Place<'_>) -> Result<(), Failure> {
    if let Some(grant) = records.widening_by_unsetting(place)? {
        confirm(&grant, "Run this in a terminal.")?;
    }
    records.unset_policy(&place.scope())?;
    let policy = records.policy(&place.scope())?;
    print_line(format_args!(
        "The inherited policy, {policy}, now holds {place}."
    ))
}

fn confirm(grant: &str, otherwise: &str) -> Result<(), Failure> {
    Person::needed_to("widen the policy", otherwise)?.confirm(format!("{grant}\nAllow that?"))
}
