//! Printing that survives a closed pipe, where `println!` would panic.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use gitward_host::{visible, visible_lines};

use crate::Failure;

/// Prints a line to stdout as it is. Pass text from a repository or an agent through [`visible`].
///
/// A reader that has left, as `head` does, is no failure.
pub fn print_line(line: impl Display) -> Result<(), Failure> {
    match writeln!(io::stdout().lock(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints compact JSON. On a terminal, characters that could mislead are written as JSON escapes.
pub fn print_json(json: &str) -> Result<(), Failure> {
    if io::stdout().is_terminal() {
        print_line(visible(json))
    } else {
        print_line(json)
    }
}

/// Prints a remark to stderr, with control and bidirectional characters made visible.
pub fn print_note(note: impl Display) {
    // With stderr gone there is nowhere left to report to.
    let _ = writeln!(io::stderr().lock(), "{}", visible_lines(&note.to_string()));
}
