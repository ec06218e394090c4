//! Keeping the server running, and finding out what keeps it from working.

use std::path::Path;

use gitward_cli_kit::{Autostart, Checkup, Doctor, Expected, Extras, Failure, Service, Spot};
use gitward_client_config::{Client, ConfigFile, Home};
use gitward_console::Console;
use gitward_host::resolve_path;
use gitward_worktree_hooks::{ENTRY_NAME, EntryState, Error, ServerState, Workspace, endpoint_url};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open the running server's console in the browser
    Open,
    Autostart(Autostart),
    Doctor(Doctor),
}

impl Command {
    pub fn run(self, folder: &Path) -> Result<(), Failure> {
        match self {
            Self::Open => open(&Workspace::from_env(folder)?),
            Self::Autostart(autostart) => set_autostart(&autostart, folder),
            Self::Doctor(doctor) => doctor.report(&checkup(folder)),
        }
    }
}

fn service(workspace: Option<&Path>) -> Service {
    Service {
        program: env!("CARGO_PKG_NAME"),
        folder: workspace.map(|folder| folder.display().to_string()),
        subcommand: "serve",
        language: Default::default(),
    }
}

fn open(workspace: &Workspace) -> Result<(), Failure> {
    let url = Console::find(
        workspace.state(),
        &gitward_console::workspace::name(workspace),
    )?;
    service(Some(workspace.path())).open(url)
}

fn set_autostart(autostart: &Autostart, folder: &Path) -> Result<(), Failure> {
    let (folder, is_running) = match Workspace::from_env(folder) {
        Ok(found) => (
            found.path().to_owned(),
            found.server_state()? != ServerState::Stopped,
        ),
        // The service of a workspace that has been deleted can still be removed.
        Err(Error::NoWorkspace(_)) if !autostart.is_on() => (
            resolve_path(folder).map_err(Failure::io("find the folder"))?,
            false,
        ),
        Err(error) => return Err(error.into()),
    };
    if folder.to_str().is_none() {
        let failure = Failure::new("a service cannot name a folder whose path is not UTF-8");
        return Err(failure.hint("Rename the folder."));
    }
    autostart.run(&service(Some(&folder)), Extras::default(), is_running)
}

fn checkup(folder: &Path) -> Checkup {
    let mut checkup = Checkup::of(service(None));
    checkup.git();
    if checkup.state().is_none() {
        return checkup;
    }
    match Workspace::from_env(folder) {
        Err(error @ Error::NoWorkspace(_)) => {
            checkup.warn(
                "workspace",
                error,
                "To check one, run this in it, or add `-C DIR`.",
            );
        }
        found => {
            if let Some(workspace) = checkup.require("workspace", found) {
                let outcome = check_workspace(&mut checkup, &workspace);
                checkup.require("workspace", outcome);
            }
        }
    }
    checkup
}

fn check_workspace(checkup: &mut Checkup, workspace: &Workspace) -> Result<(), Error> {
    let service = service(Some(workspace.path()));
    checkup.speak_of(service.clone());
    checkup.ok("workspace", workspace.path().display());
    checkup.databases([workspace.check_reports(), workspace.check_hook_runs()]);
    check_permissions(checkup, workspace, &service);
    match workspace.server_state()? {
        ServerState::SwitchedOff => {
            let hint = format!(
                "Switch it on in the console: `{}`.",
                service.command("open")
            );
            checkup.warn("running", "the endpoint is switched off", hint);
        }
        state => checkup.running(state != ServerState::Stopped),
    }
    check_entries(checkup, workspace, &service)
}

fn check_permissions(checkup: &mut Checkup, workspace: &Workspace, service: &Service) {
    let granted = workspace.permissions().into_iter().filter(|(_, is)| *is);
    let granted: Vec<_> = granted.map(|(permission, _)| permission.name()).collect();
    if granted.is_empty() {
        let permit = service.command("permit worktrees");
        let hint = format!("To let agents create worktrees, run `{permit}`.");
        checkup.warn("permissions", "none is stored", hint);
    } else {
        checkup.ok("permissions", granted.join(", "));
    }
}

/// Those that `connect` wrote, and any that were written by hand where it would.
fn check_entries(
    checkup: &mut Checkup,
    workspace: &Workspace,
    service: &Service,
) -> Result<(), Error> {
    let mut spots = Vec::new();
    for it in workspace.connections()? {
        if it.state == EntryState::Missing {
            let connect = service.command(&format!("connect {}", it.client));
            let fact = format!("{} no longer has the entry", it.file.display());
            checkup.warn(it.client.name(), fact, format!("Run `{connect}`."));
        }
        spots.push(Spot {
            file: ConfigFile::new(it.client, it.file),
            name: it.name,
            options: it.route.option(),
        });
    }
    let with_usual = |home: &Home| {
        let files = Client::ALL.map(|it| [it.project_file(workspace.path()), it.user_file(home)]);
        let spot = |file| Spot {
            file,
            name: ENTRY_NAME.into(),
            options: "",
        };
        spots
            .into_iter()
            .chain(files.into_iter().flatten().map(spot))
            .collect()
    };
    let (url, token) = (endpoint_url(workspace.port()?), workspace.token()?);
    checkup.entries(
        with_usual,
        Expected::Endpoint {
            url: &url,
            token: &token,
        },
    );
    Ok(())
}
