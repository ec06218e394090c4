//! The `app` command.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use gitward_change_approval::{App, AppOptions, Policy, Request, State};
use gitward_cli_kit::{Failure, Key, Keyboard, Keystroke, on_termination, print_line, print_note};
use gitward_console::Console;
use gitward_console::approval::{Approval, NAME};
use gitward_core_git::printed_folder;

use crate::prompt::Prompt;

/// A shutdown that takes longer than this is explained.
const UNNOTICED: Duration = Duration::from_secs(1);

/// Run the app, which asks you about each change and carries it out
#[derive(clap::Args)]
pub struct Run {
    /// The policy for this run only: off, ask or allow
    #[arg(long)]
    policy: Option<Policy>,
    /// Stop when the last launched agent has ended
    #[arg(long, hide = true)]
    while_launched: bool,
}

pub enum Event {
    Key(Keystroke),
    /// A request has come to a new state.
    Update(Box<Request>),
    Stop,
    Stopped,
}

impl Run {
    pub fn run(self) -> Result<(), Failure> {
        let (sender, events) = mpsc::channel();
        let signals = sender.clone();
        on_termination(move || drop(signals.send(Event::Stop)))?;
        let options = AppOptions {
            policy: self.policy,
            ..AppOptions::default()
        };
        let state = crate::state()?;
        let app = Arc::new(App::start(&state, options)?);
        let console = Console::start(Approval::new(Arc::clone(&app)), &state, NAME)?;
        notify_of_requests(&app);
        let keyboard = (Keyboard::is_available().then(|| listen(&app, &sender))).transpose()?;
        print_line(format_args!("Console: {}", console.url()))?;
        print_line("Ready")?;
        if self.while_launched {
            let last = sender.clone();
            crate::launch::after_last_agent(move || drop(last.send(Event::Stop)))?;
        }
        match keyboard {
            Some(_) => Prompt::new(&app).run(&events)?,
            None => drop(events.recv()),
        }
        stop(app, sender, &events)
    }
}

/// Shows a desktop notification for each request that is left to wait.
fn notify_of_requests(app: &App) {
    let updates = app.subscribe().into_iter();
    thread::spawn(move || {
        for request in updates.filter(|request| request.state == State::Pending) {
            let (change, worktree) = (&request.preview.summary, printed_folder(&request.worktree));
            let title = format!("{} asks for a change", request.agent);
            gitward_host::notify(&title, &format!("{change}, in {worktree}"));
        }
    });
}

/// Turns keys and requests into events.
fn listen(app: &App, sender: &Sender<Event>) -> Result<Keyboard, Failure> {
    let (updates, keys) = (sender.clone(), sender.clone());
    let mut requests = app.subscribe().into_iter().map(Box::new);
    thread::spawn(move || requests.try_for_each(|it| updates.send(Event::Update(it)).ok()));
    Keyboard::listen(move |stroke| {
        let _ = keys.send(match stroke.key {
            Key::CtrlC => Event::Stop,
            _ => Event::Key(stroke),
        });
    })
}

/// Lets the running changes finish, unless told to stop a second time.
fn stop(app: Arc<App>, sender: Sender<Event>, events: &Receiver<Event>) -> Result<(), Failure> {
    thread::spawn(move || {
        app.shutdown();
        let _ = sender.send(Event::Stopped);
    });
    let mut waited = false;
    loop {
        match events.recv_timeout(UNNOTICED) {
            Ok(Event::Stopped) => return Ok(()),
            Ok(Event::Stop) if waited => {
                let hint = "Check `git status` there; `approval-mcp undo` steps back.";
                return Err(Failure::new("stopped while a change was running").hint(hint));
            }
            Err(_) if !waited => {
                print_note("Waiting for a running change. Press Ctrl-C to leave it unfinished.");
                waited = true;
            }
            _ => {}
        }
    }
}
