//! Keeping the app running, and finding out what keeps syncs from working.

use std::env;
use std::time::Duration;

use gitward_cli_kit::{Autostart, Checkup, Doctor, Expected, Extras, Failure, Service};
use gitward_console::Console;
use gitward_console::sync::NAME;
use gitward_repo_sync::{
    ENTRY_NAME, KEY_VARIABLE, LANGUAGE_VARIABLE, Message, Mirrors, Options, api_key, say,
};
use gitward_store::{Secret, StateDir};

use crate::app::parse_interval;
use crate::state;
use crate::words::{failure, language, text};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open the running app's console in the browser
    Open,
    /// Have the app start at login, as a user-level service
    Autostart {
        #[command(flatten)]
        autostart: Autostart,
        /// Sync this often, such as 30m, 6h or 1d
        #[arg(long, value_name = "DURATION", value_parser = parse_interval)]
        every: Option<Duration>,
    },
    Doctor(Doctor),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Open => service().open(console(&state()?)?),
            Self::Autostart { autostart, every } => {
                let every = every.map(|every| humantime::format_duration(every).to_string());
                let extras = Extras {
                    args: (every
                        .into_iter()
                        .flat_map(|every| ["--every".into(), every]))
                    .collect(),
                    env: vec![(LANGUAGE_VARIABLE, language().code().into())],
                };
                autostart.run(&service(), extras, console(&state()?)?.is_some())
            }
            Self::Doctor(doctor) => doctor.report(&checkup()),
        }
    }
}

fn service() -> Service {
    Service {
        program: env!("CARGO_PKG_NAME"),
        folder: None,
        subcommand: "app",
        language: language(),
    }
}

fn console(state: &StateDir) -> Result<Option<String>, Failure> {
    Ok(Console::find(state, NAME)?)
}

fn checkup() -> Checkup {
    let mut checkup = Checkup::of(service());
    let has_git = checkup.git().is_some();
    let Some(state) = checkup.state() else {
        return checkup;
    };
    if checkup.databases([Mirrors::check_database(&state)]) && has_git {
        let outcome = check_lfs(&mut checkup, &state);
        checkup.require("git-lfs", outcome.map_err(failure));
    }
    if let Some(url) = checkup.require("running", console(&state)) {
        checkup.running(url.is_some());
    }
    if let Some(key) = checkup.require("key", api_key(&state).map_err(failure)) {
        check_variable(&mut checkup, &key);
        let (variable, key) = (KEY_VARIABLE, &key);
        checkup.usual_entries(ENTRY_NAME, Expected::Key { variable, key });
    }
    checkup
}

fn check_lfs(checkup: &mut Checkup, state: &StateDir) -> gitward_repo_sync::Result<()> {
    let mirrors = Mirrors::open(state, Options::default())?;
    if mirrors.has_lfs() {
        checkup.ok("git-lfs", text(say("doctor_lfs_installed")));
        return Ok(());
    }
    match mirrors.needing_lfs()?.join(", ") {
        names if names.is_empty() => checkup.ok("git-lfs", text(say("doctor_lfs_unneeded"))),
        names => broken(
            checkup,
            "git-lfs",
            say("doctor_lfs_needed").with("names", names),
        ),
    }
    Ok(())
}

fn check_variable(checkup: &mut Checkup, key: &Secret) {
    match env::var_os(KEY_VARIABLE).filter(|presented| !presented.is_empty()) {
        Some(presented) if key.matches(&presented.to_string_lossy()) => {
            checkup.ok("key", text(say("doctor_key_right")));
        }
        Some(_) => broken(checkup, "key", say("doctor_key_wrong")),
        None => {}
    }
}

fn broken(checkup: &mut Checkup, check: &'static str, message: Message) {
    let hint = message.hint(language()).unwrap_or_default();
    checkup.broken(check, text(message), hint);
}
