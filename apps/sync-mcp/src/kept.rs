//! The tips that syncs replaced or deleted.

use gitward_cli_kit::{Failure, Listing};
use gitward_repo_sync::{KeptTip, Mirrors, say};

use crate::OPERATOR;
use crate::words::{failure, local_time, print_list, tell};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the tips that syncs replaced or deleted
    Kept {
        /// The repository's name or id
        name: String,
        #[command(flatten)]
        change: Change,
        #[command(flatten)]
        listing: Listing,
    },
    /// Put a kept tip in a repository, as a new branch
    Restore {
        /// The repository's name or id
        name: String,
        /// The tip's old name, its id, or the ref that keeps it
        #[arg(value_name = "REF")]
        tip: String,
        /// The repository to put it in
        #[arg(long, value_name = "DIR|URL")]
        to: String,
    },
}

#[derive(clap::Args)]
#[group(multiple = false, conflicts_with = "json")]
pub struct Change {
    /// Stop keeping this tip
    #[arg(long, value_name = "REF")]
    drop: Option<String>,
    /// Send kept tips to this target too, even any secret that a rewrite removed
    #[arg(long, value_name = "REMOTE")]
    send_to: Option<String>,
    /// Stop sending kept tips to this target
    #[arg(long, value_name = "REMOTE")]
    withhold_from: Option<String>,
}

impl Command {
    pub fn run(self, mirrors: &Mirrors) -> Result<(), Failure> {
        match self {
            Self::Kept {
                name,
                change,
                listing,
            } => kept(mirrors, &name, change, listing),
            Self::Restore { name, tip, to } => {
                let restored = mirrors
                    .restore_kept(&name, &tip, &to, OPERATOR)
                    .map_err(failure)?;
                tell(restored.message())
            }
        }
    }
}

fn kept(mirrors: &Mirrors, name: &str, change: Change, listing: Listing) -> Result<(), Failure> {
    let set_receives = |remote, receives| {
        mirrors
            .set_receives_kept(name, remote, receives, OPERATOR)
            .map_err(failure)
    };
    if let Some(tip) = &change.drop {
        let tip = mirrors.drop_kept(name, tip, OPERATOR).map_err(failure)?;
        tell(tip.dropped())
    } else if let Some(remote) = &change.send_to {
        set_receives(remote, true)?;
        tell(say("done_sending_kept").with("remote", remote))
    } else if let Some(remote) = &change.withhold_from {
        set_receives(remote, false)?;
        tell(say("done_withholding_kept").with("remote", remote))
    } else {
        let header = [say("column_time"), say("column_ref"), say("column_kept_as")];
        let row = |tip: &KeptTip| {
            [
                local_time(tip.kept_at),
                tip.name.clone(),
                tip.kept_ref.clone(),
            ]
        };
        print_list(
            listing,
            &mirrors.kept(name).map_err(failure)?,
            header,
            row,
            say("no_kept"),
        )
    }
}
