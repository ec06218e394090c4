//! The `doctor` command. A product runs the checks of a [`Checkup`] that concern it.

mod entries;
mod machine;

use std::fmt::Display;

use console::{Color, style};
use gitward_host::visible;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub use self::entries::{Expected, Spot};
use crate::{Failure, Language, Service, phrase, print_json, print_line};

/// Check git, state, permissions and client entries, and say how to mend each
#[derive(Debug, clap::Args)]
pub struct Doctor {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

/// The findings so far. None of them ever holds a secret.
#[derive(Debug)]
pub struct Checkup {
    service: Service,
    findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
struct Finding {
    /// A stable word for what was looked at.
    check: &'static str,
    status: Status,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Warning,
    Broken,
}

impl Checkup {
    /// An empty checkup of the product that has `service`.
    pub fn of(service: Service) -> Self {
        let findings = Vec::new();
        Self { service, findings }
    }

    /// Has the hints that follow name `service`, once it is known which one is meant.
    pub fn speak_of(&mut self, service: Service) {
        self.service = service;
    }

    /// Records something that works.
    pub fn ok(&mut self, check: &'static str, message: impl Display) {
        self.record(check, Status::Ok, message, None);
    }

    /// Records something that may be meant, or that is not needed yet.
    pub fn warn(&mut self, check: &'static str, message: impl Display, hint: impl Display) {
        self.record(check, Status::Warning, message, Some(hint.to_string()));
    }

    /// Records something that does not work, which makes the command fail.
    pub fn broken(&mut self, check: &'static str, message: impl Display, hint: impl Display) {
        self.record(check, Status::Broken, message, Some(hint.to_string()));
    }

    /// The value of `outcome`; or else records its error as broken.
    pub fn require<T>(
        &mut self,
        check: &'static str,
        outcome: Result<T, impl Into<Failure>>,
    ) -> Option<T> {
        let record = |failure: Failure| {
            let (message, hint) = failure.into_words();
            self.record(check, Status::Broken, message.unwrap_or_default(), hint);
        };
        outcome.map_err(Into::into).map_err(record).ok()
    }

    fn record(
        &mut self,
        check: &'static str,
        status: Status,
        message: impl Display,
        hint: Option<String>,
    ) {
        let message = message.to_string();
        self.findings.push(Finding {
            check,
            status,
            message,
            hint,
        });
    }
}

impl Doctor {
    /// Prints the findings, and fails if one of them is broken.
    pub fn report(&self, checkup: &Checkup) -> Result<(), Failure> {
        let findings = &checkup.findings;
        if self.json {
            print_json(&serde_json::to_string(findings).map_err(Failure::new)?)?;
        } else {
            let language = checkup.service.language;
            (findings.iter()).try_for_each(|finding| print_line(finding.lines(language)))?;
        }
        match findings.iter().any(|it| it.status == Status::Broken) {
            true => Err(Failure::already_reported()),
            false => Ok(()),
        }
    }
}

impl Finding {
    fn lines(&self, language: Language) -> String {
        const STATUS_WIDTH: usize = 9;
        const CHECK_WIDTH: usize = 13;

        let (word, color) = match self.status {
            Status::Ok => (phrase!(language, "ok", "正常"), Color::Green),
            Status::Warning => (phrase!(language, "warning", "警告"), Color::Yellow),
            Status::Broken => (phrase!(language, "broken", "故障"), Color::Red),
        };
        let (gap, status) = (STATUS_WIDTH - word.width(), style(word).fg(color));
        let (check, message) = (self.check, visible(&self.message));
        let first = format!("{status}{:gap$}{check:CHECK_WIDTH$}{message}", "");
        match &self.hint {
            Some(hint) => format!(
                "{first}\n{:1$}{2}",
                "",
                STATUS_WIDTH + CHECK_WIDTH,
                visible(hint)
            ),
            None => first,
        }
    }
}

/// Whether users other than its owner have any of the access in `mask` to `path`.
#[cfg(unix)]
fn is_open_to_others(path: &std::path::Path, mask: u32) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata().is_ok_and(|found| found.mode() & mask != 0)
}

/// What is under the user's profile inherits access for its owner alone.
#[cfg(not(unix))]
fn is_open_to_others(_: &std::path::Path, _: u32) -> bool {
    false
}
