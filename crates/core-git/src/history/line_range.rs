//! The range of lines that a question is about.

use std::ops::Range;

use crate::{Error, Result};

/// Turns the first and last line, counted from 1, into positions in a file of `total` lines. As in
/// git, an end beyond the file means its last line.
pub(super) fn checked(start_line: u32, end_line: u32, total: usize) -> Result<Range<u32>> {
    let total = u32::try_from(total).unwrap_or(u32::MAX);
    if start_line == 0 {
        return Err(Error::invalid("start_line", "must be 1 or more"));
    }
    if end_line < start_line {
        return Err(Error::invalid(
            "end_line",
            format!("must be {start_line} or more"),
        ));
    }
    if start_line > total {
        let problem = format!("is {start_line}, and the file has {total} lines");
        return Err(Error::invalid("start_line", problem));
    }
    Ok(start_line - 1..end_line.min(total))
}
