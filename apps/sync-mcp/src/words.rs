//! Messages, errors and times, in the language of the person at the terminal.

use gitward_cli_kit::{Failure, print_line, visible};
use gitward_repo_sync::{Error, Language, Message};
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub fn language() -> Language {
    Language::for_person()
}

pub fn text(message: Message) -> String {
    message.render(language())
}

pub fn tell(message: Message) -> Result<(), Failure> {
    print_line(visible(&text(message)))
}

pub fn failure(error: impl Into<Error>) -> Failure {
    error.into().in_language(language()).into()
}

/// Epoch milliseconds, in the user's zone.
pub fn local_time(milliseconds: Option<i64>) -> String {
    match milliseconds.map(Timestamp::from_millisecond) {
        Some(Ok(at)) => (at.to_zoned_datetime(TimeZone::system()).strftime("%F %T")).to_string(),
        _ => "-".to_owned(),
    }
}
