//! The commands that list requests and decide on them.

use gitward_change_approval::{AppClient, Error, HISTORY_LENGTH, Records, Request};
use gitward_cli_kit::{Failure, Listing, Person, print_line};
use gitward_core_git::printed_folder;
use gitward_host::local_time;

use crate::{describe, state, state_path};

const HEADER: [&str; 6] = ["ID", "ASKED", "STATE", "AGENT", "WORKTREE", "CHANGE"];

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the requests that wait for you, oldest first
    Pending(Listing),
    /// Show a waiting request, ask, and carry it out
    Approve {
        /// The request, as `pending` lists it
        id: String,
    },
    /// Decline a waiting request
    Decline {
        /// The request, as `pending` lists it
        id: String,
        /// What to tell the agent
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// List past requests, newest first
    History {
        /// How many to list at most
        #[arg(long, value_name = "N", default_value_t = HISTORY_LENGTH)]
        limit: usize,
        #[command(flatten)]
        listing: Listing,
    },
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Pending(listing) => match connect().and_then(|app| app.pending()) {
                Err(Error::NotRunning) => {
                    listing.print(&[], HEADER, row, "The app is not running.")
                }
                pending => listing.print(&pending?, HEADER, row, "No request is waiting."),
            },
            Self::Approve { id } => approve(&id),
            Self::Decline { id, reason } => {
                connect()?.decline(&id, reason.as_deref())?;
                print_line(format_args!("Declined {id}."))
            }
            Self::History { limit, listing } => {
                let past = Records::open(&state()?)?.history(limit)?;
                listing.print(&past, HEADER, row, "Nothing has been asked for yet.")
            }
        }
    }
}

fn connect() -> Result<AppClient, Error> {
    AppClient::connect(&state_path()?)
}

fn approve(id: &str) -> Result<(), Failure> {
    let otherwise = "Run this in a terminal, or start the app with `--policy allow`.";
    let person = Person::needed_to("approve a request", otherwise)?;
    let app = connect()?;
    let Some(request) = app.pending()?.into_iter().find(|request| request.id == id) else {
        let hint = "`approval-mcp pending` lists those that are, and `history` the others.";
        return Err(Failure::new(format!("no request {id:?} is waiting")).hint(hint));
    };
    describe::request(&request).show_before_question()?;
    person.confirm("Approve?")?;
    print_line(describe::outcome(&app.approve(id)?).whole())
}

fn row(request: &Request) -> [String; 6] {
    [
        request.id.clone(),
        local_time(request.asked_at),
        request.state.name().to_owned(),
        request.agent.clone(),
        printed_folder(&request.worktree),
        request.preview.summary.clone(),
    ]
}
