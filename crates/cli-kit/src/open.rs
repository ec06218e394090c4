//! The `open` command.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

use gitward_host::Program;

use crate::{Failure, Service, phrase, print_line, print_note};

/// A browser that has not failed within this time has started.
const START: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_millis(10);

const DESKTOP_OPENER: &[&str] = if cfg!(target_os = "macos") {
    &["open"]
} else if cfg!(windows) {
    &["rundll32", "url.dll,FileProtocolHandler"]
} else {
    &["xdg-open"]
};

impl Service {
    /// Shows its console, which is at `url` if it is running, in a browser; or else prints `url`.
    pub fn open(&self, url: Option<String>) -> Result<(), Failure> {
        let Some(url) = url else {
            let (fact, next_step) = self.stopped();
            return Err(Failure::new(fact).hint(next_step));
        };
        let chosen = env::var_os("BROWSER").unwrap_or_default();
        let mut browsers: Vec<_> = env::split_paths(&chosen).filter_map(words).collect();
        if browsers.is_empty() {
            browsers.push(DESKTOP_OPENER.iter().map(|&word| word.into()).collect());
        }
        if browsers.iter().any(|browser| starts(browser, &url)) {
            return Ok(());
        }
        print_note(phrase!(
            self.language,
            "No browser could be started. This address opens the console once:",
            "无法启动浏览器。请用以下地址打开控制台（仅可使用一次）：",
        ));
        print_line(url)
    }
}

/// One entry of `BROWSER`: a program's path, or a command line.
fn words(entry: impl AsRef<Path>) -> Option<Vec<String>> {
    let text = entry.as_ref().to_str()?;
    match entry.as_ref().is_file() {
        true => Some(vec![text.to_owned()]),
        false => shlex::split(text).filter(|words| !words.is_empty()),
    }
}

/// Starts a browser with `url` in place of `%s`, or else as its last argument.
fn starts(browser: &[String], url: &str) -> bool {
    let (program, args) = (&browser[0], &browser[1..]);
    let has_place = args.iter().any(|arg| arg.contains("%s"));
    let program = Program::new(program)
        .args(args.iter().map(|arg| arg.replace("%s", url)))
        .args((!has_place).then_some(url));
    let Ok(mut browser) = program.detach(None) else {
        return false;
    };
    let started = Instant::now();
    while started.elapsed() < START {
        if let Some(status) = browser.ending() {
            return status.success();
        }
        thread::sleep(LOOK_EVERY);
    }
    true
}
