//! Desktop notifications.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::{Program, visible};

const MAX_CHARACTERS: usize = 300;
/// Notifiers that hang must not pile up.
const MAX_RUNNING: usize = 4;
const DEADLINE: Duration = Duration::from_secs(15);
const START_PATIENCE: Duration = Duration::from_millis(100);

const APPLE_SCRIPT: &str = "on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run";
const POWERSHELL_SCRIPT: &str = "Add-Type -AssemblyName System.Windows.Forms, System.Drawing; \
    $icon = New-Object System.Windows.Forms.NotifyIcon; \
    $icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true; \
    $icon.ShowBalloonTip(5000, $env:GITWARD_TITLE, $env:GITWARD_BODY, 0); \
    Start-Sleep 5; $icon.Dispose()";

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Shows a desktop notification if the system can, and `GITWARD_NOTIFY` is not `off`.
///
/// It waits only for the notifier to start, so that a process about to exit still gets through.
pub fn notify(title: &str, body: &str) {
    if std::env::var_os("GITWARD_NOTIFY").is_some_and(|setting| setting == "off") {
        return;
    }
    let [title, body] = [title, body].map(|text| {
        let start: String = text.chars().take(MAX_CHARACTERS).collect();
        visible(&start).into_owned()
    });
    let (started, start) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        if RUNNING.fetch_add(1, Ordering::Relaxed) < MAX_RUNNING {
            let program = notifier(&title, &body).deadline(DEADLINE);
            let _ = program.on_start(|_| started.send(()).unwrap_or(())).run();
        }
        RUNNING.fetch_sub(1, Ordering::Relaxed);
    });
    let _ = start.recv_timeout(START_PATIENCE);
}

fn notifier<'a>(title: &str, body: &str) -> Program<'a> {
    if cfg!(target_os = "macos") {
        Program::new("osascript").args(["-e", APPLE_SCRIPT, "--", title, body])
    } else if cfg!(windows) {
        Program::new("powershell")
            .args([
                "-NoProfile",
                "-NonInteractive",
                "-Command",
                POWERSHELL_SCRIPT,
            ])
            .envs([("GITWARD_TITLE", title), ("GITWARD_BODY", body)])
    } else {
        // The body is read as markup, after its backslash escapes have been expanded.
        let body = body.replace('&', "&amp;").replace('<', "&lt;");
        let body = body.replace('>', "&gt;").replace('\\', r"\\");
        Program::new("notify-send").args(["--app-name=gitward", "--", title, &body])
    }
}
