//! Messages, errors and times, in the language of the person at the terminal.

use gitward_cli_kit::{Failure, Listing, print_line, visible};
pub use gitward_repo_sync::person_language as language;
use gitward_repo_sync::{Error, Message};
use jiff::Timestamp;
use serde::Serialize;

pub fn text(message: Message) -> String {
    message.render(language())
}

pub fn tell(message: Message) -> Result<(), Failure> {
    print_line(visible(&text(message)))
}

pub fn failure(error: impl Into<Error>) -> Failure {
    error.into().in_language(language()).into()
}

pub fn print_list<T: Serialize, const COLUMNS: usize>(
    listing: Listing,
    items: &[T],
    header: [Message; COLUMNS],
    row: impl Fn(&T) -> [String; COLUMNS],
    if_empty: Message,
) -> Result<(), Failure> {
    let header = header.map(text);
    listing.print(
        items,
        header.each_ref().map(String::as_str),
        row,
        &text(if_empty),
    )
}

/// Epoch milliseconds, in the user's zone.
pub fn local_time(milliseconds: Option<i64>) -> String {
    match milliseconds.map(Timestamp::from_millisecond) {
        Some(Ok(at)) => gitward_host::local_time(at),
        _ => "-".to_owned(),
    }
}
