//! The `autostart` command. Each system has a file that makes a command start at login.

mod launchd;
mod startup_folder;
mod systemd;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use gitward_host::{Access, Program, shell_word, visible, write_atomic};
use gitward_store::StateDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Failure, Service, phrase, print_line};

/// Stopping a service waits for its running work.
const MANAGER_DEADLINE: Duration = Duration::from_secs(120);

/// Have the long-running command start at login, as a user-level service
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Autostart {
    /// on starts it now and at each login; off stops it and removes the service
    #[arg(value_name = "on|off", hide_possible_values = true)]
    switch: Switch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

/// What one run of a service gets beyond its subcommand.
#[derive(Debug, Default)]
pub struct Extras {
    /// More arguments.
    pub args: Vec<String>,
    /// Variables, besides `GITWARD_HOME` and `PATH`.
    pub env: Vec<(&'static str, String)>,
}

/// A command as a service manager runs it.
struct Job {
    name: String,
    program: String,
    args: Vec<String>,
    env: Vec<(&'static str, String)>,
}

/// One system's way to start things at login.
trait Manager {
    /// The file that describes the job called `name`.
    fn file(&self, name: &str) -> io::Result<PathBuf>;
    /// The content of that file.
    fn describe(&self, job: &Job) -> String;
    /// Does whatever else it takes for the job in `file` to start at login.
    fn enable(&self, _file: &Path) -> io::Result<()> {
        Ok(())
    }
    /// Starts the job now, and says whether that worked.
    fn start(&self, name: &str, file: &Path) -> bool;
    /// Has the job take up a changed file, if it is the manager that runs it.
    fn restart(&self, name: &str, file: &Path);
    /// Stops the job, and removes `file` and whatever [`enable`](Self::enable) added.
    fn remove(&self, name: &str, file: &Path) -> io::Result<()>;
}

const MANAGER: &dyn Manager = if cfg!(target_os = "macos") {
    &launchd::Launchd
} else if cfg!(windows) {
    &startup_folder::StartupFolder
} else {
    &systemd::Systemd
};

impl Autostart {
    /// Whether this turns it on.
    pub fn is_on(&self) -> bool {
        self.switch == Switch::On
    }

    /// Installs or removes the service. One that `is_running` already is not started again.
    pub fn run(&self, service: &Service, extras: Extras, is_running: bool) -> Result<(), Failure> {
        let outcome = match self.switch {
            Switch::On => turn_on(service, extras, is_running),
            Switch::Off => turn_off(service),
        };
        let said = outcome.map_err(|error| {
            Failure::new(phrase!(
                service.language,
                "cannot change what starts at login: {error}",
                "无法更改登录启动项：{error}",
            ))
        })?;
        print_line(visible(&said))
    }
}

fn turn_on(service: &Service, extras: Extras, is_running: bool) -> io::Result<String> {
    let mut by_hand = vec![service.subcommand.to_owned()];
    by_hand.extend(extras.args.iter().map(|arg| shell_word(arg).into_owned()));
    let job = Job::new(service, extras)?;
    let (file, text) = (MANAGER.file(&job.name)?, MANAGER.describe(&job));
    let is_changed = fs::read_to_string(&file).ok().as_ref() != Some(&text);
    let write = || {
        if is_changed {
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            write_atomic(&file, text.as_bytes(), Access::Unchanged)?;
        }
        MANAGER.enable(&file)
    };
    write().map_err(naming(&file))?;
    if is_running && is_changed {
        MANAGER.restart(&job.name, &file);
    }
    let (path, start) = (file.display(), service.command(&by_hand.join(" ")));
    Ok(if is_running {
        phrase!(
            service.language,
            "It is running, and starts at each login: {path}",
            "正在运行，并将在每次登录时启动：{path}",
        )
    } else if MANAGER.start(&job.name, &file) {
        phrase!(
            service.language,
            "It has been started, and starts at each login: {path}",
            "已启动，并将在每次登录时启动：{path}",
        )
    } else {
        phrase!(
            service.language,
            "Wrote {path}. No service manager started it now, so it takes effect at your next login to a session that has one. Until then, run `{start}`.",
            "已写入 {path}。当前没有服务管理器启动它，因此将在下次登录到带有服务管理器的会话时生效。在此之前请运行 `{start}`。",
        )
    })
}

fn turn_off(service: &Service) -> io::Result<String> {
    let name = job_name(service);
    let file = MANAGER.file(&name)?;
    if file.symlink_metadata().is_ok() {
        MANAGER.remove(&name, &file).map_err(naming(&file))?;
    }
    Ok(phrase!(
        service.language,
        "It does not start at login.",
        "登录时不会自动启动。",
    ))
}

impl Job {
    fn new(service: &Service, extras: Extras) -> io::Result<Self> {
        let state = StateDir::from_env().map_err(io::Error::other)?;
        let mut variables = vec![("GITWARD_HOME", text(state.path())?)];
        if let Some(path) = env::var_os("PATH") {
            variables.push(("PATH", text(path)?));
        }
        variables.extend(extras.env);
        Ok(Self {
            name: job_name(service),
            program: text(env::current_exe()?)?,
            args: service.args().chain(extras.args).collect(),
            env: variables,
        })
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        (std::iter::once(&self.program).chain(&self.args)).map(String::as_str)
    }
}

fn job_name(service: &Service) -> String {
    let program = service.program;
    match &service.folder {
        Some(folder) => format!("gitward-{program}-{:016x}", xxh3_64(folder.as_bytes())),
        None => format!("gitward-{program}"),
    }
}

fn text(value: impl Into<OsString>) -> io::Result<String> {
    let not_text = |value| io::Error::other(format!("{value:?} is not UTF-8"));
    value.into().into_string().map_err(not_text)
}

fn naming(file: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::other(format!("{}: {error}", file.display()))
}

/// The folder that `variable` names, or else `usual` in the home folder.
fn user_folder(variable: &str, usual: &str) -> io::Result<PathBuf> {
    let named = env::var_os(variable).map(PathBuf::from);
    match named.filter(|folder| folder.is_absolute()) {
        Some(folder) => Ok(folder),
        None => gitward_host::expand_home(&Path::new("~").join(usual)),
    }
}

fn succeeds(program: Program<'_>) -> bool {
    (program.deadline(MANAGER_DEADLINE).run()).is_ok_and(|output| output.success())
}

#[cfg(test)]
fn awkward_job() -> Job {
    Job {
        name: "gitward-test".into(),
        program: "/opt/my tools/app".into(),
        args: vec!["-C".into(), r"/a&b <100%> $HOME\".into()],
        env: vec![("PATH", "/50% $x".into())],
    }
}
