//! Setting the server and the app up, and finding out what keeps them from working.

use std::path::{Path, PathBuf};

use gitward_change_approval::{AppClient, ENTRY_NAME, Error, Policy, Records, Scope};
use gitward_cli_kit::{Autostart, Checkup, Doctor, Expected, Extras, Failure, Service, print_line};
use gitward_client_config::{Client, Format, add_command, snippet};
use gitward_console::Console;
use gitward_console::approval::NAME;
use gitward_store::StateDir;

use crate::launch::Launch;
use crate::{open_repo, state};

/// The first git with `add --sparse`.
const RESOLVES_IN_SPARSE_CHECKOUTS: (u32, u32) = (2, 34);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the commands and the JSON that add this server to an agent
    Setup {
        /// Folders whose repositories may be used [default: the current project]
        #[arg(long, value_name = "DIR", num_args = 1..)]
        allow: Vec<PathBuf>,
    },
    Launch(Launch),
    /// Open the running app's console in the browser
    Open,
    Autostart(Autostart),
    Doctor(Doctor),
}

impl Command {
    pub fn run(self, allowed: Vec<PathBuf>) -> Result<(), Failure> {
        match self {
            Self::Setup { allow } => print_setup(&[allowed, allow].concat()),
            Self::Launch(launch) => launch.run(allowed),
            Self::Open => service().open(Console::find(&state()?, NAME)?),
            Self::Autostart(it) => it.run(&service(), Extras::default(), is_app_running(&state()?)),
            Self::Doctor(doctor) => doctor.report(&checkup()),
        }
    }
}

fn service() -> Service {
    Service {
        program: env!("CARGO_PKG_NAME"),
        folder: None,
        subcommand: "app",
        language: Default::default(),
    }
}

pub fn is_app_running(state: &StateDir) -> bool {
    AppClient::connect(state.path()).is_ok()
}

fn print_setup(allowed: &[PathBuf]) -> Result<(), Failure> {
    let entry = crate::connecting::entry(allowed)?;
    for client in [Client::Claude, Client::Codex] {
        if let Some(command) = add_command(client, &entry) {
            print_line(format_args!("# {}\n{command}\n", client.title()))?;
        }
    }
    print_line("# Any other client")?;
    print_line(snippet(&entry, Format::Json))
}

fn checkup() -> Checkup {
    let mut checkup = Checkup::of(service());
    if checkup
        .git()
        .is_some_and(|it| it < RESOLVES_IN_SPARSE_CHECKOUTS)
    {
        let lack = "this git cannot resolve conflicts in a sparse checkout";
        checkup.warn("git", lack, "If you use one, install git 2.34 or newer.");
    }
    if let Some(state) = checkup.state() {
        if checkup.databases([Records::check(&state)]) {
            check_policy(&mut checkup, &state);
        }
        checkup.running(is_app_running(&state));
    }
    checkup.usual_entries(ENTRY_NAME, Expected::Nothing);
    checkup
}

fn check_policy(checkup: &mut Checkup, state: &StateDir) {
    let here = open_repo(Path::new(".")).ok();
    let scope = here.map_or(Scope::Overall, |repo| Scope::of(repo.location()));
    let policies = || -> Result<_, Error> {
        let records = Records::open(state)?;
        let (stored, overall) = (records.policy(&scope)?, records.policy(&Scope::Overall)?);
        Ok((stored, overall, records.policy_of_this_run()?))
    };
    let Some((stored, overall, of_this_run)) = checkup.require("policy", policies()) else {
        return;
    };
    if let Some(running) = of_this_run {
        let fact = format!("the app is running with `--policy {running}`");
        checkup.warn(
            "policy",
            fact,
            "Restart it without that option to use the stored policy.",
        );
    }
    let hint = match stored == overall {
        true => "To be asked, run `approval-mcp policy ask`.",
        false => "To be asked, run `approval-mcp policy ask --repo .`.",
    };
    match stored {
        Policy::Ask => checkup.ok("policy", "ask: each change waits for you"),
        Policy::Off => checkup.warn("policy", "off: every change is declined", hint),
        Policy::Allow => checkup.warn("policy", "allow: changes are made without asking", hint),
    }
}
